"""Files that are still being written: a log of our events that grows, or snapshots that are rewritten."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from xgstream.errors import InputError, notify
from xgstream.feeds.documents import find
from xgstream.feeds.live.lines import CHUNK_BYTES, HEAD_BYTES, SUFFIXES, Bookmark, Lines, starts_as
from xgstream.feeds.live.replies import News, Reading, Replies
from xgstream.feeds.options import ReadOptions

_TAIL_SECONDS, _WATCH_SECONDS = 0.05, 0.25
_COMPARED_BYTES = 1 << 18  # of the latest read, to notice a file that was rewritten between two looks


def follow_files(
    paths: list[Path], every: float | None, options: ReadOptions, at: Bookmark
) -> Iterator[News]:
    """Yield what is written, for ever. A log is read from its bookmark, and may be rotated or truncated."""
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name the files to follow")
        if not path.parent.is_dir():
            raise InputError(f"{path.parent}: no such folder")
        if not path.exists():
            notify(f"waiting for {path} to appear")
    if len(paths) == 1 and every is None and _grows(log := paths[0]):
        while True:
            with _opened(log) as file:
                at.seek(file)
                yield from Lines(str(log), at).read(_chunks(log, file))
    else:
        yield from _watch(paths, every or _WATCH_SECONDS, options)


def _watch(paths: list[Path], every: float, options: ReadOptions) -> Iterator[Reading]:
    replies = Replies(str(paths[0]), options, now=lambda: max(path.stat().st_mtime for path in paths))
    causes = ["", ""]
    while True:
        try:
            reading = replies.read([next(find(path)).read() for path in paths])
        except (InputError, FileNotFoundError) as error:
            cause = str(error)
            if causes[0] != causes[1] == cause:  # once only, and not for a file caught half written
                notify(f"{error}; waiting for it to change")
        else:
            cause = ""
            yield reading
        causes = [causes[1], cause]
        time.sleep(every)


def _opened(path: Path) -> IO[bytes]:
    """Wait until the file exists."""
    while True:
        with suppress(FileNotFoundError):
            return path.open("rb", buffering=0)
        time.sleep(_TAIL_SECONDS)


def _grows(path: Path) -> bool:
    """Whether the file is a log of our events rather than a snapshot, once it has enough in it to tell."""
    is_named_so = path.suffix.lower() in SUFFIXES
    while True:
        with _opened(path) as file:
            head = file.read(HEAD_BYTES)
        if starts_as(head) == "document" and (b"\n" in head or not is_named_so):
            return False
        if starts_as(head) == "lines" or len(head) == HEAD_BYTES or (is_named_so and head):
            return True
        time.sleep(_TAIL_SECONDS)


def _chunks(path: Path, file: IO[bytes]) -> Iterator[bytes]:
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
            time.sleep(_TAIL_SECONDS)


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
