"""The Poisson model that every paper starts from.

    goals ~ Poisson(rate),  log rate = intercept + home · hosting + attack − opponent's defence

Arrays end in (match, side), after any leading axes of draws. The same functions run on JAX's
arrays inside the sampler and on NumPy's afterwards.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import gammaln

from xgstream.reference.diagnostics import Diagnostics
from xgstream.reference.results import Fixtures

Array = Any  # NumPy's or JAX's

# The prior sd of a log rate's terms. The papers' is 100, which leaves a team that has not scored
# without a usable posterior. A season of matches outweighs either.
PRIOR_SD = 1.0
_SERIES_TERMS = 32  # enough for rates up to e³


def log_rates(intercept: Array, home: Array, hosting: Array, attack: Array, defence: Array) -> Array:
    """Return each side's log rate, given the strengths of the two teams in each match."""
    return intercept[..., None, None] + home[..., None, None] * hosting + attack - defence[..., ::-1]


def log_probability(goals: np.ndarray, log_rate: Array) -> Array:
    return goals * log_rate - log_rate.__array_namespace__().exp(log_rate) - gammaln(goals + 1)


def _log_score_probability(scores: np.ndarray, log_rate: Array, cap: int | None) -> Array:
    """Return the log chance of each match's score, where `cap` goals or more are one outcome."""
    if cap is None or scores.max() < cap:
        return log_probability(scores, log_rate).sum(-1)
    xp, capped = log_rate.__array_namespace__(), scores >= cap
    # P(cap or more) / P(cap) as a series, since 1 − cdf cancels in single precision.
    beyond = np.arange(_SERIES_TERMS, dtype=np.float32)
    terms = xp.exp(beyond * xp.minimum(log_rate[..., capped][..., None], 3) - gammaln(cap + beyond + 1))
    tails = xp.log(math.factorial(cap) * terms.sum(-1))[..., capped.cumsum().reshape(-1, 2) - 1]
    return (log_probability(np.minimum(scores, cap), log_rate) + capped * tails).sum(-1)


@dataclass(frozen=True)
class Goals:
    """The law of some matches' scores, for each draw.

    With chance `upset`, a match ignores the teams' strengths and follows `average_log_rates`.
    """

    log_rates: Array
    average_log_rates: Array = None
    upset: float = 0.0
    cap: int | None = None

    def parts(self) -> list[tuple[float, Array]]:
        """Return the weight and the log rates of each part of the mixture."""
        return [(1 - self.upset, self.log_rates)] + [(self.upset, self.average_log_rates)] * (self.upset > 0)

    def mapped(self, function: Callable[[Array], Array]) -> "Goals":
        """Return the law with a function applied to its log rates, such as one that picks draws."""
        average = None if self.average_log_rates is None else function(self.average_log_rates)
        return Goals(function(self.log_rates), average, self.upset, self.cap)

    def log_likelihood(self, scores: np.ndarray) -> Array:
        """Return the log chance of each match's score."""
        first, *second = (
            math.log(weight) + _log_score_probability(scores, rates, self.cap)
            for weight, rates in self.parts()
        )
        return first.__array_namespace__().logaddexp(first, *second) if second else first


@dataclass(frozen=True)
class Strengths:
    """Draws of the model's terms. `attack` and `defence` end in a team axis, and higher is better."""

    intercept: Array
    home: Array
    attack: Array
    defence: Array

    def goals(self, fixtures: Fixtures) -> Goals:
        attack, defence = self.attack[..., fixtures.sides], self.defence[..., fixtures.sides]
        return Goals(log_rates(self.intercept, self.home, fixtures.hosting, attack, defence))


@dataclass(frozen=True)
class Estimate:
    """What each method makes of some results."""

    strengths: Strengths  # after the last match
    fitted: Goals  # of the matches it was given
    ahead: Callable[[Fixtures], Goals]  # of later ones
    diagnostics: Diagnostics | None = None
    terms: dict[str, np.ndarray] = field(default_factory=dict)  # draws of the method's own, or by team
