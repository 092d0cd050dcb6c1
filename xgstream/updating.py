"""Brings a model's ratings up to date from public results."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial

from msgspec.structs import replace

from xgstream import feeds
from xgstream.downloads import seasons
from xgstream.downloads.results import ResultsFile, results_since
from xgstream.errors import InputError, notify
from xgstream.events import End, Match, Tally
from xgstream.feeds import Record
from xgstream.model import Model
from xgstream.teams.names import lookalike, team_key

_A_YEAR = timedelta(days=365)


def update(model: Model | None = None, *, base_url: str | None = None) -> Model:
    """Teach a model the results that are newer than its ratings, and return it.

    They come from openfootball, martj42's international results and football-data.co.uk. A file that cannot
    be fetched or read is left out, with a `Notice`. A match counts once, and a corrected score replaces
    the old one, so it is safe to run at any time.

    Args:
        model: The model, which is changed in place. The default is a new one with the bundled ratings.
        base_url: A mirror, in place of each provider's scheme and host.
    """
    model = Model.bundled() if model is None else model
    first_day = _first_day(model)
    files = dict(_read_since(first_day, base_url))
    if not files:
        raise InputError("no results could be fetched from any provider, so nothing was updated")
    newer = [
        record
        for record in _once_each(files)
        if (record.match.kickoff or "") >= first_day.isoformat()
        and not model.ratings.covers(record.match)
        and _score(record)
    ]
    return model.learn(feeds.merge(sorted(newer, key=lambda record: record.match.kickoff or "")))


def _first_day(model: Model) -> date:
    """Start where the bundled ratings stop, since providers add and correct old results."""
    known = min(model.ratings.bundled_dates().values(), default=model.ratings.evidence_since)
    if known is not None:
        return date.fromisoformat(known)
    return min(date.fromisoformat(model.ratings.last_date or "9999-01-01"), seasons.today() - _A_YEAR)


def _read_since(first_day: date, base_url: str | None) -> Iterator[tuple[ResultsFile, list[Record]]]:
    options = feeds.ReadOptions(skip_bad_rows=True)
    for file, download in results_since(first_day, base_url):
        try:
            yield file, feeds.parse_snapshot([download.content()], download.name, options)
        except InputError as error:
            notify(f"{error}, so it is left out")


def _once_each(files: dict[ResultsFile, list[Record]]) -> list[Record]:
    """Where two providers have a match, keep football-data.co.uk's, which has odds and shots."""
    kept: dict[tuple[str, str, str], Record] = {}
    for file, records in sorted(files.items(), key=lambda it: it[0].provider == "football-data.co.uk"):
        if file.provider == "football-data.co.uk":
            same_league = [it for it in files if it.provider == "openfootball" and it.league == file.league]
            nearest = min(same_league, key=lambda it: abs(it.year - file.year), default=None)
            records = _renamed(records, files[nearest]) if nearest else records
        kept |= {(_day(it.match), team_key(it.match.home), team_key(it.match.away)): it for it in records}
    return list(kept.values())


def _renamed(records: list[Record], open_records: list[Record]) -> list[Record]:
    """Give a league and its teams openfootball's names, which the bundled ratings use."""
    names, league = _team_names(records, open_records), open_records[0].match
    renamed = partial(replace, competition=league.competition, country=league.country)
    return [
        Record(renamed(it.match, home=names[it.match.home], away=names[it.match.away]), it.events)
        for it in records
    ]


def _team_names(records: list[Record], open_records: list[Record]) -> dict[str, str]:
    """Match teams by name, or else by having the same opponents on the same days, or else by a like name."""
    ours, theirs = _opponents(records), _opponents(open_records)
    by_key = {team_key(name): name for name in theirs}
    names = {name: by_key[team_key(name)] for name in ours if team_key(name) in by_key}
    for name in sorted(ours.keys() - names.keys()):
        played = {(day, names[opponent]) for day, opponent in ours[name] if opponent in names}
        unclaimed = sorted(theirs.keys() - names.values())
        same = [other for other in unclaimed if 2 * len(played & theirs[other]) > len(played)]
        names[name] = same[0] if len(same) == 1 else lookalike(name, unclaimed) or name
    return names


def _opponents(records: list[Record]) -> dict[str, set[tuple[str, str]]]:
    opponents = defaultdict(set)
    for match in (record.match for record in records):
        opponents[match.home].add((_day(match), match.away))
        opponents[match.away].add((_day(match), match.home))
    return opponents


def _day(match: Match) -> str:
    return (match.kickoff or "")[:10]


def _score(record: Record) -> Tally | None:
    return next((event.score for event in record.events() if isinstance(event, End)), None)
