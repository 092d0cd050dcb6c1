"""Assumed-density filtering for Bayesian logistic regression.

    goal ~ Bernoulli(sigmoid(η)),    η = offset + x·β,    β ~ N(m, S)

After each shot, the posterior is replaced by the Gaussian with the same mean and variance of η. If Z(μ) is
the probability of the outcome when η ~ N(μ, v), slope = (log Z)′ and curvature = −(log Z)″, then

    m ← m + slope · Sx,    S ← S − curvature · Sx(Sx)ᵀ

A match's few shots see β only through their own η. So `filter_shots` learns them in that small space, and
`apply_factors` later multiplies the posterior by one Gaussian factor a shot.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from xgstream.numerics.jit import Floats, Ints, jitable, kernel

UpdateMethod = Literal["moments", "quadratic"]

IGNORED = -1.0  # in place of an outcome: forecast the shot, but learn nothing from it
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(16)
_WEIGHTS /= _WEIGHTS.sum()
_SHOTS_A_PASS = 4


class Gaussian(NamedTuple):
    mean: Floats
    covariance: Floats


class Rows(NamedTuple):
    """Shots' features X in compressed sparse rows; their log-odds are `offsets + X·β`."""

    starts: Ints
    columns: Ints
    values: Floats
    offsets: Floats

    @classmethod
    def of(cls, design: Floats, offsets: Floats | float = 0.0) -> "Rows":
        """Return the rows of a dense matrix."""
        shots, columns = np.nonzero(design)
        starts = np.searchsorted(shots, np.arange(len(design) + 1))
        return cls(starts, columns.copy(), design[shots, columns], np.zeros(len(design)) + offsets)

    @classmethod
    def stacked(cls, parts: Sequence["Rows"]) -> "Rows":
        lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        _, columns, values, offsets = map(np.concatenate, zip(*parts, strict=True))
        return cls(lengths.cumsum(), columns, values, offsets)

    def times(self, matrix: Floats) -> Floats:
        """Return X·matrix."""
        product = np.zeros((len(self.offsets), matrix.shape[1]))
        _add_sparse_product(self.starts, self.columns, self.values, np.ascontiguousarray(matrix), product)
        return product

    def log_odds(self, coefficients: Floats) -> Floats:
        return self.offsets + self.times(coefficients[:, None])[:, 0]

    def dense(self, columns: int) -> Floats:
        design = np.zeros((len(self.offsets), columns))
        design[np.arange(len(design)).repeat(np.diff(self.starts)), self.columns] = self.values
        return design


class Factors(NamedTuple):
    """What shots taught: each multiplies the density by exp(shift·x·β − precision·(x·β)²/2)."""

    rows: Rows
    precisions: Floats
    shifts: Floats

    def inverse(self) -> "Factors":
        """Return the factors that undo these."""
        return Factors(self.rows, -self.precisions, -self.shifts)


class Filtered(NamedTuple):
    """A run of shots, learned in order."""

    xg: Floats  # each shot's mean xG before its outcome was learned
    means_before: Floats  # and its log-odds then
    variances_before: Floats
    prior: Gaussian  # of all the shots' log-odds, before any was learned
    log_odds: Gaussian  # and once all are
    factors: Factors


_NONE = np.zeros(0)
_NO_ROWS = Rows(np.zeros(1, np.int64), np.zeros(0, np.int64), _NONE, _NONE)
_NO_LOG_ODDS = Gaussian(_NONE, np.zeros((0, 0)))
NO_SHOTS = Filtered(_NONE, _NONE, _NONE, _NO_LOG_ODDS, _NO_LOG_ODDS, Factors(_NO_ROWS, _NONE, _NONE))


def filter_shots(
    posterior: Gaussian, rows: Rows, goals: Floats, method: UpdateMethod = "moments"
) -> Filtered:
    """Forecast each shot, then learn its outcome: 1, 0 or IGNORED.

    The `quadratic` method is Nipoti and Schiavon's: it expands the log likelihood at the mean of η.
    """
    prior = Gaussian(rows.log_odds(posterior.mean), rows.times(rows.times(posterior.covariance).T))
    log_odds = Gaussian(prior.mean.copy(), prior.covariance.copy())
    xg, means, variances, slopes, curvatures = steps = np.empty((5, len(goals)))
    _filter(*log_odds, goals, method == "quadratic", steps)
    variance_kept = 1 - variances * curvatures
    shifts = (slopes + (means - rows.offsets) * curvatures) / variance_kept
    return Filtered(xg, means, variances, prior, log_odds, Factors(rows, curvatures / variance_kept, shifts))


def apply_factors(posterior: Gaussian, factors: Factors) -> Gaussian:
    """Return the posterior multiplied by the factors."""
    rows, precisions, shifts = factors
    mean, covariance = posterior.mean.copy(), posterior.covariance.copy()
    gains, curvatures = rows.times(covariance), np.empty(len(shifts))
    _update_in_turn(mean, gains, curvatures, rows.starts, rows.columns, rows.values, precisions, shifts)
    padding = np.zeros((-len(gains) % _SHOTS_A_PASS, len(mean)))
    left, right = np.concatenate((curvatures[:, None] * gains, padding)), np.concatenate((gains, padding))
    _subtract_products(covariance, left, right)
    return Gaussian(mean, covariance)


@jitable
def _add_multiple(target: Floats, scale: float, source: Floats) -> None:
    for index in range(len(target)):
        target[index] += scale * source[index]


@kernel
def _add_sparse_product(starts: Ints, columns: Ints, values: Floats, matrix: Floats, product: Floats) -> None:
    for shot in range(len(product)):
        for entry in range(starts[shot], starts[shot + 1]):
            column, value = columns[entry], values[entry]
            for index in range(product.shape[1]):
                product[shot, index] += value * matrix[column, index]


@kernel
def _filter(means: Floats, covariance: Floats, goals: Floats, quadratic: bool, steps: Floats) -> None:
    """Condition the log-odds on each outcome in turn, in place.

    Each shot's column of `steps` gets its xG, the mean and variance of its η, its slope and its curvature.
    """
    gain = np.empty(len(means))
    for shot in range(len(means)):
        mean, variance, goal = means[shot], max(covariance[shot, shot], 0.0), goals[shot]
        xg = evidence = first = second = 0.0  # the last three are Z, Z′ and −Z″, by Gauss-Hermite quadrature
        for node in range(len(_NODES)):
            chance = 1 / (1 + math.exp(-min(max(mean + math.sqrt(variance) * _NODES[node], -30.0), 30.0)))
            weight = _WEIGHTS[node] * (chance if goal else 1 - chance)
            xg += _WEIGHTS[node] * chance
            evidence += weight
            first += weight * (goal - chance)
            second += weight * (chance * (1 - chance) - (goal - chance) * (goal - chance))
        slope = first / evidence
        # The quadrature is coarse under a very vague prior: never let it add variance, or remove nearly all.
        curvature = min(max(second / evidence + slope * slope, 0.0), 0.9 / (variance + 1e-300))
        if quadratic:
            chance = 1 / (1 + math.exp(-mean))
            damping = 1 + variance * chance * (1 - chance)
            slope, curvature = (goal - chance) / damping, chance * (1 - chance) / damping
        if goal == IGNORED:
            slope = curvature = 0.0

        steps[0, shot], steps[1, shot], steps[2, shot] = xg, mean, variance
        steps[3, shot], steps[4, shot] = slope, curvature
        for other in range(len(means)):
            gain[other] = covariance[shot, other]
        for other in range(len(means)):
            means[other] += slope * gain[other]
            _add_multiple(covariance[other], -curvature * gain[other], gain)


@kernel
def _update_in_turn(
    mean: Floats,
    gains: Floats,
    curvatures: Floats,
    starts: Ints,
    columns: Ints,
    values: Floats,
    precisions: Floats,
    shifts: Floats,
) -> None:
    """Move the mean by each factor, and make each gain Sx that of the S which the earlier factors leave."""
    for shot in range(len(gains)):
        gain, log_odds, variance = gains[shot], 0.0, 0.0
        for earlier in range(shot):
            shared = 0.0
            for entry in range(starts[shot], starts[shot + 1]):
                shared += values[entry] * gains[earlier, columns[entry]]
            _add_multiple(gain, -curvatures[earlier] * shared, gains[earlier])
        for entry in range(starts[shot], starts[shot + 1]):
            log_odds += values[entry] * mean[columns[entry]]
            variance += values[entry] * gain[columns[entry]]
        damping = 1 + precisions[shot] * variance
        curvatures[shot] = precisions[shot] / damping
        _add_multiple(mean, (shifts[shot] - precisions[shot] * log_odds) / damping, gain)


@kernel
def _subtract_products(symmetric: Floats, left: Floats, right: Floats) -> None:
    """Subtract leftᵀ·right from the lower triangle, and mirror that.

    Learning spends most of its time here. BLAS is not used, since its threads stall a busy machine.
    """
    for row in range(len(symmetric)):
        for at in range(0, len(left), _SHOTS_A_PASS):
            a, b, c, d = left[at, row], left[at + 1, row], left[at + 2, row], left[at + 3, row]
            if a or b or c or d:  # columns that no shot has filled are still independent of the rest
                for column in range(row + 1):
                    first_two = a * right[at, column] + b * right[at + 1, column]
                    symmetric[row, column] -= (
                        first_two + c * right[at + 2, column] + d * right[at + 3, column]
                    )
        for column in range(row):
            symmetric[column, row] = symmetric[row, column]
