"""How a match's rates follow from its teams and competition, and how its evidence is read.

    log adjusted xG = total ± (edge + home / 2 + stakes)
    log goals       = total + conversion ± (stretch · edge + home_stretch · home / 2 + finishing + stakes)

`total` is the competition's base plus both sides' openness. `edge` is the home side's strength, form and
covariates less the other's, and `finishing` likewise.

The update is an extended Kalman filter. A count y with expectation μ and variance φ·μ is taken as a Gaussian
reading of its log rate, with error (y − μ) / μ and variance φ / μ. Errors are bounded, as in Huber's robust
estimation, so that no freak score or stray price can throw the ratings.
"""

import functools
import math

import numpy as np
from msgspec import Struct

from xgstream.numerics.jit import Floats
from xgstream.storage.team_settings import TeamSettings
from xgstream.teams import kalman
from xgstream.teams.evidence import Evidence, Pair, adjusted_xg, opportunity
from xgstream.teams.kalman import Gain, Normal

_LARGEST_ERROR_SDS = 3.5
_IMPLAUSIBLE_ODDS_SDS = 6.0  # such odds were set in play or mistyped
_GOALS_A_SHOT = 0.105
_SHOT_COUNT_STRETCH = 1.45
_LEAST_XG = 0.1  # below this, goals say nothing of finishing
_UNREAD = (0.0, math.inf, 0.0, math.inf)


class Sums(Struct, frozen=True, gc=False):
    """The independent sums through which all terms bear on one match."""

    total: Normal
    edge: Normal
    home: Normal
    conversion: Normal
    finishing: Normal
    stakes: float
    goal_response: float = 1.0


def goal_rates(sums: Sums, settings: TeamSettings) -> tuple[Normal, Normal]:
    """Return half the sum of the two log goal rates, and half their difference."""
    edge, home, finishing = sums.edge, sums.home, sums.finishing
    stretch, hosting = settings.stretch, settings.home_stretch / 2
    middle = Normal(sums.total.mean + sums.conversion.mean, sums.total.variance + sums.conversion.variance)
    return middle, Normal(
        stretch * edge.mean + hosting * home.mean + finishing.mean + sums.stakes,
        stretch**2 * edge.variance + hosting**2 * home.variance + finishing.variance,
    )


def believable_odds(sums: Sums, market: Pair | None, settings: TeamSettings) -> tuple[float, ...] | None:
    """Return the readings of the two log rates that odds imply, unless they are too far off to believe."""
    if market is None:
        return None
    readings: list[float] = []
    implied = (market[0] + market[1]) / 2, (market[0] - market[1]) / 2
    noises = settings.market_total_sd**2, settings.market_difference_sd**2
    for value, expected, noise in zip(implied, goal_rates(sums, settings), noises, strict=True):
        error, sd = value - expected.mean, math.sqrt(expected.variance + noise)
        if not abs(error) <= _IMPLAUSIBLE_ODDS_SDS * sd:
            return None
        readings += math.copysign(min(abs(error), _LARGEST_ERROR_SDS * sd), error), noise
    return tuple(readings)


def gains(
    sums: Sums, evidence: Evidence, odds: tuple[float, ...] | None, settings: TeamSettings
) -> list[Gain]:
    """Return what a match does to its total, edge, home advantage, conversion and finishing."""
    total, edge, home, conversion = sums.total, sums.edge, sums.home, sums.conversion
    middle, lean = goal_rates(sums, settings)
    made, exposures, dispersion = _adjusted_xg(evidence, settings)
    by_xg = by_finishing = by_goals = _UNREAD
    if made is None:
        realised = lean.scaled(sums.goal_response)
        by_goals = _counts(evidence.goals, exposures, middle, realised, settings.goal_dispersion)
    else:
        xg_lean = Normal(edge.mean + home.mean / 2 + sums.stakes, edge.variance + home.variance / 4)
        by_xg = _counts(made, exposures, total, xg_lean, dispersion, settings.adjusted_xg.noise_sd)
        if min(made) > _LEAST_XG:
            finishing = Normal(lean.mean - xg_lean.mean, sums.finishing.variance)
            by_finishing = _counts(evidence.goals, made, conversion, finishing, settings.finishing_dispersion)
    noise, correlation = settings.adjusted_xg.noise_sd**2 / 2, settings.adjusted_xg.noise_correlation
    variances = (
        total.variance,
        edge.variance,
        home.variance,
        conversion.variance,
        sums.finishing.variance,
        noise * (1 + correlation),
        noise * (1 - correlation),
    )
    readings = *(odds or _UNREAD), *by_xg, *by_finishing, *by_goals
    return kalman.gains(
        variances, _design(settings.stretch, settings.home_stretch, sums.goal_response), readings
    )[:5]


@functools.lru_cache(maxsize=16)
def _design(stretch: float, home_stretch: float, goal_response: float) -> Floats:
    """Return the readings' rows: two each for odds, adjusted xG, goals given adjusted xG, and goals alone.

    The columns are the five sums, then the day's noise in the total and in the edge of adjusted xG.
    """
    xg_middle, xg_lean = np.array([1, 0, 0, 0, 0, 0, 0]), np.array([0, 1, 1 / 2, 0, 0, 0, 0])
    middle, lean = np.array([1, 0, 0, 1, 0, 0, 0]), np.array([0, stretch, home_stretch / 2, 0, 1, 0, 0])
    noise_middle, noise_lean = np.eye(7)[5:]
    pairs = (
        (xg_middle + noise_middle, xg_lean + noise_lean),
        (middle - xg_middle, lean - xg_lean),
        (middle, goal_response * lean),
    )
    return np.array([middle, lean, *(both + sign * either for both, either in pairs for sign in (1, -1))])


def _counts(
    counts: Pair, exposures: Pair, middle: Normal, lean: Normal, dispersion: float, noise_sd: float = 0.0
) -> tuple[float, float, float, float]:
    """Return each side's error and noise, for counts with means exposure × exp(middle ± lean)."""
    variance = middle.variance + lean.variance
    home = max(exposures[0] * math.exp(min(middle.mean + lean.mean + variance / 2, 4.0)), 1e-9)
    away = max(exposures[1] * math.exp(min(middle.mean - lean.mean + variance / 2, 4.0)), 1e-9)
    home_noise, away_noise, spread = dispersion / home, dispersion / away, variance + noise_sd**2
    return (
        min(counts[0] / home - 1, _LARGEST_ERROR_SDS * math.sqrt(spread + home_noise)),
        home_noise,
        min(counts[1] / away - 1, _LARGEST_ERROR_SDS * math.sqrt(spread + away_noise)),
        away_noise,
    )


def _adjusted_xg(evidence: Evidence, settings: TeamSettings) -> tuple[Pair | None, Pair, float]:
    """Return each side's adjusted xG if more than goals is known, its opportunity, and the dispersion."""
    weights, (home_goals, away_goals) = settings.adjusted_xg, evidence.goals
    if evidence.chances:
        home, away = evidence.chances
        made = max(adjusted_xg(home, weights), 0.0), max(adjusted_xg(away, weights), 0.0)
        return (
            made,
            (opportunity(home.exposure, weights), opportunity(away.exposure, weights)),
            weights.dispersion,
        )
    if evidence.xg:
        xg, share = _stretched(evidence.xg, settings.totals_stretch), settings.totals_goal_share
    elif evidence.shots:
        home_shots, away_shots = _stretched(evidence.shots, _SHOT_COUNT_STRETCH)
        xg, share = (_GOALS_A_SHOT * home_shots, _GOALS_A_SHOT * away_shots), 0.5
    else:
        return None, (1.0, 1.0), math.inf
    made = xg[0] + share * (home_goals - xg[0]), xg[1] + share * (away_goals - xg[1])
    return made, (1.0, 1.0), settings.totals_dispersion


def _stretched(counts: Pair, stretch: float) -> Pair:
    """Widen the gap between two counts, as the side with more chances also makes more of them."""
    middle, lean = (counts[0] + counts[1]) / 2, stretch * (counts[0] - counts[1]) / 2
    return max(middle + lean, 0.0), max(middle - lean, 0.0)
