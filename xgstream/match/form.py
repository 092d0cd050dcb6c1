"""Form on the day: what the play so far says of both log goal rates, from whatever the feed shows of it.

Each side's chances are an over-dispersed Poisson count y with mean m = exposure × exp(log rate). To first
order (y − m) / m measures the log rate's departure from its mean, with noise of covariance N, which gives one
step of an extended Kalman filter:

    mean += P·(P + N)⁻¹·(y − m) / m,    P −= P·(P + N)⁻¹·P

The count blends shots, xG and goals where a feed lists every shot, shots and goals where it has only totals,
and is otherwise the goals alone. A feed that is silent about shots is never taken to mean there were none.
"""

import math
from collections.abc import Sequence

from msgspec import Struct

from xgstream.match import clock
from xgstream.match.red_cards import card_effects
from xgstream.match.tally import MatchTally, Spell
from xgstream.storage.play_settings import FormSignal, PlaySettings

Pair = tuple[float, float]  # home, away
Covariance = tuple[float, float, float]  # the home variance, the covariance, the away variance
Exposure = tuple[float, float, float]  # shares of a match spent behind, level and ahead

_LARGEST_SURPRISE = 4.0  # relative to the count expected, so that a freak score cannot throw the rates


class ShotSums(Struct, frozen=True, gc=False, array_like=True):
    """Sums over each side's listed shots."""

    home_xg: float = 0.0
    home_root_xg: float = 0.0
    away_xg: float = 0.0
    away_root_xg: float = 0.0

    def plus(self, side: int, xg: float) -> "ShotSums":
        if side:
            return ShotSums(
                self.home_xg, self.home_root_xg, self.away_xg + xg, self.away_root_xg + math.sqrt(xg)
            )
        return ShotSums(self.home_xg + xg, self.home_root_xg + math.sqrt(xg), self.away_xg, self.away_root_xg)


def shown(
    tally: MatchTally, sums: ShotSums, now: tuple[int, float], settings: PlaySettings
) -> tuple[FormSignal, Pair, tuple[int, float]]:
    """Return the richest signal that the feed has given, its counts, and the moment up to which they go."""
    if tally.shots_known:
        signal, shots, goals, until = settings.listed_shots, tally.shots, tally.goals, now
    elif tally.shot_totals:
        signal, (shots, goals, until) = settings.counted_shots, tally.shot_totals
    else:
        signal, shots, goals, until = settings.goals_alone, tally.shots, tally.goals, now
    home = signal.shots * shots[0] + signal.root_xg * sums.home_root_xg + signal.xg * sums.home_xg
    away = signal.shots * shots[1] + signal.root_xg * sums.away_root_xg + signal.xg * sums.away_xg
    return signal, (home + signal.goals * goals[0], away + signal.goals * goals[1]), until


def exposures(
    spells: Sequence[Spell], profile: clock.Profile, until: float, settings: PlaySettings
) -> tuple[Exposure, Exposure]:
    """Return each side's shares of a match spent behind, level and ahead, weighted for red cards."""
    home, away, since = [0.0, 0.0, 0.0], [0.0, 0.0, 0.0], 0.0
    for at, spell in enumerate(spells, 1):
        end = clock.elapsed(profile, *spells[at].start) if at < len(spells) else until
        if end > until:
            end = until
        if end > since:
            state, ours, theirs = (spell.lead > 0) - (spell.lead < 0), 1.0, 1.0
            if spell.extra_players:
                ours, theirs = map(
                    math.exp, card_effects(spell.extra_players, spell.lead, spell.carded, settings)
                )
            home[1 + state] += (end - since) * ours
            away[1 - state] += (end - since) * theirs
            since = end
    return (home[0], home[1], home[2]), (away[0], away[1], away[2])


def expected_count(log_rate: float, exposure: Exposure, signal: FormSignal) -> float:
    """Return m, for a side that would make exp(`log_rate`) in a whole match at level scores."""
    (behind, level, ahead), pressing = exposure, math.exp(signal.lead)
    expected = (behind / pressing + level + ahead * pressing) * math.exp(log_rate)
    return expected if expected > 1e-12 else 1e-12


def surprise(count: float, expected: float) -> float:
    """Return (y − m) / m."""
    excess, most = count - expected, _LARGEST_SURPRISE * (expected if expected > 0.5 else 0.5)
    return (excess if excess < most else most) / expected


def noise(expected: Pair, signal: FormSignal) -> Covariance:
    """Return N."""
    variance = signal.noise_sd**2
    home, away = signal.dispersion / expected[0], signal.dispersion / expected[1]
    return home + variance, signal.noise_correlation * variance, away + variance


def kalman_step(prior: Covariance, noise: Covariance, surprises: Pair) -> tuple[Pair, Covariance]:
    """Return the move in both means, and the covariance after it."""
    home, both, away = prior
    total_home, total_both, total_away = home + noise[0], both + noise[1], away + noise[2]
    determinant = total_home * total_away - total_both * total_both
    # The gain, by row and column: for 2 × 2 matrices, floats are far faster than arrays.
    home_home = (home * total_away - both * total_both) / determinant
    home_away = (both * total_home - home * total_both) / determinant
    away_home = (both * total_away - away * total_both) / determinant
    away_away = (away * total_home - both * total_both) / determinant
    first, second = surprises
    return (home_home * first + home_away * second, away_home * first + away_away * second), (
        home - home_home * home - home_away * both,
        both - home_home * both - home_away * away,
        away - away_home * both - away_away * away,
    )
