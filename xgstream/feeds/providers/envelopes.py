"""Replies saved inside other JSON: a scraper's envelope, or a list of replies or of their matches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import chain

from xgstream.errors import InputError, notify
from xgstream.feeds.documents import Document
from xgstream.feeds.providers.faults import each, expecting
from xgstream.feeds.recognise import replies
from xgstream.feeds.record import Record


def read(documents: list[Document]) -> Iterator[Record]:
    for document in documents:
        with expecting(document, "saved replies"):
            if not (found := list(replies(document.content()))):
                raise InputError("holds no provider's reply whole")
        by_reader = defaultdict(list)
        for number, (reader, role, text) in enumerate(found, 1):
            reply = Document.of(text, f"{document.name}, reply {number}" if found[1:] else document.name)
            reply.role, reply.in_folder = role, document.in_folder
            by_reader[reader].append(reply)
        if strangers := by_reader.pop("", None):
            notify(f"{document.name}: left out {len(strangers):,} of its items, which hold no match")
        for reader, parts in by_reader.items():
            yield from _read_replies(document, reader, parts)


def _read_replies(envelope: Document, reader: str, parts: list[Document]) -> Iterable[Record]:
    """Replies of different kinds may make up one match. Of those alike, a bad one spoils only itself."""
    read = import_module(f"xgstream.feeds.providers.{reader}").read
    if len(parts) == 1 or len({part.role for part in parts}) > 1:
        return list(read(parts))
    return chain.from_iterable(each(envelope, parts, lambda part: list(read([part]))))
