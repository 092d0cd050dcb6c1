"""The exact posterior of a logistic regression, by Pólya-Gamma Gibbs sampling (Polson, Scott and Windle).

Given the prior β ~ N(m, S), the design X and the outcomes y, it alternates

    ωᵢ | β ~ PG(1, offsetᵢ + xᵢ·β)
    β | ω ~ N(V(S⁻¹m + Xᵀ(y − ½ − ω·offset)), V),    V = (S⁻¹ + XᵀΩX)⁻¹
"""

import numpy as np
import scipy.linalg
import scipy.sparse
from threadpoolctl import threadpool_limits

from xgstream.errors import needs_extra
from xgstream.numerics.jit import Floats
from xgstream.shots.posterior import IGNORED, Gaussian, Rows


def design_matrix(rows: Rows, columns: int) -> scipy.sparse.csr_array:
    return scipy.sparse.csr_array(
        (rows.values, rows.columns, rows.starts), shape=(len(rows.offsets), columns)
    )


@threadpool_limits.wrap(limits=1)  # numpy's and scipy's BLAS threads fight over these small matrices
def sample(
    design: Floats,
    goals: Floats,
    prior: Gaussian,
    offsets: Floats | float = 0.0,
    draws: int = 2000,
    seed: int = 0,
) -> Floats:
    """Return draws of β, one a row, where `goal ~ Bernoulli(sigmoid(offset + design·β))`."""
    with needs_extra("papers"):  # it comes with a plain install wherever it has a wheel
        from polyagamma import random_polyagamma

    taught = goals != IGNORED
    design, goals, offsets = design[taught], goals[taught], np.broadcast_to(offsets, taught.shape)[taught]
    random, burn_in = np.random.default_rng(seed), max(draws // 10, 50)
    prior_precision = np.linalg.inv(prior.covariance)
    known_shift = prior_precision @ prior.mean + design.T @ (goals - 0.5)
    coefficients, kept = prior.mean, np.empty((burn_in + draws, len(prior.mean)))
    for draw in range(len(kept)):
        weights = random_polyagamma(1, offsets + design @ coefficients, random_state=random)
        scaled = design * np.sqrt(weights)[:, None]
        root = np.linalg.cholesky(prior_precision + scaled.T @ scaled)
        shift = known_shift - design.T @ (weights * offsets)
        whitened = scipy.linalg.solve_triangular(root, shift, lower=True, check_finite=False)
        noisy = whitened + random.standard_normal(len(whitened))
        kept[draw] = coefficients = scipy.linalg.solve_triangular(root.T, noisy, check_finite=False)
    return kept[burn_in:]


def sample_log_odds(prior: Gaussian, goals: Floats, draws: int = 2000) -> Floats:
    """Return draws of a few shots' log-odds given their outcomes, from their joint prior."""
    variances, directions = np.linalg.eigh(prior.covariance)
    # The symmetric root is unique, so the draws do not hang on the signs that LAPACK picks.
    root = directions * np.sqrt(variances.clip(0)) @ directions.T
    standard = Gaussian(np.zeros(len(goals)), np.eye(len(goals)))
    return prior.mean + sample(root, goals, standard, prior.mean, draws) @ root
