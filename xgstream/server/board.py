"""What readers see: only what is durable. The part since the last checkpoint is in memory."""

import asyncio
import bisect
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from msgspec import json

from xgstream.errors import InputError
from xgstream.events import Match
from xgstream.match.live import LiveMatch
from xgstream.server.amendments import latest_corrections
from xgstream.server.reports import Rendered
from xgstream.server.store import DamageError, Message, Store

_PAGE = 128
_RENDERED_KEPT = 64
_HEADERS_KEPT = 4000


class UnknownMatchError(LookupError):
    def __init__(self, match: str) -> None:
        super().__init__(f"there is no match {match[:200]!r}")


class Shown(NamedTuple):
    match: LiveMatch  # never changed, as the tracker's transactions work on copies
    began: int  # the id of its first update; an earlier match may have had the same id
    received: float | None  # when its newest event came; None once it has left the tracker's memory


def opened_report(match: str, data: bytes) -> Rendered:
    with suppress(InputError):
        rendered = Rendered.from_bytes(data)
        if Message.of(0, rendered.match).match == match:
            return rendered
    raise DamageError(f"the saved report of match {match!r}")


class Board:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.shown: dict[str, Shown] = {}  # the tracker's matches, and those closed but not yet saved
        self.position = 0  # the events in the journal so far
        self.saved = 0  # the store has the updates of this many
        self._unsaved: list[Message] = []
        self._latest: dict[str, Message] = {}  # among the unsaved
        self._rendered: dict[tuple[LiveMatch, int, bool], asyncio.Future[Rendered]] = {}
        self._headers: dict[tuple[str, int], bytes] = {}  # of closed matches, by id and latest update

    def add(self, position: int, messages: list[Message], shown: dict[str, Shown]) -> None:
        self.position = position
        self._unsaved += messages
        self._latest.update((message.match, message) for message in messages)
        self.shown.update(shown)

    async def save(
        self, checkpoint: bytes, position: int, messages: list[Message], closed: dict[str, Shown]
    ) -> None:
        """Hand all up to this position to the store, a little at a time, and let go of it."""
        for start in range(0, len(messages), _PAGE):
            await self.store.save_messages(messages[start : start + _PAGE])
            await asyncio.sleep(0.001)  # for the requests that gathered meanwhile
        for id, shown in closed.items():
            rendered = await asyncio.to_thread(Rendered.of, shown.match, shown.began)
            await self.store.save_closed(id, rendered.to_bytes())
        await self.store.save_checkpoint(checkpoint)
        self.saved, self._unsaved = position, self._unsaved[len(messages) :]
        self._latest = {message.match: message for message in self._unsaved}
        self.shown = {id: it for id, it in self.shown.items() if it is not closed.get(id)}

    def unsaved(self) -> tuple[int, list[Message], dict[str, Shown]]:
        closed = {id: it for id, it in self.shown.items() if it.received is None}
        return self.position, list(self._unsaved), closed

    async def latest(self, match: str) -> Message:
        if found := self._latest.get(match):
            return found
        if row := await self.store.latest(match):
            return Message.checked(row, match)
        raise UnknownMatchError(match)

    async def newest(self, before: int, limit: int) -> list[Message]:
        """Return the last update of each match, newest first."""
        recent = dict(self._latest)
        stored = map(Message.checked, await self.store.newest(before, limit + len(recent)))
        every = {message.match: message for message in stored} | recent
        return sorted((message for message in every.values() if message.id < before), reverse=True)[:limit]

    async def newest_unfinished(self, before: int, limit: int) -> list[Message]:
        """Do the same for the matches in memory that have not ended."""
        latest = [await self.latest(header.match) for header in await self.unfinished()]
        return sorted((message for message in latest if message.id < before), reverse=True)[:limit]

    async def history(self, match: str | None, after: int) -> AsyncIterator[list[Message]]:
        """Yield, a page at a time, the updates of one match or of all that follow an id."""
        while after < self.position:
            if after < (end := self.saved):
                page = [Message.checked(row, match) for row in await self.store.rows(match, after, _PAGE)]
            else:
                start = bisect.bisect(self._unsaved, after, key=lambda message: message.id)
                wanted = (it for it in islice(self._unsaved, start, None) if match in (None, it.match))
                page, end = list(islice(wanted, _PAGE)), self.position
            if page:
                yield page
            after = page[-1].id if len(page) == _PAGE else max([end, *(message.id for message in page)])

    async def began(self, match: str) -> int:
        return (self.shown.get(match) or await self.rendered(match)).began

    async def rendered(self, match: str, every_clock: bool = True) -> Rendered:
        if shown := self.shown.get(match):
            # Every viewer of a match asks at the same moment, and they share the work.
            key = shown.match, shown.began, every_clock
            work = self._rendered.pop(key, None)
            work = self._rendered[key] = work or asyncio.ensure_future(asyncio.to_thread(Rendered.of, *key))
            if len(self._rendered) > _RENDERED_KEPT:
                del self._rendered[next(iter(self._rendered))]
            return await asyncio.shield(work)
        if data := await self.store.closed(match):
            return opened_report(match, data)
        raise UnknownMatchError(match)

    async def report(self, match: str) -> bytes:
        shown, position = self.shown.get(match), self.position
        rendered = await self.rendered(match, every_clock=False)
        pages = self.history(match, rendered.began - 1)
        sent = (message.data async for page in pages for message in page if message.id <= position)
        age = max(time.time() - shown.received, 0.0) if shown and shown.received else None
        return rendered.report(await latest_corrections(sent), age)

    async def header(self, latest: Message) -> bytes:
        """Return the `match` event, as JSON, of the match whose latest update this is."""
        if shown := self.shown.get(latest.match):
            return json.encode(shown.match.header)
        key = latest.match, latest.id
        header = self._headers[key] = self._headers.pop(key, b"") or (await self.rendered(key[0])).match
        if len(self._headers) > _HEADERS_KEPT:
            del self._headers[next(iter(self._headers))]
        await asyncio.sleep(0)
        return header

    async def unfinished(self) -> list[Match]:
        return [shown.match.header for shown in self.shown.values() if not shown.match.log.end]
