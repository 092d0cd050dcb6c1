"""Assumed-density filtering for Bayesian logistic regression.

    goal ~ Bernoulli(sigmoid(η)),    η = offset + x·β,    β ~ N(m, S)

After each shot, the posterior is replaced by the Gaussian with the same mean and variance of η. If Z(μ) is
the probability of the outcome when η ~ N(μ, v), slope = (log Z)′ and curvature = −(log Z)″, then

    m ← m + slope · Sx,    S ← S − curvature · Sx(Sx)ᵀ

A match's few shots see β only through their own η. So `filter_shots` learns them in that small space, and
`apply_factors` later multiplies the posterior by one Gaussian factor a shot.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from xgstream.numerics.jit import Floats, Indices, Ints, jitable, kernel
from xgstream.shots.rows import Rows
from xgstream.updates import BAND_SDS

UpdateMethod = Literal["moments", "quadratic"]
_Four = tuple[float, float, float, float]

IGNORED = -1.0  # in place of an outcome: forecast the shot, but learn nothing from it
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(16)
_WEIGHTS /= _WEIGHTS.sum()


class Gaussian(NamedTuple):
    mean: Floats
    covariance: Floats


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
    prior = Gaussian(*rows.joint(*posterior))
    log_odds = Gaussian(prior.mean.copy(), prior.covariance.copy())
    xg, means, variances, precisions, shifts = steps = np.empty((5, len(goals)))
    _filter(*log_odds, rows.offsets, goals, method == "quadratic", steps)
    return Filtered(xg, means, variances, prior, log_odds, Factors(rows, precisions, shifts))


def apply_factors(posterior: Gaussian, factors: Factors) -> Gaussian:
    """Return the posterior multiplied by the factors."""
    rows, precisions, shifts = factors
    mean, before = posterior.mean.copy(), np.ascontiguousarray(posterior.covariance)
    gains, covariance = rows.times(before), np.empty_like(before)
    curvatures = np.zeros(len(shifts) + 3)  # with zeros to fill the last group of four
    _update_in_turn(mean, gains, curvatures, *rows.arrays(), precisions, shifts)
    _subtract_outer_products(before, gains, curvatures, covariance)
    return Gaussian(mean, covariance)


def xg_bands(posterior: Gaussian, rows: Rows, sds: float = BAND_SDS) -> Floats:
    """Return a row for each shot: its mean xG, and its xG with η that many standard deviations each way."""
    means, spreads = rows.log_odds(posterior.mean), np.sqrt(rows.variances(posterior.covariance))
    chances = (1 + np.tanh((means[:, None] + spreads[:, None] * np.r_[-sds, sds, _NODES]) / 2)) / 2
    xg = (chances[:, 2:] * _WEIGHTS).sum(1)
    return np.column_stack((xg, np.minimum(chances[:, 0], xg), np.maximum(chances[:, 1], xg)))


@kernel
def _filter(
    means: Floats, covariance: Floats, offsets: Floats, goals: Floats, quadratic: bool, steps: Floats
) -> None:
    """Condition the log-odds on each outcome in turn, in place.

    Each shot's column of `steps` gets its xG, the mean and variance of its η, and its factor.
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
        variance_kept = 1 - variance * curvature
        steps[3, shot] = curvature / variance_kept
        steps[4, shot] = (slope + (mean - offsets[shot]) * curvature) / variance_kept
        for other in range(len(means)):
            gain[other] = covariance[shot, other]
        for other in range(len(means)):
            means[other] += slope * gain[other]
            scale = curvature * gain[other]
            for third in range(len(means)):
                covariance[other, third] -= scale * gain[third]


@kernel
def _update_in_turn(
    mean: Floats,
    gains: Floats,
    curvatures: Floats,
    starts: Ints,
    columns: Indices,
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
            scale = curvatures[earlier] * shared
            for column in range(len(gain)):
                gain[column] -= scale * gains[earlier, column]
        for entry in range(starts[shot], starts[shot + 1]):
            log_odds += values[entry] * mean[columns[entry]]
            variance += values[entry] * gain[columns[entry]]
        damping = 1 + precisions[shot] * variance
        curvatures[shot] = precisions[shot] / damping
        slope = (shifts[shot] - precisions[shot] * log_odds) / damping
        for column in range(len(mean)):
            mean[column] += slope * gain[column]


@kernel
def _subtract_outer_products(before: Floats, gains: Floats, curvatures: Floats, after: Floats) -> None:
    """Subtract each shot's curvature × gain·gainᵀ from the lower triangle, and mirror that.

    Learning spends most of its time here, so each pass takes four rows and four shots, over a width that
    fills whole vector registers. BLAS is no faster at this size, and its threads stall a busy machine.
    """
    size, last = len(before), len(gains) - 1
    for top in range(size - 4, -1, -4):  # upwards, so that the rows to be mirrored are ready
        first, second, third, fourth = after[top], after[top + 1], after[top + 2], after[top + 3]
        width = np.uint64(min((top + 3) // 32 * 32 + 32, size))
        for row in range(top, top + 4):
            for at in range(width):
                after[row, at] = before[row, at]
        for shot in range(0, len(gains), 4):
            a, b = gains[shot], gains[min(shot + 1, last)]
            c, d = gains[min(shot + 2, last)], gains[min(shot + 3, last)]
            scales = curvatures[shot], curvatures[shot + 1], curvatures[shot + 2], curvatures[shot + 3]
            p = _times(scales, (a[top], b[top], c[top], d[top]))
            q = _times(scales, (a[top + 1], b[top + 1], c[top + 1], d[top + 1]))
            r = _times(scales, (a[top + 2], b[top + 2], c[top + 2], d[top + 2]))
            s = _times(scales, (a[top + 3], b[top + 3], c[top + 3], d[top + 3]))
            if _dot(p, p) + _dot(q, q) + _dot(r, r) + _dot(s, s):  # else no shot has filled these columns
                for at in range(width):
                    four = a[at], b[at], c[at], d[at]
                    first[at], second[at], third[at], fourth[at] = (
                        first[at] - _dot(p, four),
                        second[at] - _dot(q, four),
                        third[at] - _dot(r, four),
                        fourth[at] - _dot(s, four),
                    )
        for at in range(np.uint64(top + 1), np.uint64(size)):
            first[at], second[at] = after[at, top], after[at, top + 1]
            third[at], fourth[at] = after[at, top + 2], after[at, top + 3]

    for row in range(size % 4):  # those left over
        for column in range(row, size):
            entry = before[column, row]
            for shot in range(len(gains)):
                entry -= curvatures[shot] * gains[shot, column] * gains[shot, row]
            after[row, column] = after[column, row] = entry


@jitable
def _times(one: _Four, other: _Four) -> _Four:
    return one[0] * other[0], one[1] * other[1], one[2] * other[2], one[3] * other[3]


@jitable
def _dot(one: _Four, other: _Four) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2] + one[3] * other[3]
