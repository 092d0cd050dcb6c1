"""The final-score grid, from which every forecast of the result and of the goals is read."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xgstream.match import nodes
from xgstream.match.bands import bands, match_bands
from xgstream.numerics.jit import Floats, Ints
from xgstream.storage.play_settings import PlaySettings
from xgstream.updates import Band, Result


class Forecast(NamedTuple):
    """The score after normal time, with the uncertainty in both sides' rates."""

    score: tuple[int, int]  # so far
    grids: Floats  # by more home goals, more away goals and quadrature node

    @classmethod
    def of(
        cls,
        mean: Floats,
        covariance: Floats,
        remaining: tuple[float, float],
        settings: PlaySettings,
        score: tuple[int, int] = (0, 0),
    ) -> "Forecast":
        """Return the forecast from Gaussian log rates and the early and late shares of the match left."""
        return cls(
            score, nodes.score_grids(mean, covariance, score[0] - score[1], remaining, settings.packed)
        )

    @classmethod
    def certain(cls, score: tuple[int, int]) -> "Forecast":
        return cls(score, np.ones((1, 1, nodes.NODES)))

    @property
    def grid(self) -> Floats:
        """The chance of each final score, as [home goals, away goals]."""
        return np.pad(self.grids @ nodes.WEIGHTS, ((self.score[0], 0), (self.score[1], 0)))

    def probabilities(self) -> Floats:
        """Return the chances of a home win, a draw and an away win, without bands."""
        return np.array(nodes.result_chances(self.grids, self.score[0] - self.score[1]))

    def summary(self) -> tuple[Result, Band, Band]:
        """Return the result, and the chances that the home and the away side score again."""
        home, draw, away, home_scores, away_scores = self._bands(5)
        return Result(Band(*home), Band(*draw), Band(*away)), Band(*home_scores), Band(*away_scores)

    @property
    def result(self) -> Result:
        home, draw, away = self._bands(3)
        return Result(Band(*home), Band(*draw), Band(*away))

    def chance(self, happens: Callable[[Ints, Ints], ArrayLike]) -> Band:
        """Return the chance of anything about the score, such as `lambda home, away: home + away > 2`."""
        return self._average(happens, bounded=True)

    def expected_goals(self) -> tuple[Band, Band]:
        """Return each side's expected final goals."""
        return self._average(lambda home, _: home, False), self._average(lambda _, away: away, False)

    def _bands(self, count: int) -> list[list[float]]:
        return match_bands(self.grids, self.score[0] - self.score[1], count).tolist()

    def _average(self, function: Callable[[Ints, Ints], ArrayLike], bounded: bool) -> Band:
        home, away = np.meshgrid(*map(np.arange, self.grids.shape[:2]), indexing="ij")
        values = np.broadcast_to(function(home + self.score[0], away + self.score[1]), home.shape)
        at_nodes = values.reshape(1, -1) @ self.grids.reshape(-1, nodes.NODES)
        return Band(*bands(at_nodes, bounded)[0].tolist())
