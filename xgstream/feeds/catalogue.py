"""Any number of matches, to be gone through by kick-off."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec import msgpack
from msgspec.structs import replace

from xgstream.events import Event, Match
from xgstream.feeds.record import Record
from xgstream.feeds.spilled import Spilled
from xgstream.feeds.spool import Kept, Spool


class Catalogue:
    """Dated matches come first, and ties in the order they were added.

    An id is left to the first match that has it, and the others are numbered: 7, 7~2, 7~3.
    """

    def __init__(self) -> None:
        spool, self._count = Spool(), 0
        self._records = Spilled(partial(_pack, spool), partial(_unpack, spool), _rank)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: int) -> Record:
        """By the order of adding."""
        record = self._records.get(place)
        assert record
        return record

    def __setitem__(self, place: int, record: Record) -> None:
        self._records.put(place, record)

    def append(self, record: Record) -> None:
        self._records.put(self._count, record)
        self._count += 1

    def __iter__(self) -> Iterator[Record]:
        uses, shared = Spilled[int](), False
        for record in self._records.values():
            shared |= uses.get(record.match.match) is not None
            uses.put(record.match.match, 0)
        return map(partial(_numbered, uses), self._records.values()) if shared else self._records.values()


def _rank(place: int, record: Record) -> str:
    return f"{record.match.kickoff or 'undated'} {place:012}"  # ISO text sorts by time


def _pack(spool: Spool, record: Record) -> bytes:
    kept = spool.adopt(record.events)
    return msgpack.encode((record.match, kept.offset, kept.size))


_decode = msgpack.Decoder(tuple[Match, int, int]).decode


def _unpack(spool: Spool, packed: bytes) -> Record:
    match, offset, size = _decode(packed)
    return Record(match, Kept(spool, offset, size))


def _numbered(uses: Spilled[int], record: Record) -> Record:
    id = record.match.match
    number = (uses.get(id) or 0) + 1
    while number > 1 and uses.get(f"{id[:190]}~{number}") is not None:
        number += 1
    uses.put(id, number)
    if number == 1:
        return record
    new = f"{id[:190]}~{number}"
    return Record(replace(record.match, match=new), partial(_renamed, record.events, new))


def _renamed(events: Callable[[], list[Event]], id: str) -> list[Event]:
    return [replace(event, match=id) for event in events()]
