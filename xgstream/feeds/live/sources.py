"""Any source as batches of events, each handed over as soon as it has arrived."""

import itertools
import math
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from xgstream.errors import InputError, LimitError, notify
from xgstream.events import Event
from xgstream.feeds import ReadKeywords, ReadOptions, Record, merge, parse_snapshot, survey
from xgstream.feeds.documents import MB, find
from xgstream.feeds.live.growing import tail
from xgstream.feeds.live.lines import (
    CHUNK_BYTES,
    HEAD_BYTES,
    Arrival,
    Batch,
    Bookmark,
    Lines,
    events_of,
    starts_as_document,
    starts_as_lines,
    starts_as_push,
)
from xgstream.feeds.live.versions import Recall
from xgstream.feeds.live.watching import watch_files
from xgstream.web.keys import Keys
from xgstream.web.urls import is_url, safe_url

if TYPE_CHECKING:
    from xgstream.web.client import Client

LINGER_SECONDS = 900.0
MAX_PIPED_BYTES = 256 * MB  # of a format that is read whole
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_TAIL_SECONDS, _WATCH_SECONDS = 0.05, 0.25
_BATCH_EVENTS = 200


def poll(
    *urls: str,
    every: float = 10.0,
    linger: float = LINGER_SECONDS,
    headers: Keys | None = None,
    **options: Unpack[ReadKeywords],
) -> Iterator[Event]:
    """Yield a polled feed's new events, corrections and retractions, asking `every` so many seconds.

    The URLs may be of several matches, or parts of one. It ends once all have been over for `linger` seconds.
    `headers` add to those in XGSTREAM_HEADERS. A function that returns them is called again whenever
    they are refused, to renew a token. The options are those of `read`.
    """
    return events_of(live(urls, ReadOptions(**options), every=every, linger=linger, headers=headers))


def follow(*paths: str | os.PathLike[str], **options: Unpack[ReadKeywords]) -> Iterator[Event]:
    """Yield, for ever, the events of a file that grows, or of a provider's files that are rewritten."""
    return events_of(live([os.fspath(path) for path in paths], ReadOptions(**options)))


def live(
    sources: Sequence[str],
    options: ReadOptions,
    *,
    every: float | None = None,
    linger: float = LINGER_SECONDS,
    headers: Keys | None = None,
    recall: Recall | None = None,
    bookmark: Bookmark | None = None,
) -> Iterator[Batch]:
    """Return the batches of URLs to poll or of files to follow."""
    if not sources:
        raise InputError("no URL or file was given")
    check_times(every, linger)
    if any(map(is_url, sources)):
        if every is None:
            return _fetched(sources, options, headers, recall, must_stream=True)
        from xgstream.feeds.live import polling, urls

        read = partial(
            polling.poll_urls, urls=sources, every=every, linger=linger, options=options, recall=recall
        )
        return urls.batches(read, sources, headers, every, recall)
    paths = [Path(source).expanduser() for source in sources]
    if sources[0] == "-" or _is_pipe(paths[0]):
        return once(sources, options, recall=recall)
    return _follow(paths, every, options, recall, bookmark or Bookmark())


def check_times(every: float | None, linger: float) -> None:
    if every is not None and not 0 < every < math.inf:
        raise InputError(f"the time between polls must be above 0 seconds, not {every}")
    if not linger >= 0:
        raise InputError(f"the time to linger must be 0 seconds or more, not {linger}")


def _follow(
    paths: list[Path], every: float | None, options: ReadOptions, recall: Recall | None, bookmark: Bookmark
) -> Iterator[Batch]:
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name the files to follow")
        if not path.parent.is_dir():
            raise InputError(f"{path.parent}: no such folder")
        if not path.exists():
            notify(f"waiting for {path} to appear")
    if len(paths) == 1 and every is None and _grows(paths[0]):
        yield from tail(paths[0], _TAIL_SECONDS, bookmark)
    else:
        yield from watch_files(paths, every or _WATCH_SECONDS, options, recall)


def _grows(path: Path) -> bool:
    """Whether the file is a log of our events rather than a snapshot, once it has enough in it to tell."""
    is_named_so = path.suffix.lower() in _LINES_SUFFIXES
    while True:
        try:
            with path.open("rb") as file:
                head = file.read(HEAD_BYTES)
        except FileNotFoundError:
            head = b""
        if starts_as_document(head) and (b"\n" in head or not is_named_so):
            return False
        if starts_as_lines(head) or len(head) == HEAD_BYTES or (is_named_so and head):
            return True
        time.sleep(_TAIL_SECONDS)


def once(
    sources: Sequence[str],
    options: ReadOptions,
    bookmark: Bookmark | None = None,
    *,
    headers: Keys | None = None,
    recall: Recall | None = None,
) -> Iterator[Batch]:
    """Yield the sources to their end. Our own lines keep their order, and other formats are merged."""
    source, path = sources[0], Path(sources[0]).expanduser()
    if all(map(is_url, sources)):
        yield from _fetched(sources, options, headers, recall)
    elif len(sources) > 1 or path.is_dir():
        yield from _merged(safe_url(source) if is_url(source) else source, survey(*sources, options=options))
    elif source == "-":
        chunks = iter(partial(os.read, sys.stdin.fileno(), CHUNK_BYTES), b"")
        yield from _piped("standard input", chunks, options, recall)
    elif _is_pipe(path):
        with path.open("rb", buffering=0) as pipe:
            yield from _piped(source, iter(partial(pipe.read, CHUNK_BYTES), b""), options, recall)
    else:
        yield from _file(source, options, bookmark or Bookmark())


def _is_pipe(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


def _file(source: str, options: ReadOptions, bookmark: Bookmark) -> Iterator[Batch]:
    (document,) = find(source)
    with document.open() as file:
        head = file.read(HEAD_BYTES)
        if starts_as_lines(head) or (document.suffix in _LINES_SUFFIXES and not starts_as_document(head)):
            bookmark.seek(file)
            yield from Lines(document.name, bookmark).read(iter(partial(file.read, CHUNK_BYTES), b""))
            return
    yield from _merged(document.name, survey(source, options=options))


def _piped(
    name: str, chunks: Iterator[bytes], options: ReadOptions, recall: Recall | None
) -> Iterator[Batch]:
    head = b""
    for chunk in chunks:
        head += chunk
        if starts_as_lines(head) or starts_as_push(head) or len(head) >= HEAD_BYTES:
            break
    if starts_as_push(head):
        from xgstream.feeds.live import push

        yield from push.piped(name, itertools.chain([head], chunks), recall)
        return
    if not starts_as_document(head):
        yield from Lines(name).read(itertools.chain([head], chunks))
        return
    content = bytearray(head)
    for chunk in chunks:
        content += chunk
        if len(content) > MAX_PIPED_BYTES:
            raise LimitError(f"{name}: larger than the limit of {MAX_PIPED_BYTES // MB} MB for a pipe")
    yield from _merged(name, parse_snapshot([bytes(content)], name, options))


def _fetched(
    sources: Sequence[str],
    options: ReadOptions,
    keys: Keys | None,
    recall: Recall | None,
    must_stream: bool = False,
) -> Iterator[Batch]:
    from xgstream.feeds.live import urls

    def read(client: "Client") -> Iterator[Batch]:
        payloads, name = urls.fetch_once(client, sources), safe_url(sources[0])
        if must_stream:
            raise InputError("a URL is polled, not followed: say how often, with --poll SECONDS")
        if len(payloads) == 1 and starts_as_lines(payloads[0]):
            return Lines(name).read(payloads)
        return _merged(name, parse_snapshot(payloads, name, options))

    return urls.batches(read, sources, keys, None, recall)


def _merged(name: str, records: Iterable[Record]) -> Iterator[Batch]:
    events = merge(records)
    while batch := [Arrival(name, event) for event in itertools.islice(events, _BATCH_EVENTS)]:
        yield batch
