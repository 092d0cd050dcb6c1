"""Both sides' log goal rates in a match: at kick-off, and as play reveals the day's form."""

import math
from collections.abc import Callable

import numpy as np

from xgstream.match import clock, nodes
from xgstream.match.clock import KICK_OFF, Moment
from xgstream.match.scoreline import Forecast
from xgstream.match.tally import UNPLAYED, Course, exposure
from xgstream.numerics.jit import Floats, Records, jitable, kernel
from xgstream.storage.play_settings import PlaySettings
from xgstream.teams import kalman
from xgstream.teams.evidence import opportunity, threat
from xgstream.teams.kalman import Pair
from xgstream.teams.strengths import Expectation

# The log rates' mean and covariance before form on the day, the log threat a goal, and the usual stoppage.
Start = tuple[Floats, Floats, float, float]


class Rates:
    """A match's starting point. `market` is what its own odds imply, if it has any.

    The expectation may be a function, to be called when first needed: a bare result never needs it.
    """

    __slots__ = ("_expectation", "market", "settings")

    def __init__(
        self,
        expectation: Expectation | Callable[[], Expectation],
        settings: PlaySettings,
        market: Pair | None = None,
    ) -> None:
        self._expectation, self.settings, self.market = expectation, settings, market

    @property
    def expectation(self) -> Expectation:
        if callable(self._expectation):
            self._expectation = self._expectation()
        return self._expectation

    @property
    def profile(self) -> clock.Profile:
        return clock.profile_of(self.settings.tempo, self.expectation.stoppage)

    def given(self, course: Course = UNPLAYED, now: Moment = KICK_OFF) -> tuple[Floats, Floats]:
        """Return the mean and covariance of the log rates from now on, before the effect of the score."""
        return _given(self.start(), course.running[-1], int(now[0]), float(now[1]), self.settings.packed)

    def forecast(self, course: Course = UNPLAYED, now: Moment = KICK_OFF, plays: int = -1) -> Forecast:
        """Return the forecast after all of a course's plays, or after this many."""
        start, packed = self.start(), self.settings.packed
        return Forecast._make(
            forecast_after(start, course.running, plays, int(now[0]), float(now[1]), packed)
        )

    def start(self) -> Start:
        known = self.expectation
        mean, covariance = (
            priced(self.market, self.settings) if self.market else (known.mean, known.covariance)
        )
        return mean, covariance, known.threat_per_goal, known.stoppage


def priced(log_rates: Pair, settings: PlaySettings) -> tuple[Floats, Floats]:
    """Return the Gaussian of log rates that a match's own odds have set."""
    variance = settings.market_sd**2
    return np.array(log_rates), np.array(((variance, 0.0), (0.0, variance)))


@jitable
def on_the_day(mean: Floats, covariance: Floats, settings: PlaySettings) -> tuple[Floats, Floats]:
    """Add the day's form, which leaves each rate's expectation as it was."""
    mean, covariance, variance = mean.copy(), covariance.copy(), settings.day_sd**2
    for side in range(2):
        mean[side] -= variance / 2
        covariance[side, side] += variance
        covariance[side, 1 - side] += settings.day_correlation * variance
    return mean, covariance


@kernel
def _given(
    start: Start, sides: Records, period: int, minute: float, packed: Records
) -> tuple[Floats, Floats]:
    (mean, covariance, scale, stoppage), settings, home, away = start, packed[0], sides[0], sides[1]
    half_gap, weights = (mean[0] - mean[1]) / 2, settings.threat
    played = clock.elapsed(clock.profile_of(settings.tempo, stoppage), period, minute)
    tilt = (settings.elasticity - 1) * half_gap
    exposures = (
        opportunity(exposure(home, away, played), weights) * math.exp(scale + tilt),
        opportunity(exposure(away, home, played), weights) * math.exp(scale - tilt),
    )
    mean, covariance = on_the_day(mean, covariance, settings)
    threats = threat(home, weights), threat(away, weights)
    if played or max(threats):
        noise = weights.dispersion, weights.noise_sd, weights.noise_correlation
        kalman.observe_counts(
            mean, covariance, np.array(((1.0, 0.0), (0.0, 1.0))), threats, exposures, *noise
        )
    tiring = settings.stamina * half_gap * min(played, 1.0)  # of the weaker side
    mean[0] += home.card_effect + tiring
    mean[1] += away.card_effect - tiring
    return mean, covariance


@kernel
def forecast_after(
    start: Start, running: Records, plays: int, period: int, minute: float, packed: Records
) -> tuple[tuple[int, int], Floats]:
    mean, covariance = _given(start, running[plays], period, minute, packed)
    left = clock.remaining(clock.profile_of(packed[0].tempo, start[3]), period, minute)
    home, away = running[plays, 0].goals, running[plays, 1].goals
    return (home, away), nodes.score_grids(mean, covariance, home - away, left, packed)
