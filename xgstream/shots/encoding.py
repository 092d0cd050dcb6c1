"""What was known of each shot as it was struck, as a row of numbers. Its outcome is kept apart."""

import math
import struct
from array import array
from collections.abc import Iterable, Sequence

import numpy as np

from xgstream.events import (
    ASSISTS,
    PITCH_LENGTH,
    PITCH_WIDTH,
    SHOOT_OUT,
    TECHNIQUES,
    Bystander,
    OwnGoal,
    Play,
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
# Understat is the yardstick. The first two others have been fitted; the rest calibrate as they are learned.
SOURCES = ("statsbomb", "wyscout", "opta", "sportec", "fotmob", "sofascore", "sportradar", "understat")
FRAME_FEATURES = 12

# The columns of a description; the freeze frame's and then the user's own features follow.
(
    X, Y, BODY, SITUATION, ASSIST, ASSISTED, TECHNIQUE, FIRST_TIME, UNDER_PRESSURE,
    PROVIDER_XG, SOURCE, MINUTE, LEAD, FOLLOWS_UP, FRAME,
) = range(15)  # fmt: skip
EXTRA = FRAME + FRAME_FEATURES

FOLLOW_UP_MINUTES = 1 / 3  # a shot this soon after a miss is part of the same move
_NO_FRAME = bytes(8 * FRAME_FEATURES)
_pack_fields = struct.Struct(f"{FRAME}d").pack


def describe(
    plays: Iterable[Play], source: str | None = None, extra: Sequence[str] = (), known: Floats | None = None
) -> Floats:
    """Return a row for each shot among plays in playing order. The first rows may be `known`."""
    source_code = SOURCES.index(source) if source in SOURCES else UNKNOWN
    # Bytes, as numpy would take far longer over a list of numbers.
    rows, passed_over = (bytearray(), 0) if known is None else (bytearray(known.tobytes()), len(known))
    home_lead, last_miss_team, last_miss_minute = 0, None, 0.0
    for play in plays:
        if play.period == SHOOT_OUT:
            break
        team, minute = play.team, play.minute
        sign = 1 if team == "home" else -1
        if isinstance(play, Shot):
            if (passed_over := passed_over - 1) < 0:
                follows_up = team == last_miss_team and abs(minute - last_miss_minute) < FOLLOW_UP_MINUTES
                rows += _row(play, source_code, sign * home_lead, follows_up)
                if extra:
                    rows += array("d", [(play.extra or {}).get(name, 0.0) for name in extra])
            last_miss_team, last_miss_minute = team, minute
            if play.goal:
                home_lead, last_miss_team = home_lead + sign, None
        elif isinstance(play, OwnGoal):
            home_lead, last_miss_team = home_lead + sign, None
    return np.frombuffer(rows).reshape(-1, EXTRA + len(extra))


def _row(shot: Shot, source: int, lead: int, follows_up: bool) -> bytes:
    x, y = (UNKNOWN, UNKNOWN) if shot.x is None or shot.y is None else (shot.x, shot.y)
    fields = _pack_fields(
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
        source,
        shot.minute,
        lead,
        follows_up,
    )
    return fields + (_frame_features(x, y, shot.freeze_frame) if shot.freeze_frame else _NO_FRAME)


def outcomes(shots: Iterable[Shot]) -> Floats:
    """Return what each shot may teach. One with no position teaches nothing: feeds list only such goals."""
    return np.array([IGNORED if shot.x is None else 1.0 if shot.goal else 0.0 for shot in shots])


def _frame_features(x: float, y: float, frame: Iterable[Bystander]) -> bytes:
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
    features = (
        3.0,  # that there is a frame; large, so that it and not the source takes up the others' mean
        *keeper,
        3 * (0.75 - clear),
        min(in_cone, 3) - 0.8,
        math.log(nearest + 0.5) - 1,
        math.log(nearest_ahead + 0.5) - 1.4,
        min(crowd, 4) - 1,
        math.log1p(goal_side) - 1.4,
    )
    return array("d", features).tobytes()
