"""Replies saved inside other JSON: a scraper's envelope, or a list of replies or of their matches."""

from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module

from xgstream.errors import InputError, notify
from xgstream.feeds.documents import Document
from xgstream.feeds.providers.faults import expecting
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
            yield from import_module(f"xgstream.feeds.providers.{reader}").read(parts)
