"""Every market of a match, read from its score grid: before kick-off or in play.

A bet with margin m on the final score wins the share clip(2m, 0, 1) of its stake and loses clip(−2m, 0, 1),
which covers whole, half and quarter lines alike. Its fair odds are (won + lost) / won.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xgstream.errors import InputError
from xgstream.match.chain import knowable
from xgstream.match.quadrature import NODES, WEIGHTS, bands
from xgstream.match.scoreline import Forecast
from xgstream.numerics.jit import Floats, Ints
from xgstream.updates import (
    Band,
    BothScore,
    CorrectScore,
    Handicap,
    Markets,
    NextGoal,
    Result,
    ResultOdds,
    Sides,
    Total,
)

TOTALS = (0.5, 1.5, 2.5, 3.5, 4.5, 5.5)
HANDICAPS = tuple(quarters / 4 for quarters in range(-10, 11))
_CORRECT_SCORES = 10
_MOST_LINES, _LONGEST_LINE = 200, 50
_IMPOSSIBLE = 1e-12
_PLANNED_GOALS = 16  # a plan is for a square grid of a multiple of this, so that a match needs few of them


def price(
    forecast: Forecast, totals: Sequence[float] | None = None, handicaps: Sequence[float] = HANDICAPS
) -> Markets:
    """Return the markets on the score after normal time, at these lines.

    The totals are by default 0.5 to 5.5, and on to 2.5 above the goals so far. A handicap is added to the
    home side's final goals.
    """
    return markets_beside(forecast.result, forecast, totals, handicaps)


def markets_beside(
    result: Result,
    forecast: Forecast,
    totals: Sequence[float] | None = None,
    handicaps: Sequence[float] = HANDICAPS,
) -> Markets:
    """Return the same for a forecast whose result is at hand."""
    grids = forecast.grids()
    (home_now, away_now), (rows, columns, _) = forecast.score, grids.shape
    if totals is None:
        totals = _usual_totals(home_now + away_now)
    side = _PLANNED_GOALS * math.ceil(max(rows, columns) / _PLANNED_GOALS)
    plan, cells = _plan(side, forecast.score, tuple(totals), tuple(handicaps)), grids.reshape(-1, NODES)
    sums, chances = plan.weights[:, :rows, :columns].reshape(-1, len(cells)) @ cells, cells @ WEIGHTS
    likeliest = np.argsort(-chances, kind="stable")[:_CORRECT_SCORES]

    (part, whole), means = plan.quotients, sums @ WEIGHTS
    by_node = (
        sums[part] / np.maximum(sums[whole], _IMPOSSIBLE),
        forecast.next_goal_by_node(),
        cells[likeliest],
    )
    found = bands(np.concatenate(by_node), knowable(forecast.outlook))
    quotients, others = found[: len(part)], list(map(Band, *found[len(part) :].T.tolist()))
    # Odds must be fair on average, so a quotient's mean is that of its part over that of its whole.
    quotients[:, 0] = mean = np.minimum(means[part] / np.maximum(means[whole], _IMPOSSIBLE), 1)
    quotients[:, 1], quotients[:, 2] = np.minimum(quotients[:, 1], mean), np.maximum(quotients[:, 2], mean)
    wholes = means[whole, None] > _IMPOSSIBLE  # 1, but for a bet that is sure to be returned
    figures = np.concatenate((quotients, wholes - quotients[:, (0, 2, 1)]))
    shares, odds = list(map(Band, *figures.T.tolist())), _fair_odds(figures)
    home, draw, away, both, *lines = [
        (shares[won], shares[pushed], shares[lost], odds[winning], odds[losing])
        for won, pushed, lost, winning, losing in plan.bets
    ]
    grid = np.zeros((home_now + rows, away_now + columns))
    grid[home_now:, away_now:] = chances.reshape(rows, columns)
    return Markets(
        expected_goals=Sides(*forecast.bands(sums[-2:], bounded=False)),
        result=result,
        fair_odds=ResultOdds(home[3], draw[3], away[3]),
        both_score=BothScore(both[0], *both[2:]),
        totals=[Total(line, *bet) for line, bet in zip(totals, lines, strict=False)],
        handicaps=[Handicap(line, *bet) for line, bet in zip(handicaps, lines[len(totals) :], strict=True)],
        next_goal=NextGoal(*others[:3]),
        correct_score=[
            CorrectScore(home_now + cell // columns, away_now + cell % columns, chance)
            for cell, chance in zip(likeliest.tolist(), others[3:], strict=True)
        ],
        grid=grid.tolist(),
    )


def _usual_totals(goals: int) -> list[float]:
    return [line + 0.5 for line in range(min(max(len(TOTALS), goals + 3), _LONGEST_LINE))]


def _fair_odds(shares: Floats) -> list[Band | None]:
    """Return the odds of bets that win these shares of the stake that is not returned."""
    edges_swapped = 1 / np.maximum(shares[:, (0, 2, 1)], _IMPOSSIBLE)
    odds: list[Band | None] = list(map(Band, *edges_swapped.T.tolist()))
    for hopeless in np.flatnonzero(shares[:, 0] < 1e3 * _IMPOSSIBLE).tolist():
        odds[hopeless] = None
    return odds


class _Plan(NamedTuple):
    """How to read some bets from a grid. Lines share most of their figures, so each is listed only once."""

    weights: Floats  # by [sum, further home goals, further away goals]; the last two give each side's goals
    quotients: tuple[Ints, Ints]  # every figure is one of those sums over another
    # For each bet: won, pushed, lost, and won and lost as shares of what is not pushed. Each is a position
    # among the quotients followed by their complements.
    bets: list[list[int]]


@functools.lru_cache(maxsize=128)
def _plan(
    side: int, score: tuple[int, int], totals: tuple[float, ...], handicaps: tuple[float, ...]
) -> _Plan:
    for line in (*totals, *handicaps):
        if not (abs(line) <= _LONGEST_LINE and 4 * line == math.floor(4 * line)):
            raise InputError(f"a line must be a multiple of 0.25 up to {_LONGEST_LINE}, not {line:g}")
    if len(totals) + len(handicaps) > _MOST_LINES:
        raise InputError(f"at most {_MOST_LINES} lines can be priced at once")
    home, away = np.indices((side, side)).reshape(2, -1) + np.array(score, float)[:, None]
    margins = np.vstack(
        (
            (home - away - 0.5, 0.5 - abs(home - away), away - home - 0.5, np.minimum(home, away) - 0.5),
            home + away - np.array(totals, float)[:, None],
            home - away + np.array(handicaps, float)[:, None],
        )
    )
    # In half stakes, by [bet, figure, score].
    won, lost = (4 * margins).clip(0, 2).astype(np.int8), (-4 * margins).clip(0, 2).astype(np.int8)
    stake, settled = np.full_like(won, 2), won + lost
    parts = np.stack((won, stake - settled, lost, won, lost), 1).reshape(-1, len(home))
    wholes = np.stack((stake, stake, stake, settled, settled), 1).reshape(-1, len(home))

    sums: dict[bytes, int] = {}
    quotients: dict[tuple[int, int], int] = {}
    places = []
    for part, rest, whole in zip(
        *(map(np.ndarray.tobytes, it) for it in (parts, wholes - parts, wholes)), strict=True
    ):
        # Of a figure and its complement, only the one that sorts first is kept.
        quotient = sums.setdefault(min(part, rest), len(sums)), sums.setdefault(whole, len(sums))
        places.append((quotients.setdefault(quotient, len(quotients)), rest < part))
    positions = np.array([at + complement * len(quotients) for at, complement in places]).reshape(-1, 5)
    weights = np.frombuffer(b"".join(sums), np.int8).reshape(len(sums), -1) / 2
    above, below = np.array(list(quotients)).T
    return _Plan(np.vstack((weights, home, away)).reshape(-1, side, side), (above, below), positions.tolist())
