"""Files of our own events. Matches may be interleaved, corrected, and spread over several files."""

import io
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import msgspec

from xgstream.errors import InputError
from xgstream.events import End, Event, Match
from xgstream.feeds.documents import Document
from xgstream.feeds.jsonl import MAX_LINE_BYTES, encode, parse_line
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.record import Record, identity
from xgstream.feeds.spool import Kept, Spool

_BATCH_LINES = 20_000  # held at a time, before they go to the spool


@dataclass(slots=True)
class _Parts:
    """A match as the files hold it. Call it to have its events, in order of arrival."""

    header: Match | None = None
    kept: list[tuple[Document, Kept]] = field(default_factory=list)
    announced_in: Document | None = None
    ended: bool = False

    def __call__(self) -> list[Event]:
        by_document: defaultdict[Document, list[Event]] = defaultdict(list)
        for document, kept in self.kept:
            by_document[document] += kept()
        events, *later = by_document.values() or [[]]
        for more in later:  # files may overlap, and what has no id would then count twice
            known = Counter(map(encode, events))
            for event in more:
                known[line := encode(event)] -= 1
                if known[line] < 0:
                    events.append(event)
        return events

    def is_other_than(self, match: Match, document: Document) -> bool:
        """Whether a header with this id announces another match, rather than corrects this one."""
        if self.header is None:
            return False
        if document is not self.announced_in:
            return identity(self.header) != identity(match)
        return self.ended and match.is_other_than(self.header)


def read(documents: list[Document], options: ReadOptions) -> list[Record]:
    spool = Spool()
    found: list[_Parts] = []
    current: defaultdict[str, _Parts] = defaultdict(_Parts)
    unannounced: dict[str, str] = {}
    for document in documents:
        batch: defaultdict[str, list[Event]] = defaultdict(list)
        for count, (number, event) in enumerate(_events(document), 1):
            if count % _BATCH_LINES == 0:
                _put_aside(batch, document, current, spool)
            parts = current[event.match]
            if isinstance(event, Match):
                if parts.is_other_than(event, document):
                    parts.kept.append((document, spool.keep(batch.pop(event.match, []))))
                    parts = current[event.match] = _Parts()
                parts.announced_in = document
                if parts.header is None:
                    parts.header = _shared_text(event)
                    found.append(parts)
                    unannounced.pop(event.match, None)
                    continue
                if event == parts.header and parts.kept and parts.kept[-1][0] is not document:
                    continue  # another file opens with the same header
            elif parts.header is None:
                unannounced.setdefault(event.match, _place(document, number))
            elif isinstance(event, End):
                parts.ended = True
            batch[event.match].append(event)
        _put_aside(batch, document, current, spool)
    for match, place in unannounced.items():
        raise InputError(f'{place}: match {match[:40]!r} has no line of type "match" to name its teams')
    return [Record(p.header, p.kept[0][1] if len(p.kept) == 1 else p) for p in found if p.header]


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


def _put_aside(
    batch: dict[str, list[Event]], document: Document, current: dict[str, _Parts], spool: Spool
) -> None:
    for match, events in batch.items():
        current[match].kept.append((document, spool.keep(events)))
    batch.clear()


def _shared_text(match: Match) -> Match:
    """Return the header with one copy of the names that thousands of headers repeat."""
    texts = {name: getattr(match, name) for name in ("home", "away", "competition", "season", "source")}
    return msgspec.structs.replace(match, **{name: sys.intern(text) for name, text in texts.items() if text})
