"""The log goal rates that a match's odds imply, before it or in play.

They are found by the Gauss-Newton method, as the least squares of √forecast − √market, which weighs long
shots and favourites alike. A weak ridge holds a rate that the prices say nothing of, as late in a rout.
Odds that no rates come close to are refused.
"""

import math
from collections.abc import Callable

import numpy as np

from xgstream.events import Odds
from xgstream.match.form import Pair, ShotSums
from xgstream.match.rates import Rates
from xgstream.match.scoreline import Forecast
from xgstream.match.tally import MatchTally
from xgstream.numerics.jit import Floats
from xgstream.storage.play_settings import PlaySettings
from xgstream.teams.evidence import UNINFORMED
from xgstream.teams.odds import fair_over, fair_result

TOLERANCE = 0.03  # the most by which any result's chance may then differ from the market's

_DRAW_TOLERANCE = 0.05  # before a match, where a goal line sets the total and the draw has to follow
_LOWEST, _HIGHEST = math.log(0.02), math.log(16.0)
_RIDGE_BEFORE, _RIDGE_IN_PLAY = 0.003, 0.015
_NUDGE, _LONGEST_MOVE, _SETTLED, _MOST_STEPS = 1e-3, 0.7, 0.02, 15

Forecaster = Callable[[Pair], Forecast]


def market_rates(odds: Odds, settings: PlaySettings) -> Pair | None:
    """Return the log rates whose forecast at kick-off agrees with the odds, or None if there are none."""
    if not (result := fair_result(odds)):
        return None
    tilt = 0.24 * math.log(result[0] / result[2])  # a rough first guess

    def forecast(rates: Pair) -> Forecast:
        return Rates(UNINFORMED, settings, rates).forecast()

    return _matching(forecast, odds, (0.27 + tilt, 0.27 - tilt), _RIDGE_BEFORE, _DRAW_TOLERANCE)


def repriced(rates: Rates, odds: Odds, tally: MatchTally, sums: ShotSums) -> Rates | None:
    """Return the starting point from which the play so far leads to these odds, or None if there is none.

    The play that the market has already seen is thus not counted again.
    """

    def forecast(market: Pair) -> Forecast:
        return Rates(rates.expectation, rates.settings, market).forecast(tally, sums)

    market = _matching(forecast, odds, rates.strengths()[0], _RIDGE_IN_PLAY, TOLERANCE / 2)
    return market and Rates(rates.expectation, rates.settings, market)


def _matching(forecast: Forecaster, odds: Odds, start: Pair, ridge: float, slack: float) -> Pair | None:
    """A goal line says more of the total than the draw does, so it is used if the result fits to `slack`."""
    result, over = fair_result(odds), fair_over(odds)
    if result is None:
        return None
    roots = np.sqrt(result)

    def by_result(rates: Pair) -> Floats:
        return np.sqrt(forecast(rates).probabilities()) - roots

    def by_goal_line(rates: Pair) -> Floats:
        home, _, away, _, _, chance = forecast(rates).headlines().tolist()
        return np.array((math.sqrt(home) - math.sqrt(away) - roots[0] + roots[2], chance - over))

    attempts = [(by_goal_line, slack)] if over else []
    for errors, tolerance in (*attempts, (by_result, TOLERANCE)):
        rates = _least_squares(errors, start, ridge)
        if abs(forecast(rates).probabilities() - result).max() <= tolerance:
            return rates
    return None


def _least_squares(errors: Callable[[Pair], Floats], start: Pair, ridge: float) -> Pair:
    home, away = _clipped(start[0]), _clipped(start[1])
    for _ in range(_MOST_STEPS):
        here = errors((home, away))
        slopes = (np.array((errors((home + _NUDGE, away)), errors((home, away + _NUDGE)))) - here) / _NUDGE
        pull = slopes @ here + ridge**2 * np.array((home - start[0], away - start[1]))
        moves = np.linalg.solve(slopes @ slopes.T + ridge**2 * np.eye(2), -pull).tolist()
        length = math.hypot(*moves)
        share = _LONGEST_MOVE / max(length, _LONGEST_MOVE)
        home, away = _clipped(home + share * moves[0]), _clipped(away + share * moves[1])
        if length < _SETTLED:
            break
    return home, away


def _clipped(log_rate: float) -> float:
    return min(max(log_rate, _LOWEST), _HIGHEST)
