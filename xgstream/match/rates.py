"""Both sides' log goal rates in a match: at kick-off, from its odds, and as play reveals the day's form."""

import bisect
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from xgstream.compiled import Floats
from xgstream.events import Odds, Play
from xgstream.match import nodes
from xgstream.match.clock import KICK_OFF, Moment, Profile
from xgstream.match.course import Course, pair
from xgstream.match.grid import Forecast
from xgstream.settings import PlaySettings
from xgstream.teams import kalman
from xgstream.teams.evidence import Pair
from xgstream.teams.odds import remove_margin
from xgstream.teams.strengths import Expectation

_IDENTITY = np.eye(2)
_LOG_RATES = (math.log(0.03), math.log(8.0))  # the range that odds may imply


class Rates:
    """A match's starting point. `market` is what its own odds imply, if it has any."""

    def __init__(self, expectation: Expectation, settings: PlaySettings, market: Pair | None = None) -> None:
        self.expectation, self.settings, self.market = expectation, settings, market
        self.profile = Profile(settings.tempo, expectation.stoppage)
        mean, covariance = expectation.mean, expectation.covariance
        if market:
            mean, covariance = np.array(market), settings.market_sd**2 * _IDENTITY
        self.mean, self.covariance = _on_the_day(mean, covariance, settings)
        self._half_gap = float(mean[0] - mean[1]) / 2

    def forecast(self, course: Course | None = None, now: Moment = KICK_OFF) -> Forecast:
        mean, covariance = self.given(course, now) if course else (self.mean, self.covariance)
        score = pair(course.normal_time_goals) if course else (0, 0)
        return Forecast.of(mean, covariance, self.profile.remaining(*now), self.settings, score)

    def retrace(
        self, plays: Sequence[Play], xg: Iterable[float], moments: Iterable[Moment]
    ) -> Iterator[Forecast]:
        """Yield the forecast at each moment, in rising order, from the plays before it.

        A shot's xG depends on earlier shots alone, so this is what was forecast at the time.
        """
        course, times, done = (
            Course(xg, self.profile, self.settings),
            [(it.period, it.minute) for it in plays],
            0,
        )
        for moment in moments:
            before = bisect.bisect_left(times, moment)
            yield self.forecast(course.add(plays[done:before]), moment)
            done = before

    def given(self, course: Course, now: Moment) -> tuple[Floats, Floats]:
        """Return the mean and covariance of the log rates from now on, before the effect of the score."""
        weights, (home, away) = self.settings.threat, course.chances(now)
        scale, tilt = self.expectation.threat_per_goal, (self.settings.elasticity - 1) * self._half_gap
        mean, covariance = self.mean.copy(), self.covariance.copy()
        kalman.observe_counts(
            mean,
            covariance,
            _IDENTITY,
            (home.threat(weights), away.threat(weights)),
            (
                home.opportunity(weights) * math.exp(scale + tilt),
                away.opportunity(weights) * math.exp(scale - tilt),
            ),
            weights.dispersion,
            weights.noise_sd,
            weights.noise_correlation,
        )
        home_shift, away_shift = self.shifts(course, now)
        mean[0] += home_shift
        mean[1] += away_shift
        return mean, covariance

    def shifts(self, course: Course, now: Moment) -> Pair:
        """Return what red cards and the tiring of the weaker side add to the log rates from now on."""
        home, away = course.card_effects
        tiring = self.settings.stamina * self._half_gap * min(self.profile.elapsed(*now), 1.0)
        return home + tiring, away - tiring


def _on_the_day(mean: Floats, covariance: Floats, settings: PlaySettings) -> tuple[Floats, Floats]:
    """Add the day's form, which leaves each rate's expectation as it was."""
    variance = settings.day_sd**2
    shared = settings.day_correlation * variance
    return mean - variance / 2, covariance + np.array(((variance, shared), (shared, variance)))


def market_rates(odds: Odds, settings: PlaySettings) -> Pair:
    """Return the log rates whose forecast agrees with the odds, once their margin is removed.

    The odds of the two wins set the difference. The total comes from the goal line, or else the draw.
    """
    home, draw, away = remove_margin((odds.home, odds.draw, odds.away))
    under = remove_margin((odds.under, odds.over))[0] if odds.over and odds.under else None
    wanted = math.log(home / away), math.log(under or draw)
    remaining = Profile(settings.tempo, stoppage=4.2).remaining(*KICK_OFF)
    shift, covariance = _on_the_day(np.zeros(2), settings.market_sd**2 * _IDENTITY, settings)
    # The values at the nodes give the slopes too, as E[∇f] = Σ⁻¹·E[(θ − m)·f] for a Gaussian.
    slopes = (nodes.STANDARD * nodes.WEIGHTS[:, None]) @ np.linalg.inv(np.linalg.cholesky(covariance))
    weights = np.column_stack((nodes.WEIGHTS, slopes))

    log_rates = np.clip(0.27 + 0.24 * np.array((wanted[0], -wanted[0])), *_LOG_RATES)
    for _ in range(8):
        grids = Forecast.of(log_rates + shift, covariance, remaining, settings).grids
        wins, draws, losses, _, _ = nodes.match_chances(grids, 0) @ weights
        low = (grids[0, :3].sum(0) + grids[1, :2].sum(0) + grids[2, 0]) @ weights if under else draws
        (a, b), (c, d) = wins[1:] / wins[0] - losses[1:] / losses[0], low[1:] / low[0]
        first, second = wanted[0] - math.log(wins[0] / losses[0]), wanted[1] - math.log(low[0])
        step = np.array((d * first - b * second, a * second - c * first)) / (a * d - b * c)
        log_rates = (log_rates + step.clip(-0.7, 0.7)).clip(*_LOG_RATES)
        if abs(step[0]) + abs(step[1]) < 0.02:  # Newton's next step would be about its square
            break
    return float(log_rates[0]), float(log_rates[1])
