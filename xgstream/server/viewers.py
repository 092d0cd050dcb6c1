"""Server-Sent Events. Writers never wait for a viewer: one who falls behind reads from the store."""

import asyncio
import itertools
import time
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing, contextmanager

from msgspec import json

from xgstream.server.board import Board
from xgstream.server.store import Message, StoreError

_INBOX_SIZE = 256
_KEEP_ALIVE_SECONDS = 15
_BEAT_SECONDS = 1.5


class _Inbox:
    def __init__(self, beats: bool) -> None:
        self.beats = beats
        self.messages: list[Message] = []
        self.overflowed = False
        self.stirred = asyncio.Event()


class Viewers:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._inboxes: dict[str | None, set[_Inbox]] = {}  # by match; None follows every match
        self._dismissed = False

    def __len__(self) -> int:
        return sum(map(len, self._inboxes.values()))

    def send(self, messages: Iterable[Message]) -> None:
        for message in messages:
            for inbox in (*self._inboxes.get(message.match, ()), *self._inboxes.get(None, ())):
                if len(inbox.messages) < _INBOX_SIZE:
                    inbox.messages.append(message)
                    inbox.stirred.set()
                else:
                    inbox.overflowed = True

    async def keep_alive(self) -> None:
        """Proxies drop a connection that says nothing, and a page must soon tell a hung server."""
        for beat in itertools.count(1):
            await asyncio.sleep(_BEAT_SECONDS)
            self._stir(everyone=beat % round(_KEEP_ALIVE_SECONDS / _BEAT_SECONDS) == 0)

    def dismiss(self) -> None:
        self._dismissed = True
        self._stir(everyone=True)

    def _stir(self, everyone: bool) -> None:
        for inboxes in self._inboxes.values():
            for inbox in inboxes:
                if everyone or inbox.beats:
                    inbox.stirred.set()

    @contextmanager
    def _inbox(self, match: str | None, beats: bool) -> Iterator[_Inbox]:
        inbox, others = _Inbox(beats), self._inboxes.setdefault(match, set())
        others.add(inbox)
        try:
            yield inbox
        finally:
            others.remove(inbox)
            if not others:
                del self._inboxes[match]

    async def pages(
        self, match: str | None, after: int, beats: bool = False
    ) -> AsyncGenerator[list[Message]]:
        """Yield every update that follows an id, once and in order, and an empty page after a silence."""
        while not self._dismissed:
            with self._inbox(match, beats) as inbox:  # first, so that nothing slips between past and present
                async for page in self._board.history(match, after):
                    yield page
                    after = page[-1].id
                    await asyncio.sleep(0)  # a quick reader of a long past must not keep the loop to itself
                while not (inbox.overflowed or self._dismissed):
                    await inbox.stirred.wait()
                    inbox.stirred.clear()
                    page = [message for message in inbox.messages if message.id > after]
                    inbox.messages = []
                    yield page
                    after = page[-1].id if page else after

    async def stream(self, match: str | None, after: int, beats: bool) -> AsyncGenerator[bytes]:
        """Yield the same as the text of an event stream. Scripts cannot see comments, but can see beats."""
        yield b"retry: 1000\n\n"
        try:
            async with aclosing(self.pages(match, after, beats)) as pages:
                async for page in pages:
                    beat = b"event: beat\ndata: %d\n\n" % (1000 * time.monotonic()) if beats else b""
                    yield _text(page) + beat or b": keep-alive\n\n"
        except StoreError as error:  # too late for a status; the viewer will reconnect
            yield b"event: failure\ndata: %b\n\n" % json.encode({"error": str(error)})


def _text(messages: list[Message]) -> bytes:
    return b"".join(b"id: %d\ndata: %b\n\n" % (message.id, message.data) for message in messages)
