"""A season's forecast from files: find the season, learn up to a cut-off, and simulate what is left."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from xgstream.errors import InputError, notify
from xgstream.events import Match
from xgstream.league.past import Date, begun, day_of, iso, records_of
from xgstream.league.schedule import Season, open_next_season, season_starts, still_to_meet
from xgstream.league.simulation import Outlook, simulate
from xgstream.league.standings import Rules
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.teams.evidence import Fixture
from xgstream.teams.lookup import Group
from xgstream.teams.names import suggestions
from xgstream.teams.views import RatingsView
from xgstream.tracking.backfill import Progress

_Listed = tuple[Fixture, MatchState | None]  # with no state until it has begun


def season(
    source: Any = None,
    model: Model | None = None,
    *,
    date: Date | None = None,
    since: Date | None = None,
    competition: str | None = None,
    fixtures: Any = None,
    meetings: int = 2,
    new: Collection[str] = (),
    rules: Rules | None = None,
    runs: int = 10_000,
    seed: int = 0,
    progress: Progress = iter,
) -> Outlook:
    """Teach the model the source's matches before `date`, and simulate the season then in progress.

    Matches in play go on from their scores. What remains is `fixtures` if given, and otherwise a round robin
    in which teams meet `meetings` times. Without a source, the table is that of the model's own results from
    `since` on, or else starts on no points. `new` names promoted teams in `fixtures`.
    """
    model, rules, cutoff = model or Model.bundled(), rules or Rules(), None if date is None else iso(date)
    if cutoff and (latest := model.ratings.last_date) and latest >= cutoff:
        raise InputError(f"the model has learned matches up to {latest}, so it cannot go back to {cutoff}")
    if not 1 <= meetings <= 8:
        raise InputError(f"teams can meet 1 to 8 times, not {meetings}")
    records = records_of(source, model)
    states = {state.header.match: state for state in begun(model, records, cutoff, progress)}
    given = [record.match for record in records_of(fixtures, model)]
    view = model.ratings.view(None if cutoff is None else day_of(cutoff))
    matches = [(model.ratings.fixture(it.match), states.get(it.match.match)) for it in records]
    unnamed = {key for it, _ in matches if not (it.competition or it.cup) for key in it.keys}
    league = _league(model, view, competition, given or [it.match for it in records if not states], unnamed)

    is_ours, first_day = view.matches_of(league, unnamed), None if since is None else day_of(since)
    matches = [it for it in matches if is_ours(it[0]) and _is_since(it[0], first_day)]
    if first_day is None or cutoff:
        matches = _this_season(matches, model.ratings.view().misdated, cutoff, meetings)
    known = _sorted_out(matches)
    if first_day is not None and not records:
        results = ((it.fixture, it.score) for _, it in model.ratings.items())
        known = Season([it for it in results if is_ours(it[0]) and _is_since(it[0], first_day)])
    if since is not None and not known.fixtures():
        raise InputError(f"the league has no match on or after {iso(since)}")

    if given:
        whole = _with_fixtures(model, known, given, new, meetings)
    else:
        names = known.names() or {view.team(id).key: view.team(id).name for id in league.teams}
        whole = known._replace(
            remaining=[*known.remaining, *still_to_meet(names, known.fixtures(), meetings)]
        )
    _note_gaps(known, whole, bool(given))
    whole = whole._replace(remaining=[view.placed_in(league, it) for it in whole.remaining])
    return simulate(model, whole, rules, _deductions(model, rules, whole.names()), runs, seed)


def _league(
    model: Model, view: RatingsView, competition: str | None, coming: Sequence[Match], unnamed: set[str]
) -> Group:
    """Return the league that is named, or that the coming matches are of, or else the only one."""
    groups = view.groups(competition)
    if coming:
        keys = {key for match in coming for key in model.ratings.fixture(match).keys}
        return max(groups, key=lambda group: sum(view.team(id).key in keys for id in group.teams))
    leagues = [it for it in groups if view.is_new_season(it, unnamed)] or list(filter(view.is_whole, groups))
    if len(leagues) > 1:
        raise InputError(f"there are {len(leagues)} competitions: {view.listing(leagues)}")
    return (leagues or groups)[0]


def _is_since(fixture: Fixture, day: float | None) -> bool:
    return day is None or (fixture.day is not None and fixture.day >= day)


def _this_season(
    matches: list[_Listed], misdated: Sequence[Fixture], cutoff: str | None, meetings: int
) -> list[_Listed]:
    """A misdated result counts if it is labelled as of this season, or if there is no other."""
    dated = [it for it in matches if it[0] not in misdated]
    ours = dated[_in_progress([fixture for fixture, _ in dated], cutoff, meetings)]
    labels, is_only = {fixture.season for fixture, _ in ours} - {None}, len(ours) == len(dated)
    strays = (it for it in matches[len(dated) :] if it[0].season in labels or (is_only and not labels))
    return [*ours, *strays]


def _in_progress(fixtures: Sequence[Fixture], cutoff: str | None, meetings: int) -> slice:
    """Return the place of the season that is in progress at the cut-off, or about to start."""
    starts = season_starts(fixtures, meetings) or [0]
    for start, end in pairwise(starts):
        if cutoff and _is_since(fixtures[end - 1], day_of(cutoff)):
            return slice(start, end)
    return slice(starts[-1], None)


def _sorted_out(matches: Sequence[_Listed]) -> Season:
    """An awarded score counts in the table. An abandoned match is to be played again."""
    played, in_play, remaining = [], [], []
    for fixture, state in matches:
        if state is None or (state.end and state.end.abandoned):
            remaining.append(fixture)
        elif state.end:
            played.append((fixture, state.normal_time_goals))
        else:
            in_play.append((fixture, state.forecast()))
    return Season(played, in_play, remaining)


def _with_fixtures(
    model: Model, known: Season, given: Sequence[Match], new: Collection[str], meetings: int
) -> Season:
    ratings = model.ratings
    coming = [ratings.fixture(match) for match in given]
    expected = {*map(ratings.key_of, new), *known.names()}
    for key, name in Season((), (), coming).names().items():
        if key not in expected and ratings.key_of(name) not in expected:
            ratings.require(name)
    begun = [fixture for fixture, _ in known.as_it_stands()]
    if not known.in_play and open_next_season(begun, coming, meetings):
        return Season((), (), coming)
    return known._replace(remaining=_not_yet_begun(coming, begun))


def _not_yet_begun(given: Sequence[Fixture], begun: Sequence[Fixture]) -> list[Fixture]:
    """A fixture list may be the whole season's, so drop those that are no later than their pair's result."""
    last = {fixture.keys: fixture.day for fixture in begun}
    unclaimed, remaining = Counter(fixture.keys for fixture in begun), []
    whole = unclaimed <= Counter(fixture.keys for fixture in given)
    for fixture in given:
        day = last.get(fixture.keys)
        past = fixture.day is not None and day is not None and fixture.day < day + 2
        if unclaimed[fixture.keys] and (whole or past):
            unclaimed[fixture.keys] -= 1
        else:
            remaining.append(fixture)
    return remaining


def _note_gaps(known: Season, whole: Season, has_fixtures: bool) -> None:
    if not known.fixtures():
        notify(
            "no results were given, so every team starts on 0 points; give the season's FILE for its table, "
            "or --since to take the model's own results"
        )
    elif not (whole.remaining or whole.in_play):
        notify("the season is over, so this is its final table; --date forecasts it from an earlier day")
    elif not has_fixtures and len(known.fixtures()) < len(names := known.names()):
        notify(f"only {len(names)} teams have appeared so far; if there are more, give the --fixtures")


def _deductions(model: Model, rules: Rules, names: dict[str, str]) -> dict[str, int]:
    """Return the points that each team loses, by its key."""
    keys = {model.ratings.key_of(name): key for key, name in names.items()} | {key: key for key in names}
    for team in rules.deductions:
        if model.ratings.key_of(team) not in keys:
            close = "".join(f"; did you mean {name!r}?" for name in suggestions(team, names.values())[:1])
            raise InputError(f"{team!r} is not in this season, so it can lose no points{close}")
    return {keys[model.ratings.key_of(team)]: points for team, points in rules.deductions.items()}
