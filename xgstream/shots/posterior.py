"""The Gaussian posterior of `goal ~ Bernoulli(sigmoid(x·β))`, and its update shot by shot.

A match's few shots see β only through their log-odds η = x·β. So the posterior is projected on them,
updated in that small space, and the result folded back as one Gaussian factor a shot.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from xgstream.numerics.jit import Floats, Ints, jitable, kernel
from xgstream.numerics.lanes import WIDTH, add_product, aligned, load, spread, store, store_down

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
    prior: Gaussian  # of all the shots' log-odds, before any was learned
    log_odds: Gaussian  # and once all are
    factors: Factors


_NONE = np.zeros(0)
NO_ROWS, NO_LOG_ODDS = (
    Rows(np.zeros(1, np.int64), np.zeros(0, np.int64), _NONE, _NONE),
    Gaussian(_NONE, np.zeros((0, 0))),
)
NO_SHOTS = Filtered(_NONE, _NONE, _NONE, NO_LOG_ODDS, NO_LOG_ODDS, Factors(NO_ROWS, _NONE, _NONE))


def filter_shots(
    posterior: Gaussian,
    rows: Rows,
    goals: Floats,
    method: UpdateMethod = "moments",
    known: Gaussian = NO_LOG_ODDS,
) -> Filtered:
    """Forecast each shot, then learn its outcome: 1, 0, or IGNORED to learn nothing from it.

    `known` is the prior of the first shots' log-odds, from an earlier call with the same posterior.
    """
    prior = _project(posterior.mean, posterior.covariance, *rows, known.mean, known.covariance)
    mean, gram, (xg, means, variances, precisions, shifts) = _filter(
        *prior, rows.offsets, goals, method == "quadratic"
    )
    return Filtered(
        xg, means, variances, Gaussian(*prior), Gaussian(mean, gram), Factors(rows, precisions, shifts)
    )


def fold(posterior: Gaussian, factors: Factors) -> Gaussian:
    """Return the posterior multiplied by the factors."""
    (starts, columns, values, _), precisions, shifts = factors
    return Gaussian(*_fold(*posterior, starts, columns, values, precisions, shifts))


@jitable
def _times_covariance(covariance: Floats, starts: Ints, columns: Ints, values: Floats) -> Floats:
    """Return X·S, its rows padded with zeros to whole lanes."""
    product = aligned((len(starts) - 1, (len(covariance) + 2 * WIDTH - 1) // (2 * WIDTH) * 2 * WIDTH))
    for column in range(0, product.shape[1], 2 * WIDTH):
        for shot in range(len(product)):
            first = second = spread(0.0)
            for entry in range(starts[shot], starts[shot + 1]):
                row, value = columns[np.uint64(entry)], values[np.uint64(entry)]
                first = add_product(first, value, load(covariance, (row, column)))
                second = add_product(second, value, load(covariance, (row, column + WIDTH)))
            store(product, (shot, column), first)
            store(product, (shot, column + WIDTH), second)
    return product


@jitable
def _dot(starts: Ints, columns: Ints, values: Floats, shot: int, vector: Floats) -> float:
    total = 0.0
    for entry in range(np.uint64(starts[shot]), np.uint64(starts[shot + 1])):  # unsigned, so none wraps round
        total += values[entry] * vector[np.uint64(columns[entry])]
    return total


@kernel
def _project(
    mean: Floats,
    covariance: Floats,
    starts: Ints,
    columns: Ints,
    values: Floats,
    offsets: Floats,
    known_means: Floats,
    known_gram: Floats,
) -> tuple[Floats, Floats]:
    count, known = len(offsets), len(known_means)
    product = _times_covariance(covariance, starts[known:], columns, values)
    means, gram = np.empty(count), np.empty((count, count))
    for shot in range(known):
        means[shot] = known_means[shot]
        for other in range(known):
            gram[shot, other] = known_gram[shot, other]
    for shot in range(known, count):
        means[shot] = offsets[shot] + _dot(starts, columns, values, shot, mean)
        for other in range(shot + 1):
            gram[shot, other] = gram[other, shot] = _dot(
                starts, columns, values, other, product[shot - known]
            )
    return means, gram


@kernel
def _filter(
    means: Floats, gram: Floats, offsets: Floats, goals: Floats, quadratic: bool
) -> tuple[Floats, Floats, tuple[Floats, Floats, Floats, Floats, Floats]]:
    """Condition the shots' log-odds on each outcome in turn.

    An outcome moves the mean by variance × slope and cuts the variance by variance² × curvature, where
    slope and −curvature are the derivatives of the outcome's log probability in the mean. Moment
    matching averages that probability over η; the paper's quadratic update expands it at the mean.
    """
    means, gram, count = means.copy(), gram.copy(), len(means)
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
            _add_multiple(gram[other], -curvature * gain[other], gain)
    return means, gram, (xg, means_before, variances, precisions, shifts)


@jitable
def _add_multiple(target: Floats, scale: float, source: Floats) -> None:
    for at in range(0, len(target), WIDTH):
        store(target, at, add_product(load(target, at), scale, load(source, at)))


@kernel
def _fold(
    mean: Floats,
    covariance: Floats,
    starts: Ints,
    columns: Ints,
    values: Floats,
    precisions: Floats,
    shifts: Floats,
) -> tuple[Floats, Floats]:
    gains = _times_covariance(covariance, starts, columns, values)
    scaled, mean, shares = aligned(gains.shape), mean.copy(), np.empty(len(gains))
    for shot in range(len(gains)):
        # Its row of X·S becomes that under the covariance which the earlier shots leave.
        for earlier in range(shot):
            shares[earlier] = _dot(starts, columns, values, shot, scaled[earlier])
        for column in range(0, gains.shape[1], 2 * WIDTH):
            first, second = load(gains, (shot, column)), load(gains, (shot, column + WIDTH))
            for earlier in range(shot):
                first = add_product(first, shares[earlier], load(gains, (earlier, column)))
                second = add_product(second, shares[earlier], load(gains, (earlier, column + WIDTH)))
            store(gains, (shot, column), first)
            store(gains, (shot, column + WIDTH), second)
        damping = 1 + precisions[shot] * _dot(starts, columns, values, shot, gains[shot])
        slope = (shifts[shot] - precisions[shot] * _dot(starts, columns, values, shot, mean)) / damping
        _add_multiple(mean, slope, gains[shot])
        for column in range(0, gains.shape[1], WIDTH):
            store(scaled, (shot, column), -precisions[shot] / damping * load(gains, (shot, column)))
    return mean, _plus_products(covariance, scaled, gains)


@jitable
def _plus_products(square: Floats, left: Floats, right: Floats) -> Floats:
    """Return square + leftᵀ·right, which is symmetric: the blocks below its diagonal are copied."""
    size, used = len(square), 0
    for shot in range(len(right)):  # the last columns serve other sources, and often stay independent
        for column in range(size - 1, used - 1, -1):
            if right[shot, column]:
                used = column + 1
                break
    result = np.empty((size, size))
    for top in range(0, size, WIDTH):
        for column in range(top, size, WIDTH):
            for row in range(top, min(top + WIDTH, size), 4):
                first, second = np.uint64(row), np.uint64(min(row + 1, size - 1))
                third, fourth = np.uint64(min(row + 2, size - 1)), np.uint64(min(row + 3, size - 1))
                a, b = load(square, (first, column)), load(square, (second, column))
                c, d = load(square, (third, column)), load(square, (fourth, column))
                for shot in range(len(right) if column < used else 0):
                    lanes = load(right, (shot, column))
                    a, b = add_product(a, left[shot, first], lanes), add_product(b, left[shot, second], lanes)
                    c, d = add_product(c, left[shot, third], lanes), add_product(d, left[shot, fourth], lanes)
                store(result, (first, column), a)
                store(result, (second, column), b)
                store(result, (third, column), c)
                store(result, (fourth, column), d)
                if column > top:
                    store_down(result, (column, row), (a, b, c, d))
    return result
