"""A match that comes twice."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import partial

from msgspec.structs import replace

from xgstream.events import Clock, End, Event, Play, Shot
from xgstream.feeds.catalogue import Catalogue
from xgstream.feeds.record import Record, identity
from xgstream.feeds.spilled import Spilled
from xgstream.teams.names import aliased_key

_HEADER_DETAILS = ("competition", "season", "odds", "opening_odds")
_MAX_NAMESAKES = 20  # matches of the same teams and day to compare a record with


def once_each(batches: Iterable[Iterable[Record]], aliases: Mapping[str, str]) -> Catalogue:
    """Return one record for each match. A batch is what one reader gave."""
    kept, places = Catalogue(), Spilled[Sequence[int]]()  # by a hash of teams and day
    for batch in batches:
        batch_start = len(kept)
        for record in batch:
            match = record.match
            when = identity(match)[2]
            teams = aliased_key(match.home, aliases), aliased_key(match.away, aliases)
            day = date.fromisoformat(when).toordinal() if match.kickoff else when
            # One source's local date may be the day before or after another's UTC.
            days = (day, day - 1, day + 1) if isinstance(day, int) else (day,)
            for near, at in [(d, at) for d in days for at in places.get(hash((*teams, d))) or ()]:
                known = kept[at].match
                told_apart = near != day or (at >= batch_start and known.match != match.match)
                if not (told_apart and known.source == match.source) and (
                    both := _combined(kept[at], record)
                ):
                    kept[at] = both
                    break
            else:
                place = hash((*teams, day))
                places.put(place, (*(places.get(place) or ())[-_MAX_NAMESAKES:], len(kept)))
                kept.append(record)
    return kept


def _combined(first: Record, second: Record) -> Record | None:
    """Return two accounts of a match as one, or None if they are of different matches."""
    accounts = [(first, first.events()), (second, second.events())]
    (best, events), (other, rest) = sorted(accounts, key=lambda account: _fullness(account[1]), reverse=True)
    if best.match.source == other.match.source and _are_other_shots(events, rest):
        if best.match.match != other.match.match or best.match.kickoff is None:
            return None
        return Record(best.match, partial(list, _joined(events, rest)))
    details = {name: getattr(best.match, name) or getattr(other.match, name) for name in _HEADER_DETAILS}
    record = Record(replace(best.match, **details), best.events)
    if end := _stated_end(rest):
        if not _stated_end(events):
            return Record(record.match, partial(_ended, best, replace(end, match=best.match.match)))
        if end.statistics:
            from xgstream.feeds.tables import with_account

            return with_account(record, end)
    return record


def _stated_end(events: list[Event]) -> End | None:
    return next((event for event in reversed(events) if isinstance(event, End) and event.score), None)


def _ended(record: Record, end: End) -> list[Event]:
    return [*(event for event in record.events() if not isinstance(event, End)), end]


def _are_other_shots(*accounts: list[Event]) -> bool:
    """Whether both have shots, and share fewer than half of the shorter list's."""
    first, second = ({_mark(e) for e in events if isinstance(e, Shot)} for events in accounts)
    return 2 * len(first & second) < min(len(first), len(second))


def _mark(play: Play) -> tuple:
    return type(play), play.team, int(play.minute), play.player


def _joined(first: list[Event], second: list[Event]) -> list[Event]:
    """Return the events of a match whose shots are split over files, as by team or by half."""
    plays = [event for event in first if isinstance(event, Play)]
    ids, told = {play.id for play in plays}, [replace(play, id=None) for play in plays]
    for play in second:
        if isinstance(play, Play) and replace(play, id=None) not in told:
            taken = play.id is not None and play.id in ids  # each file may number its rows from one
            plays.append(replace(play, id=f"{play.id}~{len(plays)}") if taken else play)
    end = (
        _stated_end(first)
        or _stated_end(second)
        or next((e for e in first + second if isinstance(e, End)), None)
    )
    return [*sorted(plays, key=lambda play: (play.period, play.minute)), *filter(None, [end])]


def _fullness(events: list[Event]) -> tuple[bool, bool, int]:
    """Shots count first, then that the match is over, then how much is told."""
    kinds = Counter(map(type, events))
    return kinds[Shot] > 0, kinds[End] > 0, len(events) - kinds[Clock]
