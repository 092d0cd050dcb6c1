"""Files of our own events. Matches may be interleaved, corrected, and spread over several files."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

import msgspec
from msgspec import Struct, msgpack

from xgstream.errors import InputError
from xgstream.events import End, Event, Match
from xgstream.feeds.documents import Document
from xgstream.feeds.jsonl import MAX_LINE_BYTES, encode, parse_line
from xgstream.feeds.record import Record
from xgstream.feeds.spilled import Spilled
from xgstream.feeds.spool import Kept, Spool
from xgstream.match.identity import Identity, announces_another, same_match

_BATCH_LINES = 20_000  # held at a time, before they go to the spool


class _Parts(Struct, array_like=True):
    """A match as the files hold it. Documents go by their number."""

    order: int  # of its header among all the lines, or until then of its first event
    unannounced: str  # where that event is
    header: Match | None = None
    announced_in: int = -1
    latest: Match | None = None  # the header as last corrected
    end: End | None = None
    kept: list[tuple[int, int, int]] = []  # each part's document, and its offset and size in the spool

    def is_other_than(self, match: Match, document: int) -> bool:
        """Whether a header with this id announces another match, rather than corrects this one."""
        if (old := self.latest or self.header) is None:
            return False
        if document != self.announced_in:  # files of different origins may well share ids
            return not same_match(Identity.of(old), Identity.of(match))
        return announces_another(old, match, self.end)


class _Sorter:
    """Deals the lines out to their matches."""

    def __init__(self) -> None:
        self._spool, self._lines = Spool(), 0
        # By id; one whose id was taken over is under a number.
        self._matches = Spilled(unpack=msgpack.Decoder(_Parts).decode, rank=lambda _, parts: parts.order)
        self._batch: dict[str, tuple[_Parts, list[Event]]] = {}

    def read(self, document: Document, index: int) -> None:
        batch = self._batch
        for number, event in _events(document):
            self._lines += 1
            if self._lines % _BATCH_LINES == 0:
                self._put_aside(index)
            if (found := batch.get(event.match)) is None:
                parts = self._matches.get(event.match) or _Parts(self._lines, _place(document, number))
                found = batch[event.match] = parts, []
            if type(event) is Match:
                self._announce(event, index)
                continue
            found[1].append(event)
            if type(event) is End and found[0].header:
                found[0].end = event
        self._put_aside(index)

    def _announce(self, header: Match, document: int) -> None:
        parts, events = self._batch[header.match]
        if parts.is_other_than(header, document):
            self._keep(parts.order, parts, events, document)
            parts, events = self._batch[header.match] = _Parts(0, ""), []
        parts.announced_in = document
        if parts.header is None:
            parts.header, parts.order, parts.unannounced = header, self._lines, ""
        elif not (header == parts.header and parts.kept and parts.kept[-1][0] != document):
            parts.latest = header
            events.append(header)  # unless another file merely opens with the same one

    def _put_aside(self, document: int) -> None:
        for id, (parts, events) in self._batch.items():
            self._keep(id, parts, events, document)
        self._batch.clear()

    def _keep(self, key: str | int, parts: _Parts, events: list[Event], document: int) -> None:
        if events:
            kept = self._spool.keep(events)
            parts.kept.append((document, kept.offset, kept.size))
        self._matches.put(key, parts)

    def records(self) -> Iterator[Record]:
        for parts in self._matches.values():
            pieces = [(document, Kept(self._spool, *place)) for document, *place in parts.kept]
            if parts.header is None:
                id = pieces[0][1]()[0].match
                raise InputError(
                    f'{parts.unannounced}: match {id[:40]!r} has no line of type "match" to name its teams'
                )
            yield Record(parts.header, pieces[0][1] if len(pieces) == 1 else partial(_joined, pieces))


def _joined(pieces: list[tuple[int, Kept]]) -> list[Event]:
    """Return a match's events, in order of arrival."""
    by_document: defaultdict[int, list[Event]] = defaultdict(list)
    for document, kept in pieces:
        by_document[document] += kept()
    events, *later = by_document.values() or [[]]
    for more in later:  # files may overlap, and what has no id would then count twice
        known = Counter(map(encode, events))
        for event in more:
            known[line := encode(event)] -= 1
            if known[line] < 0:
                events.append(event)
    return events


def read(documents: list[Document]) -> Iterator[Record]:
    sorter = _Sorter()
    for index, document in enumerate(documents):
        sorter.read(document, index)
    return sorter.records()


def _events(document: Document) -> Iterator[tuple[int, Event]]:
    lines: Iterator[bytes | str]
    lines = map(bytes, document.json(list[msgspec.Raw])) if document.role == "list" else _lines(document)
    for number, line in enumerate(lines, 1):
        try:
            if not line.isspace() or len(line) > MAX_LINE_BYTES:
                yield number, parse_line(line)
        except InputError as error:
            raise type(error)(f"{_place(document, number)}: {error}") from None


def _lines(document: Document) -> Iterator[str]:
    with document.open() as stream:
        encoding = json.detect_encoding(stream.read(4))
        stream.seek(0)
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
        try:
            yield from iter(partial(text.readline, MAX_LINE_BYTES + 1), "")
        finally:
            text.detach()


def _place(document: Document, number: int) -> str:
    return f"{document.name}: {'item' if document.role == 'list' else 'line'} {number}"
