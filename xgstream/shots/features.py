"""The columns of the shot model, and how described shots fill them.

Curves and surfaces are linear B-splines ("hats"), so a shot touches about 30 of some 330 columns.
"""

import math

import numpy as np

from xgstream.events import ASSISTS, PITCH_LENGTH, PITCH_WIDTH, TECHNIQUES
from xgstream.numerics.jit import Floats, Ints, jitable, kernel
from xgstream.numerics.lanes import WIDTH, add_product, load, spread, store, summed
from xgstream.shots import encoding as field
from xgstream.shots.encoding import BODY_CODES, GOAL_WIDTH, SITUATION_CODES, SOURCES, UNKNOWN

_LOG_DISTANCES = np.array([0.5, 1.4, 1.9, 2.3, 2.6, 2.9, 3.2, 3.5, 3.7])
_RANGES = np.array([1.2, 2.2, 2.8, 3.5])  # log distances, for curves that vary by kind of shot
_DEPTHS = np.array([0, 2, 4, 5.5, 8, 11, 14, 16.5, 20, 25, 40.0])
_WIDTHS = np.array([0, 2, 4, 6, 9, 13, 20.0])
_SURFACE_DEPTHS, _SURFACE_WIDTHS = np.array([0, 3, 5.5, 8, 11, 14, 17, 24]), np.array([0, 3, 6, 10, 15, 20.0])
_HEADER_DEPTHS, _HEADER_WIDTHS = np.array([0, 3, 5.5, 9, 16]), np.array([0, 4, 10.0])
_PROVIDER_LOG_ODDS = np.array([-3, -2, -1, 0, 1, 2, 3, 5.0])
_SOURCE_TERMS = 8
_FITTED_SOURCES = 2
TYPICAL_LOG_ODDS = -2.3

# Each block of columns shares one prior standard deviation.
BLOCKS: dict[str, slice] = {}


def _block(name: str, size: int) -> int:
    start = max((block.stop for block in BLOCKS.values()), default=0)
    BLOCKS[name] = slice(start, start + size)
    return start


_INTERCEPT = _block("intercept", 1)
_PENALTY = _block("penalty", 1)
_UNLOCATED = _block("unlocated", 1)
_GEOMETRY = _block("distance_and_angle", 2)
_DISTANCE = _block("distance_curve", len(_LOG_DISTANCES))
_DEPTH = _block("depth_curve", len(_DEPTHS))
_WIDTH = _block("width_curve", len(_WIDTHS))
_SURFACE = _block("surface", len(_SURFACE_DEPTHS) * len(_SURFACE_WIDTHS))
_HEADER_SURFACE = _block("header_surface", len(_HEADER_DEPTHS) * len(_HEADER_WIDTHS))
_BODY = _block("body", 4)
_FOOT = _block("foot", 3)
_SITUATION = _block("situation", 5)
_SITUATION_RANGE = _block("situation_by_distance", 4 * len(_RANGES))
_SITUATION_PRODUCTS = _block("situation_products", 6)
_ASSIST = _block("assist", len(ASSISTS))
_ASSIST_RANGE = _block("assist_by_distance", len(ASSISTS) * len(_RANGES))
_ASSIST_PRODUCTS = _block("assist_products", len(ASSISTS) * 4)
_FOLLOW_UP = _block("follow_up", 5)
_GAME_STATE = _block("game_state", 7)
_TECHNIQUE = _block("technique", len(TECHNIQUES) + 2)
_FRAME = _block("freeze_frame", field.FRAME_FEATURES)
_STRAY = _block("stray_balls", 3)
_SOURCE = _block("source", len(SOURCES) - 1)
_SOURCE_PRODUCTS = _block("source_products", _FITTED_SOURCES * _SOURCE_TERMS)
# A shot with the provider's xG, where that is used, fills only these, so the rest stay right without it.
OWN_COLUMNS = _PROVIDER = _block("provider", 2)
_PROVIDER_CURVE = _block("provider_curve", len(_PROVIDER_LOG_ODDS))
_PROVIDER_ASSIST = _block("provider_assist", len(ASSISTS))
_PROVIDER_PLACE = _block("provider_place", len(_DEPTHS) + len(_WIDTHS))
_PROVIDER_PRODUCTS = _block("provider_products", 18)
_PROVIDER_STRAY = _block("provider_stray_balls", 3)
_PROVIDER_SOURCE = _block("provider_source", 2 * (len(SOURCES) - 1))
ALL_COLUMNS = BLOCKS["provider_source"].stop

PRIOR_MEANS = {
    _INTERCEPT: TYPICAL_LOG_ODDS,
    _PENALTY: 1.1,
    _UNLOCATED: -2.1,
    _GEOMETRY: -0.5,
    _GEOMETRY + 1: 0.4,
    _SOURCE + SOURCES.index("sportradar"): 0.17,  # it omits blocked shots, which hold a seventh of all xG
    _PROVIDER: TYPICAL_LOG_ODDS,
    _PROVIDER + 1: 1.0,
}

_RIGHT_FOOT, _LEFT_FOOT, _HEAD, _OTHER_BODY, _EITHER_FOOT = BODY_CODES.values()
_OPEN_PLAY, _CORNER, _SET_PIECE, _FREE_KICK, _IS_PENALTY, _COUNTER = SITUATION_CODES.values()
_CROSS, _THROUGH_BALL, _REBOUND = (ASSISTS.index(name) for name in ("cross", "through_ball", "rebound"))
_UNDERSTAT = SOURCES.index("understat")
_TECHNIQUE_COUNT = len(TECHNIQUES)

# Habits say how often each kind of shot (body, situation, assist, assisted) is taken from each zone.
_ZONE_DISTANCES, _ZONE_BEARINGS = np.array([1.2, 1.8, 2.2, 2.5, 2.8, 3.1, 3.5]), np.array([0, 0.6, 1.3])
_SPOT_ZONE = len(_ZONE_DISTANCES) * len(_ZONE_BEARINGS)
HABITS_SHAPE = (_SPOT_ZONE + 1, 4, 5, len(ASSISTS), 2)
_RAREST_KIND = 0.005


@jitable
def _locate(value: float, knots: Floats) -> tuple[int, float]:
    """Return the knot at or below the value, and the weight of the one after it."""
    value = min(max(value, knots[0]), knots[-1])
    index = 0
    while value > knots[index + 1]:
        index += 1
    return index, (value - knots[index]) / (knots[index + 1] - knots[index])


@jitable
def _curve(row: Floats, start: int, value: float, knots: Floats) -> None:
    index, weight = _locate(value, knots)
    row[start + index] += 1 - weight
    row[start + index + 1] += weight


@jitable
def _surface(
    row: Floats, start: int, along: float, along_knots: Floats, across: float, knots: Floats
) -> None:
    index, weight = _locate(along, along_knots)
    column, share = _locate(across, knots)
    for step in range(2):
        at, height = start + (index + step) * len(knots) + column, weight if step else 1 - weight
        row[at] += height * (1 - share)
        row[at + 1] += height * share


@jitable
def _geometry(shot: Floats) -> tuple[float, float, float, float, float]:
    """Return depth and width from the goal's centre, log distance, bearing, and the angle of its mouth."""
    depth, width = PITCH_LENGTH - shot[field.X], abs(shot[field.Y] - PITCH_WIDTH / 2)
    squared = depth**2 + width**2
    angle = math.atan2(GOAL_WIDTH * depth, squared - (GOAL_WIDTH / 2) ** 2)
    return depth, width, math.log1p(math.sqrt(squared)), math.atan2(width, depth), angle


@jitable
def _fill(
    row: Floats,
    shot: Floats,
    geometry: tuple[float, float, float, float, float],
    kind: tuple[int, int, int, int],
    with_provider: bool,
) -> None:
    """Write the features of a shot whose kind is fully known into a row."""
    (body, situation, assist, assisted), extras = kind, len(shot) - field.EXTRA
    row[:] = 0
    for extra in range(extras):
        row[len(row) - extras + extra] = shot[field.EXTRA + extra]
    if situation == _IS_PENALTY:
        row[_PENALTY] = 1
        return
    if shot[field.X] == UNKNOWN:
        row[_UNLOCATED] = 1
        return
    depth, width, log_distance, bearing, angle = geometry
    far, wide, open_goal = 2 * (log_distance - 2.7), bearing - 0.5, (math.log(angle + 0.02) + 1) / 0.6
    header, corner, set_piece = body == _HEAD, situation == _CORNER, situation == _SET_PIECE
    dead_ball, free_kick = corner or set_piece, situation == _FREE_KICK
    foot = (body == _RIGHT_FOOT) * 1.0 - (body == _LEFT_FOOT) * 1.0
    cutting_in = foot * math.copysign(bearing, shot[field.Y] - PITCH_WIDTH / 2)
    lead, minute, source = min(max(shot[field.LEAD], -2.0), 2.0), shot[field.MINUTE], int(shot[field.SOURCE])
    ahead, follows_up = min(max(lead, -1.0), 1.0), shot[field.FOLLOWS_UP]
    other_source = source != UNKNOWN and source != _UNDERSTAT
    if source != UNKNOWN:
        # Providers log a cross or a long punt as a shot mostly when it goes in. That is true of their
        # data and not of football, so it is kept out of the curves that serve a typed-in shot.
        at = _PROVIDER_STRAY if with_provider else _STRAY
        row[at], row[at + 1] = max(width - 20, 0.0) / 14, max(width - 27, 0.0) / 7
        row[at + 2] = min(max(log_distance - 3.6, 0.0), 0.5) * 2

    if with_provider:
        chance = min(max(shot[field.PROVIDER_XG], 0.001), 0.999)
        theirs = math.log(chance / (1 - chance)) - TYPICAL_LOG_ODDS
        row[_PROVIDER], row[_PROVIDER + 1], row[_PROVIDER_ASSIST + assist] = 1, theirs, 1
        _curve(row, _PROVIDER_CURVE, theirs, _PROVIDER_LOG_ODDS)
        _curve(row, _PROVIDER_PLACE, depth, _DEPTHS)
        _curve(row, _PROVIDER_PLACE + len(_DEPTHS), width, _WIDTHS)
        for index, flag in enumerate((header, assisted == 1, dead_ball, free_kick)):
            at = _PROVIDER_PRODUCTS + 3 * index
            row[at], row[at + 1], row[at + 2] = flag, flag * theirs, flag * far
        for index, value in enumerate((lead, follows_up, cutting_in, (minute >= 80) * ahead, far, open_goal)):
            row[_PROVIDER_PRODUCTS + 12 + index] = value
        if other_source:
            row[_PROVIDER_SOURCE + 2 * source], row[_PROVIDER_SOURCE + 2 * source + 1] = 1, theirs / 2
        return

    row[_INTERCEPT], row[_GEOMETRY], row[_GEOMETRY + 1] = 1, far, open_goal
    _curve(row, _DISTANCE, log_distance, _LOG_DISTANCES)
    _curve(row, _DEPTH, depth, _DEPTHS)
    _curve(row, _WIDTH, width, _WIDTHS)
    _surface(row, _SURFACE, depth, _SURFACE_DEPTHS, width, _SURFACE_WIDTHS)
    if header:
        _surface(row, _HEADER_SURFACE, depth, _HEADER_DEPTHS, width, _HEADER_WIDTHS)
    if body >= _HEAD:
        row[_BODY + 2 * (body - _HEAD)], row[_BODY + 2 * (body - _HEAD) + 1] = 1, far
    row[_FOOT], row[_FOOT + 1], row[_FOOT + 2] = foot, cutting_in, cutting_in * far

    row[_SITUATION + 3], row[_SITUATION + 4] = assisted * dead_ball, shot[field.SITUATION] == _COUNTER
    for index, flag in enumerate((corner, set_piece, assisted == 1, free_kick)):
        if flag:
            _curve(row, _SITUATION_RANGE + index * len(_RANGES), log_distance, _RANGES)
        if flag and index < 3:
            row[_SITUATION + index] = 1
            row[_SITUATION_PRODUCTS + 2 * index], row[_SITUATION_PRODUCTS + 2 * index + 1] = header, wide

    row[_ASSIST + assist] = 1
    _curve(row, _ASSIST_RANGE + assist * len(_RANGES), log_distance, _RANGES)
    for index, value in enumerate((header * 1.0, wide, dead_ball * 1.0, assisted * 1.0)):
        row[_ASSIST_PRODUCTS + 4 * assist + index] = value
    for index, value in enumerate((1.0, far, (assist == _REBOUND) * 1.0, assisted * 1.0, dead_ball * 1.0)):
        row[_FOLLOW_UP + index] = follows_up * value
    late, elapsed = (minute >= 80) * ahead, min(minute / 90, 1.1) - 0.5
    states = (lead, (lead == 0) * 1.0, late, (minute >= 90) * 1.0, lead * far, ahead * dead_ball, elapsed)
    for index, value in enumerate(states):
        row[_GAME_STATE + index] = value

    if shot[field.TECHNIQUE] != UNKNOWN:
        row[_TECHNIQUE + int(shot[field.TECHNIQUE])] = 1
    for index, flag_or_unknown in enumerate((shot[field.FIRST_TIME], shot[field.UNDER_PRESSURE])):
        if flag_or_unknown != UNKNOWN:
            row[_TECHNIQUE + _TECHNIQUE_COUNT + index] = flag_or_unknown - 0.25  # zero for the usual mix
    for index in range(field.FRAME_FEATURES):
        row[_FRAME + index] = shot[field.FRAME + index]
    if other_source:
        row[_SOURCE + source] = 1
    if 0 <= source < _FITTED_SOURCES:
        at = _SOURCE_PRODUCTS + source * _SOURCE_TERMS
        row[at], row[at + 1] = far, wide
        for index, flag in enumerate(
            (header, dead_ball, assisted == 1, assist == _CROSS, assist == _THROUGH_BALL, assist == _REBOUND)
        ):
            row[at + 2 + index] = flag


@kernel
def zones(shot: Floats) -> Floats:
    """Return the shot's weight in each zone of the habits."""
    weights = np.zeros(_SPOT_ZONE + 1)
    depth, width, log_distance, bearing, _ = _geometry(shot)
    # Providers stamp penalties on the spot, whereas someone typing that place means a shot from there.
    if shot[field.SOURCE] != UNKNOWN and math.hypot(depth - 11, width) < 0.05:
        weights[_SPOT_ZONE] = 1
    else:
        _surface(weights, 0, log_distance, _ZONE_DISTANCES, bearing, _ZONE_BEARINGS)
    return weights


@jitable
def _kind(shot: Floats) -> tuple[int, int, int, int]:
    """Return the shot's body, situation, assist and whether it was assisted, as the habits number them."""
    situation = _OPEN_PLAY if shot[field.SITUATION] == _COUNTER else int(shot[field.SITUATION])
    return int(shot[field.BODY]), situation, int(shot[field.ASSIST]), int(shot[field.ASSISTED])


@jitable
def _candidates(shot: Floats, habits: Floats) -> tuple[Ints, Floats]:
    """Return the kinds that a shot with missing fields may be, and how likely each is."""
    known, lowest, beyond = _kind(shot), np.zeros(4, np.int64), np.array(habits.shape[1:])
    count = 1
    for axis in range(4):
        if axis == 0 and known[axis] == _EITHER_FOOT:
            beyond[axis] = _HEAD
        elif known[axis] != UNKNOWN:
            lowest[axis], beyond[axis] = known[axis], known[axis] + 1
        count *= beyond[axis] - lowest[axis]
    kinds, shares, nearby = np.empty((count, 4), np.int64), np.zeros(count), zones(shot)
    for index in range(count):
        rest = index
        for axis in range(3, -1, -1):
            rest, kinds[index, axis] = divmod(rest, beyond[axis] - lowest[axis])
            kinds[index, axis] += lowest[axis]
    for zone in range(len(nearby)):
        for index in range(count if nearby[zone] else 0):
            body, situation, assist, assisted = kinds[index]
            shares[index] += nearby[zone] * habits[zone, body, situation, assist, assisted]
    return kinds, shares


@kernel
def build_rows(
    shots: Floats, mean: Floats, habits: Floats, provider_xg: bool, known: tuple[Ints, Ints, Floats, Floats]
) -> tuple[Ints, Ints, Floats, Floats]:
    """Return described shots as the parts of `Rows`, of which the first are `known`."""
    count, size = len(shots), len(mean)
    starts, offsets = np.zeros(count + 1, np.int64), np.zeros(count)
    row, used = np.empty(size), len(known[1])
    columns = np.empty(used + (count - len(known[3])) * 32 + size, np.int64)
    values = np.empty(len(columns))
    for index in range(len(known[3])):
        starts[index + 1], offsets[index] = known[0][index + 1], known[3][index]
    for entry in range(used):
        columns[entry], values[entry] = known[1][entry], known[2][entry]
    for index in range(len(known[3]), count):
        shot = shots[index]
        with_provider, kind = provider_xg and shot[field.PROVIDER_XG] != UNKNOWN, _kind(shot)
        if kind[0] == _EITHER_FOOT or min(kind) == UNKNOWN:
            offsets[index] = _fill_averaged(row, shot, mean, habits, with_provider)
        else:
            _fill(row, shot, _geometry(shot), kind, with_provider)
        if used + size > len(columns):
            columns = np.concatenate((columns, np.empty(used + size, np.int64)))
            values = np.concatenate((values, np.empty(used + size)))
        for column in range(size):
            columns[np.uint64(used)] = column
            used += row[column] != 0
        for entry in range(starts[index], used):
            values[entry] = row[columns[entry]]
        starts[index + 1] = used
    return starts, columns[:used].copy(), values[:used].copy(), offsets


@jitable
def _fill_averaged(row: Floats, shot: Floats, mean: Floats, habits: Floats, with_provider: bool) -> float:
    """Write the row of a shot with missing fields, and return its offset.

    Its xG is the average over the kinds it may be. The row is the tangent of that average's log-odds at
    `mean`, which keeps the model linear and the forecast calibrated.
    """
    (kinds, shares), geometry, one = _candidates(shot, habits), _geometry(shot), np.empty(len(row))
    least = _RAREST_KIND * shares.sum()
    total, chance, rare = 0.0, 0.0, least / 2
    row[:] = 0
    for candidate in range(len(shares)):
        share = shares[candidate]
        if share < least:  # sample the rare kinds evenly; dropping them would bias xG
            rare += share
            if rare < least:
                continue
            rare, share = rare - least, least
        body, situation, assist, assisted = kinds[candidate]
        _fill(one, shot, geometry, (body, situation, assist, assisted), with_provider)
        scores = 1 / (1 + math.exp(-min(max(_inner(one, mean), -25.0), 25.0)))
        total, chance = total + share, chance + share * scores
        for at in range(0, len(row), WIDTH):
            store(row, at, add_product(load(row, at), share * scores * (1 - scores), load(one, at)))
    for column in range(len(row)):
        row[column] *= total / (chance * (total - chance))
    return math.log(chance / (total - chance)) - _inner(row, mean)


@jitable
def _inner(first: Floats, second: Floats) -> float:
    sums = spread(0.0)
    for at in range(0, len(first), WIDTH):
        sums = add_product(sums, load(first, at), load(second, at))
    return summed(sums)


def count_habits(shots: Floats) -> Floats:
    """Return the habits of fully described shots: in each zone, the share of each kind."""
    counts = np.zeros(HABITS_SHAPE)
    for shot in shots:
        counts[:, *shot[field.BODY : field.ASSISTED + 1].astype(int)] += zones(shot)
    counts[:_SPOT_ZONE, :, _IS_PENALTY] = 0
    counts += 5 * counts.sum(0) / counts.sum() * (np.arange(5) != _IS_PENALTY)[:, None, None] + 1e-4
    return counts / counts.sum((1, 2, 3, 4), keepdims=True)
