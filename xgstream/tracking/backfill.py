"""Going through past matches as a live user would have met them."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator
from typing import Any

from xgstream import feeds
from xgstream.events import Clock, Event
from xgstream.feeds.record import Record
from xgstream.learning.fold import Fold
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.teams.names import read_aliases


def load_for(model: Model, sources: Iterable[Any], options: feeds.ReadOptions) -> list[Record]:
    """Return the sources' matches with the columns that the model needs, and give it their aliases."""
    return feeds.load(*sources, options=reading_for(model, options))


def reading_for(model: Model, options: feeds.ReadOptions) -> feeds.ReadOptions:
    """Give the model the options' aliases, and return options that also read the columns it needs."""
    if options.aliases:
        model.add_aliases(read_aliases(options.aliases))
    covariates = () if options.statistics else model.ratings.covariates  # else they are in that file
    extra = (*options.extra, *model.shots.options.features, *covariates)
    return dataclasses.replace(options, extra=tuple(dict.fromkeys(extra)))


def backfill(model: Model, records: Iterable[Record]) -> Iterator[MatchState]:
    """Teach the model, and yield each match that was played, in its last and corrected state.

    A state holds the match's starting point, so `forecasts_at` gives what was forecast at any moment.
    Matches come as they close, which is not quite the order of kick-off.
    """
    fold = Fold(model._learned)
    fold.archive.keeps_closed = False  # a record is whole, so nothing follows its end
    unended: dict[str, None] = {}  # those that left memory may yet come back
    with fold.teacher.in_bulk():
        for event in feeds.merge(Record(it.match, functools.partial(_kicked_off, it)) for it in records):
            fold.apply(event)
            for match, _ in fold.departures:
                if match.log.end:
                    unended.pop(match.header.match, None)
                    yield match.fold()
                elif match.log.clocks:
                    unended[match.header.match] = None
    for id in unended:
        if archived := fold.archive.get(id):
            yield fold.thaw(archived).fold()
    yield from (match.fold() for match, _ in fold.followed.values() if match.log.clocks)


def _kicked_off(record: Record) -> list[Event]:
    """A bare result would otherwise start at its end, and so know the results of the same afternoon."""
    events = record.events()
    return [Clock(match=record.match.match, period=1, minute=0.0), *events] if events else []
