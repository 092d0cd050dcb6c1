"""Bands for one shot's xG, for a team's total, and for its cumulative scoring probability.

Over a team's shots since its last goal, p = 1 − Π(1 − sigmoid(ηᵢ)) = 1 − exp(−Σ softplus(ηᵢ)). The
log-odds η are jointly Gaussian, and both p and the total xG rise with a sum over the shots.
"""

import math
from typing import Literal

import numpy as np

from xgstream.match.bands import bands
from xgstream.match.nodes import ACROSS, ALONG
from xgstream.match.tally import Course, shots_of
from xgstream.numerics.jit import TRUE, ZERO, Floats, Ints, Records, jitable, kernel
from xgstream.shots.posterior import Filtered, Gaussian
from xgstream.updates import BAND_SDS, Band, TeamUpdate

ScoringMethod = Literal["quadrature", "closed_form", "gibbs"]
NOTHING = Band(0.0, 0.0, 0.0)

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
_WEIGHTS /= _WEIGHTS.sum()
_ROOT_3 = math.sqrt(3)
_Three = tuple[float, float, float]


def shot_band(filtered: Filtered, shot: int) -> Band:
    """Return a shot's xG from before its outcome was learned."""
    xg, mean = filtered.xg.item(shot), filtered.means_before.item(shot)
    reach = BAND_SDS * math.sqrt(filtered.variances_before.item(shot))
    low, high = (1 + math.tanh((mean - reach) / 2)) / 2, (1 + math.tanh((mean + reach) / 2)) / 2
    return Band(xg, min(low, xg), max(high, xg))


def side_bands(log_odds: Gaussian, course: Course) -> list[tuple[Band, Band]]:
    """Return each side's total xG and scoring probability."""
    home, away = _side_bands(*log_odds, course.plays, (course.home.since_goal, course.away.since_goal))
    return [(Band(*home[0]), Band(*home[1])), (Band(*away[0]), Band(*away[1]))]


def carried_on(team: TeamUpdate, ahead: Band) -> Band:
    """Return goals + 1 − (1 − p)(1 − q), for the shots so far, p, and those to come, q.

    The hazards −log(1 − p) and −log(1 − q) are independent, and nearly log-normal.
    """
    past, goals = team.scoring, team.goals
    mean = 1 - (1 - past.mean) * (1 - ahead.mean)
    at_nodes = -np.expm1(-_hazards(past, ALONG) - _hazards(ahead, ACROSS))
    _, low, high = bands(at_nodes[None], True)[0].tolist()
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
    sums = log_odds.mean[shots].cumsum() + np.r_[-BAND_SDS, BAND_SDS, _NODES][:, None] * sds
    low, high, *at_nodes = (-np.expm1(-counts * np.logaddexp(0, sums / counts))).max(1).tolist()
    return Band(float(_WEIGHTS @ at_nodes), low, high)


def sampled_scoring(draws: Floats, shots: Ints) -> Band:
    """Return the band from draws of the log-odds, one a row."""
    if not len(shots):
        return NOTHING
    chances = -np.expm1(-np.logaddexp(0, draws[:, shots]).sum(1))
    return Band(float(chances.mean()), *np.quantile(chances, [0.025, 0.975]).tolist())


@kernel
def _side_bands(
    means: Floats, covariance: Floats, plays: Records, since_goal: tuple[int, int]
) -> tuple[tuple[_Three, _Three], tuple[_Three, _Three]]:
    home, away = shots_of(plays, ZERO), shots_of(plays, ZERO + 1)
    return (
        (
            _sum_band(means, covariance, home, not TRUE),
            _sum_band(means, covariance, home[since_goal[0] :], TRUE),
        ),
        (
            _sum_band(means, covariance, away, not TRUE),
            _sum_band(means, covariance, away[since_goal[1] :], TRUE),
        ),
    )


@jitable
def _term(log_odds: float, hazard: bool) -> float:
    odds = math.exp(min(log_odds, 30.0))
    return math.log1p(odds) if hazard else odds / (1 + odds)


@jitable
def _sum_band(means: Floats, covariance: Floats, shots: Ints, hazard: bool) -> _Three:
    """Return the band of Σ sigmoid(η), or with `hazard` of 1 − exp(−Σ softplus(η)).

    The log-odds move together along the one direction that changes the sum most, and what is left of each
    is averaged over. The move is then lengthened to take in the variance that this direction misses.
    """
    count = len(shots)
    if count == 0:
        return 0.0, 0.0, 0.0
    sds, slopes, bends = np.empty(count), np.zeros(count), np.zeros(count)
    expected = 0.0
    for i in range(count):
        sds[i] = math.sqrt(max(covariance[shots[i], shots[i]], 1e-300))
        for node in range(len(_NODES)):
            term = _WEIGHTS[node] * _term(means[shots[i]] + sds[i] * _NODES[node], hazard)
            expected += term
            slopes[i] += term * _NODES[node]
            bends[i] += term * (_NODES[node] ** 2 - 1)

    along, linear, curved = np.zeros(count), 0.0, 0.0
    for i in range(count):
        for j in range(count):
            correlation = covariance[shots[i], shots[j]] / (sds[i] * sds[j])
            along[i] += slopes[j] * correlation
            curved += bends[i] * bends[j] * correlation**2 / 2
        linear += slopes[i] * along[i]
    caught = 0.0
    for i in range(count):
        along[i] = min(max(along[i] / math.sqrt(max(linear, 1e-300)), -1.0), 1.0)
        caught += bends[i] * along[i] ** 2
    stretch = math.sqrt(max((linear + curved) / max(linear + caught**2 / 2, 1e-300), 1.0))

    # Lengthening the move must not raise the mean.
    lift = math.exp(-(stretch**2 - 1) * caught / (2 * max(expected, 1e-300)))
    low = lift * _sum_at(-BAND_SDS * stretch, means, shots, sds, along, hazard)
    high = lift * _sum_at(BAND_SDS * stretch, means, shots, sds, along, hazard)
    if hazard:
        low, high, expected = -math.expm1(-low), -math.expm1(-high), 0.0
        for node in range(len(_NODES)):
            expected -= _WEIGHTS[node] * math.expm1(-_sum_at(_NODES[node], means, shots, sds, along, hazard))
        expected = min(expected, 1.0)
    return expected, min(low, expected), max(high, expected)


@jitable
def _sum_at(move: float, means: Floats, shots: Ints, sds: Floats, along: Floats, hazard: bool) -> float:
    total = 0.0
    for i in range(len(shots)):
        centre = means[shots[i]] + sds[i] * along[i] * move
        rest = _ROOT_3 * sds[i] * math.sqrt(max(1 - along[i] ** 2, 0.0))
        total += (4 * _term(centre, hazard) + _term(centre - rest, hazard) + _term(centre + rest, hazard)) / 6
    return total
