"""What the events of one journal entry do, which nobody sees until the entry is durable."""

import asyncio
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

from msgspec import json

from xgstream.events import Event, Match
from xgstream.server.board import Board, Shown, UnknownMatchError
from xgstream.server.store import Message, is_correction
from xgstream.tracking.tracker import Tracker
from xgstream.updates import Update

_TURN_SECONDS = 0.005  # for which a long piece of work may keep viewers and readers waiting

_encode = json.Encoder().encode


class Stopwatch:
    def __init__(self) -> None:
        self._started = self._turn_started = time.perf_counter()

    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    async def give_way(self) -> None:
        """Let the event loop serve others, if they have waited long enough."""
        if time.perf_counter() - self._turn_started > _TURN_SECONDS:
            await asyncio.sleep(0)
            self._turn_started = time.perf_counter()


class Draft:
    def __init__(self, tracker: Tracker, board: Board, received: float) -> None:
        self._tracker, self._board, self.received = tracker, board, received
        self.position = board.position
        self.messages: list[Message] = []
        self.shown: dict[str, Shown] = {}

    def take(self, event: Event) -> None:
        """Take in the next event and work out its update. One that is refused still uses up its id."""
        self.position += 1
        update = self._tracker.update(event)
        self._show(event, Message(self.position, event.match, _encode(update)) if update else None)

    def retake(self, event: Event, acknowledged: Mapping[int, Message]) -> None:
        """Take in the next event, whose update stays as it was first sent."""
        self.position += 1
        try:
            self._tracker.apply(event)
        finally:
            self._show(event, acknowledged.get(self.position))

    def add_stale(self, updates: Iterable[Update]) -> int:
        """Give an id to each match that has fallen silent, and return how many there are."""
        silent = {update.match: update for update in updates if update.match not in self._tracker}
        for update in silent.values():
            self.position += 1
            self.messages.append(Message(self.position, update.match, _encode(update)))
        return len(silent)

    async def recall_revived(self) -> None:
        """A match that is back in memory carries on from the first update that it had before."""
        for id, shown in self.shown.items():
            if not shown.began:
                with suppress(UnknownMatchError):
                    self.shown[id] = shown._replace(began=await self._board.began(id))

    def _show(self, event: Event, message: Message | None) -> None:
        id = event.match
        if message:
            self.messages.append(message)
        if id in self._tracker:  # else it was a repeat for a closed match
            before = self.shown.get(id) or self._board.shown.get(id)
            opens = isinstance(event, Match) and message and not is_correction(message.data)
            began = self.position if opens else before.began if before else 0
            self.shown[id] = Shown(self._tracker[id], began, self.received)
