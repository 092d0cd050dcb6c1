"""Encodes what was known of each shot as it was struck as a row of numbers. Its outcome is kept apart."""

import math
import struct
from collections.abc import Iterable, Sequence

import numpy as np

from xgstream.events import (
    ASSISTS,
    PITCH_LENGTH,
    PITCH_WIDTH,
    TECHNIQUES,
    Bystander,
    Shot,
)
from xgstream.numerics.jit import Floats
from xgstream.shots.posterior import IGNORED

GOAL_WIDTH = 7.32
UNKNOWN = -1
BODY_CODES = {"right_foot": 0, "left_foot": 1, "head": 2, "other": 3, "foot": 4}
SITUATION_CODES = {"open_play": 0, "corner": 1, "set_piece": 2, "free_kick": 3, "penalty": 4, "counter": 5}
ASSIST_CODES = {assist: code for code, assist in enumerate(ASSISTS)}
TECHNIQUE_CODES: dict[str, int] = {technique: code for code, technique in enumerate(TECHNIQUES)}
# The providers that the model tells apart. Each has an offset from the last, Understat.
SOURCES = (
    "statsbomb",
    "wyscout",
    "opta",
    "sportec",
    "fotmob",
    "sofascore",
    "sportradar",
    "espn",
    "understat",
)
SOURCE_CODES = {source: code for code, source in enumerate(SOURCES)}
SOURCE_CODES["whoscored"] = SOURCE_CODES["opta"]  # whose events it shows
FRAME_FEATURES = (
    "has_frame", "keeper_cover", "keeper_off_aim", "keeper_advanced", "keeper_near", "no_keeper",
    "defenders_cover", "defenders_in_cone", "nearest_defender", "nearest_ahead", "crowd", "goal_side",
)  # fmt: skip

# The columns of an encoded shot; the freeze frame's and then the user's own features follow.
(
    X, Y, BODY, SITUATION, ASSIST, ASSISTED, TECHNIQUE, FIRST_TIME, UNDER_PRESSURE,
    PROVIDER_XG, SOURCE, MINUTE, LEAD, FOLLOWS_UP, FRAME,
) = range(15)  # fmt: skip
EXTRA = FRAME + len(FRAME_FEATURES)

FOLLOW_UP_MINUTES = 1 / 3  # a shot this soon after a miss is part of the same move
_FIELDS = struct.Struct(f"{FRAME}d")


def encode(
    shots: Sequence[Shot], leads: Sequence[int], source: str | None = None, extra: Sequence[str] = ()
) -> Floats:
    """Return a row for each of a match's shots, given in playing order with the shooter's lead before each.

    `extra` names the user's own features.
    """
    source_code = SOURCE_CODES.get(source or "", UNKNOWN)
    rows, missed_by, last_lead, last_minute = np.zeros((len(shots), EXTRA + len(extra))), None, 0, 0.0
    buffer, row_bytes = rows.data, rows.strides[0]
    for row, (shot, lead) in enumerate(zip(shots, leads, strict=True)):
        x, y, minute = shot.x, shot.y, shot.minute
        if x is None or y is None:
            x = y = UNKNOWN
        _FIELDS.pack_into(
            buffer,
            row * row_bytes,
            x,
            y,
            BODY_CODES[shot.body] if shot.body else UNKNOWN,
            SITUATION_CODES[shot.situation] if shot.situation else UNKNOWN,
            ASSIST_CODES.get(shot.assist or "", UNKNOWN),
            UNKNOWN if shot.assisted is None else shot.assisted,
            TECHNIQUE_CODES[shot.technique] if shot.technique else UNKNOWN,
            UNKNOWN if shot.first_time is None else shot.first_time,
            UNKNOWN if shot.under_pressure is None else shot.under_pressure,
            UNKNOWN if shot.provider_xg is None else shot.provider_xg,
            source_code,
            minute,
            lead,
            shot.team == missed_by and lead == last_lead and abs(minute - last_minute) < FOLLOW_UP_MINUTES,
        )
        if shot.freeze_frame:
            rows[row, FRAME:EXTRA] = _frame_features(x, y, shot.freeze_frame)
        if extra and shot.extra:
            rows[row, EXTRA:] = [shot.extra.get(name, 0.0) for name in extra]
        missed_by, last_lead, last_minute = None if shot.goal else shot.team, lead, minute
    return rows


def outcomes(shots: Iterable[Shot]) -> Floats:
    """Return each shot's outcome, or IGNORED if it has no position: feeds list only the goals among those."""
    return np.array([IGNORED if shot.x is None or shot.y is None else shot.goal for shot in shots], float)


def _frame_features(x: float, y: float, frame: Iterable[Bystander]) -> tuple[float, ...]:
    """Summarise who stands between the shooter and the goal, each number near zero for a typical shot."""
    depth = max(PITCH_LENGTH - x, 0.1)
    to_posts = [math.atan2((PITCH_WIDTH + side * GOAL_WIDTH) / 2 - y, depth) for side in (-1, 1)]
    aim, mouth = sum(to_posts) / 2, to_posts[1] - to_posts[0]
    distance = math.hypot(depth, PITCH_WIDTH / 2 - y)

    nearest = nearest_ahead = 8.0
    in_cone = crowd = goal_side = 0
    clear = 1.0
    keeper = (0.0, 0.0, 0.0, 0.0, 1.0)
    for other in frame:
        if other.teammate:
            continue
        gap = math.hypot(other.x - x, other.y - y)
        off_aim = abs(math.remainder(math.atan2(other.y - y, other.x - x) - aim, math.tau))
        # The share of the goal's mouth that a body within reach of the ball's path hides.
        reach = math.atan2(1.2 if other.keeper else 0.7, gap)
        hidden = max(min(off_aim + reach, mouth / 2) - max(off_aim - reach, -mouth / 2), 0) / max(mouth, 1e-3)
        if other.keeper:
            off_line = math.hypot(PITCH_LENGTH - other.x, PITCH_WIDTH / 2 - other.y)
            astray = gap * math.sin(min(off_aim, math.pi / 2))
            keeper = (
                2 * (hidden - 0.4),
                min(astray, 4) - 0.6,
                min(off_line / distance, 1.2) * 3 - 0.7,
                math.exp(-gap / 4) * 3 - 0.3,
                0.0,
            )
            continue
        nearest = min(nearest, gap)
        crowd += gap < 3
        goal_side += other.x > x
        if off_aim < 1:
            nearest_ahead = min(nearest_ahead, gap)
        in_cone += off_aim < mouth / 2
        clear *= 1 - 0.8 * hidden
    return (
        3.0,  # has_frame is scaled up, so that it absorbs the others' mean and the source's offset need not
        *keeper,
        3 * (0.75 - clear),
        min(in_cone, 3) - 0.8,
        math.log(nearest + 0.5) - 1,
        math.log(nearest_ahead + 0.5) - 1.4,
        min(crowd, 4) - 1,
        math.log1p(goal_side) - 1.4,
    )
