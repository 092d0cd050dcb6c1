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
        packer, self._count = _Packer(), 0
        self._records = Spilled(packer.pack, packer.unpack, _rank)
        self._ids, self._may_share_ids = Spilled[bool](), False

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: int) -> Record:
        """By the order of adding."""
        record = self._records.get(place)
        assert record
        return record

    def __setitem__(self, place: int, record: Record) -> None:
        self._records.put(place, record)
        self._may_share_ids |= bool(self._ids.get(record.match.match))
        self._ids.put(record.match.match, True)

    def make_room(self, count: int) -> None:
        """Hold this many more matches than usual in memory."""
        self._records.spare_room = self._ids.spare_room = count

    def append(self, record: Record) -> None:
        self[self._count] = record
        self._count += 1

    def __iter__(self) -> Iterator[Record]:
        records = self._records.values()
        return map(partial(self._numbered, Spilled[int]()), records) if self._may_share_ids else records

    def _numbered(self, uses: Spilled[int], record: Record) -> Record:
        id = record.match.match
        number = (uses.get(id) or 0) + 1
        while number > 1 and self._ids.get(f"{id[:190]}~{number}"):
            number += 1
        uses.put(id, number)
        if number == 1:
            return record
        new = f"{id[:190]}~{number}"
        return Record(replace(record.match, match=new), partial(_renamed, record.events, new))


def _rank(place: int, record: Record) -> str:
    return f"{record.match.kickoff or 'undated'} {place:012}"  # ISO text sorts by time


class _Packer:
    """Turns a record into its header and the place of its events, which join a spool if they are in none."""

    def __init__(self) -> None:
        self._own, self._spools = Spool(), dict[int, Spool]()
        self._decode = msgpack.Decoder(tuple[Match, int, int, int]).decode

    def pack(self, record: Record) -> bytes:
        kept = record.events if isinstance(record.events, Kept) else self._own.keep(record.events())
        self._spools[id(kept.spool)] = kept.spool
        return msgpack.encode((record.match, id(kept.spool), kept.offset, kept.size))

    def unpack(self, packed: bytes) -> Record:
        match, spool, offset, size = self._decode(packed)
        return Record(match, Kept(self._spools[spool], offset, size))


def _renamed(events: Callable[[], list[Event]], id: str) -> list[Event]:
    return [replace(event, match=id) for event in events()]
