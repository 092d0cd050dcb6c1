"""Bodies in, commits out. The requests that arrive during one commit share the next."""

import asyncio
import codecs
from collections import deque
from itertools import islice
from typing import NamedTuple

from xgstream.errors import InputError, LimitError
from xgstream.feeds.jsonl import parse_line
from xgstream.server.commits import BusyError, Committer, RefusedError, TooLongError
from xgstream.server.drafts import Stopwatch
from xgstream.server.journal import Post
from xgstream.server.replica import Replica
from xgstream.server.store import Message

MAX_LINES = 50_000
_POSTS_A_COMMIT = 128
_SURELY_LONG = 1000  # events
_BUSY_SECONDS = 0.02


class Accepted(NamedTuple):
    events: int
    updates: list[Message]


def _at(number: int, error: InputError) -> InputError:
    return type(error)(f"line {number}: {error}")


class Intake:
    def __init__(self, replica: Replica) -> None:
        self.committer = Committer(replica)
        self._waiting: deque[Post] = deque()
        self._outcomes: dict[Post, asyncio.Future[list[Message] | Exception]] = {}
        self._stirred = asyncio.Event()

    async def post(self, body: bytes) -> Accepted:
        """Return once all of a JSON Lines body is durable and shown, or raise naming the line."""
        lines = body.removeprefix(codecs.BOM_UTF8).rstrip().split(b"\n", MAX_LINES)
        if len(lines) > MAX_LINES:
            raise LimitError(f"the body has more than the limit of {MAX_LINES:,} lines: send it in parts")
        post, numbers, stopwatch = Post([], []), [], Stopwatch()
        for number, line in enumerate(lines, 1):
            if line := line.strip():
                try:
                    post.events.append(parse_line(line))
                except InputError as error:
                    raise _at(number, error) from None
                post.lines.append(line)
                numbers.append(number)
            await stopwatch.give_way()

        is_long = len(numbers) > _SURELY_LONG
        while numbers:
            try:
                updates = await (self.committer.commit_in_slices(post) if is_long else self._queued(post))
                return Accepted(len(numbers), updates)
            except RefusedError as refusal:
                match refusal.cause:
                    case TooLongError():
                        is_long = True
                    case BusyError():
                        await asyncio.sleep(_BUSY_SECONDS)
                    case InputError() as cause:
                        raise _at(numbers[refusal.index], cause) from None
                    case _:
                        raise
        return Accepted(0, [])

    async def _queued(self, post: Post) -> list[Message]:
        future = self._outcomes[post] = asyncio.get_running_loop().create_future()
        self._waiting.append(post)
        self._stirred.set()
        outcome = await future
        try:
            if isinstance(outcome, Exception):
                raise outcome
            return outcome
        finally:
            del future, outcome  # or an error's traceback would keep its draft until a full collection

    async def run(self) -> None:
        while True:
            await self._stirred.wait()
            self._stirred.clear()
            while self._waiting:
                for outcome in await self._commit(list(islice(self._waiting, _POSTS_A_COMMIT))):
                    if not (future := self._outcomes.pop(self._waiting.popleft())).cancelled():
                        future.set_result(outcome)

    async def _commit(self, posts: list[Post]) -> list[list[Message] | Exception]:
        """Return what came of the first few posts."""
        try:
            return [*await self.committer.commit(posts)]
        except RefusedError as refusal:
            before = posts[: posts.index(refusal.post)]  # it is judged again once these are in
            return await self._commit(before) if before else [refusal]
        except Exception as error:
            return [error] * len(posts)
