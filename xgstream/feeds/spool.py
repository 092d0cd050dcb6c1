"""Events put aside until their match is played, so that memory does not grow with the input."""

import os
import tempfile
import threading
import weakref
from typing import IO

import msgspec

from xgstream.events import Event
from xgstream.feeds.record import Record

IN_MEMORY_BYTES = 4 << 20

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[Event]).decode


def scratch_file(owner: object) -> IO[bytes]:
    """Return a file that moves from memory to disk as it grows, and is gone when its owner is."""
    file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file


class Spool:
    def __init__(self) -> None:
        self._file = scratch_file(owner=self)
        self._lock = threading.Lock()

    def keep(self, events: list[Event]) -> "Kept":
        packed = _encode(events)
        with self._lock:
            return Kept(self, self._file.seek(0, os.SEEK_END), self._file.write(packed))

    def hold(self, record: Record) -> Record:
        """Return the record with its events in a spool: this one, unless they are in one already."""
        return record if isinstance(record.events, Kept) else Record(record.match, self.keep(record.events()))

    def fetch(self, offset: int, size: int) -> list[Event]:
        with self._lock:
            self._file.seek(offset)
            return _decode(self._file.read(size))


class Kept(msgspec.Struct, frozen=True):
    """Call it to have the events back."""

    spool: Spool
    offset: int
    size: int

    def __call__(self) -> list[Event]:
        return self.spool.fetch(self.offset, self.size)
