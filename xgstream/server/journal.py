"""The journal: one checksummed entry for each commit."""

from collections.abc import AsyncIterator

from msgspec import Struct

from xgstream import storage
from xgstream.server.store import Store

_ENTRIES_A_READ = 32


class Entry(Struct, array_like=True):
    received: float  # seconds since 1970; only ever shown, so the same events still give the same updates
    posts: list[list[bytes]]  # the lines of each request, which stand or fall together

    def to_bytes(self) -> bytes:
        return storage.dumps("entry", self)


async def read(store: Store, after: int, until: int) -> AsyncIterator[Entry]:
    """Yield the entries numbered above `after`, up to `until` or the end of the journal."""
    while after < until and (page := await store.entries(after, min(until - after, _ENTRIES_A_READ))):
        for data in page:
            after += 1
            yield storage.loads("entry", data, Entry, f"entry {after} of the journal")
