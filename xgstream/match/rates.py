"""Both sides' log goal rates in a match: at kick-off, and as play reveals the day's form.

    log rate = strength + form on the day + effect of red cards + fatigue of the weaker side

Strength and form are jointly Gaussian, and `form.py` updates their sum. The same update applied to the form
alone gives the variance that would be left if the strengths were known, which bands treat as luck.
"""

import numpy as np
from msgspec import Struct

from xgstream.match import clock, form
from xgstream.match.chain import Outlook
from xgstream.match.form import Covariance, Pair, ShotSums
from xgstream.match.red_cards import card_effects
from xgstream.match.scoreline import Forecast, score_effects
from xgstream.match.tally import MatchTally
from xgstream.numerics.jit import Floats
from xgstream.storage.play_settings import PlaySettings
from xgstream.teams.evidence import Expectation

_UNPLAYED, _NO_SHOTS = MatchTally(), ShotSums()


class Rates(Struct):
    """A match's starting point. `market` is the log rates that its own odds imply, if it has any."""

    expectation: Expectation
    settings: PlaySettings
    market: Pair | None = None

    def profile(self) -> clock.Profile:
        """Return how goals are spread over the minutes in this competition."""
        return clock.profile_of(self.settings.tempo, self.expectation.stoppage)

    def strengths(self) -> tuple[Pair, Covariance]:
        """Return the mean and covariance of the log rates before form on the day."""
        if self.market:
            return self.market, (self.settings.market_sd**2, 0.0, self.settings.market_sd**2)
        return self.expectation.mean, self.expectation.covariance

    def forecast(
        self, tally: MatchTally = _UNPLAYED, sums: ShotSums = _NO_SHOTS, now: tuple[int, float] | None = None
    ) -> Forecast:
        """Return the forecast after a tally and the xG of its shots, at its own moment or a later one."""
        settings, profile, now = self.settings, self.profile(), now or tally.now
        (home, away), strength = self.strengths()
        half_gap, day = (home - away) / 2, settings.day_sd**2
        luck = day, settings.day_correlation * day, day
        covariance = strength[0] + luck[0], strength[1] + luck[1], strength[2] + luck[2]
        # Less half its variance, form leaves each rate's expectation as it was.
        home, away, widening = home - day / 2, away - day / 2, 0.0

        if tally is not _UNPLAYED or now != clock.KICK_OFF:
            if reading := self._read_form(tally, sums, now, profile):
                moves, covariance = form.kalman_step(covariance, *reading)
                _, luck = form.kalman_step(luck, *reading)
                home, away = home + moves[0], away + moves[1]
            widening, spell = settings.stamina * min(clock.elapsed(profile, *now), 1.0), tally.spells[-1]
            cards = card_effects(spell.extra_players, spell.lead, spell.carded, settings)
            home, away = home + cards[0] + widening * half_gap, away + cards[1] - widening * half_gap

        early, late = clock.remaining(profile, *now, tally.added if now[0] == tally.now[0] else None)
        outlook = Outlook(home, away, covariance, early, late, luck, widening)
        return Forecast(tally.normal_time_goals, outlook, score_effects(settings))

    def _read_form(
        self, tally: MatchTally, sums: ShotSums, now: tuple[int, float], profile: clock.Profile
    ) -> tuple[Covariance, Pair] | None:
        """Return the noise in what the play has shown and each side's surprise, if it has shown anything."""
        signal, counts, until = form.shown(tally, sums, now, self.settings)
        seen = clock.elapsed(profile, *until)
        if not (seen or any(counts)):
            return None
        (home, away), strength = self.strengths()
        ours, theirs = form.exposures(tally.spells, profile, seen, self.settings)
        scale = 0.0 if signal is self.settings.goals_alone else self.expectation.log_xg_per_goal
        tilt = (signal.elasticity - 1) * (home - away) / 2
        expected = (
            form.expected_count(home + strength[0] / 2 + scale + tilt, ours, signal),
            form.expected_count(away + strength[2] / 2 + scale - tilt, theirs, signal),
        )
        surprises = form.surprise(counts[0], expected[0]), form.surprise(counts[1], expected[1])
        return form.noise(expected, signal), surprises


class Situation(Struct, frozen=True, gc=False, array_like=True):
    """All that one forecast rests on, apart from the settings."""

    expectation: Expectation
    market: Pair | None = None
    tally: MatchTally = _UNPLAYED
    sums: ShotSums = _NO_SHOTS
    now: tuple[int, float] | None = None  # if it is later than the tally's last event

    def forecast(self, settings: PlaySettings) -> Forecast:
        return Rates(self.expectation, settings, self.market).forecast(self.tally, self.sums, self.now)


def on_the_day(mean: Floats, covariance: Floats, settings: PlaySettings) -> tuple[Floats, Floats]:
    """Add the day's form to Gaussian log rates, which leaves each rate's expectation as it was."""
    variance, correlation = settings.day_sd**2, settings.day_correlation
    return mean - variance / 2, covariance + variance * np.array(((1, correlation), (correlation, 1)))
