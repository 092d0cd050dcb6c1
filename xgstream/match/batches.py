"""The headlines of many forecasts, solved in batches on a second thread while the caller makes more."""

from array import array
from concurrent.futures import Executor, Future

import numpy as np

from xgstream.match.chain import cholesky, goals_needed, score_state, scratch_shape, uniformise
from xgstream.match.quadrature import NODES, WEIGHTS
from xgstream.match.scoreline import Forecast, headlines_of
from xgstream.numerics.jit import Floats, threaded_kernel

_BATCH = 2048  # forecasts: enough that the threads seldom have to wait for each other
_NUMBERS, _HEADLINES = 9, 6  # of each forecast


class HeadlineBatches:
    """Takes forecasts that share their score `effects`, and gives `Forecast.headlines` of them all."""

    def __init__(self, effects: Floats, beside: Executor) -> None:
        self._effects, self._beside = effects, beside
        self._waiting = array("d")
        self._batches: list[Future[Floats]] = []

    def add(self, forecast: Forecast) -> None:
        score, (home, away, covariance, early, late, _, _), _ = forecast
        self._waiting.fromlist([*score, home, away, *covariance, early, late])
        if len(self._waiting) == _BATCH * _NUMBERS:
            self._batches.append(self._beside.submit(self._solve, self._waiting))
            self._waiting = array("d")

    def gather(self) -> Floats:
        """Return a row for each forecast, in the order in which they were added."""
        rest = self._solve(self._waiting)
        return np.concatenate([*(batch.result() for batch in self._batches), rest])

    def _solve(self, numbers: "array[float]") -> Floats:
        forecasts = np.frombuffer(numbers).reshape(-1, _NUMBERS)
        headlines = np.zeros((len(forecasts), _HEADLINES))
        _add_headlines(headlines, forecasts, self._effects)
        return headlines


@threaded_kernel
def _add_headlines(headlines: Floats, forecasts: Floats, effects: Floats) -> None:
    for at in range(len(forecasts)):
        home_goals, away_goals, home, away, home_variance, both, away_variance, early, late = forecasts[at]
        lead, goals = int(home_goals - away_goals), int(home_goals + away_goals)
        rows, columns = goals_needed(home, away, (home_variance, both, away_variance), early + late)
        cells = rows * columns
        leads, open_to = np.empty(cells, np.int64), np.empty((2, cells))
        for cell in range(cells):
            leads[cell], open_to[0, cell], open_to[1, cell] = score_state(cell, rows, columns, lead)

        grids, scratch = np.zeros((cells, NODES)), np.zeros(scratch_shape(cells, columns))
        loadings = cholesky((home_variance, both, away_variance))
        uniformise(grids, scratch, leads, open_to, 0, columns, 1, effects, home, away, loadings, early, late)
        for cell in range(cells):
            chance = 0.0
            for node in range(NODES):
                chance += WEIGHTS[node] * grids[cell, node]
            counts = headlines_of(cell // columns, cell % columns, lead, goals)
            for headline in range(_HEADLINES):
                headlines[at, headline] += chance * counts[headline]
