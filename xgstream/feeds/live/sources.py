"""Any source as batches of events, each handed over as soon as it has arrived."""

import itertools
import math
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Unpack

from xgstream.errors import InputError, LimitError
from xgstream.events import Event
from xgstream.feeds import ReadKeywords, ReadOptions, Record, merge, parse_snapshot, survey
from xgstream.feeds.documents import MB, find
from xgstream.feeds.live import lines
from xgstream.feeds.live.following import follow_files
from xgstream.feeds.live.lines import CHUNK_BYTES, HEAD_BYTES, Arrival, Batch, Bookmark, Lines, events_of
from xgstream.feeds.live.replies import News, Reading
from xgstream.feeds.live.snapshots import Snapshots
from xgstream.feeds.live.versions import Recall
from xgstream.web.keys import Keys, with_environment
from xgstream.web.urls import is_url, safe_url

LINGER_SECONDS = 900.0
MAX_PIPED_BYTES = 256 * MB  # of a format that is read whole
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
    return events_of(Feed(urls, ReadOptions(**options), every, linger, headers).live())


def follow(*paths: str | os.PathLike[str], **options: Unpack[ReadKeywords]) -> Iterator[Event]:
    """Yield, for ever, the events of a file that grows, or of a provider's files that are rewritten."""
    return events_of(Feed([os.fspath(path) for path in paths], ReadOptions(**options)).live())


def check_times(every: float | None, linger: float) -> None:
    if every is not None and not 0 < every < math.inf:
        raise InputError(f"the time between polls must be above 0 seconds, not {every}")
    if not linger >= 0:
        raise InputError(f"the time to linger must be 0 seconds or more, not {linger}")


@dataclass
class Feed:
    """Files, URLs or a pipe, and how to read them. `recall` and `bookmark` resume an earlier run."""

    sources: Sequence[str]
    options: ReadOptions
    every: float | None = None
    linger: float = LINGER_SECONDS
    headers: Keys | None = None
    recall: Recall | None = None
    bookmark: Bookmark = field(default_factory=Bookmark)

    def live(self) -> Iterator[Batch]:
        """Return the batches of URLs to poll or of files to follow."""
        if not self.sources:
            raise InputError("no URL or file was given")
        check_times(self.every, self.linger)
        if any(map(is_url, self.sources)):
            return self._batches(self._urls(is_live=True))
        paths = [Path(source).expanduser() for source in self.sources]
        if self.sources[0] == "-" or _is_pipe(paths[0]):
            return self.once()
        return self._batches(follow_files(paths, self.every, self.options, self.bookmark))

    def once(self) -> Iterator[Batch]:
        """Yield the sources to their end. Our own lines keep their order, and other formats are merged."""
        source, path = self.sources[0], Path(self.sources[0]).expanduser()
        if all(map(is_url, self.sources)):
            yield from self._batches(self._urls(is_live=False))
        elif len(self.sources) > 1 or path.is_dir():
            name = safe_url(source) if is_url(source) else source
            yield from _merged(name, survey(*self.sources, options=self.options))
        elif source == "-":
            yield from self._batches(self._piped("standard input", sys.stdin.fileno()))
        elif _is_pipe(path):
            with path.open("rb") as pipe:
                yield from self._batches(self._piped(source, pipe.fileno()))
        else:
            yield from self._file(source)

    def _batches(self, news: Iterable[News]) -> Iterator[Batch]:
        """Turn each snapshot, wherever it is from, into what it adds to those before."""
        told = Snapshots(self.recall)
        for item in news:
            yield item.news(told) if isinstance(item, Reading) else item

    def _file(self, source: str) -> Iterator[Batch]:
        (document,) = find(source)
        with document.open() as file:
            kind = lines.starts_as(file.read(HEAD_BYTES))
            if kind == "lines" or (kind is None and document.suffix in lines.SUFFIXES):
                self.bookmark.seek(file)
                chunks = iter(partial(file.read, CHUNK_BYTES), b"")
                yield from Lines(document.name, self.bookmark).read(chunks)
                return
        yield from _merged(document.name, survey(source, options=self.options))

    def _piped(self, name: str, descriptor: int) -> Iterator[News]:
        head, rest = b"", iter(partial(os.read, descriptor, CHUNK_BYTES), b"")
        for chunk in rest:
            head += chunk
            if lines.starts_as(head) == "lines" or lines.starts_as_push(head) or len(head) >= HEAD_BYTES:
                break
        chunks = itertools.chain([head], rest)
        if lines.starts_as_push(head):
            from xgstream.feeds.live import push

            return push.piped(name, chunks)
        if lines.starts_as(head) != "document":
            return Lines(name).read(chunks)
        content = bytearray()
        for chunk in chunks:
            content += chunk
            if len(content) > MAX_PIPED_BYTES:
                raise LimitError(f"{name}: larger than the limit of {MAX_PIPED_BYTES // MB} MB for a pipe")
        return _merged(name, parse_snapshot([bytes(content)], name, self.options))

    def _urls(self, is_live: bool) -> Iterator[News]:
        """Fetch or poll the URLs. If one proves to be a push stream, the others are its timelines."""
        from xgstream.feeds.live import polling, push
        from xgstream.web.client import Client
        from xgstream.web.endpoint import IsStream

        urls, name = self.sources, safe_url(self.sources[0])
        with Client(with_environment(self.headers)) as client:
            try:
                if is_live and self.every:
                    yield from polling.Poller(client, urls, self.every, self.linger, self.options)
                    return
                payloads = polling.fetch_once(client, urls)
            except IsStream as stream:
                client.closed.set()  # which ends any polling, and leaves the stream open
                with Client(with_environment(self.headers)) as listener:
                    yield from push.PushStream(listener, stream, urls, self.every)
                return
        if is_live:
            raise InputError("a URL is polled, not followed: say how often, with --poll SECONDS")
        if len(payloads) == 1 and lines.starts_as(payloads[0]) == "lines":
            yield from Lines(name).read(payloads)
        else:
            yield from _merged(name, parse_snapshot(payloads, name, self.options))


def _is_pipe(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


def _merged(name: str, records: Iterable[Record]) -> Iterator[Batch]:
    events = merge(records)
    while batch := [Arrival(name, event) for event in itertools.islice(events, _BATCH_EVENTS)]:
        yield batch
