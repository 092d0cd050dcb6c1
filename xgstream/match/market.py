"""The log goal rates that a match's odds imply."""

import math

import numpy as np

from xgstream.events import Odds
from xgstream.match import clock, nodes
from xgstream.match.rates import on_the_day, priced
from xgstream.numerics.jit import ZERO, Floats, Records, jitable, kernel
from xgstream.storage.play_settings import PlaySettings
from xgstream.teams.kalman import Pair
from xgstream.teams.odds import remove_margin

_LOWEST, _HIGHEST = math.log(0.03), math.log(8.0)


def market_rates(odds: Odds, settings: PlaySettings) -> Pair:
    """Return the log rates whose forecast agrees with the odds, once their margin is removed.

    The odds of the two wins set the difference. The total comes from the goal line, or else the draw.
    """
    home, draw, away = remove_margin((odds.home, odds.draw, odds.away))
    under = remove_margin((odds.under, odds.over))[0] if odds.over and odds.under else None
    wanted = math.log(home / away), math.log(under or draw)
    return _solve(wanted, bool(under), *priced((0.0, 0.0), settings), settings.packed)


@kernel
def _solve(wanted: Pair, by_goal_line: bool, zeros: Floats, doubt: Floats, packed: Records) -> Pair:
    """Newton's method on the log of home over away wins, and the log chance of few goals or of a draw."""
    left = clock.remaining(clock.profile_of(packed[0].tempo, clock.USUAL_STOPPAGE), 1, 0.0)
    shift, covariance = on_the_day(zeros, doubt, packed[0])
    home, away = _possible(0.27 + 0.24 * wanted[0]), _possible(0.27 - 0.24 * wanted[0])
    for _ in range(8):
        mean = np.array((home + shift[0], away + shift[1]))
        grids = nodes.score_grids(mean, covariance, ZERO, left, packed)
        chances = nodes.match_chances(grids, ZERO)
        for node in range(nodes.NODES if by_goal_line else 0):
            chances[1, node] = 0
            for row in range(3):
                for column in range(3 - row):
                    chances[1, node] += grids[row, column, node]
        wins, losses = _log_mean(chances[0], covariance), _log_mean(chances[2], covariance)
        low, c, d = _log_mean(chances[1], covariance)
        a, b = wins[1] - losses[1], wins[2] - losses[2]
        first, second = wanted[0] - wins[0] + losses[0], wanted[1] - low
        steps = (d * first - b * second) / (a * d - b * c), (a * second - c * first) / (a * d - b * c)
        home = _possible(home + min(max(steps[0], -0.7), 0.7))
        away = _possible(away + min(max(steps[1], -0.7), 0.7))
        if abs(steps[0]) + abs(steps[1]) < 0.02:  # the next step would be about its square
            break
    return home, away


@jitable
def _possible(log_rate: float) -> float:
    return min(max(log_rate, _LOWEST), _HIGHEST)


@jitable
def _log_mean(values: Floats, covariance: Floats) -> tuple[float, float, float]:
    """Return the log of the values' mean, and its slopes in the log rates, as E[∇f] = Σ⁻¹·E[(θ − m)·f]."""
    mean = along = across = 0.0
    for node in range(nodes.NODES):
        weighted = nodes.WEIGHTS[node] * values[node]
        mean += weighted
        along, across = along + weighted * nodes.ALONG[node], across + weighted * nodes.ACROSS[node]
    home_sd, shared, own = nodes.cholesky(covariance)
    return math.log(mean), (along - across * shared / own) / home_sd / mean, across / own / mean
