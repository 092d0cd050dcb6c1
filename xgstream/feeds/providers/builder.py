"""What every provider's reader shares: collecting one match's plays, and pairing its files."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from xgstream.errors import InputError, notify
from xgstream.events import PERIOD_STARTS, Clock, End, Event, Match, OwnGoal, RedCard, Shot, Side, Tally
from xgstream.feeds.documents import Document
from xgstream.feeds.pitch import Pitch
from xgstream.feeds.record import Record
from xgstream.feeds.spool import Spool

Item = TypeVar("Item")

MAX_UNREADABLE = 100
OTHER: dict[Side, Side] = {"home": "away", "away": "home"}
# What an item with a missing or misshapen field raises. InputError and msgspec's errors are among them.
FAULTS = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, msgspec.DecodeError)


def cause(error: Exception) -> str:
    return f"{str(error)[:60]} is missing or unknown" if isinstance(error, KeyError) else str(error)[:300]


@contextmanager
def expecting(document: Document, what: str) -> Iterator[None]:
    """Refuse a document whose outline is not the provider's, as when a source has changed."""
    with document.named():
        try:
            yield
        except InputError:
            raise
        except FAULTS as error:
            raise InputError(f"cannot be read as {what}: {cause(error)}") from None


def each(document: Document, items: Iterable[Item], handle: Callable[[Item], object]) -> None:
    """Handle every item. A few that cannot be read are left out with a notice; many are an error."""
    faults, number = [], 0
    for number, item in enumerate(items, 1):
        try:
            handle(item)
        except FAULTS as error:
            faults.append(f"item {number}: {cause(error)}")
            if len(faults) > MAX_UNREADABLE:
                break
    if len(faults) > min(MAX_UNREADABLE, number / 2):
        raise InputError(f"{document.name}: too many items cannot be read. The first is {faults[0]}")
    if faults:
        more = f", and {len(faults) - 1} more" if len(faults) > 1 else ""
        notify(f"{document.name}: left out {faults[0]}{more}")


def decode_each(document: Document, items: msgspec.Raw, shape: type[Item]) -> list[Item]:
    """Decode a JSON list, leaving out the items that do not fit."""
    try:
        return msgspec.json.decode(items, type=list[shape], strict=False)  # type: ignore[valid-type]
    except msgspec.ValidationError:
        decode, decoded = msgspec.json.Decoder(shape, strict=False).decode, []
        each(
            document, msgspec.json.decode(items, type=list[msgspec.Raw]), lambda i: decoded.append(decode(i))
        )
        return decoded


class Builder:
    """Collects a match's plays in any order, and hands them over in playing order."""

    def __init__(self, match: Match, pitch: Pitch) -> None:
        self.match = match
        self.pitch = pitch
        self.timed: list[Shot | OwnGoal | RedCard | Clock] = []
        self._clocks: dict[int, float] = {}

    def shot(self, id: Any, period: int, minute: float, team: Side, x: Any, y: Any, **fields: Any) -> None:
        """Add a shot from (x, y) on the provider's pitch."""
        located = x is not None and y is not None
        x, y = self.pitch.to_metres(float(x), float(y)) if located else (None, None)
        self._add(Shot, id, period, minute, team=team, x=x, y=y, located=located, **fields)

    def own_goal(self, id: Any, period: int, minute: float, credited: Side, player: str | None) -> None:
        self._add(OwnGoal, id, period, minute, team=credited, player=player)

    def red_card(self, id: Any, period: int, minute: float, team: Side, player: str | None) -> None:
        self._add(RedCard, id, period, minute, team=team, player=player)

    def clock(self, period: int, minute: float) -> None:
        """Say that the period has run at least this far."""
        self._clocks[period] = max(self._timing(Clock, period, minute).minute, self._clocks.get(period, 0))

    def record(self, spool: Spool, finished: bool, score: Any = None, abandoned: bool = False) -> Record:
        """Return the match. `score` is the stated pair of goals, in which None means not stated."""
        clocks = [self._timing(Clock, period, minute) for period, minute in self._clocks.items()]
        events: list[Event] = [*sorted([*self.timed, *clocks], key=lambda e: (e.period, e.minute))]
        if finished or abandoned:
            stated = Tally(*map(int, score)) if score and None not in score else None
            events.append(End(match=self.match.match, score=stated, abandoned=abandoned))
        return Record(self.match, spool.keep(events))

    def _add(self, kind: type, id: Any, period: int, minute: float, **fields: Any) -> None:
        play = self._timing(kind, period, minute, id=None if id is None else str(id), **fields)
        # Providers' values are passed on as they come, so their types are checked here.
        self.timed.append(msgspec.json.decode(msgspec.json.encode(play), type=kind))

    def _timing(self, kind: type, period: int, minute: float, **fields: Any) -> Any:
        minute = round(max(float(minute), PERIOD_STARTS[period]), 3)
        return kind(match=self.match.match, period=period, minute=minute, **fields)


def numbers_in(document: Document) -> list[str]:
    """Return the numbers in the last parts of a path or URL, last first: one may be the match's id."""
    return re.findall(r"\d+", "/".join(Path(document.name).parts[-2:]))[::-1]


def partner(document: Document, candidates: Mapping[str, Document]) -> str | None:
    """Return the id of the match that a document without ids belongs to, judging by its name."""
    for number in numbers_in(document):
        if number in candidates:
            return number
    alike = [id for id, candidate in candidates.items() if _family(candidate) == _family(document)]
    if len(alike) == 1:
        return alike[0]
    names_another = re.search(r"\d{5}", document.stem)
    return next(iter(candidates)) if len(candidates) == 1 and not names_another else None


def _family(document: Document) -> str:
    path = str(Path(document.name).with_name(document.stem or "_")).lower()
    return re.sub(r"events?|incidents|shot_?map|shots|info|[\W_]", "", path)
