"""Means and credible bands of a function of two Gaussian log rates, by Gauss-Hermite quadrature.

With the log rates written in two independent standard normals z = (u, v), E[f] ≈ Σ WEIGHTS·f(ALONG, ACROSS).

A band is that of E[f | the teams' strengths]. On the logit scale f is close to a quadratic, b·z + z'Az/2 and
a constant, and the strengths account for a part M of z's covariance. What they explain of f then has

    variance = b'Mb + tr((AM)²)/2,    third cumulant = 3·b'MAMb + tr((AM)³)

and its quantiles follow from the Wilson-Hilferty transformation. The rest of the variance is luck, which is
averaged out of each edge.
"""

import math

import numpy as np

from xgstream.numerics.jit import Floats, kernel
from xgstream.updates import BAND_SDS

_AXIS, _AXIS_WEIGHTS = np.polynomial.hermite_e.hermegauss(4)
NODES = len(_AXIS) ** 2
WEIGHTS = np.outer(_AXIS_WEIGHTS, _AXIS_WEIGHTS).ravel() / _AXIS_WEIGHTS.sum() ** 2
ALONG, ACROSS = np.repeat(_AXIS, 4), np.tile(_AXIS, 4)

_TINY = 1e-13
_THREE_POINTS = ((-math.sqrt(3), 1 / 6), (0.0, 2 / 3), (math.sqrt(3), 1 / 6))  # nodes and weights


def bands(
    values: Floats, knowable: tuple[float, float, float] = (1.0, 0.0, 1.0), bounded: bool = True
) -> Floats:
    """Return the mean and the 2.5% and 97.5% quantiles of each row of values at the nodes.

    `knowable` is M's upper triangle. Values that are not `bounded` by 1 are taken on the log scale.
    """
    found = np.empty((len(values), 3))
    _fill_bands(found, values, *knowable, bounded)
    return found


@kernel
def _fill_bands(found: Floats, values: Floats, m_uu: float, m_uv: float, m_vv: float, bounded: bool) -> None:
    """Write the `bands` of the values to `found`."""
    for row in range(len(values)):
        # The mean, and the quadratic's coefficients by projection on Hermite polynomials.
        mean = centre = b_u = b_v = a_uu = a_uv = a_vv = 0.0
        varies = False
        for node in range(NODES):
            value, u, v = values[row, node], ALONG[node], ACROSS[node]
            varies |= value != values[row, 0]
            mean += WEIGHTS[node] * value
            linked = WEIGHTS[node] * math.log(max(value, _TINY) / (max(1 - value, _TINY) if bounded else 1.0))
            centre, b_u, b_v = centre + linked, b_u + linked * u, b_v + linked * v
            a_uu, a_uv, a_vv = a_uu + linked * (u * u - 1), a_uv + linked * u * v, a_vv + linked * (v * v - 1)
        mean = min(max(mean if varies else values[row, 0], 0.0), 1.0 if bounded else math.inf)
        found[row, 0] = found[row, 1] = found[row, 2] = mean
        if not varies:
            continue

        mb_u, mb_v = m_uu * b_u + m_uv * b_v, m_uv * b_u + m_vv * b_v
        trace = a_uu * m_uu + 2 * a_uv * m_uv + a_vv * m_vv  # of AM, and likewise its determinant
        determinant = (a_uu * a_vv - a_uv * a_uv) * (m_uu * m_vv - m_uv * m_uv)
        variance = max(b_u * mb_u + b_v * mb_v + trace * trace / 2 - determinant, 1e-30)
        cumulant = 3 * (a_uu * mb_u * mb_u + 2 * a_uv * mb_u * mb_v + a_vv * mb_v * mb_v)
        skew = (cumulant + trace * (trace * trace - 3 * determinant)) / (variance * math.sqrt(variance))
        whole = b_u * b_u + b_v * b_v + (a_uu * a_uu + a_vv * a_vv) / 2 + a_uv * a_uv
        luck = math.sqrt(max(whole - variance, 0.0))

        for column in range(1, 3):
            cube = (2 * column - 3) * BAND_SDS / 6 - skew / 36
            quantile = centre + math.sqrt(variance) * 2 * cube * (3 + skew * cube * (3 + skew * cube))
            edge = 0.0
            for move, weight in _THREE_POINTS:
                odds = math.exp(min(quantile + luck * move, 30.0))
                edge += weight * (odds / (1 + odds) if bounded else odds)
            found[row, column] = min(edge, mean) if column == 1 else max(edge, mean)
