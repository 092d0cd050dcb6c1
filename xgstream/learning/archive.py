"""The matches that have left memory: stale ones whole on disk, and the latest closed ones packed."""

import tempfile
import threading
import weakref
import zlib
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from xgstream.learning.correction_window import FeedTime
from xgstream.learning.learned import Taught
from xgstream.learning.undo import UndoLog
from xgstream.match.log import MatchLog
from xgstream.storage.files import pack, unpack
from xgstream.teams.evidence import Expectation

_IDS_KEPT, _LOGS_KEPT = 20_000, 1000  # of closed matches
_BYTES_IN_MEMORY, _SPARE_BYTES = 1 << 20, 1 << 24  # of the file of stale matches


class TrackingStatus(Struct, gc=False):
    """Where a match stands with its tracker."""

    since: FeedTime  # at its end, from which corrections are taken; until then, at its announcement
    heard: FeedTime  # at its latest event
    order: int  # of that event among all the tracker's
    moment: int  # of the ratings, when it took its starting point
    day: float | None  # on which it should end
    started: bool = False
    key: int | None = None  # under which the model holds it, from this account or another
    taught: Taught | None = None
    gap_reported: bool = False


class Archived(Struct):
    """A match without its shot posterior, which is too large to keep for each."""

    log: MatchLog
    expectation: Expectation | None = None  # this and the status are None if it can never come back
    status: TrackingStatus | None = None
    whole: bool = True  # false once only its header and its end are remembered

    def packed(self) -> bytes:
        level = 1 if self.log.arrivals > 1 else 0  # a bare result would hardly shrink
        compressor = zlib.compressobj(level, wbits=11, memLevel=3)  # larger tables take long to set up
        return compressor.compress(pack(self)) + compressor.flush()

    @staticmethod
    def unpacked(data: bytes) -> "Archived":
        return unpack(zlib.decompress(data), Archived)


class Closed(Struct, frozen=True, gc=False, array_like=True):
    order: int
    outline: bytes  # a log of only its header and its end
    whole: bytes | None  # None once its events are forgotten

    @classmethod
    def of(cls, match: Archived, order: int) -> "Closed":
        return cls(order, pack(MatchLog(match.log.header, end=match.log.end)), match.packed())

    def unpacked(self) -> Archived:
        if self.whole:
            return Archived.unpacked(self.whole)
        return Archived(unpack(self.outline, MatchLog), whole=False)


class _Scratch:
    """A temporary file that only grows, so that a tracker and its copies can share it."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0
        weakref.finalize(self, self._file.close)

    def write(self, data: bytes) -> "_Extent":
        with self._lock:
            offset = self._file.seek(self.size)
            self._file.write(data)
            self._file.flush()  # so that a full disk shows now, while the match is still in memory
            self.size += len(data)
        return _Extent(self, offset, len(data))

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


class _Extent(NamedTuple):
    scratch: _Scratch
    offset: int
    size: int

    def read(self) -> bytes:
        return self.scratch.read(self.offset, self.size)


class SavedArchive(Struct):
    unended: dict[str, bytes] = {}
    closed: dict[str, Closed] = {}


class Archive:
    """A match that never ended is kept for good. A closed one is forgotten in time."""

    def __init__(self, undo: UndoLog) -> None:
        self._undo = undo
        self._unended: dict[str, _Extent] = {}
        self._closed: dict[str, Closed] = {}
        self._scratch: _Scratch | None = None
        self._most_bytes = 0

    @classmethod
    def restore(cls, saved: SavedArchive, undo: UndoLog) -> "Archive":
        archive = cls(undo)
        for id, packed in saved.unended.items():
            archive._unended[id] = archive._write(packed)
        archive._closed = saved.closed
        return archive

    def saved(self) -> SavedArchive:
        unended = {id: self._unended[id].read() for id in sorted(self._unended)}
        return SavedArchive(unended, {id: self._closed[id] for id in sorted(self._closed)})

    def copy(self, undo: UndoLog) -> "Archive":
        twin = Archive(undo)
        twin._unended, twin._closed = dict(self._unended), dict(self._closed)
        return twin

    def get(self, id: str) -> Archived | None:
        if id in self._unended:
            return Archived.unpacked(self._unended[id].read())
        return self._closed[id].unpacked() if id in self._closed else None

    def add(self, match: Archived, order: int) -> None:
        id = match.log.header.match
        if not match.log.end:
            self._undo.put(self._unended, id, self._write(match.packed()))
        else:
            self._undo.put(self._closed, id, Closed.of(match, order))

    def remove(self, id: str) -> None:
        self._undo.discard(self._unended, id)
        self._undo.discard(self._closed, id)

    def trim(self) -> None:
        """Forget the oldest closed matches, and the events of the older ones, which keeps memory flat."""
        closed = self._closed
        oldest_first = sorted(closed, key=lambda id: closed[id].order)
        for id in oldest_first[:-_IDS_KEPT]:
            self._undo.discard(closed, id)
        for id in oldest_first[-_IDS_KEPT:-_LOGS_KEPT]:
            if closed[id].whole:
                self._undo.put(closed, id, replace(closed[id], whole=None))

    def _write(self, data: bytes) -> _Extent:
        if self._scratch is None or self._scratch.size > self._most_bytes:
            self._start_new_file()
        assert self._scratch
        return self._scratch.write(data)

    def _start_new_file(self) -> None:
        """Leave behind the space of the matches that have come back."""
        scratch = _Scratch()
        self._unended.update({id: scratch.write(extent.read()) for id, extent in self._unended.items()})
        self._scratch, self._most_bytes = scratch, 2 * scratch.size + _SPARE_BYTES
