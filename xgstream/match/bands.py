"""Credible bands from a quantity's values at the quadrature nodes."""

import math

import numpy as np

from xgstream.match.nodes import AXIS, NODES, average, match_chances
from xgstream.numerics.jit import TRUE, Floats, jitable, kernel
from xgstream.numerics.lanes import WIDTH, add_product, aligned, largest, load, spread, store

_POINTS = 640
_RANK, _AROUND = int(0.025 * _POINTS), 3
# Evenly spread standard normal points, on a sunflower's spiral.
_RADII = np.sqrt(-2 * np.log1p(-(np.arange(_POINTS) + 0.5) / _POINTS))
_ANGLES = np.arange(_POINTS) * math.pi * (3 - math.sqrt(5))
_ALONG, _ACROSS = _RADII * np.cos(_ANGLES), _RADII * np.sin(_ANGLES)
# From values at the nodes, by row, to the coefficients of their bicubic, the highest powers first.
_TO_BICUBIC = np.kron(*[np.linalg.inv(np.vander(AXIS)).T] * 2).copy()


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
    result, points, room = np.empty((len(values), 3)), aligned((_POINTS,)), aligned((5 * WIDTH,))
    for row in range(len(values)):
        varies, bicubic = False, spread(0.0)
        for node in range(NODES):
            value = max(values[row, node], 1e-13)
            linked = math.log(value / max(1 - value, 1e-13) if bounded else value)
            bicubic = add_product(bicubic, linked, load(_TO_BICUBIC, (node, 0)))
            varies |= values[row, node] != values[row, 0]
        mean = average(values[row]) if varies else values[row, 0]
        low = high = mean = min(mean, 1.0) if bounded else mean
        if varies:
            store(room, 0, bicubic)
            _evaluate(room, points)
            low, high = math.exp(_tail(points, 1.0, room)), math.exp(-_tail(points, -1.0, room))
            low, high = (low / (1 + low), high / (1 + high)) if bounded else (low, high)
        result[row, 0], result[row, 1], result[row, 2] = mean, min(low, mean), max(high, mean)
    return result


@jitable
def _evaluate(bicubic: Floats, points: Floats) -> None:
    for at in range(0, _POINTS, WIDTH):
        along, across, total = load(_ALONG, at), load(_ACROSS, at), spread(0.0)
        for first in range(0, NODES, 4):
            cubic = spread(bicubic[first])
            for power in range(1, 4):
                cubic = add_product(bicubic[first + power], cubic, across)
            total = add_product(cubic, total, along)
        store(points, at, total)


@jitable
def _tail(points: Floats, sign: float, room: Floats) -> float:
    """Return the 2.5% quantile of sign × points, as the mean of the few order statistics around it.

    A sort would spend its time on unpredictable branches. The spiral deals the lowest points evenly among the
    lanes, so five from each hold them. The sum of the k lowest is then the most that k·t − Σ(t − x)₊ reaches.
    """
    a = b = c = d = e = spread(np.inf)
    for at in range(0, _POINTS, WIDTH):
        lanes = sign * load(points, at)
        a, lanes = min(a, lanes), max(a, lanes)
        b, lanes = min(b, lanes), max(b, lanes)
        c, lanes = min(c, lanes), max(c, lanes)
        d, e = min(d, lanes), min(e, max(d, lanes))
    for at, lanes in enumerate((a, b, c, d, e)):
        store(room, at * WIDTH, lanes)
    more = fewer = spread(-np.inf)
    for lanes in a, b, c, d, e:
        even = odd = spread(0.0)
        for at in range(0, len(room), 2):
            even, odd = even + max(lanes - room[at], 0.0), odd + max(lanes - room[at + 1], 0.0)
        more = max(more, (_RANK + _AROUND) * lanes - (even + odd))
        fewer = max(fewer, (_RANK - _AROUND) * lanes - (even + odd))
    return (largest(more) - largest(fewer)) / (2 * _AROUND)
