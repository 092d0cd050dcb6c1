"""What a server keeps: the journal, which is the truth, and what is saved from it for quick reading."""

import zlib
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol

import msgspec

FORMAT_VERSION = 2
_CHECKSUM_DIGITS = 8

Row = tuple[int, bytes]  # a saved update: its id, and its checksum followed by its JSON


class StoreError(OSError):
    """The store cannot be used just now. Clients see the message, so it names no path or address."""


class DamageError(StoreError):
    """Something saved from the journal is not as it was written."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is damaged: restart the server, which rebuilds it from the journal")
        self.what = what


class _Named(msgspec.Struct):
    match: str


class Message(NamedTuple):
    """An update as it was sent."""

    id: int  # the place of its event among all the events in the journal, from 1
    match: str
    data: bytes

    @classmethod
    def of(cls, id: int, data: bytes) -> "Message":
        return cls(id, msgspec.json.decode(data, type=_Named).match, data)

    @classmethod
    def checked(cls, row: Row, match: str | None = None) -> "Message":
        """Return a saved update if it is whole, and of the match that was asked for."""
        id, saved = row
        data = saved[_CHECKSUM_DIGITS:]
        if saved.startswith(_checksum(id, data)) and match in (None, (message := cls.of(id, data)).match):
            return message
        raise DamageError(f"saved update {id}")

    def to_bytes(self) -> bytes:
        return _checksum(self.id, self.data) + self.data


def _checksum(id: int, data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(b"%d %b" % (id, data))


def is_correction(update: bytes) -> bool:
    """Whether an update, as JSON, is marked as corrected. In a team's name the quotes would be escaped."""
    return b',"corrected":true' in update


class Store(Protocol):
    """Any number of servers may share one. They compute the same checkpoints, so any may save them."""

    name: str  # fit to be shown
    version: int  # of its format, once it is open

    async def open(self, origin: bytes) -> bytes:
        """Return the starting point of the journal, which is `origin` if the store is new."""

    async def close(self) -> None: ...

    async def mark_upgraded(self) -> None: ...

    async def check(self) -> None:
        """Raise unless what is written now will last."""

    async def append(self, number: int, entry: bytes) -> bool:
        """Make an entry durable under this number, or return False if another server is ahead."""

    def turn(self) -> AbstractAsyncContextManager[object]:
        """Keep other servers from appending for a moment, so that a busy one cannot starve the rest."""

    async def length(self) -> int: ...

    async def entries(self, after: int, limit: int) -> list[bytes]: ...

    async def wait(self, length: int) -> None:
        """Return when the journal may have grown past this length."""

    async def save_messages(self, messages: Sequence[Message]) -> None: ...

    async def save_closed(self, match: str, data: bytes) -> None: ...

    async def save_checkpoint(self, data: bytes) -> None:
        """Call it last, once all that came before the checkpoint is saved."""

    async def forget(self, damaged: Sequence[int], last: int) -> None:
        """Drop the checkpoint, the closed matches, their index, and updates damaged or past an id."""

    async def checkpoint(self) -> bytes | None: ...

    async def rows(self, match: str | None, after: int, limit: int) -> list[Row]:
        """Return the saved updates of one match or of all, oldest first."""

    async def latest(self, match: str) -> Row | None: ...

    async def newest(self, before: int, limit: int) -> list[Row]:
        """Return each match's last saved update, newest first."""

    async def count(self, match: str, until: int) -> int:
        """Return how many of a match's updates are saved, up to an id."""

    async def closed(self, match: str) -> bytes | None: ...

    async def note(self, name: str) -> bytes | None:
        """Return a small value that does not follow from the journal."""

    async def put_note(self, name: str, value: bytes, *, replace: bool = True) -> bool:
        """Return whether it was written."""

    async def drop_note(self, name: str) -> None: ...
