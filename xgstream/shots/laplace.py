"""Laplace's approximation to the posterior of a logistic regression, for many shots at once.

With the prior β ~ N(m, S) and p = sigmoid(offset + Xβ), the log posterior has

    gradient g = Xᵀ(y − p) − S⁻¹(β − m),    negative Hessian H = XᵀWX + S⁻¹,    W = diag(p(1 − p))

The approximation is N(β̂, H⁻¹) at the mode β̂, which Newton's method finds.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from threadpoolctl import threadpool_limits

from xgstream.numerics.jit import THREADS, Floats, Indices, Ints, threaded_kernel
from xgstream.shots.posterior import IGNORED, Gaussian
from xgstream.shots.rows import Rows

_MOST_STEPS = 100
_CLOSE_ENOUGH = 1e-2  # the squared distance left to the mode, in posterior standard deviations
_SLOW_PROGRESS = 0.2  # the Hessian, which costs most, is kept while each step cuts that to less than this
_PILOT_EVERY = 8  # a fit to this fraction of the parts gives a start near the mode
_SHARES = 4  # of the shots, summed side by side; fixed, so that the rounding is the same on every machine

Part = tuple[Rows, Floats]  # some shots, and their outcomes: 1, 0 or IGNORED


class _Share:
    """One thread's shots, with their weights p(1 − p) at the coefficients last tried."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = [(rows, goals, np.empty(len(goals))) for rows, goals in parts]

    def log_likelihood(self, coefficients: Floats) -> tuple[float, Floats]:
        """Return its value and its gradient."""
        height, gradient = 0.0, np.zeros(len(coefficients))
        for rows, goals, weights in self._parts:
            height += _add_gradient(*rows.arrays(), rows.offsets, goals, coefficients, gradient, weights)
        return height, gradient

    def information(self, size: int) -> Floats:
        """Return the lower triangle of XᵀWX."""
        total = np.zeros((size, size))
        for rows, _, weights in self._parts:
            rows.add_weighted_products(weights, total)
        return total


@threadpool_limits.wrap(limits=1)
def fit(prior: Gaussian, parts: Sequence[Part], start: Floats | None = None) -> Gaussian:
    """Return the posterior given the shots. `start` is a guess at its mean."""
    if start is None:
        start = fit(prior, parts[::_PILOT_EVERY]).mean if len(parts) > 4 * _PILOT_EVERY else prior.mean
    shares = [_Share(parts[first::_SHARES]) for first in range(min(_SHARES, len(parts)))]
    with ThreadPoolExecutor(THREADS) as threads:
        return _newton(prior, shares, start, threads)


def _newton(prior: Gaussian, shares: list[_Share], start: Floats, threads: Executor) -> Gaussian:
    identity = np.eye(len(start))
    prior_precision = cho_solve(cho_factor(prior.covariance), identity)

    def log_posterior(coefficients: Floats) -> tuple[float, Floats]:
        """Return its value and its gradient."""
        gradient = prior_precision @ (prior.mean - coefficients)
        height = gradient @ (coefficients - prior.mean) / 2
        for more, slopes in threads.map(lambda share: share.log_likelihood(coefficients), shares):
            height, gradient = height + more, gradient + slopes
        return height, gradient

    def factored_hessian() -> tuple[Floats, bool]:
        hessian = sum(threads.map(lambda share: share.information(len(start)), shares), prior_precision)
        return cho_factor(hessian, lower=True)

    mode, (height, gradient) = start, log_posterior(start)
    root, last_distance = factored_hessian(), np.inf
    for _ in range(_MOST_STEPS):
        if gradient @ cho_solve(root, gradient) > _SLOW_PROGRESS * last_distance:
            root = factored_hessian()
        step = cho_solve(root, gradient)
        if (last_distance := gradient @ step) < _CLOSE_ENOUGH:
            break
        while (reached := log_posterior(mode + step))[0] < height:
            step /= 2
        mode, (height, gradient) = mode + step, reached
    return Gaussian(mode + step, cho_solve(factored_hessian(), identity))


@threaded_kernel
def _add_gradient(
    starts: Ints,
    columns: Indices,
    values: Floats,
    offsets: Floats,
    goals: Floats,
    coefficients: Floats,
    gradient: Floats,
    weights: Floats,
) -> float:
    """Add Xᵀ(y − p) to the gradient, write p(1 − p) to the weights, and return the log likelihood."""
    log_likelihood = 0.0
    for shot in range(len(goals)):
        weights[shot], log_odds = 0.0, offsets[shot]
        if goals[shot] == IGNORED:
            continue
        filled, x = columns[starts[shot] : starts[shot + 1]], values[starts[shot] : starts[shot + 1]]
        for entry in range(len(x)):
            log_odds += x[entry] * coefficients[filled[entry]]
        softplus = max(log_odds, 0.0) + math.log1p(math.exp(-abs(log_odds)))
        chance = math.exp(log_odds - softplus)
        log_likelihood += goals[shot] * log_odds - softplus
        weights[shot] = chance * (1 - chance)
        for entry in range(len(x)):
            gradient[filled[entry]] += (goals[shot] - chance) * x[entry]
    return log_likelihood
