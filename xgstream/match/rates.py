"""Both sides' log goal rates in a match: at kick-off, and as play reveals the day's form.

    log rate = strength + form on the day + effect of red cards + fatigue of the weaker side

Strength and form are jointly Gaussian. Each side's chances so far are an over-dispersed Poisson count with
mean exposure × exp(strength + form), and update both by one step of an extended Kalman filter.
"""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from xgstream.match import clock
from xgstream.match.chain import Outlook
from xgstream.match.chances import Exposure
from xgstream.match.scoreline import Forecast, score_effects
from xgstream.match.tally import MatchTally, Spell, card_effects
from xgstream.numerics.jit import Floats
from xgstream.storage.play_settings import PlaySettings
from xgstream.teams.kalman import Pair
from xgstream.teams.strengths import Expectation

_LARGEST_SURPRISE = 4.0  # relative to the count expected, so that a freak score cannot throw the rates
_UNPLAYED = MatchTally()


class Rates(Struct):
    """A match's starting point. `market` is the log rates that its own odds imply, if it has any."""

    expectation: Expectation
    settings: PlaySettings
    market: Pair | None = None

    def profile(self) -> clock.Profile:
        return clock.profile_of(self.settings.tempo, self.expectation.stoppage)

    def forecast(
        self, tally: MatchTally = _UNPLAYED, made: Pair = (0.0, 0.0), now: tuple[int, float] | None = None
    ) -> Forecast:
        """Return the forecast after a tally, at its own moment or a later one.

        `made` is each side's chances so far, as adjusted xG.
        """
        settings, profile, now = self.settings, self.profile(), now or tally.now
        played, weights = clock.elapsed(profile, *now), settings.threat
        if self.market:
            (home, away), a, b, c = self.market, settings.market_sd**2, 0.0, settings.market_sd**2
        else:
            home, away = self.expectation.mean.tolist()
            (a, b), (_, c) = self.expectation.covariance.tolist()
        half_gap, day = (home - away) / 2, settings.day_sd**2
        home, away, a, b, c = (
            home - day / 2,
            away - day / 2,
            a + day,
            b + settings.day_correlation * day,
            c + day,
        )

        if played or max(made):
            tilt, scale = (settings.elasticity - 1) * half_gap, self.expectation.threat_per_goal
            ours, theirs = (
                behind * math.exp(-weights.lead) + level + ahead * math.exp(weights.lead)
                for behind, level, ahead in exposures(tally.spells, profile, played, settings)
            )
            ours = max(ours * math.exp(scale + tilt + home + a / 2), 1e-12)
            theirs = max(theirs * math.exp(scale - tilt + away + c / 2), 1e-12)
            first, second, noise = _surprise(made[0], ours), _surprise(made[1], theirs), weights.noise_sd**2
            p = a + weights.dispersion / ours + noise
            q = b + weights.noise_correlation * noise
            r = c + weights.dispersion / theirs + noise
            det = p * r - q * q
            hh, ha, ah, aa = (
                (a * r - b * q) / det,
                (b * p - a * q) / det,
                (b * r - c * q) / det,
                (c * p - b * q) / det,
            )
            home, away = home + hh * first + ha * second, away + ah * first + aa * second
            a, b, c = a - hh * a - ha * b, b - hh * b - ha * c, c - ah * b - aa * c

        fatigue = settings.stamina * half_gap * min(played, 1.0)
        cards = card_effects(tally.spells[-1].extra_players, settings)
        home_sd = math.sqrt(a)
        shared = b / home_sd
        outlook = Outlook(
            home + cards[0] + fatigue,
            away + cards[1] - fatigue,
            home_sd,
            0.0,
            shared,
            math.sqrt(max(c - shared**2, 0.0)),
            *clock.remaining(profile, *now, tally.added if now[0] == tally.now[0] else None),
        )
        return Forecast(tally.normal_time_goals, outlook, score_effects(settings))


def on_the_day(mean: Floats, covariance: Floats, settings: PlaySettings) -> tuple[Floats, Floats]:
    """Add the day's form to Gaussian log rates, which leaves each rate's expectation as it was."""
    variance, correlation = settings.day_sd**2, settings.day_correlation
    return mean - variance / 2, covariance + variance * np.array(((1, correlation), (correlation, 1)))


def exposures(
    spells: Sequence[Spell], profile: clock.Profile, until: float, settings: PlaySettings
) -> tuple[Exposure, Exposure]:
    """Return each side's shares of a match spent behind, level and ahead, weighted for red cards."""
    home, away, since = [0.0, 0.0, 0.0], [0.0, 0.0, 0.0], 0.0
    for at, (_, lead, extra_players) in enumerate(spells, 1):
        end = clock.elapsed(profile, *spells[at].start) if at < len(spells) else until
        if end > since:
            state, cards = (lead > 0) - (lead < 0), card_effects(extra_players, settings)
            home[1 + state] += (end - since) * math.exp(cards[0])
            away[1 - state] += (end - since) * math.exp(cards[1])
            since = end
    return (home[0], home[1], home[2]), (away[0], away[1], away[2])


def _surprise(count: float, expected: float) -> float:
    return min(count - expected, _LARGEST_SURPRISE * max(expected, 0.5)) / expected
