"""Going through past matches as a live user would have met them."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from xgstream import feeds
from xgstream.events import Event, Match, Play
from xgstream.feeds.record import Record, unpriced
from xgstream.learning.fold import Fold
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.teams.names import read_aliases

Progress = Callable[[Sequence[Record]], Iterable[Record]]  # wraps the matches, to show how far it has got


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


def backfill(model: Model, records: Iterable[Record], *, rated: bool = True) -> Iterator[MatchState]:
    """Teach the model, and yield each match that was played, in its last and corrected state.

    A state holds the match's starting point, so `situation_at` gives any moment's forecast again.
    Matches come as they end, which is not quite the order of kick-off.
    Where xG alone is wanted, `rated=False` starts every match from average teams, without its odds.
    """
    fold = Fold(model._learned, rated=rated)
    first_plays: dict[str, list[Event]] = {}  # of each record that has any event, until it has kicked off
    last_events: dict[str, Event] = {}
    unended: dict[str, None] = {}  # those that left memory may yet come back

    def after_first_plays(record: Record) -> Record:
        id, events = record.match.match, record.events()
        plays = list(itertools.takewhile(lambda it: isinstance(it, Play), events))
        if events:
            first_plays[id], last_events[id] = plays, events[-1]
        return Record(record.match, events[len(plays) :].copy)

    with fold.teacher.in_bulk():
        for event in feeds.merge(map(after_first_plays, records if rated else map(unpriced, records))):
            fold.apply(event)
            # A bare result would otherwise start at its end, and so know the results of the same afternoon.
            if isinstance(event, Match) and event.match in first_plays:
                fold.kick_off(event.match, first_plays.pop(event.match))
            for match, _ in fold.departures:
                if match.log.arrivals:
                    unended[match.header.match] = None
            if event is last_events.get(event.match):
                del last_events[event.match]
                if ended := fold.close(event.match):
                    unended.pop(event.match, None)
                    yield ended.fold()
    for id in unended:
        if archived := fold.archive.get(id):
            yield fold.thaw(archived).fold()
    yield from (match.fold() for match, _ in fold.followed.values() if match.log.arrivals)
