"""One server's fold of the journal. Replicas take the same entries in the same order, so they agree."""

import asyncio
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec import Struct, json

from xgstream.errors import InputError
from xgstream.match.live import LiveMatch
from xgstream.server import journal
from xgstream.server.board import Board, Shown
from xgstream.server.journal import Post
from xgstream.server.store import Message, Store, StoreError
from xgstream.server.viewers import Viewers
from xgstream.storage import files
from xgstream.tracking.tracker import Tracker

_TURN_SECONDS = 0.005  # for which a long post may keep viewers and readers waiting
_RETRY_SECONDS = 0.25
_LOST = (
    "the journal has lost events that were acknowledged: restore the store from a backup, "
    "or stop every server and start one with --rebuild to go on without them"
)

log = logging.getLogger("xgstream")
_encode = json.Encoder().encode


class RefusedError(Exception):
    """The tracker would not take an event, so its whole post is undone."""

    def __init__(self, post: Post, index: int, cause: Exception) -> None:
        self.post, self.index, self.cause = post, index, cause


class _OvertakenError(Exception):
    """Another replica's entry reached the journal before ours."""

    def __init__(self, number: int) -> None:
        self.number = number


class _Checkpoint(Struct):
    entries: int
    position: int
    stamp: float
    matches: dict[str, tuple[int, float | None]]  # began and received, as in Shown
    tracker: bytes


@dataclass
class _Draft:
    """What an entry's posts have done so far, which nobody sees until it is durable."""

    received: float
    position: int
    messages: list[Message] = field(default_factory=list)
    shown: dict[str, Shown] = field(default_factory=dict)


_SNAPSHOT = files.Format("snapshot", _Checkpoint)


class Replica:
    def __init__(self, store: Store, checkpoint_every: int) -> None:
        self.store, self._checkpoint_every = store, checkpoint_every
        self.board = Board(store)
        self.viewers = Viewers(self.board)
        self.entries = 0  # of the journal, taken in so far
        self._stamp = 0.0  # when the last of them was received
        self._in_doubt = False  # whether the store has failed, and so may have lost that entry
        self.lock = asyncio.Lock()  # on the tracker
        self._closed: list[LiveMatch] = []
        self._saving: asyncio.Task[None] | None = None
        self._attempted = 0  # the position at the last try to save

    async def restore(self, origin: Tracker) -> None:
        """Resume from the checkpoint, or failing that from the origin, and take in the rest."""
        self._tracker, board = origin, self.board
        try:
            if (data := await self.store.checkpoint()) is not None:
                saved = _SNAPSHOT.loads(data, "the checkpoint")
                tracker = Tracker.from_bytes(saved.tracker)
                await self._check_holds(saved.entries, saved.stamp)
                self._tracker, self.entries, self._stamp = tracker, saved.entries, saved.stamp
                board.shown = {id: Shown(tracker[id], *notes) for id, notes in saved.matches.items()}
                board.position = board.saved = self._attempted = saved.position
        except InputError as error:
            log.warning("%s; rebuilding from the journal", error)
        self._tracker.on_close = self._closed.append
        await self.catch_up()

    async def model(self) -> bytes:
        async with self.lock:
            return self._tracker.model.to_bytes()

    async def catch_up(self) -> None:
        """Take in all that any replica has acknowledged by now."""
        if self._in_doubt or await self.store.length() != self.entries:
            async with self.lock:
                await self._refresh()

    async def follow(self) -> None:
        """Keep up with the other replicas, for ever."""
        failing = False
        while True:
            try:
                await self.catch_up()
                if failing:
                    log.warning("%s works again", self.store.name)
                failing = False
                await self.store.wait(self.entries)
            except StoreError as error:
                if not failing:
                    log.warning("%s: %s", self.store.name, error)
                failing = self._in_doubt = True
                await asyncio.sleep(_RETRY_SECONDS)

    async def commit(self, posts: Sequence[Post]) -> list[RefusedError]:
        """Make the posts durable as one entry, then show them; or raise and change nothing.

        They are tried out first, so what is refused stays out of the journal. Only if another replica
        gets in between can a journalled post be refused, by every replica alike; those are returned.
        """
        async with self.lock:
            try:
                if self._in_doubt:
                    await self._refresh()
                try:
                    return await self._write(posts)
                except RefusedError:
                    if not await self._refresh():
                        raise
                    return await self._write(posts)  # another replica may have announced its match
            except StoreError:
                self._in_doubt = True
                raise

    async def _write(self, posts: Sequence[Post]) -> list[RefusedError]:
        entry = journal.Entry(time.time(), [post.lines for post in posts])
        draft = _Draft(entry.received, self.board.position)
        try:
            with self._tracker.transaction():
                await self._apply(posts, draft)
                if (number := await self.store.append(entry.to_bytes())) != self.entries + 1:
                    raise _OvertakenError(number)
        except _OvertakenError as overtaken:
            await self._read_on(overtaken.number - 1)
            return await self._take(entry.received, posts)
        await self._publish(draft)
        return []

    async def _refresh(self) -> bool:
        """Return whether the journal held anything new."""
        known, length = self.entries, await self.store.length()
        if self._in_doubt:
            await self._check_holds(known, self._stamp)
        await self._read_on(length)
        self._in_doubt = False
        return length > known

    async def _check_holds(self, entries: int, stamp: float) -> None:
        last = [entry.received async for entry in journal.read(self.store, max(entries - 1, 0), entries)]
        if entries and last != [stamp]:
            raise StoreError(_LOST)

    async def _read_on(self, until: int) -> None:
        async for entry in journal.read(self.store, self.entries, until):
            await self._take(entry.received, entry.parsed())
        if self.entries != until:
            self._in_doubt = True
            raise StoreError(_LOST)

    async def _take(self, received: float, posts: Sequence[Post]) -> list[RefusedError]:
        """Take in the next entry of the journal."""
        refusals: list[RefusedError] = []
        while True:
            draft = _Draft(received, self.board.position)
            try:
                with self._tracker.transaction():
                    await self._apply(posts, draft, [refusal.post for refusal in refusals])
            except RefusedError as refusal:
                if not isinstance(refusal.cause, InputError):
                    raise refusal.cause from None  # another replica may not have met it, so never skip it
                refusals.append(refusal)
            else:
                await self._publish(draft)
                return refusals

    async def _apply(self, posts: Sequence[Post], draft: _Draft, skipped: Sequence[Post] = ()) -> None:
        tracker, turn = self._tracker, time.perf_counter()
        for post in posts:
            before = len(draft.messages)
            for index, event in enumerate(post.events):
                draft.position += 1
                if post in skipped:
                    continue
                try:
                    update = tracker.update(event)
                except Exception as error:
                    raise RefusedError(post, index, error) from error
                id = event.match
                if update:
                    draft.messages.append(Message(draft.position, id, _encode(update)))
                if id in tracker:  # else it was a repeat for a closed match
                    new = update and update.type == "match" and not update.corrected
                    began = draft.position if new else (draft.shown.get(id) or self.board.shown[id]).began
                    draft.shown[id] = Shown(tracker[id], began, draft.received)
                if time.perf_counter() - turn > _TURN_SECONDS:
                    await asyncio.sleep(0)
                    turn = time.perf_counter()
            post.updates = len(draft.messages) - before

    async def _publish(self, draft: _Draft) -> None:
        board = self.board
        self.entries, self._stamp = self.entries + 1, draft.received
        board.add(draft.position, draft.messages, draft.shown)
        self.viewers.send(draft.messages)
        while self._closed:
            if (id := self._closed.pop().header.match) not in self._tracker:
                board.shown[id] = board.shown[id]._replace(received=None)
        if board.position - self._attempted >= self._checkpoint_every:
            await self._start_saving()

    async def _start_saving(self) -> None:
        if self._saving:
            await self._saving  # holds writers back if they outrun the store, which bounds memory
        board, self._attempted = self.board, self.board.position
        matches = {id: (it.began, it.received) for id, it in board.shown.items() if id in self._tracker}
        saved = _Checkpoint(self.entries, board.position, self._stamp, matches, self._tracker.to_bytes())
        unsaved = board.unsaved()

        async def save() -> None:
            try:
                await board.save(await asyncio.to_thread(_SNAPSHOT.dumps, saved), *unsaved)
            except Exception as error:  # the journal is whole, so writes can go on
                log.warning("no checkpoint was saved, so the next start will be slower: %s", error)

        self._saving = asyncio.create_task(save())

    async def save(self) -> None:
        """Leave a checkpoint, so that the next start has nothing to replay."""
        async with self.lock:
            if self.board.position > self._attempted:
                await self._start_saving()
            if self._saving:
                await self._saving
