"""Finishing skill: a hierarchical logistic model, with its posterior worked out on a grid.

    goal ~ Bernoulli(sigmoid(logit(xG) + δ)),   δ ~ N(0, τ²) for each player,   τ ~ half-normal(0.25)

The spread τ is learned from all the players together and averaged over, so a few shots move a player's δ
only as far as players are seen to differ. Finishing is the goals that δ would be expected to bring from the
player's own shots, over their xG.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse
from scipy.special import expit, log_expit, logit, softmax

from xgstream.analysis.totals import TAILS
from xgstream.numerics.jit import Floats, Ints

_SPREAD_SCALE = 0.25
_SPREADS = np.linspace(0.01, 0.8, 80)
SKILLS = 0.1 * np.sinh(np.linspace(-3.8, 3.8, 160))  # values of δ, closest where most of them lie
_PRIORS = softmax(np.log(np.gradient(SKILLS)) - (SKILLS / _SPREADS[:, None]) ** 2 / 2, 1)  # by τ and δ
_TINY = 1e-300
_LOG_ODDS = np.linspace(-8.0, 6.0, 561)  # shots are counted at the nearest of these


class Finishing(NamedTuple):
    """The posterior, on a grid of δ and τ."""

    chances: Floats  # of each δ, by player
    ratios: Floats  # goals per xG at each δ, by player
    likelihood: Floats  # of each δ, by player
    spreads: Floats  # the chance of each τ

    @property
    def spread(self) -> float:
        """The posterior mean of τ."""
        return float(self.spreads @ _SPREADS)

    def bands(self) -> tuple[Floats, Floats, Floats]:
        """Return the posterior mean of goals per xG, and the edges of its 95% interval."""
        below = self.chances.cumsum(1) - self.chances / 2
        edges = np.array([np.interp(TAILS, *player) for player in zip(below, self.ratios, strict=True)])
        return (self.chances * self.ratios).sum(1), edges[:, 0], edges[:, 1]

    def above_average(self) -> Floats:
        """Return each player's chance that δ is above 0."""
        return self.chances[:, SKILLS > 0].sum(1)

    def best_of(self, players: Ints) -> Floats:
        """Return each of these players' chance of having the highest δ. Given τ they are independent."""
        chances = self.likelihood[players, None] * _PRIORS  # by player, τ and δ
        chances /= chances.sum(2, keepdims=True).clip(_TINY)
        log_below = np.log((chances.cumsum(2) - chances / 2).clip(_TINY))
        best = (chances * np.exp(log_below.sum(0) - log_below)).sum(2) @ self.spreads
        return best / best.sum()


def finishing(players: Ints, xg: Floats, goals: Floats) -> Finishing:
    """Return the posterior, given each shot's player (numbered from 0), its xG and whether it scored."""
    step = _LOG_ODDS[1] - _LOG_ODDS[0]
    bins = np.rint((logit(xg).clip(_LOG_ODDS[0], _LOG_ODDS[-1]) - _LOG_ODDS[0]) / step).astype(int)
    counts = scipy.sparse.csr_array((np.ones(len(xg)), (players, bins)), (players.max() + 1, len(_LOG_ODDS)))
    shifted = _LOG_ODDS[:, None] + SKILLS
    # A goal adds its log-odds to the log-likelihood of a miss, and only δ in those differs along the grid.
    likelihood = softmax(np.bincount(players, goals)[:, None] * SKILLS + counts @ log_expit(-shifted), 1)

    evidence = (likelihood @ _PRIORS.T).clip(_TINY)  # by player and τ
    spreads = softmax(np.log(evidence).sum(0) - (_SPREADS / _SPREAD_SCALE) ** 2 / 2)
    chances = likelihood * ((spreads / evidence) @ _PRIORS)
    ratios = (counts @ expit(shifted)) / (counts @ expit(_LOG_ODDS))[:, None]
    return Finishing(chances / chances.sum(1, keepdims=True), ratios, likelihood, spreads)
