"""The journal: one checksummed entry for each commit."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from msgspec import Struct

from xgstream.errors import InputError
from xgstream.events import Event
from xgstream.feeds.jsonl import parse_line
from xgstream.server.store import Store, StoreError
from xgstream.storage import files

_ENTRIES_A_READ = 32


@dataclass(eq=False)
class Post:
    """The events of one request, which stand or fall together."""

    lines: list[bytes]
    events: list[Event]
    updates: int = 0  # that they gave


class Entry(Struct, array_like=True):
    received: float  # seconds since 1970; no update depends on it
    posts: list[list[bytes]]  # the lines as they came

    def to_bytes(self) -> bytes:
        return _FORMAT.dumps(self)

    def parsed(self) -> list[Post]:
        return [Post(lines, [*map(parse_line, lines)]) for lines in self.posts]


_FORMAT = files.Format("entry", Entry)


async def read(store: Store, after: int, until: int) -> AsyncIterator[Entry]:
    """Yield the entries numbered above `after`, up to `until` or the end of the journal."""
    while after < until and (page := await store.entries(after, min(until - after, _ENTRIES_A_READ))):
        for data in page:
            after += 1
            try:
                yield _FORMAT.loads(data, f"entry {after} of the journal")
            except InputError as error:
                raise StoreError(str(error)) from None
