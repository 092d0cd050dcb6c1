"""Writing to the journal. Events are tried out first, so what is refused stays out of it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from typing import TypeVar

from xgstream.errors import InputError
from xgstream.feeds.jsonl import parse_line
from xgstream.server import journal
from xgstream.server.drafts import Draft, Stopwatch
from xgstream.server.journal import Entry, Post
from xgstream.server.replica import Replica
from xgstream.server.store import Message, StoreError

COMMIT_SECONDS = 0.04  # about the longest that one commit may keep the next waiting
_ADOPT_SECONDS = 1.0

Outcome = TypeVar("Outcome")
log = logging.getLogger("xgstream")


class RefusedError(Exception):
    """A post was not taken, and nothing of it is kept. `index` is that of the event at fault."""

    def __init__(self, post: Post, index: int, cause: Exception) -> None:
        self.post, self.index, self.cause = post, index, cause


class TooLongError(Exception):
    """The post would hold up other matches, so it must go in by slices."""


class BusyError(Exception):
    """One of the post's matches is in a long body, which goes first."""


class _OvertakenError(Exception):
    """Another server's entry reached the journal before ours."""


class Committer:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._rehearsing: list[frozenset[str]] = []  # the matches of long bodies that are not yet durable

    async def commit(self, posts: Sequence[Post]) -> list[list[Message]]:
        """Make as many posts durable as there is time for, and return each one's updates."""

        async def fill(draft: Draft, entry: Entry) -> list[list[Message]]:
            updates, stopwatch = [], Stopwatch()
            for post in posts:
                before, deadline = len(draft.messages), stopwatch.elapsed() + COMMIT_SECONDS
                for index, event in enumerate(post.events):
                    try:
                        if self._is_busy(event.match):
                            raise BusyError
                        if index and stopwatch.elapsed() > deadline:
                            raise TooLongError
                        draft.take(event)
                    except Exception as error:
                        raise RefusedError(post, index, error) from error
                    await stopwatch.give_way()
                entry.posts.append(post.lines)
                updates.append(draft.messages[before:])
                if stopwatch.elapsed() > COMMIT_SECONDS:
                    break
            return updates

        return await self._write(fill)

    async def commit_in_slices(self, post: Post) -> list[Message]:
        """Rehearse a long post, make it durable as a whole, then take it in between other commits."""
        matches, replica = frozenset(event.match for event in post.events), self._replica

        async def defer(_: Draft, entry: Entry) -> int:
            entry.deferred = post.lines
            return replica.entries + 1

        if any(map(self._is_busy, matches)):
            raise RefusedError(post, 0, BusyError())
        self._rehearsing.append(matches)
        try:
            await self._rehearse(post)
            number = await self._write(defer, matches)
        finally:
            self._rehearsing.remove(matches)
        updates, refusals = list[Message](), list[tuple[int, InputError]]()
        while number in replica.backlog:
            updates += await self._next_slice(number, refusals)
        if refusals:  # another match's post, sent meanwhile, has ruled it out
            index, error = refusals[0]
            raise RefusedError(post, index, type(error)(f"{error} (the body's other lines were kept)"))
        return updates

    async def finish_abandoned(self) -> None:
        """For ever, take in the rest of any long body whose server has stopped."""
        backlog = self._replica.backlog
        while True:
            before = {number: body.done for number, body in backlog.items()}
            await asyncio.sleep(_ADOPT_SECONDS)
            with suppress(StoreError):
                await self.finish([it for it, body in backlog.items() if body.done == before.get(it)])

    async def finish(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            refusals: list[tuple[int, InputError]] = []
            while number in self._replica.backlog:
                await self._next_slice(number, refusals)
            for index, error in refusals:
                log.warning("event %d of the body in entry %d is left out: %s", index + 1, number, error)

    def _is_busy(self, match: str) -> bool:
        long_bodies = (*self._rehearsing, *(body.matches for body in self._replica.backlog.values()))
        return any(match in matches for matches in long_bodies)

    async def _rehearse(self, post: Post) -> None:
        tracker, stopwatch = await self._replica.fork(), Stopwatch()
        for index, event in enumerate(post.events):
            try:
                tracker.apply(event)
            except Exception as error:
                raise RefusedError(post, index, error) from error
            await stopwatch.give_way()

    async def _next_slice(self, number: int, refusals: list[tuple[int, InputError]]) -> list[Message]:
        async def fill(draft: Draft, entry: Entry) -> tuple[list[Message], list[tuple[int, InputError]]]:
            refused, stopwatch = [], Stopwatch()
            if body := self._replica.backlog.get(number):  # unless another server has just finished it
                for index in range(body.done, len(body.lines)):
                    try:
                        draft.take(parse_line(body.lines[index]))
                    except InputError as error:
                        refused.append((index, error))
                    await stopwatch.give_way()
                    if stopwatch.elapsed() > COMMIT_SECONDS / 2:
                        break
                entry.posts, entry.resumes = [body.lines[body.done : index + 1]], number
            return draft.messages, refused

        updates, refused = await self._write(fill)
        refusals += refused
        await asyncio.sleep(0)
        return updates

    async def _write(
        self, fill: Callable[[Draft, Entry], Awaitable[Outcome]], deferred: frozenset[str] = frozenset()
    ) -> Outcome:
        """Fill in the next entry, make it durable and show it; or raise and change nothing."""
        replica, overtaken = self._replica, False
        async with replica.lock:
            while True:
                try:
                    async with replica.store.turn() if overtaken else nullcontext():
                        if overtaken or replica.in_doubt:
                            await replica.refresh()
                        entry = Entry(time.time(), [], replica.entries + 1, None)
                        draft = Draft(replica.tracker, replica.board, entry.received)
                        with replica.tracker.transaction() as pending:
                            outcome = await fill(draft, entry)
                            await draft.recall_revived()
                            entry.stale = draft.add_stale(pending.stale)
                            entry.updates = journal.pack(draft.messages)
                            if not await replica.store.append(replica.entries + 1, entry.to_bytes()):
                                raise _OvertakenError
                    await replica.publish(entry, draft, deferred)
                    return outcome
                except _OvertakenError:
                    overtaken = True
                except RefusedError as refusal:
                    # Another server may have announced the post's match.
                    if overtaken or not isinstance(refusal.cause, InputError) or not await replica.refresh():
                        raise
                    overtaken = True
                except StoreError:
                    replica.in_doubt = True
                    raise
