"""Any number of matches, once each, to be gone through by kick-off."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from msgspec import msgpack
from msgspec.structs import replace

from xgstream.events import Event, Match
from xgstream.feeds.record import Record
from xgstream.feeds.repeats import combined
from xgstream.feeds.spilled import Spilled
from xgstream.feeds.spool import Kept, Spool
from xgstream.match.identity import Identity

_MAX_NAMESAKES = 20  # matches of the same teams and day to compare a record with


class Catalogue:
    """Dated matches come first, and ties in the order they were added.

    An id is left to the first match that has it, and the others are numbered: 7, 7~2, 7~3.
    """

    def __init__(self, aliases: Mapping[str, str]) -> None:
        packer, self._aliases, self._count = _Packer(), aliases, 0
        self._records = Spilled(packer.pack, packer.unpack, _rank)  # by their place in the order of adding
        self._places = Spilled[Sequence[int]]()  # by a hash of teams and day
        self._ids, self._may_share_ids = Spilled[bool](), False

    def __len__(self) -> int:
        return self._count

    def add(self, batch: Iterable[Record]) -> None:
        """Add what one reader gave. A match that is here already is combined with its other account."""
        batch_start = self._count
        if isinstance(batch, list):  # it is in memory already, so a file would save nothing
            for spilled in (self._records, self._places, self._ids):
                spilled.spare_room = max(spilled.spare_room, len(batch))
        for record in batch:
            new = Identity.of(record.match, self._aliases)
            teams, day = frozenset(new.teams), new.day
            # One source's local date may be the day before or after another's UTC.
            keys = [hash((teams, it)) for it in ((new.bare_id,) if day is None else (day, day - 1, day + 1))]
            for place in (place for key in keys for place in self._places.get(key) or ()):
                known = Identity.of((earlier := self._records[place]).match, self._aliases)
                told_apart = place >= batch_start and known.source == new.source and known.id != new.id
                if not told_apart and (both := combined(earlier, record, known, new)):
                    self._put(place, both)
                    break
            else:
                self._places.put(keys[0], (*(self._places.get(keys[0]) or ())[-_MAX_NAMESAKES:], self._count))
                self._put(self._count, record)
                self._count += 1

    def revise(self, change: Callable[[list[Record]], list[Record]]) -> None:
        """Replace the records, one for one, with what `change` makes of them all."""
        for place, record in enumerate(change([self._records[place] for place in range(self._count)])):
            self._records.put(place, record)

    def _put(self, place: int, record: Record) -> None:
        self._records.put(place, record)
        self._may_share_ids |= bool(self._ids.get(record.match.match))
        self._ids.put(record.match.match, True)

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
