"""Fits how team strengths move and what counts as evidence of them."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from xgstream import feeds
from xgstream.feeds.record import Record
from xgstream.match.log import MatchLog
from xgstream.match.rates import Rates
from xgstream.match.tally import at_kick_off, step
from xgstream.model import Model
from xgstream.numerics.jit import Floats
from xgstream.numerics.metrics import result_outcomes
from xgstream.refit.search import Range, tune
from xgstream.refit.sources import Sources, final_states
from xgstream.storage.settings import Settings
from xgstream.storage.team_settings import TeamSettings
from xgstream.teams.evidence import Evidence, Fixture, adjusted_xg, date_of, opportunity
from xgstream.teams.ratings import TeamRatings

# Left free, the drift of teams and of home advantage goes to zero and later seasons suffer. So the
# first has a floor, and the second is not fitted.
_SHARED = {
    "drift": (0.025, 0.14),
    "newcomer_mean": (-0.3, -0.05),
    "newcomer_sd": (0.04, 0.2),
    "openness_ratio": (0.2, 0.8),
    "stakes": (0.0, 0.7),
    "stretch": (0.85, 1.35),
    "home_stretch": (0.8, 1.4),
    "adjusted_xg.shots": (0.0, 0.08),
    "adjusted_xg.xg": (0.0, 0.7),
    "adjusted_xg.root_xg": (0.0, 0.3),
    "adjusted_xg.goals": (0.0, 0.3),
    "adjusted_xg.lead": (-0.3, 0.1),
}
# Forecasts see only the ratio of a term's variance to its reading's noise, and not the width of the bands.
# So without odds, form, the summer's jump and the dispersions stay as measured: see docs/ratings.md.
_UNPRICED = {
    "finishing_sd": (0.0, 0.055),
    "adjusted_xg.set_piece_xg": (-0.5, 0.1),
    "adjusted_xg.overlap_xg": (-1.6, 0.2),
    "adjusted_xg.breakthrough_xg": (-0.1, 0.7),
    "adjusted_xg.noise_sd": (0.05, 0.5),
    "adjusted_xg.noise_correlation": (-0.9, 0.3),
}
_PRICED = {
    "break_sd": (0.02, 0.14),
    "form_sd": (0.01, 0.14),
    "form_days": (15.0, 120.0),
    "finishing_sd": (0.0, 0.14),
    "market_difference_sd": (0.01, 0.14),
    "market_total_sd": (0.01, 0.1),
    "adjusted_xg.dispersion": (0.01, 0.15),
}
_CLUBS = {
    "level_sd": (0.15, 0.55),
    "goal_dispersion": (0.6, 1.2),
    "totals_goal_share": (0.1, 0.35),
    "totals_stretch": (1.0, 1.3),
    "without_league.newcomer_sd": (0.1, 0.35),
}
_NATIONS = {"without_league.drift": (0.03, 0.09), "without_league.goal_response": (0.75, 1.0)}
_CLUBS_SCORED_FROM, _NATIONS_SCORED_FROM = "2018-01-01", "2008-01-01"
_RESULT_WEIGHT, _TOTAL_WEIGHT = 1.8, 0.3  # the result matters more than the number of goals


def fit_teams(
    settings: Settings, matches: Sequence[Evidence], scored: Sequence[bool], steps: int
) -> Settings:
    """Forecast each match from earlier ones, and fit to what happened.

    Without odds as evidence, most of the target is the closing odds, a far less noisy measure of the true
    chances than one result. With them it is all results, for the aim is then to improve on the odds.
    """
    unpriced = _residuals(settings, [replace(match, market=None) for match in matches], matches, scored, 0.25)
    priced = _residuals(settings, matches, matches, scored, 1.0)
    return replace(
        settings,
        teams=tune(settings.teams, _SHARED | _UNPRICED, unpriced, steps),
        priced_teams=tune(settings.priced_teams, _SHARED | _PRICED, priced, steps),
    )


def _residuals(
    settings: Settings,
    evidence: Sequence[Evidence],
    priced: Sequence[Evidence],
    scored: Sequence[bool],
    outcome_share: float,
) -> Callable[[TeamSettings], Floats]:
    kept = [match for match, score in zip(priced, scored, strict=True) if score]
    market, goals = np.array([match.market for match in kept]), np.array([match.goals for match in kept])
    blank = TeamRatings.blank(settings)
    by_odds = [
        Rates(blank.expect(it.fixture), settings.play, it.market).forecast().probabilities() for it in kept
    ]
    happened, expected = np.c_[result_outcomes(*goals.T), goals.sum(1)], np.c_[by_odds, np.exp(market).sum(1)]
    target = outcome_share * happened + (1 - outcome_share) * expected
    chances = [side for match in kept[::10] for side in match.chances or ()]

    def residuals(teams: TeamSettings) -> Floats:
        found = forecasts(replace(settings, teams=teams, priced_teams=teams), evidence, scored)
        home, _, away, total = (found - target).T / outcome_share
        # Adjusted xG is kept on the scale of goals, which the forecasts alone would leave open.
        weights = teams.adjusted_xg
        scale = np.mean([adjusted_xg(it, weights) / opportunity(it.exposure, weights) for it in chances])
        excess = 100 * np.log(scale / goals.mean())
        return np.r_[_RESULT_WEIGHT * home, _RESULT_WEIGHT * away, _TOTAL_WEIGHT * total, excess]

    return residuals


def fit_world(
    settings: Settings, matches: Sequence[Evidence], since: str, ranges: dict[str, Range], steps: int
) -> Settings:
    """Fit what plain results bear on, to those from a date on. Leagues with odds get the same values."""
    scored = [(date_of(it.fixture.day) or "") >= since for it in matches]
    happened = result_outcomes(*np.array([it.goals for it in itertools.compress(matches, scored)]).T)

    def residuals(teams: TeamSettings) -> Floats:
        errors = forecasts(replace(settings, teams=teams), matches, scored)[:, :3] - happened
        return _RESULT_WEIGHT * np.r_[errors[:, 0], errors[:, 2]]

    teams = tune(settings.teams, ranges, residuals, steps)
    shared = {name: getattr(teams, name) for name in (path.partition(".")[0] for path in ranges)}
    return replace(settings, teams=teams, priced_teams=replace(settings.priced_teams, **shared))


def forecasts(settings: Settings, matches: Sequence[Evidence], scored: Sequence[bool]) -> Floats:
    """Return the chances of each result and the goals expected in the scored matches, from earlier days'."""
    ratings, rows = taught(settings, matches), []
    for match in itertools.compress(matches, scored):
        rates = ratings.expect(match.fixture, known_on=math.floor(match.fixture.day or 0.0))
        rows.append((*Rates(rates, settings.play).forecast().probabilities(), rates.total_goals()))
    return np.array(rows)


def taught(settings: Settings, matches: Iterable[Evidence]) -> TeamRatings:
    ratings = TeamRatings.blank(settings)
    for key, match in enumerate(matches):
        ratings.learn(key, match)
    return ratings


def results(records: Iterable[Record]) -> list[Evidence]:
    """Return the evidence of the bare results that were played out."""
    found = []
    for record in records:
        log = MatchLog.of(record.match, record.events())
        if (end := log.end) and end.score and not (end.abandoned or end.awarded):
            tally = functools.reduce(step, [*log.timed(), end], at_kick_off(record.match))
            xg = (end.xg.home, end.xg.away) if end.xg else None
            found.append(Evidence(Fixture.of(record.match, {}), tally.normal_time_goals, xg=xg))
    return found


def world_results(sources: Sources, name: str) -> list[Evidence]:
    """Return the results of "clubs" or of "nations"."""
    return results(feeds.load(sources.folder / "world" / f"{name}.csv.gz"))


def refit(sources: Sources, settings: Settings, steps: int) -> Settings:
    states, blank = final_states(settings, sources.priced()), Model.blank()
    evidence = [state.evidence(blank.ratings.fixture(state.header)) for state in states]
    scored = [bool(it.market) and (date_of(it.fixture.day) or "") > "2015-07-01" for it in evidence]
    settings = fit_teams(settings, evidence, scored, steps)
    for name, since, ranges in (
        ("clubs", _CLUBS_SCORED_FROM, _CLUBS),
        ("nations", _NATIONS_SCORED_FROM, _NATIONS),
    ):
        matches = [
            it for it in world_results(sources, name) if (date_of(it.fixture.day) or "") < sources.until
        ]
        settings = fit_world(settings, matches, since, ranges, steps)
    return settings
