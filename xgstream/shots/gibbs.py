"""The exact posterior of a logistic regression, by Pólya-Gamma Gibbs sampling (Polson, Scott and Windle).

Given the prior β ~ N(m, S), the design X and the outcomes y, it alternates

    ωᵢ | β ~ PG(1, offsetᵢ + xᵢ·β)
    β | ω ~ N(V(S⁻¹m + Xᵀ(y − ½ − ω·offset)), V),    V = (S⁻¹ + XᵀΩX)⁻¹
"""

import numpy as np
import scipy.linalg
import scipy.sparse
from threadpoolctl import threadpool_limits

from xgstream.errors import InputError, needs_extra
from xgstream.numerics.jit import Floats
from xgstream.shots.posterior import IGNORED, Gaussian
from xgstream.shots.rows import Rows

_SHORTEST_CHAIN = 4  # that R-hat can split


@threadpool_limits.wrap(limits=1)  # numpy's and scipy's BLAS threads fight over these small matrices
def sample(
    prior: Gaussian, rows: Rows, goals: Floats, draws: int = 2000, chains: int = 1, seed: int = 0
) -> Floats:
    """Return `draws` of β in all, rounded up to the shape (chain, draw, coefficient).

    Each chain starts from a draw of the prior, so that R-hat can tell whether they have met.
    """
    with needs_extra("papers"):  # it comes with a plain install wherever it has a wheel
        from polyagamma import random_polyagamma

    if not 0 < chains <= draws / _SHORTEST_CHAIN:
        raise InputError(f"give at least one chain, and at least {_SHORTEST_CHAIN} draws for each")
    size, length = len(prior.mean), -(-draws // chains)
    burn_in, random, taught = max(length // 10, 50), np.random.default_rng(seed), goals != IGNORED
    design = scipy.sparse.csr_array((rows.values, rows.columns, rows.starts), shape=(len(goals), size))
    transposed, prior_precision = design.T, scipy.linalg.inv(prior.covariance)
    known_shift = prior_precision @ prior.mean + transposed @ (taught * (goals - 0.5))

    def step(coefficients: Floats) -> Floats:
        weights = taught * random_polyagamma(1, rows.offsets + design @ coefficients, random_state=random)
        rows.add_weighted_products(weights, precision := prior_precision.copy())
        root = np.linalg.cholesky(precision)
        shift = known_shift - transposed @ (weights * rows.offsets)
        whitened = scipy.linalg.solve_triangular(root, shift, lower=True, check_finite=False)
        return scipy.linalg.solve_triangular(root.T, whitened + random.normal(size=size), check_finite=False)

    kept = np.empty((chains, burn_in + length, size))
    for chain in kept:
        chain[0] = random.multivariate_normal(*prior, method="cholesky")
        for draw in range(1, len(chain)):
            chain[draw] = step(chain[draw - 1])
    return kept[:, burn_in:]


def sample_log_odds(prior: Gaussian, goals: Floats, draws: int = 2000) -> Floats:
    """Return draws of a few shots' log-odds given their outcomes, from their joint prior."""
    variances, directions = np.linalg.eigh(prior.covariance)
    # The symmetric root is unique, so the draws do not hang on the signs that LAPACK picks.
    root = directions * np.sqrt(variances.clip(0)) @ directions.T
    standard = Gaussian(np.zeros(len(goals)), np.eye(len(goals)))
    return prior.mean + sample(standard, Rows.of(root, prior.mean), goals, draws)[0] @ root
