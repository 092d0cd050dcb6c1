"""Providers' files, tables and our own JSON Lines, as one stream of events."""

import heapq
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, Unpack

from xgstream.events import End, Event
from xgstream.feeds.choosing import select
from xgstream.feeds.loading import load, parse_snapshot, survey
from xgstream.feeds.options import ReadKeywords, ReadOptions
from xgstream.feeds.record import Record

__all__ = [
    "ReadKeywords",
    "ReadOptions",
    "Record",
    "load",
    "merge",
    "parse_snapshot",
    "read",
    "select",
    "survey",
]


def read(*sources: Any, **options: Unpack[ReadKeywords]) -> Iterator[Event]:
    """Return the events of every match in the sources, merged by kick-off.

    A source is a file, a folder, a URL, "-", a polars or pandas frame, or a kloppy EventDataset.
    The options are the fields of `ReadOptions`, such as `columns` and `pitch`.
    """
    return merge(survey(*sources, options=ReadOptions(**options)))


def merge(records: Iterable[Record]) -> Iterator[Event]:
    """Yield matches, given in order of kick-off, as the one stream that a live user would have seen.

    A match's plays go out at its kick-off. Its end, and whatever follows that, waits until the match
    counts as over, so that no match starts from a result that was not yet known.
    """
    held: list[tuple[datetime, int, list[Event]]] = []
    for order, record in enumerate(records):
        starts = record.match.starts
        while held and (starts is None or held[0][0] <= starts):
            yield from heapq.heappop(held)[2]
        yield record.match
        events = record.events()
        kinds = list(map(type, events))
        if starts is not None and End in kinds:
            heapq.heappush(held, (starts + record.match.duration, order, events[kinds.index(End) :]))
            events = events[: kinds.index(End)]
        yield from events
    while held:
        yield from heapq.heappop(held)[2]
