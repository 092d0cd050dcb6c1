"""Bands for one shot's xG, for a team's total, and for its cumulative scoring probability.

Over a team's shots since its last goal, p = 1 − Π(1 − sigmoid(ηᵢ)) = 1 − exp(−Σ softplus(ηᵢ)). The log-odds η
are jointly Gaussian, and both p and the total xG rise with a sum over the shots. Its quantiles come from a
comonotonic approximation: condition on the one combination of the η that changes the sum most.
"""

import math
from typing import Any, Literal

import numpy as np

from xgstream.match.quadrature import ACROSS, ALONG, bands
from xgstream.numerics.jit import Floats, Ints, jitable, kernel
from xgstream.shots.posterior import Filtered, Gaussian
from xgstream.updates import BAND_SDS, Band, TeamUpdate

ScoringMethod = Literal["quadrature", "closed_form", "gibbs"]
NOTHING = Band(0.0, 0.0, 0.0)

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
_WEIGHTS /= _WEIGHTS.sum()
_ROOT_3 = math.sqrt(3)
_MOVES = np.r_[-BAND_SDS, BAND_SDS, _NODES]  # in sds: the two edges, then the nodes for a mean


def shot_band(filtered: Filtered, shot: int) -> Band:
    """Return a shot's xG from before its outcome was learned."""
    xg = filtered.xg.item(shot)
    low, high = xg_edges(xg, filtered.means_before.item(shot), filtered.variances_before.item(shot))
    return Band(xg, float(low), float(high))


def xg_edges(xg: Any, mean: Any, variance: Any) -> tuple[Floats, Floats]:
    """Return the band's edges for one shot or an array of them, given the Gaussian log-odds."""
    reach = BAND_SDS * np.sqrt(variance)
    low, high = (1 + np.tanh((mean - reach) / 2)) / 2, (1 + np.tanh((mean + reach) / 2)) / 2
    return np.minimum(low, xg), np.maximum(high, xg)


def total_xg(log_odds: Gaussian, shots: Ints) -> Band:
    """Return the band of the summed xG of the shots at these positions."""
    return _band_of_sum(log_odds, shots, hazard=False)


def scoring(log_odds: Gaussian, shots: Ints) -> Band:
    """Return the band of the chance that at least one of the shots at these positions goes in."""
    return _band_of_sum(log_odds, shots, hazard=True)


def carried_on(team: TeamUpdate, ahead: Band) -> Band:
    """Return goals + 1 − (1 − p)(1 − q), for the shots so far, p, and those to come, q.

    The hazards −log(1 − p) and −log(1 − q) are independent, and nearly log-normal.
    """
    past, goals = team.scoring, team.goals
    mean = 1 - (1 - past.mean) * (1 - ahead.mean)
    at_nodes = -np.expm1(-_hazards(past, ALONG) - _hazards(ahead, ACROSS))
    _, low, high = bands(at_nodes[None])[0].tolist()
    return Band(goals + mean, goals + min(low, mean), goals + max(high, mean))


def _hazards(chance: Band, sds: Floats) -> Floats:
    low, high = (-math.log1p(-min(max(edge, 1e-15), 1 - 1e-15)) for edge in (chance.low, chance.high))
    return math.sqrt(low * high) * (high / low) ** (sds / (2 * BAND_SDS))


def closed_form_scoring(log_odds: Gaussian, shots: Ints) -> Band:
    """Return Nipoti and Schiavon's lower bound, the running maximum of 1 − (1 + exp(Ση / n))⁻ⁿ."""
    if not len(shots):
        return NOTHING
    counts = np.arange(1, len(shots) + 1)
    sds = np.sqrt(log_odds.covariance[np.ix_(shots, shots)].cumsum(0).cumsum(1).diagonal())
    sums = log_odds.mean[shots].cumsum() + _MOVES[:, None] * sds
    low, high, *at_nodes = (-np.expm1(-counts * np.logaddexp(0, sums / counts))).max(1).tolist()
    return Band(float(_WEIGHTS @ at_nodes), low, high)


def sampled_scoring(draws: Floats, shots: Ints) -> Band:
    """Return the band from draws of the log-odds, one a row."""
    if not len(shots):
        return NOTHING
    chances = -np.expm1(-np.logaddexp(0, draws[:, shots]).sum(1))
    return Band(float(chances.mean()), *np.quantile(chances, [0.025, 0.975]).tolist())


def _band_of_sum(log_odds: Gaussian, shots: Ints, hazard: bool) -> Band:
    if not len(shots):
        return NOTHING
    mean, low, high = _sum_over_shots(*log_odds, shots, hazard, np.zeros((4, len(shots))))
    return Band(float(mean), float(min(low, mean)), float(max(high, mean)))


@jitable
def _term(log_odds: float, hazard: bool) -> float:
    odds = math.exp(min(log_odds, 30.0))
    return math.log1p(odds) if hazard else odds / (1 + odds)


@kernel
def _sum_over_shots(
    means: Floats, covariance: Floats, shots: Ints, hazard: bool, scratch: Floats
) -> tuple[float, float, float]:
    """Return the mean and edges of Σ sigmoid(η), or with `hazard` of 1 − exp(−Σ softplus(η))."""
    count, sds, slopes, bends, along = len(shots), scratch[0], scratch[1], scratch[2], scratch[3]

    # Each term's mean, and its first two Hermite coefficients in its own standardised log-odds.
    expected = 0.0
    for i in range(count):
        sds[i] = math.sqrt(max(covariance[shots[i], shots[i]], 1e-300))
        for node in range(len(_NODES)):
            term = _WEIGHTS[node] * _term(means[shots[i]] + sds[i] * _NODES[node], hazard)
            expected += term
            slopes[i] += term * _NODES[node]
            bends[i] += term * (_NODES[node] * _NODES[node] - 1)

    # The variances of the sum's linear and quadratic parts, and each η's correlation with the linear part.
    linear = quadratic = caught = 0.0
    for i in range(count):
        for j in range(count):
            correlation = covariance[shots[i], shots[j]] / (sds[i] * sds[j])
            along[i] += slopes[j] * correlation
            quadratic += bends[i] * bends[j] * correlation * correlation / 2
        linear += slopes[i] * along[i]
    for i in range(count):
        along[i] = min(max(along[i] / math.sqrt(max(linear, 1e-300)), -1.0), 1.0)
        caught += bends[i] * along[i] * along[i]

    # The edges lie a little further out for the variance that conditioning misses; `lift` keeps the mean.
    stretch = math.sqrt(max((linear + quadratic) / max(linear + caught * caught / 2, 1e-300), 1.0))
    lift = math.exp(-(stretch * stretch - 1) * caught / (2 * max(expected, 1e-300)))
    low = high = chance = 0.0
    for at in range(len(_MOVES) if hazard else 2):
        move, total = _MOVES[at] * (stretch if at < 2 else 1.0), 0.0
        for i in range(count):  # averaging what is left of each η by three-point quadrature
            centre = means[shots[i]] + sds[i] * along[i] * move
            rest = _ROOT_3 * sds[i] * math.sqrt(1 - along[i] * along[i])
            total += (
                4 * _term(centre, hazard) + _term(centre - rest, hazard) + _term(centre + rest, hazard)
            ) / 6
        if at == 0:
            low = lift * total
        elif at == 1:
            high = lift * total
        else:
            chance -= _WEIGHTS[at - 2] * math.expm1(-total)
    if hazard:
        return min(chance, 1.0), -math.expm1(-low), -math.expm1(-high)
    return expected, low, high
