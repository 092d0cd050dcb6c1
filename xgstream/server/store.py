"""What a server keeps: the journal, which is the truth, and checkpoints of what follows from it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

FORMAT_VERSION = 1


class StoreError(OSError):
    """The store cannot be used just now. Clients see the message, so it names no path or address."""


class Message(NamedTuple):
    """An update as it was sent."""

    id: int  # the place of its event among all the events in the journal, from 1
    match: str
    data: bytes


class Store(Protocol):
    """Any number of servers may share one. They compute the same checkpoints, so any may save them."""

    name: str  # fit to be shown

    async def open(self, origin: bytes) -> bytes:
        """Return the starting point of the journal, which is `origin` if the store is new."""

    async def close(self) -> None: ...

    async def append(self, entry: bytes) -> int:
        """Add an entry to the journal, and return its number once it is durable."""

    async def length(self) -> int: ...

    async def entries(self, after: int, limit: int) -> list[bytes]: ...

    async def wait(self, length: int) -> None:
        """Return when the journal may have grown past this length."""

    async def save_messages(self, messages: Sequence[Message]) -> None: ...

    async def save_closed(self, match: str, data: bytes) -> None: ...

    async def save_checkpoint(self, data: bytes) -> None:
        """Call it last, once all that came before the checkpoint is saved."""

    async def forget(self) -> None:
        """Drop all that was saved, and keep the journal."""

    async def checkpoint(self) -> bytes | None: ...

    async def messages(self, match: str | None, after: int, limit: int) -> list[Message]:
        """Return the saved updates of one match or of all, oldest first."""

    async def latest(self, match: str) -> Message | None: ...

    async def newest(self, before: int, limit: int) -> list[Message]:
        """Return each match's last saved update, newest first."""

    async def closed(self, match: str) -> bytes | None: ...
