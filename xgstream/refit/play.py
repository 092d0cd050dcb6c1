"""Fits the in-play model, by least squares on its own forecasts of the result and of the goals to come.

Understat's shots fit the signals of form. Eight leagues' goals and cards fit red cards and added time, and
the two sets together fit the tempo, the score's effects and the size of form on the day.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from xgstream import feeds
from xgstream.evaluation.forecasts import MOMENTS
from xgstream.events import Odds, Shot
from xgstream.feeds.record import Record, unpriced
from xgstream.match.clock import FULL_TIME, KICK_OFF
from xgstream.match.form import ShotSums
from xgstream.match.odds import market_rates
from xgstream.match.rates import Rates, Situation
from xgstream.match.state import MatchState
from xgstream.match.tally import ShotTotals
from xgstream.numerics.jit import Floats
from xgstream.refit.search import Range, tune
from xgstream.refit.sources import Sources, before, final_states
from xgstream.storage.play_settings import AddedTime, FormSignal, PlaySettings
from xgstream.storage.settings import Settings
from xgstream.teams.evidence import SECONDS_A_DAY

_SHAPE = {
    "tempo.0": (-0.8, 0.1),
    "tempo.1": (-0.4, 0.2),
    **{f"tempo.{stretch}": (-0.2, 0.4) for stretch in range(3, 7)},
    **{f"{phase}_effects.{lead}": (-0.3, 0.3) for phase in ("early", "late") for lead in range(5)},
    "stamina": (-0.2, 0.4),
    "day_sd": (0.05, 0.35),
    "day_correlation": (-0.95, 0.2),
}
_COUNTED = {
    "goals": (0.0, 0.3),
    "lead": (-0.3, 0.3),
    "elasticity": (0.4, 1.2),
    "noise_sd": (0.05, 0.5),
    "noise_correlation": (-0.9, 0.5),
}
_SIGNALS = {
    # The bare count is capped, so that a few shots from far out cannot outweigh a real chance.
    "listed_shots": _COUNTED | {"shots": (0.0, 0.03)},
    "counted_shots": _COUNTED,
    "goals_alone": {"lead": (-0.3, 0.3), "dispersion": (0.5, 2.5)},
}
_CARD_TERMS = {"late": (-0.5, 0.5), "home": (-0.3, 0.3), "behind": (-0.5, 0.5), "further": (0.0, 1.5)}
_CARDS = {"short_handed.base": (-1.3, -0.2), "extra_player.base": (0.2, 1.0)} | {
    f"{side}.{term}": span for side in ("short_handed", "extra_player") for term, span in _CARD_TERMS.items()
}
_MOMENTS = (KICK_OFF, *MOMENTS, FULL_TIME)
# From the headlines' errors: the two terms of the RPS, which count most, and then those on goals.
_RESIDUALS = np.array(((3, 0, 0, 0, 0, 0), (0, 0, 3, 0, 0, 0), *np.eye(6)[3:])).T / 2
_KICK_OFFS_CHECKED = 200


class Case(NamedTuple):
    """One forecast to make, and what then happened."""

    situation: Situation
    outcomes: tuple[bool, ...]


def refit(sources: Sources, settings: Settings, steps: int) -> Settings:
    """Return the settings with those of play refitted."""
    carded = before(sources.until, feeds.load(sources.folder / "goals-and-cards"))
    play = replace(settings.play, added_time=fit_added_time(settings.play.added_time, carded))
    settings = replace(settings, play=play)
    odds = {it.match.match: it.match.odds for it in sources.priced()}
    listed = _rated(final_states(settings, list(map(unpriced, sources.priced()))))
    return replace(settings, play=fit_play(play, listed, odds, _rated(final_states(settings, carded)), steps))


def fit_added_time(start: AddedTime, records: Sequence[Record]) -> AddedTime:
    """Fit a line, over the years, to the goals after minute 90 against those of the half hour before."""
    years, late, added = [], [], []
    for record in records:
        goals = [it.minute for it in record.events() if isinstance(it, Shot) and it.goal and it.period == 2]
        if starts := record.match.starts:
            years.append(1970 + starts.timestamp() / SECONDS_A_DAY / 365.25)
            late.append(sum(60 <= minute < 90 for minute in goals))
            added.append(sum(minute >= 90 for minute in goals))
    span = round(min(years), 1), round(max(years), 1)
    late_then, added_then = (np.polyval(np.polyfit(years, it, 1), span) for it in (late, added))
    first, last = (30 * added_then / late_then).round(2).tolist()
    return replace(start, years=span, minutes=(first, last))


def fit_play(
    play: PlaySettings,
    listed: Sequence[MatchState],
    odds: dict[str, Odds | None],
    thin: Sequence[MatchState],
    steps: int,
) -> PlaySettings:
    """Fit each group of settings in turn. Every other match with shots starts from its closing odds."""
    with_shots, with_goals = list(cases(listed, odds, play, 2)), list(cases(thin, {}, play, 4))
    play = fit_signal(play, "listed_shots", with_shots, steps)
    play = fit_signal(play, "counted_shots", list(map(_with_totals_only, with_shots)), steps)
    play = fit_signal(play, "goals_alone", with_goals, steps)
    play = _fit(play, _SHAPE, with_shots + with_goals, steps, keep_meaning=True)
    return _fit(play, _CARDS, list(_after_cards(thin)), steps)


def fit_signal(play: PlaySettings, name: str, cases: Sequence[Case], steps: int) -> PlaySettings:
    """Fit one signal of form. Its main weight follows from the others, to keep it on the scale of goals."""
    sums = [
        (sum(it.tally.shots), it.sums.home_root_xg + it.sums.away_root_xg, sum(it.tally.goals))
        for it, _ in cases
    ]
    shots, root_xg, goals = np.mean(sums, 0).tolist()

    def scaled(settings: PlaySettings) -> PlaySettings:
        signal: FormSignal = getattr(settings, name)
        rest = goals * (1 - signal.goals)
        if name == "listed_shots":
            signal = replace(signal, xg=0.0, root_xg=round((rest - signal.shots * shots) / root_xg, 5))
        elif name == "counted_shots":
            signal = replace(signal, shots=round(rest / shots, 5))
        return replace(settings, **{name: signal})

    ranges = {f"{name}.{term}": span for term, span in _SIGNALS[name].items()}
    return scaled(tune(play, ranges, lambda settings: errors(scaled(settings), cases), steps))


def cases(
    matches: Sequence[MatchState], odds: dict[str, Odds | None], play: PlaySettings, every: int
) -> Iterator[Case]:
    """Yield one in `every` of each match's moments: they share an outcome, so more would add little."""
    for number, match in enumerate(matches):
        prices = odds.get(match.header.match) if number % 2 else None
        market = market_rates(prices, play) if prices else None
        for moment in _MOMENTS[number // 2 % every :: every]:
            yield _case(replace(match.situation_at(moment), market=market), match)


def errors(play: PlaySettings, cases: Sequence[Case]) -> Floats:
    """Return the weighted errors of the cases' forecasts."""
    forecasts = [it.situation.forecast(play).headlines() for it in cases]
    return ((np.array(forecasts) - [it.outcomes for it in cases]) @ _RESIDUALS).ravel()


def _fit(
    play: PlaySettings,
    ranges: dict[str, Range],
    cases: Sequence[Case],
    steps: int,
    keep_meaning: bool = False,
) -> PlaySettings:
    """With `keep_meaning`, a rate at kick-off must go on being the side's expected goals."""
    starts = [it.situation.expectation for it in cases[:: len(cases) // _KICK_OFFS_CHECKED + 1]]

    def excess_goals(settings: PlaySettings) -> float:
        forecast = sum(band.mean for it in starts for band in Rates(it, settings).forecast().expected_goals())
        meant = sum(it.total_goals() for it in starts)
        return float(forecast - meant) / len(starts)

    def residuals(settings: PlaySettings) -> Floats:
        return np.r_[errors(settings, cases), 500 * excess_goals(settings) if keep_meaning else 0.0]

    return tune(play, ranges, residuals, steps)


def _after_cards(matches: Sequence[MatchState]) -> Iterator[Case]:
    """Yield the moment after each red card, when it matters most."""
    for match in matches:
        for _, situation in match.situations_after_cards():
            yield _case(replace(situation, market=None, sums=ShotSums()), match)


def _case(situation: Situation, match: MatchState) -> Case:
    """Return a situation with which of its forecast's headlines came true."""
    (home, away), score = match.normal_time_goals, situation.tally.normal_time_goals
    outcomes = home > away, home == away, home < away, home > score[0], away > score[1], home + away > 2
    return Case(situation, outcomes)


def _with_totals_only(case: Case) -> Case:
    situation, tally = case.situation, case.situation.tally
    totals = ShotTotals(tally.shots, tally.goals, situation.now or tally.now)
    thinner = replace(tally, lists_misses=False, shot_totals=totals)
    return Case(replace(situation, tally=thinner), case.outcomes)


def _rated(states: Sequence[MatchState]) -> list[MatchState]:
    return [state for state in states if state.complete and all(state.rates.expectation.rated)]
