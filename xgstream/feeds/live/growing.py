"""A file of events that is still being written, and may be rotated, truncated or rewritten."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from xgstream.feeds.live.lines import CHUNK_BYTES, Batch, Bookmark, Lines

_COMPARED_BYTES = 1 << 18  # of the latest read, to notice a file that was rewritten between two looks


def tail(path: Path, every: float, bookmark: Bookmark) -> Iterator[Batch]:
    """Yield the file's lines from the bookmark on, for ever, looking for more `every` so many seconds."""
    while True:
        try:
            file = path.open("rb", buffering=0)
        except FileNotFoundError:
            time.sleep(every)
            continue
        with file:
            bookmark.seek(file)
            yield from Lines(str(path), bookmark).read(_chunks(path, file, every))


def _chunks(path: Path, file: IO[bytes], every: float) -> Iterator[bytes]:
    """Yield what is added to an open file, until it is no longer the one to read."""
    recent = _before(file, _COMPARED_BYTES)
    while True:
        rotated = _is_replaced(path, file)  # asked first, so that the old file's last lines are still read
        chunk = file.read(CHUNK_BYTES)
        if _before(file, len(recent) + len(chunk)) != recent + chunk:
            return
        if chunk:
            recent = (recent + chunk)[-_COMPARED_BYTES:]
            yield chunk
        elif rotated:
            return
        else:
            time.sleep(every)


def _before(file: IO[bytes], count: int) -> bytes:
    """Read again what lies just before the file's position."""
    end = file.tell()
    return file.read(end - file.seek(max(end - count, 0)))


def _is_replaced(path: Path, file: IO[bytes]) -> bool:
    """A writer may go on with the old file until it starts on the new one."""
    try:
        named = path.stat()
    except FileNotFoundError:
        return False
    return named.st_size > 0 and not os.path.samestat(named, os.fstat(file.fileno()))
