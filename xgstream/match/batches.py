"""The headlines of many forecasts, solved in batches on a second thread while the caller makes more."""

from array import array
from concurrent.futures import Executor, Future

import numpy as np

from xgstream.match import chain
from xgstream.match.chain import Outlook
from xgstream.match.quadrature import NODES, WEIGHTS, fill_bands
from xgstream.match.scoreline import Forecast, headlines_of
from xgstream.numerics.jit import Floats, threaded_kernel

COLUMNS = ("home", "draw", "away", "home_again", "away_again", "over", "home_low", "home_high")
_HEADLINES = 6  # the first columns, as `Forecast.headlines` gives them
_NUMBERS = 13  # in a forecast's score and outlook
_BATCH = 1024  # forecasts: enough that the threads seldom have to wait for each other


class HeadlineBatches:
    """Takes forecasts that share their score `effects`, and gives the COLUMNS of them all."""

    def __init__(self, effects: Floats, beside: Executor) -> None:
        self._effects, self._beside = effects, beside
        self._waiting = array("d")
        self._batches: list[Future[Floats]] = []

    def add(self, forecast: Forecast) -> None:
        score, (home, away, covariance, early, late, luck, widening), _ = forecast
        self._waiting.fromlist([*score, home, away, *covariance, early, late, *luck, widening])
        if len(self._waiting) == _BATCH * _NUMBERS:
            self._batches.append(self._beside.submit(self._solve, self._waiting))
            self._waiting = array("d")

    def gather(self) -> Floats:
        """Return a row for each forecast, in the order in which they were added."""
        rest = self._solve(self._waiting)
        return np.concatenate([*(batch.result() for batch in self._batches), rest])

    def _solve(self, numbers: "array[float]") -> Floats:
        forecasts = np.frombuffer(numbers).reshape(-1, _NUMBERS)
        found = np.zeros((len(forecasts), len(COLUMNS)))
        _fill_columns(found, forecasts, self._effects)
        return found


@threaded_kernel
def _fill_columns(found: Floats, forecasts: Floats, effects: Floats) -> None:
    """Do for each forecast's numbers what `Forecast.grids`, `headlines` and `bands` do with its fields."""
    for at in range(len(forecasts)):
        it = forecasts[at]
        lead, goals = int(it[0] - it[1]), int(it[0] + it[1])
        outlook = Outlook(it[2], it[3], (it[4], it[5], it[6]), it[7], it[8], (it[9], it[10], it[11]), it[12])
        rows, columns = chain.goals_needed(outlook)
        cells = rows * columns
        leads, open_to = np.empty(cells, np.int64), np.empty((2, cells))
        for cell in range(cells):
            leads[cell], open_to[0, cell], open_to[1, cell] = chain.score_state(cell, rows, columns, lead)
        grids, scratch = np.zeros((cells, NODES)), np.zeros(chain.scratch_shape(cells, columns))
        home, away, covariance, early, late, _, _ = outlook
        chain.uniformise(
            grids, scratch, leads, open_to, 0, columns, 1, effects, home, away, covariance, early, late
        )

        by_node, band = np.zeros((_HEADLINES, NODES)), np.zeros((1, 3))
        for cell in range(cells):
            comes_true = headlines_of(cell // columns, cell % columns, lead, goals)
            for headline in range(_HEADLINES):
                for node in range(NODES):
                    by_node[headline, node] += comes_true[headline] * grids[cell, node]
        for headline in range(_HEADLINES):
            for node in range(NODES):
                found[at, headline] += WEIGHTS[node] * by_node[headline, node]
        m_uu, m_uv, m_vv = chain.knowable(outlook)
        fill_bands(band, by_node[:1], m_uu, m_uv, m_vv, True)
        found[at, _HEADLINES], found[at, _HEADLINES + 1] = band[0, 1], band[0, 2]
