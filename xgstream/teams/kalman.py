"""Time passing and evidence arriving, for a Gaussian state. Both change the state in place."""

import math

import numpy as np

from xgstream.numerics.jit import Floats, jitable, kernel

Pair = tuple[float, float]  # home, away
Noise = tuple[float, float, float]  # of two values: the first's variance, their covariance, the second's

_LARGEST_SURPRISE = 4.0


@jitable
def fade(mean: Floats, covariance: Floats, term: int, kept: float, sd: float) -> None:
    """Keep this share of a term, and add the noise under which its sd tends to `sd`."""
    mean[term] *= kept
    for other in range(len(mean)):
        covariance[term, other] *= kept
        covariance[other, term] *= kept
    covariance[term, term] += sd**2 * (1 - kept**2)


@jitable
def project(mean: Floats, covariance: Floats, design: Floats) -> tuple[Pair, Noise, Floats]:
    """Return, for two rows of design·state, their means, their spread and their covariance with the state."""
    cross = np.zeros((2, len(mean)))
    for row in range(2):
        for term in range(len(mean)):
            if design[row, term]:
                for other in range(len(mean)):
                    cross[row, other] += design[row, term] * covariance[term, other]
    first = second = a = b = c = 0.0
    for term in range(len(mean)):
        ours, theirs = design[0, term], design[1, term]
        first, second = first + ours * mean[term], second + theirs * mean[term]
        a, b, c = a + ours * cross[0, term], b + ours * cross[1, term], c + theirs * cross[1, term]
    return (first, second), (a, b, c), cross


@jitable
def _condition(
    mean: Floats, covariance: Floats, cross: Floats, errors: Pair, spread: Noise, noise: Noise
) -> None:
    a, b, c = spread[0] + noise[0], spread[1] + noise[1], spread[2] + noise[2]
    determinant = a * c - b * b
    for term in range(len(mean)):
        home_gain = (c * cross[0, term] - b * cross[1, term]) / determinant
        away_gain = (a * cross[1, term] - b * cross[0, term]) / determinant
        mean[term] += home_gain * errors[0] + away_gain * errors[1]
        for other in range(len(mean)):
            covariance[term, other] -= home_gain * cross[0, other] + away_gain * cross[1, other]


@kernel
def observe(mean: Floats, covariance: Floats, design: Floats, values: Pair, noise: Noise) -> None:
    """Condition on two values = design·state + Gaussian noise."""
    expected, spread, cross = project(mean, covariance, design)
    _condition(mean, covariance, cross, (values[0] - expected[0], values[1] - expected[1]), spread, noise)


@kernel
def observe_counts(
    mean: Floats,
    covariance: Floats,
    design: Floats,
    counts: Pair,
    exposures: Pair,
    dispersion: float,
    noise_sd: float,
    noise_correlation: float,
) -> None:
    """Condition on two over-dispersed Poisson counts with means exposure × exp(design·state + noise).

    Each count is taken as a Gaussian reading of its log rate, linearised at its expected value. That is
    unbiased for a count near it, and capped so that a freak score cannot throw the state.
    """
    log_rates, spread, cross = project(mean, covariance, design)
    home = max(exposures[0] * math.exp(log_rates[0] + spread[0] / 2), 1e-12)
    away = max(exposures[1] * math.exp(log_rates[1] + spread[2] / 2), 1e-12)
    errors, variance = (_surprise(counts[0], home), _surprise(counts[1], away)), noise_sd**2
    noise = dispersion / home + variance, noise_correlation * variance, dispersion / away + variance
    _condition(mean, covariance, cross, errors, spread, noise)


@jitable
def _surprise(count: float, expected: float) -> float:
    return min(count - expected, _LARGEST_SURPRISE * max(expected, 0.5)) / expected
