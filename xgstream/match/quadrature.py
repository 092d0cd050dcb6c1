"""Means and credible bands of a function of two Gaussian log rates, by Gauss-Hermite quadrature.

With the log rates written in two independent standard normals u and v, E[f] ≈ Σ WEIGHTS·f(ALONG, ACROSS).
"""

import math

import numpy as np

from xgstream.numerics.jit import Floats

AXIS, _AXIS_WEIGHTS = np.polynomial.hermite_e.hermegauss(4)
NODES = len(AXIS) ** 2
WEIGHTS = np.outer(_AXIS_WEIGHTS, _AXIS_WEIGHTS).ravel() / _AXIS_WEIGHTS.sum() ** 2
ALONG, ACROSS = np.repeat(AXIS, 4), np.tile(AXIS, 4)

_POINTS = 640  # spread evenly over the standard normal plane, on a Fibonacci spiral
_RADII = np.sqrt(-2 * np.log1p(-(np.arange(_POINTS) + 0.5) / _POINTS))
_ANGLES = np.arange(_POINTS) * math.pi * (3 - math.sqrt(5))
_U, _V = (np.vander(_RADII * it(_ANGLES), 4) @ np.linalg.inv(np.vander(AXIS)) for it in (np.cos, np.sin))
_INTERPOLATION = np.einsum("pi,pj->ijp", _U, _V).reshape(NODES, _POINTS)


def bands(values: Floats, knowable: tuple[float, float] = (1.0, 1.0), bounded: bool = True) -> Floats:
    """Return the mean and the 2.5% and 97.5% quantiles of each row of values at the nodes."""
    varies, floored = (values != values[:, :1]).any(1), np.maximum(values, 1e-13)
    linked = np.log(floored / np.maximum(1 - floored, 1e-13) if bounded else floored)
    ranked = np.sort(linked @ _INTERPOLATION)
    low, high = np.exp([ranked[:, 13:19].mean(1), ranked[:, -19:-13].mean(1)])
    low, high = (low / (1 + low), high / (1 + high)) if bounded else (low, high)
    mean = np.where(varies, values @ WEIGHTS, values[:, 0]).clip(0, 1 if bounded else None)
    return np.where(varies, [mean, np.minimum(low, mean), np.maximum(high, mean)], mean).T
