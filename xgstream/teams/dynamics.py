"""The terms of a competition's state: how they make a match's rates, how they drift, what a match teaches.

    log threat = base ± home/2 + attack − their defence + form − their form
    log goals  = the same, a little stretched, + conversion + finishing − their finishing

Attack, defence and the competition's terms drift as Brownian motion. Form fades within weeks, finishing
over years. `packed` is the team settings, and `edges` the home side's edge in each covariate.
"""

import math

import numpy as np

from xgstream.numerics.jit import Floats, Records, kernel
from xgstream.teams import kalman
from xgstream.teams.kalman import Pair

BASE, HOME, CONVERSION, COVARIATES = range(4)  # then each team's terms:
ATTACK, DEFENCE, FORM, FINISHING, TEAM_TERMS = range(5)

DAYS_A_YEAR = 365.25
BREAK_DAYS = 55  # a longer gap is a break between seasons
UNKNOWN = math.nan, math.nan
_FINISHING_DAYS = 7 * DAYS_A_YEAR

# Where each side's terms start, whether the venue is neutral, and the home side's stakes less the other's.
Meeting = tuple[int, int, bool, float]
Days = tuple[float, float, float]  # for which the competition, the home side and the away side drift


@kernel
def age_competition(covariance: Floats, days: float, packed: Records) -> None:
    settings, years = packed[0], days / DAYS_A_YEAR
    covariance[BASE, BASE] += settings.base_drift**2 * years
    covariance[HOME, HOME] += settings.home_drift**2 * years + settings.home_break_sd**2 * (days > BREAK_DAYS)
    covariance[CONVERSION, CONVERSION] += settings.base_drift**2 * years


@kernel
def age_team(mean: Floats, covariance: Floats, start: int, days: float, packed: Records) -> None:
    """Let these days pass without a match, for the team whose terms are from `start` on."""
    settings, attack, defence = packed[0], start + ATTACK, start + DEFENCE
    variance = settings.drift**2 * days / DAYS_A_YEAR + settings.break_sd**2 * (days > BREAK_DAYS)
    covariance[attack, attack] += variance
    covariance[defence, defence] += variance
    covariance[attack, defence] += settings.correlation * variance
    covariance[defence, attack] += settings.correlation * variance
    kalman.fade(mean, covariance, start + FORM, math.exp(-days / settings.form_days), settings.form_sd)
    kalman.fade(mean, covariance, start + FINISHING, math.exp(-days / _FINISHING_DAYS), settings.finishing_sd)


@kernel
def age_match(mean: Floats, covariance: Floats, home: int, away: int, days: Days, packed: Records) -> None:
    age_competition(covariance, days[0], packed)
    age_team(mean, covariance, home, days[1], packed)
    age_team(mean, covariance, away, days[2], packed)


@kernel
def design(size: int, home: int, away: int, neutral: bool, edges: Floats, packed: Records) -> Floats:
    """Return the rows that give home and away log threat, then home and away log goals."""
    settings, rows = packed[0], np.zeros((4, size))
    for row in range(4):
        of_goals, sign = row >= 2, 1 - 2 * (row % 2)
        us, them = (home, away) if sign > 0 else (away, home)
        scale = settings.stretch if of_goals else 1.0
        rows[row, BASE] = 1
        rows[row, HOME] = 0.0 if neutral else sign * (settings.home_stretch if of_goals else 1.0) / 2
        rows[row, us + ATTACK] = rows[row, us + FORM] = scale
        rows[row, them + DEFENCE] = rows[row, them + FORM] = -scale
        if of_goals:
            rows[row, CONVERSION], rows[row, us + FINISHING], rows[row, them + FINISHING] = 1, 1, -1
        for index in range(len(edges)):
            rows[row, COVARIATES + index] = sign * edges[index]
    return rows


@kernel
def expect(
    mean: Floats,
    covariance: Floats,
    meeting: Meeting,
    edges: Floats,
    days: Days,
    packed: Records,
) -> tuple[Floats, Floats, float]:
    """Return the log goal rates' mean and covariance, and the conversion, once `days` have passed.

    Only the terms that bear on the match are copied and aged.
    """
    home, away, neutral, stakes = meeting
    shared = COVARIATES + len(edges)
    terms = np.arange(shared + 2 * TEAM_TERMS)
    for term in range(TEAM_TERMS):
        terms[shared + term], terms[shared + TEAM_TERMS + term] = home + term, away + term
    few, spread = np.empty(len(terms)), np.empty((len(terms), len(terms)))
    for row in range(len(terms)):
        few[row] = mean[terms[row]]
        for column in range(len(terms)):
            spread[row, column] = covariance[terms[row], terms[column]]
    age_match(few, spread, shared, shared + TEAM_TERMS, days, packed)
    rows = design(len(terms), shared, shared + TEAM_TERMS, neutral, edges, packed)
    (for_home, for_away), (a, b, c), _ = kalman.project(few, spread, rows[2:])
    edge = packed[0].stakes * stakes
    return np.array((for_home + edge, for_away - edge)), np.array(((a, b), (b, c))), mean[CONVERSION]


@kernel
def observe(
    mean: Floats,
    covariance: Floats,
    meeting: Meeting,
    edges: Floats,
    readings: tuple[Pair, Pair, Pair, Pair],
    packed: Records,
) -> None:
    """Learn from market log rates, threats, opportunities and goals. The first two may be UNKNOWN."""
    (home, away, neutral, stakes), (market, threats, opportunities, goals) = meeting, readings
    settings, rows = packed[0], design(len(mean), home, away, neutral, edges, packed)
    threat_rows, goal_rows, edge = rows[:2], rows[2:], settings.stakes * stakes
    if not math.isnan(market[0]):
        difference, total = settings.market_difference_sd**2, settings.market_total_sd**2
        noise = total + difference, total - difference, total + difference
        kalman.observe(mean, covariance, goal_rows, (market[0] - edge, market[1] + edge), noise)

    exposures = opportunities[0] * math.exp(edge), opportunities[1] * math.exp(-edge)
    dispersion = 1.0
    if not math.isnan(threats[0]):
        weights = settings.threat
        noise = weights.dispersion, weights.noise_sd, weights.noise_correlation
        kalman.observe_counts(mean, covariance, threat_rows, threats, exposures, *noise)
        if min(threats) <= 0.1:
            return
        for side in range(2):  # goals given threat bear on finishing and conversion alone
            for term in range(len(mean)):
                goal_rows[side, term] -= threat_rows[side, term]
        exposures, dispersion = threats, settings.finishing_dispersion
    kalman.observe_counts(mean, covariance, goal_rows, goals, exposures, dispersion, 0.0, 0.0)
