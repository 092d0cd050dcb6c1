"""Server-Sent Events. Writers never wait for a viewer: one who falls behind reads from the store."""

import asyncio
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import contextmanager

from xgstream.server.board import Board
from xgstream.server.store import Message

_INBOX_SIZE = 256
_KEEP_ALIVE_SECONDS = 15


class _Inbox:
    def __init__(self) -> None:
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
        """Proxies drop a connection that says nothing."""
        while True:
            await asyncio.sleep(_KEEP_ALIVE_SECONDS)
            self._stir()

    def dismiss(self) -> None:
        self._dismissed = True
        self._stir()

    def _stir(self) -> None:
        for inboxes in self._inboxes.values():
            for inbox in inboxes:
                inbox.stirred.set()

    @contextmanager
    def _inbox(self, match: str | None) -> Iterator[_Inbox]:
        inbox, others = _Inbox(), self._inboxes.setdefault(match, set())
        others.add(inbox)
        try:
            yield inbox
        finally:
            others.remove(inbox)
            if not others:
                del self._inboxes[match]

    async def stream(self, match: str | None, after: int) -> AsyncGenerator[bytes]:
        """Yield every update that follows an id, once and in order, as the text of an event stream."""
        yield b"retry: 1000\n\n"
        while not self._dismissed:
            with self._inbox(match) as inbox:  # first, so that nothing slips between the past and the present
                async for page in self._board.history(match, after):
                    yield _text(page)
                    after = page[-1].id
                    await asyncio.sleep(0)  # a quick reader of a long past must not keep the loop to itself
                while not (inbox.overflowed or self._dismissed):
                    await inbox.stirred.wait()
                    inbox.stirred.clear()
                    page = [message for message in inbox.messages if message.id > after]
                    inbox.messages = []
                    yield _text(page) or b": keep-alive\n\n"
                    after = page[-1].id if page else after


def _text(messages: list[Message]) -> bytes:
    return b"".join(b"id: %d\ndata: %b\n\n" % (message.id, message.data) for message in messages)
