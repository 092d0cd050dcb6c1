"""Fits the in-play model: tempo, score effects, form on the day and red cards."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from xgstream.evaluation.forecasts import MOMENTS
from xgstream.events import Odds, Play, RedCard, is_goal
from xgstream.feeds.record import unpriced
from xgstream.match.clock import FULL_TIME, KICK_OFF, LATE_MINUTE, Moment, elapsed
from xgstream.match.market import market_rates
from xgstream.match.nodes import WEIGHTS
from xgstream.match.rates import Rates
from xgstream.match.state import MatchState
from xgstream.match.tally import plays_before
from xgstream.numerics.jit import Floats
from xgstream.refit.search import tune
from xgstream.refit.sources import Sources, final_states
from xgstream.storage.play_settings import PlaySettings
from xgstream.storage.settings import Settings

_RANGES = {
    "tempo.0": (-0.8, 0.1),
    "tempo.1": (-0.4, 0.2),
    **{f"tempo.{stretch}": (-0.2, 0.4) for stretch in range(3, 7)},
    **{f"{phase}_effects.{lead}": (-0.3, 0.3) for phase in ("early", "late") for lead in range(5)},
    "elasticity": (0.4, 1.2),
    "stamina": (-0.2, 0.4),
    "day_sd": (0.05, 0.35),
    "day_correlation": (-0.95, 0.2),
    "threat.xg": (0.0, 0.6),
    "threat.goals": (0.0, 0.3),
    "threat.lead": (-0.4, 0.1),
    "threat.noise_sd": (0.05, 0.5),
    "threat.noise_correlation": (-0.9, 0.5),
}
_MOMENTS = [KICK_OFF, *MOMENTS, FULL_TIME]
_MOST_GOALS = 40


def fit_play(
    start: PlaySettings, matches: Sequence[MatchState], odds: Mapping[str, Odds], steps: int
) -> PlaySettings:
    """Fit forecasts of the result and the goals to come, starting half the matches from closing odds."""
    more_home, more_away = np.indices((_MOST_GOALS, _MOST_GOALS))
    goals = [more_home == 0, more_away == 0, more_home + more_away < 2, more_home + more_away < 4]
    questions = {
        lead: np.stack([lead + more_home > more_away, lead + more_home >= more_away, *goals], -1)
        * [3, 3, 1, 1, 1, 1.0]
        for lead in range(-15, 16)
    }
    sides = [side for match in matches for side in (match.reading.course.home, match.reading.course.away)]
    mean_shots, mean_xg, mean_goals = np.mean([(it.shots, it.xg, it.goals) for it in sides], 0).tolist()

    def on_goal_scale(settings: PlaySettings) -> PlaySettings:
        threat = settings.threat
        rest = mean_goals * (1 - threat.goals) - threat.xg * mean_xg
        return replace(settings, threat=replace(threat, shots=round(rest / mean_shots, 5)))

    def residuals(settings: PlaySettings) -> Floats:
        settings, errors, excess = on_goal_scale(settings), [], []
        for number, match in enumerate(matches):
            prices = odds[match.header.match] if number % 2 else None
            rates = Rates(
                match.rates.expectation, settings, market_rates(prices, settings) if prices else None
            )
            home, away = match.normal_time_goals
            moments = _MOMENTS[number // 2 % 2 :: 2]  # they share an outcome, so every other one will do
            course = match.reading.course_from(rates)
            for moment in moments:
                forecast = rates.forecast(course, moment, plays_before(course.plays, *moment))
                grid, (home_now, away_now) = forecast.grids @ WEIGHTS, forecast.score
                asked = questions[home_now - away_now]
                chances = grid.ravel() @ asked[: len(grid), : grid.shape[1]].reshape(grid.size, -1)
                errors.append(chances - asked[max(home - home_now, 0), max(away - away_now, 0)])
                if moment == KICK_OFF:  # a rate must go on meaning expected goals
                    total = (grid * (more_home + more_away)[: len(grid), : grid.shape[1]]).sum()
                    excess.append(total - _expected_goals(rates).sum())
        return np.r_[np.ravel(errors) / 2, 200 * np.mean(excess)]

    return on_goal_scale(tune(start, _RANGES, residuals, steps))


def _expected_goals(rates: Rates) -> Floats:
    mean, covariance = rates.given()
    return np.exp(mean + covariance.diagonal() / 2)


def fit_red_cards(start: PlaySettings, matches: Sequence[MatchState]) -> PlaySettings:
    """Compare the goals scored with a player fewer or more with those expected, to full time."""
    scored, expected = {-1: 0.0, 0: 0.0, 1: 0.0}, {-1: 0.0, 0: 0.0, 1: 0.0}
    for match in matches:
        rates, since, lead, extra_players = match.rates, KICK_OFF, 0, 0
        whole_match = _expected_goals(rates)
        plays: list[Play | None] = [play for play in match.reading.plays if play.period <= 2]
        for play in (*plays, None):
            now = (
                Moment(play.period, play.minute)
                if play
                else Moment(2, FULL_TIME.minute + rates.expectation.stoppage)
            )
            share = max(elapsed(rates.profile, *now) - elapsed(rates.profile, *since), 0.0)
            effects = start.late_effects if now.minute > LATE_MINUTE else start.early_effects
            for side, (name, sign) in enumerate((("home", 1), ("away", -1))):
                if abs(extra_players) <= 1:
                    effect = effects[2 + min(max(sign * lead, -2), 2)]
                    expected[sign * extra_players] += share * whole_match[side] * math.exp(effect)
                    scored[sign * extra_players] += bool(play and play.team == name and is_goal(play))
            if play:
                sign = 1 if play.team == "home" else -1
                since, lead = now, lead + sign * is_goal(play)
                extra_players -= sign * isinstance(play, RedCard)
    fewer, level, more = (math.log(scored[state] / expected[state]) for state in (-1, 0, 1))
    return replace(start, short_handed=round(fewer - level, 3), extra_player=round(more - level, 3))


def refit(sources: Sources, settings: Settings, steps: int) -> Settings:
    priced = sources.priced()
    odds = {it.match.match: it.match.odds for it in priced if it.match.odds}
    states = final_states(settings, list(map(unpriced, priced)))
    rated = [state for state in states if all(state.rates.expectation.rated)]
    settings = replace(settings, play=fit_play(settings.play, rated, odds, steps))
    with_cards = [
        state
        for provider in ("statsbomb", "wyscout")
        for state in final_states(settings, sources.archived(provider))
    ]
    return replace(settings, play=fit_red_cards(settings.play, with_cards))
