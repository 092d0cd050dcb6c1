"""The matches that a league tool starts from, and learning those before a cut-off."""

import datetime
from collections.abc import Iterator, Sequence
from typing import Any

from xgstream.errors import InputError, notify
from xgstream.events import Match
from xgstream.feeds import ReadOptions, Record
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.teams.evidence import SECONDS_A_DAY, date_of
from xgstream.teams.names import suggestions
from xgstream.tracking.backfill import Progress, backfill, load_for

Date = str | datetime.date


def records_of(source: Any, model: Model) -> list[Record]:
    """Return the matches in anything that `xgstream.read` takes, or in a list from `feeds.load`."""
    if source is None or (isinstance(source, list) and all(isinstance(it, Record) for it in source)):
        return source or []
    return load_for(model, [source], ReadOptions())


def iso(date: Date) -> str:
    try:
        return datetime.datetime.fromisoformat(str(date)).date().isoformat()
    except ValueError:
        raise InputError(f"the date {str(date)[:40]!r} is not written like 2026-08-15") from None


def day_of(date: Date) -> float:
    """Return a date as the team model counts time."""
    return datetime.datetime.fromisoformat(f"{iso(date)}T00:00Z").timestamp() / SECONDS_A_DAY


def is_before(match: Match, date: str | None) -> bool:
    return date is None or (match.kickoff or "") < date


def finished(
    model: Model, records: Sequence[Record], before: Date | None = None, progress: Progress = iter
) -> Iterator[MatchState]:
    """Teach the model the matches that kicked off before a date, and yield those that were completed."""
    return (state for state in begun(model, records, before, progress) if state.complete)


def begun(
    model: Model, records: Sequence[Record], before: Date | None = None, progress: Progress = iter
) -> Iterator[MatchState]:
    """Do the same, and yield those that are in play, abandoned or awarded too."""
    date = None if before is None else iso(before)
    if date and records and not any(record.match.kickoff for record in records):
        raise InputError(f"the matches have no dates, so they cannot be cut off at {date}")
    if date and (latest := model.ratings.evidence_since) and latest >= date:
        notify(f"the model has learned matches up to {latest}, so it knows more than was known on {date}")
    stated: set[str] = set()
    for state in backfill(model, progress([record for record in records if is_before(record.match, date)])):
        stated.update(state.end.statistics.home if state.end and state.end.statistics else ())
        yield state
    _check_covariates(model, stated)
    for fixture in model.ratings.view().misdated:
        title, when = " v ".join(fixture.names), date_of(fixture.day)
        notify(f"the result of {title} is dated {when}, in the future; mend that for it to count in ratings")


def learn(
    model: Model, records: Sequence[Record], before: Date | None = None, progress: Progress = iter
) -> dict[str, tuple[int, int]]:
    """Teach the model likewise, and return each completed match's score after normal time, by its id."""
    return {it.header.match: it.normal_time_goals for it in finished(model, records, before, progress)}


def _check_covariates(model: Model, stated: set[str]) -> None:
    for name in model.ratings.covariates:
        if model.matches and not model.ratings.view().has_seen(name):
            others = suggestions(name, stated - {name}) or sorted(stated - {name})
            raise InputError(
                f"no match has a statistic {name!r} that differs between its sides; "
                + (f"did you mean {' or '.join(others)}?" if others else "join some with --statistics")
            )
