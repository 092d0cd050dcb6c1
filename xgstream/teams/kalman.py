"""Time passing and evidence arriving, for a Gaussian state. Both change the state in place."""

import math

import numpy as np

from xgstream.compiled import Floats, kernel

_LARGEST_SURPRISE = 4.0


@kernel
def drift(mean: Floats, covariance: Floats, start: int, kept: Floats, noise: Floats) -> None:
    """Scale the terms from `start` on by `kept`, then add noise of this covariance to them."""
    for term in range(len(kept)):
        if kept[term] != 1:
            mean[start + term] *= kept[term]
            for other in range(len(mean)):
                covariance[start + term, other] *= kept[term]
                covariance[other, start + term] *= kept[term]
    for term in range(len(kept)):
        for other in range(len(kept)):
            covariance[start + term, start + other] += noise[term, other]


@kernel
def _cross_covariance(covariance: Floats, design: Floats) -> Floats:
    cross = np.zeros(design.shape)
    for row in range(len(design)):
        for term in range(design.shape[1]):
            weight, source, target = design[row, term], covariance[term], cross[row]
            for other in range(len(source) if weight else 0):
                target[other] += weight * source[other]
    return cross


@kernel
def project(mean: Floats, covariance: Floats, design: Floats) -> tuple[Floats, Floats]:
    """Return the mean and covariance of design·state."""
    cross, count = _cross_covariance(covariance, design), len(design)
    means, spread = np.zeros(count), np.zeros((count, count))
    for row in range(count):
        for term in range(len(mean)):
            if design[row, term]:
                means[row] += design[row, term] * mean[term]
                for other in range(count):
                    spread[row, other] += design[row, term] * cross[other, term]
    return means, spread


@kernel
def observe(mean: Floats, covariance: Floats, design: Floats, values: Floats, noise: Floats) -> None:
    """Condition on two values = design·state + Gaussian noise of this 2 × 2 covariance."""
    expected, spread = project(mean, covariance, design)
    first, second = _cross_covariance(covariance, design)
    a, b, c = spread[0, 0] + noise[0, 0], spread[0, 1] + noise[0, 1], spread[1, 1] + noise[1, 1]
    determinant = a * c - b * b
    for term in range(len(mean)):
        first_gain = (c * first[term] - b * second[term]) / determinant
        second_gain = (a * second[term] - b * first[term]) / determinant
        mean[term] += first_gain * (values[0] - expected[0]) + second_gain * (values[1] - expected[1])
        row = covariance[term]
        for other in range(len(mean)):
            row[other] -= first_gain * first[other] + second_gain * second[other]


@kernel
def observe_counts(
    mean: Floats,
    covariance: Floats,
    design: Floats,
    counts: tuple[float, float],
    exposures: tuple[float, float],
    dispersion: float,
    noise_sd: float,
    noise_correlation: float,
) -> None:
    """Condition on two over-dispersed Poisson counts with means exposure × exp(design·state + noise).

    Each count is taken as a Gaussian reading of its log rate, linearised at its expected value. That is
    unbiased for a count near it, and capped so that a freak score cannot throw the state.
    """
    log_rates, spread = project(mean, covariance, design)
    values, noise = np.empty(2), np.empty((2, 2))
    noise[0, 1] = noise[1, 0] = noise_correlation * noise_sd**2
    for side in range(2):
        expected = max(exposures[side] * math.exp(log_rates[side] + spread[side, side] / 2), 1e-12)
        surprise = min(counts[side] - expected, _LARGEST_SURPRISE * max(expected, 0.5))
        values[side] = log_rates[side] + surprise / expected
        noise[side, side] = dispersion / expected + noise_sd**2
    observe(mean, covariance, design, values, noise)
