"""The Gaussian posterior of `goal ~ Bernoulli(sigmoid(x·β))`, and its update shot by shot.

A match's few shots see β only through their log-odds η = x·β. So the posterior is projected on them,
updated in that small space, and the result folded back as one Gaussian factor a shot.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from xgstream.compiled import Floats, Ints, fused_kernel, kernel

UpdateMethod = Literal["moments", "quadratic"]

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(16)
_WEIGHTS /= _WEIGHTS.sum()
IGNORED = -1.0


class Gaussian(NamedTuple):
    mean: Floats
    covariance: Floats


class Rows(NamedTuple):
    """Shots' features in compressed sparse rows; a shot's log-odds are `offset + x·β`."""

    starts: Ints
    columns: Ints
    values: Floats
    offsets: Floats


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
    log_odds: Gaussian  # of all the shots, once all are learned
    factors: Factors


def project(posterior: Gaussian, rows: Rows) -> Gaussian:
    """Return the joint distribution of the shots' log-odds."""
    return Gaussian(*_project(posterior.mean, posterior.covariance, *rows))


def filter_shots(
    posterior: Gaussian, rows: Rows, goals: Floats, method: UpdateMethod = "moments"
) -> Filtered:
    """Forecast each shot, then learn its outcome: 1, 0, or IGNORED to learn nothing from it."""
    log_odds = project(posterior, rows)
    xg, means, variances, precisions, shifts = _filter(*log_odds, rows.offsets, goals, method == "quadratic")
    return Filtered(xg, means, variances, log_odds, Factors(rows, precisions, shifts))


def fold(posterior: Gaussian, factors: Factors) -> Gaussian:
    """Return the posterior multiplied by the factors."""
    (starts, columns, values, _), precisions, shifts = factors
    mean, gains, curvatures = _fold(
        posterior.mean, posterior.covariance, starts, columns, values, precisions, shifts
    )
    return Gaussian(mean, _downdate(posterior.covariance, gains, curvatures))


@kernel
def _times_covariance(covariance: Floats, starts: Ints, columns: Ints, values: Floats, height: int) -> Floats:
    """Return X·S, with zero rows below it up to `height`."""
    size = len(covariance)
    product = np.zeros((height, size))
    for shot in range(len(starts) - 1):
        target, entry, stop = product[shot], starts[shot], starts[shot + 1]
        while entry < stop:  # two rows of S a pass, to halve the stores
            other = min(entry + 1, stop - 1)
            first, second = covariance[columns[entry]], covariance[columns[other]]
            first_value, second_value = values[entry], values[other] * (other - entry)
            for column in range(size):
                target[column] += first_value * first[column] + second_value * second[column]
            entry += 2
    return product


@kernel
def _dot(starts: Ints, columns: Ints, values: Floats, shot: int, vector: Floats) -> float:
    total = 0.0
    for entry in range(starts[shot], starts[shot + 1]):
        total += values[entry] * vector[columns[entry]]
    return total


@kernel
def _project(
    mean: Floats, covariance: Floats, starts: Ints, columns: Ints, values: Floats, offsets: Floats
) -> tuple[Floats, Floats]:
    count = len(offsets)
    product = _times_covariance(covariance, starts, columns, values, count)
    means, gram = np.empty(count), np.empty((count, count))
    for shot in range(count):
        means[shot] = offsets[shot] + _dot(starts, columns, values, shot, mean)
        for other in range(shot + 1):
            gram[shot, other] = gram[other, shot] = _dot(starts, columns, values, other, product[shot])
    return means, gram


@kernel
def _filter(
    means: Floats, gram: Floats, offsets: Floats, goals: Floats, quadratic: bool
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Condition `means` and `gram` in place on each outcome in turn.

    An outcome moves the mean by variance × slope and cuts the variance by variance² × curvature, where
    slope and −curvature are the derivatives of the outcome's log probability in the mean. Moment
    matching averages that probability over η; the paper's quadratic update expands it at the mean.
    """
    count = len(means)
    xg, means_before, variances = np.empty(count), np.empty(count), np.empty(count)
    precisions, shifts, gain = np.empty(count), np.empty(count), np.empty(count)
    for shot in range(count):
        mean, variance, goal = means[shot], max(gram[shot, shot], 0.0), goals[shot]
        chance = evidence = first = second = 0.0
        for node in range(len(_NODES)):
            scores = 1 / (1 + math.exp(-min(max(mean + math.sqrt(variance) * _NODES[node], -30.0), 30.0)))
            weight = _WEIGHTS[node] * (scores if goal else 1 - scores)
            chance += _WEIGHTS[node] * scores
            evidence += weight
            first += weight * (goal - scores)
            second += weight * (scores * (1 - scores) - (goal - scores) ** 2)
        slope = first / evidence
        # The quadrature is coarse under a very vague prior: never let it add variance, or remove nearly all.
        curvature = min(max(second / evidence + slope**2, 0.0), 0.9 / (variance + 1e-300))
        if quadratic:
            scores = 1 / (1 + math.exp(-mean))
            damping = 1 + variance * scores * (1 - scores)
            slope, curvature = (goal - scores) / damping, scores * (1 - scores) / damping
        if goal == IGNORED:
            slope = curvature = 0.0

        xg[shot], means_before[shot], variances[shot] = chance, mean, variance
        precisions[shot] = curvature / (1 - variance * curvature)
        shifts[shot] = (slope + (mean - offsets[shot]) * curvature) / (1 - variance * curvature)
        for other in range(count):
            gain[other] = gram[shot, other]
        for other in range(count):
            means[other] += slope * gain[other]
            row, scale = gram[other], curvature * gain[other]
            for column in range(count):
                row[column] -= scale * gain[column]
    return xg, means_before, variances, precisions, shifts


@kernel
def _fold(
    mean: Floats,
    covariance: Floats,
    starts: Ints,
    columns: Ints,
    values: Floats,
    precisions: Floats,
    shifts: Floats,
) -> tuple[Floats, Floats, Floats]:
    count, size = len(shifts), len(mean)
    height = (count + 3) // 4 * 4
    gains = _times_covariance(covariance, starts, columns, values, height)
    curvatures, mean = np.zeros(height), mean.copy()
    for shot in range(count):
        gain = gains[shot]
        damping = 1 + precisions[shot] * _dot(starts, columns, values, shot, gain)
        slope = (shifts[shot] - precisions[shot] * _dot(starts, columns, values, shot, mean)) / damping
        curvatures[shot] = precisions[shot] / damping
        for column in range(size):
            mean[column] += slope * gain[column]
        for later in range(shot + 1, count):
            target, scale = gains[later], curvatures[shot] * _dot(starts, columns, values, later, gain)
            for column in range(size):
                target[column] -= scale * gain[column]
    return mean, gains, curvatures


@fused_kernel
def _downdate(covariance: Floats, gains: Floats, curvatures: Floats) -> Floats:
    """Return S − Gᵀ·diag(c)·G, four rows and four shots at a time so that the products stay in registers.

    At this size BLAS is no faster on one thread, and on more it stalls a busy machine.
    """
    size = len(covariance)
    result = np.empty((size + 3, size))  # room for the last four rows to overhang
    result[size:] = 0
    for row in range(0, size, 4):
        for inner in range(row, min(row + 4, size)):
            source, target = covariance[inner], result[inner]
            for column in range(size):
                target[column] = source[column]
        first, second, third, fourth = result[row], result[row + 1], result[row + 2], result[row + 3]
        for shot in range(0, len(gains), 4):
            a, b = _scaled(gains, curvatures, shot, row), _scaled(gains, curvatures, shot, row + 1)
            c, d = _scaled(gains, curvatures, shot, row + 2), _scaled(gains, curvatures, shot, row + 3)
            g0, g1, g2, g3 = gains[shot], gains[shot + 1], gains[shot + 2], gains[shot + 3]
            for column in range(size):
                w, x, y, z = g0[column], g1[column], g2[column], g3[column]
                first[column] = first[column] - a[0] * w - a[1] * x - a[2] * y - a[3] * z
                second[column] = second[column] - b[0] * w - b[1] * x - b[2] * y - b[3] * z
                third[column] = third[column] - c[0] * w - c[1] * x - c[2] * y - c[3] * z
                fourth[column] = fourth[column] - d[0] * w - d[1] * x - d[2] * y - d[3] * z
    return result[:size]


@kernel
def _scaled(gains: Floats, curvatures: Floats, shot: int, row: int) -> tuple[float, float, float, float]:
    row = min(row, gains.shape[1] - 1)
    return (
        curvatures[shot] * gains[shot, row],
        curvatures[shot + 1] * gains[shot + 1, row],
        curvatures[shot + 2] * gains[shot + 2, row],
        curvatures[shot + 3] * gains[shot + 3, row],
    )
