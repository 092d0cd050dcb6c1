"""One server's fold of the journal. Replicas take the same entries in the same order, so they agree."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from xgstream.errors import InputError
from xgstream.events import Event
from xgstream.feeds.jsonl import parse_line
from xgstream.match.live import LiveMatch
from xgstream.server import audit, journal
from xgstream.server.board import Board, Shown
from xgstream.server.drafts import Draft, Stopwatch
from xgstream.server.journal import Entry
from xgstream.server.snapshots import SNAPSHOT, LongBody, Snapshot
from xgstream.server.store import DamageError, Message, Store, StoreError
from xgstream.server.viewers import Viewers
from xgstream.tracking.tracker import Tracker

_RETRY_SECONDS = 0.25
_MOST_CHECKPOINTS_BEHIND = 4  # past this, writers wait for the store, which bounds memory
_LOST = (
    "the journal has lost events that were acknowledged: restore the store from a backup, "
    "or stop every server and start one with --rebuild to go on without them"
)

# Each thread that has packed a checkpoint keeps that much memory, so only one does.
_PACKER = ThreadPoolExecutor(1, "checkpoint")

log = logging.getLogger("xgstream")


class Replica:
    def __init__(self, store: Store, checkpoint_every: int) -> None:
        self.store, self._checkpoint_every = store, checkpoint_every
        self.board = Board(store)
        self.viewers = Viewers(self.board)
        self.entries = 0  # of the journal, taken in so far
        self.backlog: dict[int, LongBody] = {}
        self.in_doubt = False  # whether the store has failed, and so may have lost the last entry
        self.lock = asyncio.Lock()  # on the tracker
        self._stamp = 0.0  # when the last entry was received
        self._updates = 0  # that all the entries gave
        self._recomputed = 0  # events of version 1 whose updates had not been saved
        self._closed: list[LiveMatch] = []
        self._saving: asyncio.Task[None] | None = None
        self._attempted = 0  # the position at the last try to save

    async def restore(self, origin: Tracker, *, rebuild: bool = False) -> None:
        """Check the whole store, resume from its checkpoint or else from the origin, and take in the rest."""
        self.tracker = origin
        await audit.upgrade(self.store)
        last = await audit.check_journal(self.store)
        try:
            if not rebuild and (data := await self.store.checkpoint()) is not None:
                await self._resume(SNAPSHOT.loads(data, "the checkpoint"))
        except (InputError, DamageError) as error:
            cause = f"{error.what} is damaged" if isinstance(error, DamageError) else error
            log.warning("%s: %s; rebuilding from the journal", self.store.name, cause)
            rebuild = True
        if not self.entries and ((damaged := await audit.damaged_updates(self.store)) or rebuild):
            await self.store.forget(damaged, last)
        self.tracker.on_close = self._closed.append
        await self.catch_up()
        if self._recomputed:
            log.warning(
                "%s: the last release had not saved the updates of %d events, so they are worked out anew",
                *(self.store.name, self._recomputed),
            )
        if self._recomputed or rebuild:
            await self.save()

    async def _resume(self, saved: Snapshot) -> None:
        tracker, board = Tracker.from_bytes(saved.tracker), self.board
        await self._check_holds(saved.entries, saved.stamp)
        self._updates = await audit.check_saved(self.store, saved)
        self.tracker, self.entries, self._stamp = tracker, saved.entries, saved.stamp
        self.backlog = saved.backlog
        board.shown = {id: Shown(tracker[id], *notes) for id, notes in saved.matches.items()}
        board.position = board.saved = self._attempted = saved.position

    async def fork(self) -> Tracker:
        """Return a tracker of the caller's own, which has taken in all that is durable."""
        async with self.lock:
            await self.refresh()
            return self.tracker.copy()

    async def events(self, match: str) -> list[Event]:
        """Return a match's events as they now stand."""
        async with self.lock:
            events = self.tracker.recall(match)
        if events:
            return events
        steps = (await self.board.rendered(match)).steps
        return [parse_line(event) for event, _ in steps if event]

    async def catch_up(self) -> None:
        """Take in all that any replica has acknowledged by now."""
        if self.in_doubt or await self.store.length() != self.entries:
            async with self.lock:
                await self.refresh()

    async def follow(self) -> None:
        """Keep up with the other replicas, for ever."""
        failing = False
        while True:
            try:
                await self.catch_up()
                if failing:
                    log.warning("%s works again", self.store.name)
                failing = False
                if self._checkpoint_is_due():  # it fell due while the last was being saved
                    async with self.lock:
                        await self._start_saving()
                await self.store.wait(self.entries)
            except StoreError as error:
                if not failing:
                    log.warning("%s: %s", self.store.name, error)
                failing = self.in_doubt = True
                await asyncio.sleep(_RETRY_SECONDS)

    async def refresh(self) -> bool:
        """Under the lock, take in new entries and return whether there were any."""
        known, length = self.entries, await self.store.length()
        if self.in_doubt:
            await self._check_holds(known, self._stamp)
            await self.store.check()
        async for entry in journal.read(self.store, known, length):
            await self._take(entry)
        self.in_doubt = self.entries != length
        if self.in_doubt:
            raise StoreError(_LOST)
        return length > known

    async def _check_holds(self, entries: int, stamp: float) -> None:
        last = [entry.received async for entry in journal.read(self.store, max(entries - 1, 0), entries)]
        if entries and last != [stamp]:
            raise StoreError(_LOST)

    async def _take(self, entry: Entry) -> None:
        """Take in an entry that another server, or an earlier run, has written."""
        lines = [line for post in entry.posts for line in post]
        draft, stopwatch = Draft(self.tracker, self.board, entry.received), Stopwatch()
        recorded = entry.acknowledged()
        sent = {it.id: it for it in (await self._saved(len(lines)) if recorded is None else recorded)}
        with self.tracker.transaction():
            for position, line in enumerate(lines, draft.position + 1):
                try:
                    if recorded is None and position not in sent:
                        before = len(draft.messages)
                        draft.take(parse_line(line))
                        self._recomputed += len(draft.messages) - before
                    else:
                        draft.retake(parse_line(line), sent)
                except InputError as error:  # the rules of the release that wrote it may have differed
                    draft.position = position
                    log.warning("event %d of the journal is left out: %s", position, error)
                await stopwatch.give_way()
            await draft.recall_revived()
        draft.messages += [message for message in recorded or () if message.id > draft.position]
        draft.position += entry.stale
        await self.publish(entry, draft, await _matches_of(entry.deferred))

    async def _saved(self, events: int) -> list[Message]:
        """Return the updates of the next events, which version 1 kept outside its journal."""
        return list(map(Message.checked, await self.store.rows(None, self.board.position, events)))

    async def publish(self, entry: Entry, draft: Draft, deferred_matches: frozenset[str]) -> None:
        """Show the next entry, which is durable."""
        board = self.board
        self.entries, self._stamp = self.entries + 1, entry.received
        self._updates += len(draft.messages)
        if entry.deferred:
            self.backlog[self.entries] = LongBody(entry.deferred, deferred_matches)
        elif entry.resumes:
            body = self.backlog[entry.resumes]
            body.done += len(entry.posts[0])
            if body.done == len(body.lines):
                del self.backlog[entry.resumes]
        board.add(draft.position, draft.messages, draft.shown)
        self.viewers.send(draft.messages)
        while self._closed:
            match = self._closed.pop(0)
            if (id := match.header.match) not in self.tracker:
                board.shown[id] = Shown(match, board.shown[id].began if id in board.shown else 0, None)
        if self._checkpoint_is_due():
            await self._start_saving()

    def _checkpoint_is_due(self) -> bool:
        behind = (self.board.position - self._attempted) // self._checkpoint_every
        return behind >= (_MOST_CHECKPOINTS_BEHIND if self._saving and not self._saving.done() else 1)

    async def _start_saving(self) -> None:
        if self._saving:
            await self._saving
        board, self._attempted, tracker = (
            self.board,
            self.board.position,
            self.tracker.copy(),
        )
        matches = {id: (it.began, it.received) for id, it in board.shown.items() if it.received is not None}
        backlog = {number: replace(body) for number, body in self.backlog.items()}
        snapshot = Snapshot(self.entries, board.position, self._stamp, matches, b"", self._updates, backlog)
        unsaved = board.unsaved()

        def packed() -> bytes:
            return SNAPSHOT.dumps(replace(snapshot, tracker=tracker.to_bytes()))

        async def save() -> None:
            try:
                await board.save(await asyncio.wrap_future(_PACKER.submit(packed)), *unsaved)
            except Exception as error:  # the journal is whole, so writes can go on
                log.warning("no checkpoint was saved, so the next start will be slower: %s", error)

        self._saving = asyncio.create_task(save())

    async def save(self) -> None:
        """Leave a checkpoint, so that the next start has nothing to replay."""
        async with self.lock:
            if self.board.position > self._attempted:
                await self._start_saving()
        if self._saving:
            await asyncio.shield(self._saving)


async def _matches_of(lines: list[bytes]) -> frozenset[str]:
    matches, stopwatch = set(), Stopwatch()
    for line in lines:
        matches.add(Message.of(0, line).match)
        await stopwatch.give_way()
    return frozenset(matches)
