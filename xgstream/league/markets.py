"""Every market of a match, read from its one score grid: before kick-off or in play."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xgstream.errors import InputError
from xgstream.match.quadrature import NODES, WEIGHTS, bands
from xgstream.match.scoreline import Forecast
from xgstream.numerics.jit import Floats, Ints
from xgstream.updates import Band, BothScore, Handicap, Markets, Result, ResultOdds, Sides, Total

TOTALS = (0.5, 1.5, 2.5, 3.5, 4.5, 5.5)
HANDICAPS = tuple(quarters / 4 for quarters in range(-10, 11))
_MOST_LINES, _LONGEST_LINE = 200, 50
_IMPOSSIBLE = 1e-12


def price(
    forecast: Forecast, totals: Sequence[float] = TOTALS, handicaps: Sequence[float] = HANDICAPS
) -> Markets:
    """Return the markets on the score after normal time, at these lines."""
    grids = forecast.grids()
    plan = _plan(grids.shape[:2], forecast.score, tuple(totals), tuple(handicaps))
    at_nodes = plan.weights @ grids.reshape(-1, NODES)
    goals = Sides(*(Band(*band) for band in bands(at_nodes[-2:], False).tolist()))
    means = at_nodes @ WEIGHTS
    part, whole = plan.quotients

    # Each quotient, then its complement. Its mean is that of the part over that of the whole.
    found = bands(at_nodes[part] / np.maximum(at_nodes[whole], _IMPOSSIBLE), True)
    found[:, 0] = mean = (means[part] / np.maximum(means[whole], _IMPOSSIBLE)).clip(0, 1)
    found[:, 1], found[:, 2] = np.minimum(found[:, 1], mean), np.maximum(found[:, 2], mean)
    shares = [Band(*band) for band in np.concatenate((found, 1 - found[:, (0, 2, 1)])).tolist()]

    home, draw, away, both, *lines = (
        (shares[won], shares[pushed], shares[lost], _odds(shares[winning]), _odds(shares[losing]))
        for won, pushed, lost, winning, losing in plan.bets
    )
    return Markets(
        goals,
        Result(home[0], draw[0], away[0]),
        ResultOdds(home[3], draw[3], away[3]),
        BothScore(both[0], *both[2:]),
        [Total(line, *bet) for line, bet in zip(totals, lines, strict=False)],
        [Handicap(line, *bet) for line, bet in zip(handicaps, lines[len(totals) :], strict=True)],
    )


def _odds(share: Band) -> Band | None:
    """Return the fair odds of a bet that wins this share of the stake that is not returned."""
    if share.mean < 1e3 * _IMPOSSIBLE:
        return None
    return Band(1 / share.mean, 1 / share.high, 1 / max(share.low, _IMPOSSIBLE))


class _Plan(NamedTuple):
    """Bands cost the most, and lines have most of theirs in common, so each is listed once."""

    weights: Floats  # rows that sum the grid; the last two give each side's goals
    quotients: tuple[Ints, Ints]  # of those sums
    bets: list[list[int]]  # where each finds its shares among the quotients and then their complements


@functools.lru_cache(maxsize=128)
def _plan(
    shape: tuple[int, int], score: tuple[int, int], totals: tuple[float, ...], handicaps: tuple[float, ...]
) -> _Plan:
    for line in (*totals, *handicaps):
        if not (abs(line) <= _LONGEST_LINE and 4 * line == math.floor(4 * line)):
            raise InputError(f"a line must be a multiple of 0.25 up to {_LONGEST_LINE}, not {line:g}")
    if len(totals) + len(handicaps) > _MOST_LINES:
        raise InputError(f"at most {_MOST_LINES} lines can be priced at once")
    home, away = np.indices(shape).reshape(2, -1) + np.array(score, float)[:, None]
    margins = np.array(  # by which each bet wins
        [home - away - 0.5, 0.5 - abs(home - away), away - home - 0.5, np.minimum(home, away) - 0.5]
        + [home + away - line for line in totals]
        + [home - away + line for line in handicaps]
    )
    rows: dict[bytes, int] = {}
    quotients: dict[tuple[int, int], int] = {}

    def place(part: Floats, whole: Floats) -> tuple[int, bool]:
        shown, rest = (part + 0.0).tobytes(), (whole - part + 0.0).tobytes()  # without negative zeros
        flipped = part.any() and (shown > rest or (part == whole).all())
        above, below = (
            rows.setdefault(it, len(rows)) for it in (rest if flipped else shown, whole.tobytes())
        )
        return quotients.setdefault((above, below), len(quotients)), bool(flipped)

    stake = np.ones(len(home))
    places = [
        [place(it, stake) for it in (won, stake - won - lost, lost)]
        + [place(it, won + lost) for it in (won, lost)]
        for won, lost in zip((2 * margins).clip(0, 1), (-2 * margins).clip(0, 1), strict=True)
    ]
    parts, wholes = np.array(list(quotients)).T
    bets = [[at + flipped * len(quotients) for at, flipped in bet] for bet in places]
    return _Plan(np.array([*map(np.frombuffer, rows), home, away]), (parts, wholes), bets)
