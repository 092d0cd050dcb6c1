"""The Kalman filter's update, for Gaussian terms that are read through noisy linear readings.

For a reading y = h·x + noise of variance R, and x ~ N(m, P):

    S = h·P·h + R        m ← m + P·h (y − h·m) / S        P ← P − (P·h)(P·h)ᵀ / S

A term u that bears on the readings only through a sum x, of which it is a part, follows that sum:

    E[u] ← E[u] + Cov(u, x) · pull          pull = the change in E[x] / Var(x)
    Var(u) ← Var(u) − Cov(u, x)² · shrink   shrink = the fall in Var(x) / Var(x)²
"""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from xgstream.numerics.jit import Floats, kernel

Gain = list[float]  # pull and shrink


class Normal(Struct, frozen=True, array_like=True, gc=False):
    mean: float
    variance: float

    def widened(self, variance: float) -> "Normal":
        return Normal(self.mean, self.variance + variance)

    def scaled(self, factor: float) -> "Normal":
        return Normal(factor * self.mean, factor**2 * self.variance)

    def faded(self, kept: float, sd: float) -> "Normal":
        """Keep this share of the term, and add the noise under which its sd tends to `sd`."""
        return Normal(kept * self.mean, sd * sd + kept * kept * (self.variance - sd * sd))

    def following(self, gain: Gain, weight: float = 1.0) -> "Normal":
        """Return the term after readings of a sum in which it has this weight."""
        pull, shrink = gain
        cross = weight * self.variance
        return Normal(self.mean + cross * pull, self.variance - cross * cross * shrink)


def gains(variances: Sequence[float], design: Floats, readings: Sequence[float]) -> list[Gain]:
    """Return what readings do to independent sums with these variances.

    `readings` holds, for each row of `design` in turn, its error from the prior mean and its noise variance.
    """
    size = len(variances)
    result = np.zeros((size, 2))
    _read(np.array(variances), design, np.array(readings), np.zeros((size + 1, size)), result)
    return result.tolist()


@kernel
def _read(variances: Floats, design: Floats, readings: Floats, work: Floats, result: Floats) -> None:
    size = len(variances)
    covariance, cross = work, work[size]
    for term in range(size):
        covariance[term, term] = variances[term]
    for row in range(len(design)):
        error, spread = readings[2 * row], readings[2 * row + 1]
        if spread == math.inf:
            continue
        for term in range(size):
            cross[term] = 0.0
            for other in range(size):
                cross[term] += covariance[term, other] * design[row, other]
            error -= design[row, term] * result[term, 0]
            spread += design[row, term] * cross[term]
        for term in range(size):
            result[term, 0] += cross[term] * error / spread
            for other in range(size):
                covariance[term, other] -= cross[term] * cross[other] / spread
    for term in range(size):
        if variances[term] > 0:
            result[term, 0] /= variances[term]
            result[term, 1] = (1 - covariance[term, term] / variances[term]) / variances[term]


@kernel
def follow(mean: Floats, covariance: Floats, cross: Floats, pull: float, shrink: float) -> None:
    """Update a joint Gaussian in place. `cross` is its covariance with the sum that was read."""
    for term in range(len(mean)):
        mean[term] += cross[term] * pull
        row, scale = covariance[term], cross[term] * shrink
        for other in range(len(mean)):
            row[other] -= scale * cross[other]
