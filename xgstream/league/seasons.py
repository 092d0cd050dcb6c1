"""A season's forecast from files: find the season, learn up to a cut-off, and simulate what is left."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import replace

from xgstream.errors import InputError, notify
from xgstream.events import Match
from xgstream.league.past import Date, Progress, is_before, iso, latest_date, learn, records_of
from xgstream.league.pools import current, listing, pools_for
from xgstream.league.schedule import open_next_season, season_starts, still_to_meet
from xgstream.league.simulation import Outlook, Played, simulate
from xgstream.league.standings import Rules
from xgstream.model import Model
from xgstream.teams.evidence import Fixture
from xgstream.teams.names import suggestions
from xgstream.teams.pool import Pool

_MOST_TEAMS = 48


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

    What remains is `fixtures` if given, and otherwise a round robin in which teams meet `meetings` times.
    Without a source, the teams start on no points. `new` names promoted teams in `fixtures`.
    """
    model, rules, cutoff = model or Model.bundled(), rules or Rules(), None if date is None else iso(date)
    if cutoff and (latest := latest_date(model)) and latest >= cutoff:
        raise InputError(f"the model has learned matches up to {latest}, so it cannot go back to {cutoff}")
    if not 1 <= meetings <= 8:
        raise InputError(f"teams can meet 1 to 8 times, not {meetings}")
    records = records_of(source, model)
    scores = learn(model, records, cutoff, progress)
    given = [record.match for record in records_of(fixtures, model)]
    pool = _league(model, competition, given)
    listed = _this_season(model, [it.match for it in records], pool, cutoff, since, meetings)
    played = [(model.fixture(match), scores[match.match]) for match in listed if match.match in scores]
    remaining = [model.fixture(match) for match in listed if match.match not in scores]

    if given:
        newcomers = {model.key_of(team) for team in new} | {key for it in remaining for key in it.keys}
        for team in dict.fromkeys(team for match in given for team in (match.home, match.away)):
            if model.key_of(team) not in newcomers:
                model.require_team(team)
        coming = [model.fixture(match) for match in given]
        played = [] if open_next_season([fixture for fixture, _ in played], coming, meetings) else played
        remaining = _not_yet_played(coming, played)
    everything = [*(fixture for fixture, _ in played), *remaining]
    names = dict(pair for it in everything for pair in zip(it.keys, it.names, strict=True))
    if not given:
        names = names or {key: pool.teams[key].name for key in current(pool)}
        if len(names) > _MOST_TEAMS:
            raise InputError(f"{len(names)} teams are too many for a round robin: give its --fixtures")
        remaining += still_to_meet(names, everything, meetings)
    if not listed:
        notify(
            "no results were given, so every team starts on 0 points; give the season's FILE for its table"
        )
    elif not remaining:
        notify("the season is over, so this is its final table; --date forecasts it from an earlier day")
    elif not given and len(everything) < len(names):
        notify(f"only {len(names)} teams have appeared so far; if there are more, give the --fixtures")

    deductions = {model.key_of(team): points for team, points in rules.deductions.items()}
    for team in rules.deductions:
        if model.key_of(team) not in names:
            close = "".join(f"; did you mean {name!r}?" for name in suggestions(team, names.values())[:1])
            raise InputError(f"{team!r} is not in this season, so it can lose no points{close}")
    remaining = [replace(fixture, competition=pool.name) for fixture in remaining]
    return simulate(model.strengths, played, remaining, rules, deductions, runs, seed)


def _league(model: Model, competition: str | None, given: Sequence[Match]) -> Pool:
    pools = pools_for(model, competition)
    if given:
        keys = {key for match in given for key in model.fixture(match).keys}
        return max(pools, key=lambda pool: len(keys.intersection(current(pool))))
    # Early on, a league without a name is still several small pools.
    if len(leagues := [pool for pool in pools if pool.name or pool.established]) > 1:
        raise InputError(f"there are {len(leagues)} competitions: {listing(leagues)}")
    return (leagues or pools)[0]


def _this_season(
    model: Model, matches: Sequence[Match], pool: Pool, cutoff: str | None, since: Date | None, meetings: int
) -> list[Match]:
    """Return the league's matches, played or not, of the season in progress or about to start."""
    rivals = [it for it in model.strengths.pools if it is not pool and (it.name or it.established)]
    strangers = {key for other in rivals for key in other.teams} - pool.teams.keys()
    if pool.name and any(match.competition for match in matches):
        matches = [match for match in matches if (match.competition or "").casefold() == pool.name.casefold()]
    else:
        matches = [match for match in matches if strangers.isdisjoint(model.fixture(match).keys)]
    if since is not None:
        matches = [match for match in matches if not is_before(match, iso(since))]
        if not matches:
            raise InputError(f"the league has no match on or after {iso(since)}")
        if not cutoff:
            return list(matches)
    starts = season_starts([model.fixture(it) for it in matches], [it.season for it in matches], meetings)
    seasons = [list(matches[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=False)]
    return next((it for it in seasons[:-1] if not is_before(it[-1], cutoff)), seasons[-1] if seasons else [])


def _not_yet_played(given: Sequence[Fixture], played: Sequence[Played]) -> list[Fixture]:
    """A fixture list may be the whole season's, so drop those that are no later than their pair's result."""
    last = {fixture.keys: fixture.day for fixture, _ in played}
    unclaimed, remaining = Counter(fixture.keys for fixture, _ in played), []
    whole = unclaimed <= Counter(fixture.keys for fixture in given)
    for fixture in given:
        day = last.get(fixture.keys)
        past = fixture.day is not None and day is not None and fixture.day < day + 2
        if unclaimed[fixture.keys] and (whole or past):
            unclaimed[fixture.keys] -= 1
        else:
            remaining.append(fixture)
    return remaining
