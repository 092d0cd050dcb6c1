"""The journal: one checksummed entry for each commit, holding its events and the updates they gave."""

import zlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct, msgpack

from xgstream.errors import InputError
from xgstream.events import Event
from xgstream.server.store import Message, Store, StoreError
from xgstream.storage import files

_ENTRIES_A_READ = 32


@dataclass(eq=False)
class Post:
    """The events of one request, which stand or fall together."""

    lines: list[bytes]
    events: list[Event]


class Entry(Struct, array_like=True):
    received: float  # seconds since 1970; no update depends on it
    posts: list[list[bytes]]  # the lines as they came
    number: int | None  # this and the updates are unknown in version 1
    updates: bytes | None  # as acknowledged, so that no later release can change them
    stale: int = 0  # how many matches its events left stale; each takes an id after theirs
    deferred: list[bytes] = []  # a long body, which later entries take in a slice at a time
    resumes: int | None = None  # the entry that deferred the body of which this is a slice

    def to_bytes(self) -> bytes:
        return _FORMAT.dumps(self)

    def acknowledged(self) -> list[Message] | None:
        if self.updates is None:
            return None
        return msgpack.decode(zlib.decompress(self.updates), type=list[Message])


def pack(messages: Sequence[Message]) -> bytes:
    return zlib.compress(msgpack.encode(messages), 1)


def _from_version_1(entry: list[Any]) -> list[Any]:
    return [*entry, None, None]


_FORMAT = files.Format("entry", Entry, (_from_version_1,))


async def read(store: Store, after: int, until: int) -> AsyncIterator[Entry]:
    """Yield the entries numbered above `after`, up to `until` or the end of the journal."""
    while after < until and (page := await store.entries(after, min(until - after, _ENTRIES_A_READ))):
        for data in page:
            after += 1
            try:
                entry = _FORMAT.loads(data, f"entry {after} of the journal")
            except InputError as error:
                raise StoreError(str(error)) from None
            if entry.number not in (None, after):
                raise StoreError(f"entry {after} of the journal is damaged: it holds entry {entry.number}")
            yield entry
