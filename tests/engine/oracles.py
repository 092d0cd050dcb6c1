"""Slow, obvious twins of the numerical routines."""

import numpy as np
from msgspec.structs import astuple
from scipy.special import expit


def draws_of(gaussian, count, random):
    return random.multivariate_normal(*gaussian, count, method="eigh")


def band_of(draws):
    return np.array([draws.mean(), *np.quantile(draws, [0.025, 0.975])])


def xg_and_scoring(log_odds, state, side):
    """A side's total xG and scoring probability under each row of log-odds."""
    chances = expit(log_odds[:, [shot.team == ("home", "away")[side] for shot in state.shot_xg.shots]])
    since_goal = state.tally.shots_at_last_goal[side]
    return chances.sum(1), 1 - (1 - chances[:, since_goal:]).prod(1)


def matrix(covariance):
    return np.array([covariance[:2], covariance[1:]])


def draws_of_chances(state, count, random, **accuracy):
    """`match_chances` from a state, under draws of its log rates."""
    (home, away), outlook, _ = astuple(state.forecast())
    log_rates = draws_of(((outlook.home, outlook.away), matrix(outlook.covariance)), count, random)
    left = outlook.early, outlook.late
    return match_chances(log_rates, home - away, left, state.rates.settings, **accuracy)


def chances_given_strengths(state, count, random, **accuracy):
    """The same under draws of the strengths alone, each averaged over luck at four points."""
    (home, away), outlook, _ = astuple(state.forecast())
    luck, left = matrix(outlook.luck), (outlook.early, outlook.late)
    known = draws_of(((outlook.home, outlook.away), matrix(outlook.covariance) - luck), count, random)
    known += outlook.widening / 2 * (known - (outlook.home, outlook.away)) @ [[1, -1], [-1, 1]]
    days = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) @ np.linalg.cholesky(luck).T
    settings = state.rates.settings
    return np.mean([match_chances(known + day, home - away, left, settings, **accuracy) for day in days], 0)


def match_chances(log_rates, lead, remaining, settings, steps=12, reach=9):
    """Home, draw, away and each side scoring again, for each row of log rates.

    The lead's distribution is stepped to full time by Runge-Kutta, quite unlike the product's grid.
    """
    leads = lead + np.arange(-reach, reach + 1)
    rates = np.exp(log_rates).T[:, None, :]
    # Three copies: as played, and with the home or the away side's goals leaking out.
    state = np.zeros((3, len(leads), len(log_rates)))
    state[:, reach] = 1
    home_stays, away_stays = np.array([1, 0, 1])[:, None, None], np.array([1, 1, 0])[:, None, None]
    for share, effects in zip(remaining, (settings.early_effects, settings.late_effects), strict=True):
        up = rates[0] * np.exp(effects)[2 + leads.clip(-2, 2), None]
        down = rates[1] * np.exp(effects)[2 - leads.clip(-2, 2), None]

        def flow(state, up=up, down=down):
            change = -state * (up + down)
            change[:, 1:] += (state * up * home_stays)[:, :-1]
            change[:, :-1] += (state * down * away_stays)[:, 1:]
            return change

        count = int(np.ceil(share * steps))
        for _ in range(count):
            step = share / count
            state = state + step * flow(
                state + step / 2 * flow(state + step / 3 * flow(state + step / 4 * flow(state)))
            )
    outcomes = [state[0, side].sum(0) for side in (leads > 0, leads == 0, leads < 0)]
    return np.array([*outcomes, 1 - state[1].sum(0), 1 - state[2].sum(0)])
