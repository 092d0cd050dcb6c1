"""Credible bands from a quantity's values at the quadrature nodes."""

import math

import numpy as np

from xgstream.compiled import TRUE, Floats, kernel, part
from xgstream.lanes import WIDTH, add_product, load, spread, store
from xgstream.match.nodes import AXIS, NODES, average, match_chances

_POINTS = 640
_RANK, _AROUND = int(0.025 * _POINTS), 3


def _interpolation() -> Floats:
    """Return the matrix from values at the nodes to values at evenly spread standard normal points."""
    order = np.arange(_POINTS)
    radius, angle = np.sqrt(-2 * np.log1p(-(order + 0.5) / _POINTS)), order * math.pi * (3 - math.sqrt(5))
    along, across = (
        np.prod(
            [(point - np.delete(AXIS, k)[:, None]).T / (AXIS[k] - np.delete(AXIS, k)) for k in range(4)], 2
        )
        for point in (radius * np.cos(angle), radius * np.sin(angle))
    )
    return np.ascontiguousarray((along[:, None] * across[None]).reshape(NODES, _POINTS))


_INTERPOLATION = _interpolation()


@kernel
def match_bands(grids: Floats, lead: int, count: int) -> Floats:
    """Return the bands of the first few of `match_chances`."""
    return bands(match_chances(grids, lead)[:count], TRUE)


@kernel
def bands(values: Floats, bounded: bool) -> Floats:
    """Return the mean and the 2.5% and 97.5% quantiles of each row of values at the nodes.

    On the log-odds scale (the log scale if not `bounded` by 1) a value is close to a bicubic in the log
    rates. So it is interpolated to many points, which serves a draw too, though that is not monotone.
    """
    result, linked = np.empty((len(values), 3)), np.empty(NODES)
    points, room = np.empty(_POINTS), np.empty(_POINTS + 1)
    for row in range(len(values)):
        varies = False
        for node in range(NODES):
            value = max(values[row, node], 1e-13)
            linked[node] = math.log(value / max(1 - value, 1e-13) if bounded else value)
            varies |= values[row, node] != values[row, 0]
        mean = average(values[row]) if varies else values[row, 0]
        low = high = mean = min(mean, 1.0) if bounded else mean
        if varies:
            for at in range(0, _POINTS, WIDTH):
                lanes = spread(0.0)
                for node in range(NODES):
                    lanes = add_product(lanes, linked[node], load(_INTERPOLATION, (node, at)))
                store(points, at, lanes)
            low, high = math.exp(_tail(points, 1.0, room)), math.exp(-_tail(points, -1.0, room))
            low, high = (low / (1 + low), high / (1 + high)) if bounded else (low, high)
        result[row, 0], result[row, 1], result[row, 2] = mean, min(low, mean), max(high, mean)
    return result


@part
def _tail(points: Floats, sign: float, room: Floats) -> float:
    """Return the 2.5% quantile of sign × points, as the mean of the few order statistics around it.

    A sort would spend its time on unpredictable branches. So each lane's two lowest give a bound with enough
    points below it, and those few are ranked by counting.
    """
    lowest = second = spread(np.inf)
    for at in range(0, _POINTS, WIDTH):
        lanes = sign * load(points, at)
        lowest, second = min(lowest, lanes), min(second, max(lowest, lanes))
    store(room, 0, second)
    bound, count, total = room[0], np.uint64(0), 0.0
    for lane in range(WIDTH):
        bound = max(bound, room[lane])
    for at in range(_POINTS):
        room[count] = sign * points[at]
        count += np.uint64(sign * points[at] <= bound)
    for at in range(count):
        below = level = 0
        for other in range(count):
            below, level = below + (room[other] < room[at]), level + (room[other] == room[at])
        total += room[at] * max(min(below + level, _RANK + _AROUND) - max(below, _RANK - _AROUND), 0) / level
    return total / (2 * _AROUND)
