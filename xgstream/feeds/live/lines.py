"""JSON Lines as they arrive, in pieces of any size."""

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Literal, NamedTuple

from xgstream.errors import InputError, notify
from xgstream.events import Event
from xgstream.feeds.jsonl import MAX_LINE_BYTES, parse_line

CHUNK_BYTES = 1 << 16
HEAD_BYTES = 2 * MAX_LINE_BYTES  # enough to tell a format by
SUFFIXES = ".jsonl", ".ndjson"

_BINARY_OR_LIST = re.compile(rb"\x1f\x8b|PK\x03|PAR1|\xd0\xcf|\xff\xfe|\xfe\xff|\[\s*\{")
_OUR_FIRST_KEY = re.compile(rb'\{[ \t]*"(type|id|version|match"[ \t]*:[ \t]*["\d])')


class Arrival(NamedTuple):
    """An event, or why there is none, and where in the feed."""

    place: str
    event: Event | InputError


Batch = list[Arrival]  # what came at one time


def refusal(name: str, error: InputError) -> Batch:
    """Return an error that spoils no more than its own part of a feed."""
    return [Arrival(name, InputError(str(error).removeprefix(f"{name}: ")))]


def events_of(batches: Iterable[Batch]) -> Iterator[Event]:
    """Yield the events, with a notice for each bad line."""
    for batch in batches:
        for place, event in batch:
            if isinstance(event, InputError):
                notify(f"{place}: {event}")
            else:
                yield event


@dataclass
class Bookmark:
    """How much of a file has been dealt with, and a checksum to know that part by."""

    size: int = 0
    lines: int = 0
    checksum: int = 0

    def advance(self, data: bytes, lines: int) -> None:
        self.size, self.lines, self.checksum = self.size + len(data), lines, zlib.crc32(data, self.checksum)

    def seek(self, file: IO[bytes]) -> None:
        """Go to the mark, or to the start if the file no longer begins as it did."""
        file.seek(0)
        checksum = 0
        while chunk := file.read(min(CHUNK_BYTES, self.size - file.tell())):
            checksum = zlib.crc32(chunk, checksum)
        if (file.tell(), checksum) != (self.size, self.checksum):
            self.size = self.lines = self.checksum = 0
            file.seek(0)


class Lines:
    """Cuts bytes into numbered events, holding at most one line's worth between calls."""

    def __init__(self, name: str, bookmark: Bookmark | None = None) -> None:
        self._name, self._bookmark = name, bookmark or Bookmark()
        self._ended = self._bookmark.lines
        self._unfinished = b""
        self._too_long = self._after_return = False

    def feed(self, chunk: bytes) -> Iterator[Batch]:
        """Yield the lines that the chunk completes. The bookmark moves once they have been dealt with."""
        data = self._unfinished + chunk
        lines = (data.removeprefix(b"\n") if self._after_return else data).splitlines(keepends=True)
        self._after_return = data.endswith(b"\r")
        self._unfinished = lines.pop() if lines and not data.endswith((b"\n", b"\r")) else b""
        batch: Batch = []
        for line in lines:
            if not self._too_long and not line.isspace():
                batch.append(self._parse(line))
            self._ended, self._too_long = self._ended + 1, False
        if self._too_long:
            self._unfinished = b""
        elif len(self._unfinished) > MAX_LINE_BYTES or _is_event(self._unfinished):
            self._too_long = len(self._unfinished) > MAX_LINE_BYTES
            batch.append(self._parse(self._unfinished))  # neither need wait for its newline
            self._unfinished = b""
        if batch:
            yield batch
        self._bookmark.advance(data[: len(data) - len(self._unfinished)], self._ended)

    def finish(self) -> Iterator[Batch]:
        """Yield the last line, if it was cut off."""
        if self._unfinished.strip():
            yield [self._parse(self._unfinished)]

    def read(self, chunks: Iterable[bytes]) -> Iterator[Batch]:
        for chunk in chunks:
            yield from self.feed(chunk)
        yield from self.finish()

    def _parse(self, line: bytes) -> Arrival:
        place = f"{self._name}: line {self._ended + 1}"
        try:
            return Arrival(place, parse_line(line))
        except InputError as error:
            return Arrival(place, error.with_traceback(None))


def _is_event(line: bytes) -> bool:
    with suppress(InputError):
        return line.rstrip().endswith(b"}") and bool(parse_line(line))
    return False


def starts_as(head: bytes) -> Literal["lines", "document"] | None:
    """Tell from the first bytes our own events, though some may be bad, from a file that is read whole."""
    is_full, head = len(head) >= HEAD_BYTES, _trimmed(head)
    if _BINARY_OR_LIST.match(head):
        return "document"
    if _OUR_FIRST_KEY.match(head) or any(map(_is_event, head.splitlines())):
        return "lines"
    if re.match(rb'\{\s*"[^"]*"\s*:\s*\S', head):
        return "document" if not is_full or head.count(b":") > 100 else None  # or it is one endless value
    is_table = sum(bool(re.search(rb"[,;\t|]", line)) for line in head.splitlines()) > 1
    return "document" if is_table or head.startswith(b"<") else None


def starts_as_push(head: bytes) -> bool:
    """Whether these first bytes are Sportradar's push messages."""
    return bool(re.match(rb'\{\s*"(heartbeat|payload|metadata)"', _trimmed(head)))


def _trimmed(head: bytes) -> bytes:
    return head[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
