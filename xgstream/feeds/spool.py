"""Events put aside until their match is played, so that memory does not grow with the input."""

import tempfile
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

import msgspec

from xgstream.events import Event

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
        self._size = 0
        self._lock = threading.Lock()

    def keep(self, events: list[Event]) -> "Kept":
        return self._write(_encode(events))

    def adopt(self, events: Callable[[], list[Event]]) -> "Kept":
        """Keep a record's events, wherever they are now."""
        return self._write(events.packed()) if isinstance(events, Kept) else self.keep(events())

    def _write(self, packed: bytes) -> "Kept":
        with self._lock:
            self._file.seek(self._size)
            self._size += self._file.write(packed)
            return Kept(self, self._size - len(packed), len(packed))

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


@dataclass(frozen=True, slots=True)
class Kept:
    """Call it to have the events back."""

    spool: Spool
    offset: int
    size: int

    def __call__(self) -> list[Event]:
        return _decode(self.packed())

    def packed(self) -> bytes:
        return self.spool.read(self.offset, self.size)
