"""The log goal rates that a match's odds imply."""

import math

import numpy as np

from xgstream.events import Odds
from xgstream.match import clock
from xgstream.match.chain import Outlook
from xgstream.match.quadrature import ACROSS, ALONG, NODES, WEIGHTS
from xgstream.match.rates import on_the_day
from xgstream.match.scoreline import Forecast, score_effects
from xgstream.storage.play_settings import PlaySettings
from xgstream.teams.kalman import Pair
from xgstream.teams.odds import remove_margin

_LOWEST, _HIGHEST = math.log(0.03), math.log(8.0)


def market_rates(odds: Odds, settings: PlaySettings) -> Pair:
    """Return the log rates whose forecast agrees with the odds, by Newton's method."""
    home, draw, away = remove_margin((odds.home, odds.draw, odds.away))
    under = remove_margin((odds.under, odds.over))[0] if odds.over and odds.under else None
    wanted = np.log((home / away, under or draw))
    left = clock.remaining(clock.profile_of(settings.tempo, clock.USUAL_STOPPAGE), 1, 0.0)
    shift, covariance = on_the_day(np.zeros(2), settings.market_sd**2 * np.eye(2), settings)
    loadings = np.linalg.cholesky(covariance)
    scores = WEIGHTS[:, None] * np.c_[ALONG, ACROSS] @ np.linalg.inv(loadings)
    rates = (0.27 + np.array((0.24, -0.24)) * wanted[0]).clip(_LOWEST, _HIGHEST)
    for _ in range(8):
        forecast = Forecast(
            (0, 0), Outlook(*(rates + shift), *loadings.ravel(), *left), score_effects(settings)
        )
        chances = forecast.results_by_node()
        if under:
            grids = forecast.grids()
            chances[1] = (np.indices(grids.shape[:2]).sum(0) < 3).ravel() @ grids.reshape(-1, NODES)
        means = chances @ WEIGHTS
        slopes, logs = chances @ scores / means[:, None], np.log(means)
        move = np.linalg.solve([slopes[0] - slopes[2], slopes[1]], wanted - (logs[0] - logs[2], logs[1]))
        rates = (rates + move.clip(-0.7, 0.7)).clip(_LOWEST, _HIGHEST)
        if abs(move).sum() < 0.02:
            break
    return float(rates[0]), float(rates[1])
