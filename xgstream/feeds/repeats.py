"""A match that comes twice, and an id that two matches share."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from functools import partial

from msgspec.structs import replace

from xgstream.events import Clock, End, Event, Play, Shot
from xgstream.feeds.record import Record, identity

_HEADER_DETAILS = ("competition", "season", "odds", "opening_odds")


def once_each(batches: Iterable[list[Record]]) -> list[Record]:
    """Return one record for each match, in order of first appearance. A batch is what one reader gave."""
    kept: list[Record] = []
    places: defaultdict[tuple[str, str, int | str], list[int]] = defaultdict(list)
    for batch in batches:
        batch_start = len(kept)
        for record in batch:
            match = record.match
            home, away, when = identity(match)
            day = date.fromisoformat(when).toordinal() if match.kickoff else when
            # One source's local date may be the day before or after another's UTC.
            days = (day, day - 1, day + 1) if isinstance(day, int) else (day,)
            for near, at in ((near, at) for near in days for at in places.get((home, away, near), ())):
                known = kept[at].match
                told_apart = near != day or (at >= batch_start and known.match != match.match)
                if not (told_apart and known.source == match.source) and (
                    both := _combined(kept[at], record)
                ):
                    kept[at] = both
                    break
            else:
                places[home, away, day].append(len(kept))
                kept.append(record)
    return kept


def _combined(first: Record, second: Record) -> Record | None:
    """Return two accounts of a match as one, or None if they are of different matches."""
    accounts = [(first, first.events()), (second, second.events())]
    if first.match.source == second.match.source and _share_no_play(accounts[0][1], accounts[1][1]):
        if first.match.match != second.match.match or first.match.kickoff is None:
            return None
        return Record(first.match, partial(list, _joined(accounts[0][1], accounts[1][1])))
    (best, events), (other, rest) = sorted(accounts, key=lambda account: _fullness(account[1]), reverse=True)
    details = {name: getattr(best.match, name) or getattr(other.match, name) for name in _HEADER_DETAILS}
    match = replace(best.match, **details)
    if (end := _stated_end(rest)) and not _stated_end(events):
        return Record(match, partial(_ended, best, replace(end, match=match.match)))
    return Record(match, best.events)


def _stated_end(events: list[Event]) -> End | None:
    return next((event for event in reversed(events) if isinstance(event, End) and event.score), None)


def _ended(record: Record, end: End) -> list[Event]:
    return [*(event for event in record.events() if not isinstance(event, End)), end]


def _share_no_play(first: list[Event], second: list[Event]) -> bool:
    marks = [
        {mark for e in events if isinstance(e, Shot) for mark in (e.id, (e.team, int(e.minute), e.x, e.y))}
        - {None}
        for events in (first, second)
    ]
    return all(marks) and marks[0].isdisjoint(marks[1])


def _joined(first: list[Event], second: list[Event]) -> list[Event]:
    """Return the events of a match whose shots are split over files, as by team or by player."""
    both = first + [event for event in second if event not in first]
    plays = sorted((e for e in both if isinstance(e, Play | Clock)), key=lambda e: (e.period, e.minute))
    ends = [e for e in both if isinstance(e, End)]
    return [*plays, *sorted(ends, key=lambda end: end.score is None)[:1]]


def _fullness(events: list[Event]) -> tuple[bool, bool, int]:
    """Shots count first, then that the match is over, then how much is told."""
    kinds = Counter(map(type, events))
    return kinds[Shot] > 0, kinds[End] > 0, len(events) - kinds[Clock]


def with_distinct_ids(records: list[Record]) -> list[Record]:
    """Leave an id to the first match that has it, and number the others: 7, 7~2, 7~3."""
    taken = {record.match.match for record in records}
    if len(taken) == len(records):
        return records
    uses: Counter[str] = Counter()
    for at, record in enumerate(records):
        id = record.match.match
        uses[id] += 1
        if uses[id] > 1:
            while (new := f"{id[:190]}~{uses[id]}") in taken:
                uses[id] += 1
            records[at] = Record(replace(record.match, match=new), partial(_renamed, record, new))
    return records


def _renamed(record: Record, id: str) -> list[Event]:
    return [replace(event, match=id) for event in record.events()]
