"""The variables of a shot that do not depend on its type. Most are scaled to be near 0 for a typical shot."""

import math

import numpy as np

from xgstream.events import PITCH_LENGTH, PITCH_WIDTH, TECHNIQUES
from xgstream.numerics.jit import Floats, Records, threaded_kernel
from xgstream.shots import encoding as field
from xgstream.shots.blocks import TYPICAL_LOG_ODDS
from xgstream.shots.encoding import FRAME_FEATURES, GOAL_WIDTH, SITUATION_CODES, SOURCES, UNKNOWN

_COMPUTED = (
    "1", "described", "provider", "unlocated", "on_spot", "off_spot",
    "depth", "width", "log_distance", "radians", "distance", "angle", "bearing", "left_bearing",
    "past_20m_wide", "past_27m_wide", "very_far", "sourced", "counter",
    "lead", "level", "ahead", "late", "past_90", "elapsed", "follows_up",
    "first_time", "under_pressure", "provider_log_odds", "half_provider_log_odds",
)  # fmt: skip
VARIABLES = (*_COMPUTED, *TECHNIQUES, *SOURCES, *FRAME_FEATURES)
_RECORD = np.dtype([(name, float) for name in _COMPUTED])
_COUNTER = SITUATION_CODES["counter"]
_TECHNIQUES, _SOURCES, _FRAME = (VARIABLES.index(it[0]) for it in (TECHNIQUES, SOURCES, FRAME_FEATURES))


def variables_of(shots: Floats, provider_xg: bool, users: int, spare: int) -> Floats:
    """Return a row for each encoded shot: its VARIABLES, the user's own features, and `spare` zeros."""
    # A view of one row would count as contiguous, for which numba would compile the kernel again.
    padded = np.zeros((max(len(shots), 2), len(VARIABLES) + users + spare))
    by_name = np.ndarray(len(padded), _RECORD, padded, strides=padded.strides[:1])  # its first columns
    rows = padded[: len(shots)]
    rows[:, _FRAME : len(VARIABLES) + users] = shots[:, field.FRAME : field.EXTRA + users]
    _compute(shots, provider_xg, by_name, rows)
    return rows


@threaded_kernel
def _compute(shots: Floats, use_provider_xg: bool, variables: Records, rows: Floats) -> None:
    for index in range(len(shots)):
        shot, it = shots[index], variables[index]
        located = shot[field.X] != UNKNOWN
        by_provider = use_provider_xg & (shot[field.PROVIDER_XG] != UNKNOWN)
        it["1"], it["unlocated"] = 1.0, not located
        it["described"], it["provider"] = located & (not by_provider), located & by_provider

        # In metres from the centre of the goal line, and in radians.
        depth, left = PITCH_LENGTH - shot[field.X], shot[field.Y] - PITCH_WIDTH / 2
        width, squared_distance = abs(left), depth * depth + left * left
        log_distance, radians = math.log1p(math.sqrt(squared_distance)), math.atan2(width, depth)
        goal_mouth = math.atan2(GOAL_WIDTH * depth, squared_distance - GOAL_WIDTH * GOAL_WIDTH / 4)
        it["depth"], it["width"], it["log_distance"], it["radians"] = depth, width, log_distance, radians
        it["distance"], it["angle"] = 2 * (log_distance - 2.7), (math.log(goal_mouth + 0.02) + 1) / 0.6
        it["bearing"], it["left_bearing"] = radians - 0.5, math.copysign(radians, left)
        it["past_20m_wide"], it["past_27m_wide"] = max(width - 20, 0.0) / 14, max(width - 27, 0.0) / 7
        it["very_far"] = 2 * min(max(log_distance - 3.6, 0.0), 0.5)

        # Providers stamp penalties on the spot, whereas someone typing that place means a shot from there.
        it["sourced"] = shot[field.SOURCE] != UNKNOWN
        it["on_spot"] = it["sourced"] * (math.hypot(depth - 11, width) < 0.05)
        it["off_spot"] = 1 - it["on_spot"]

        lead, minute = min(max(shot[field.LEAD], -2.0), 2.0), shot[field.MINUTE]
        it["lead"], it["level"], it["ahead"] = lead, lead == 0, min(max(lead, -1.0), 1.0)
        it["late"], it["past_90"], it["elapsed"] = minute >= 80, minute >= 90, min(minute / 90, 1.1) - 0.5
        it["counter"], it["follows_up"] = shot[field.SITUATION] == _COUNTER, shot[field.FOLLOWS_UP]

        # About a quarter of shots are each of these, so an unknown one is 0.
        first_time, under_pressure = shot[field.FIRST_TIME], shot[field.UNDER_PRESSURE]
        it["first_time"] = (first_time != UNKNOWN) * (first_time - 0.25)
        it["under_pressure"] = (under_pressure != UNKNOWN) * (under_pressure - 0.25)

        chance = min(max(shot[field.PROVIDER_XG], 0.001), 0.999)
        it["provider_log_odds"] = math.log(chance / (1 - chance)) - TYPICAL_LOG_ODDS
        it["half_provider_log_odds"] = it["provider_log_odds"] / 2

        if shot[field.TECHNIQUE] != UNKNOWN:
            rows[index, _TECHNIQUES + int(shot[field.TECHNIQUE])] = 1.0
        if shot[field.SOURCE] != UNKNOWN:
            rows[index, _SOURCES + int(shot[field.SOURCE])] = 1.0
