"""Bodies in, commits out. The requests that arrive during one commit share the next."""

import asyncio
import codecs
from collections import deque

from msgspec import Struct

from xgstream.errors import InputError, LimitError
from xgstream.feeds.jsonl import parse_line
from xgstream.server.journal import Post
from xgstream.server.replica import RefusedError, Replica

MAX_LINES = 50_000
_POSTS_A_COMMIT = 128
_EVENTS_A_COMMIT = 1000  # passed only by a post on its own
_LINES_A_TURN = 1000  # of the event loop


class Receipt(Struct):
    accepted: int  # events, all of them durable
    updates: int  # how many of them gave an update, which a repeat does not


def _at(number: int, error: InputError) -> InputError:
    return type(error)(f"line {number}: {error}")


class Intake:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._waiting: deque[Post] = deque()
        self._outcomes: dict[Post, asyncio.Future[Exception | None]] = {}
        self._stirred = asyncio.Event()

    async def post(self, body: bytes) -> Receipt:
        """Return once all of a JSON Lines body is durable, or raise naming the line."""
        lines = body.removeprefix(codecs.BOM_UTF8).rstrip().split(b"\n", MAX_LINES)
        if len(lines) > MAX_LINES:
            raise LimitError(f"the body has more than the limit of {MAX_LINES:,} lines: send it in parts")
        post, numbers = Post([], []), []
        for number, line in enumerate(lines, 1):
            if line := line.strip():
                try:
                    post.events.append(parse_line(line))
                except InputError as error:
                    raise _at(number, error) from None
                post.lines.append(line)
                numbers.append(number)
            if number % _LINES_A_TURN == 0:
                await asyncio.sleep(0)
        if not numbers:
            return Receipt(0, 0)

        outcome = self._outcomes[post] = asyncio.get_running_loop().create_future()
        self._waiting.append(post)
        self._stirred.set()
        match await outcome:
            case None:
                return Receipt(len(numbers), post.updates)
            case RefusedError(index=index, cause=InputError() as cause):
                raise _at(numbers[index], cause)
            case failure:
                raise failure

    async def run(self) -> None:
        waiting = self._waiting
        while True:
            await self._stirred.wait()
            self._stirred.clear()
            while waiting:
                group = [waiting.popleft()]
                room = _EVENTS_A_COMMIT - len(group[0].events)
                while (
                    waiting and len(group) < _POSTS_A_COMMIT and (room := room - len(waiting[0].events)) > 0
                ):
                    group.append(waiting.popleft())
                await self._commit(group)

    async def _commit(self, posts: list[Post]) -> None:
        failures: dict[Post, Exception]
        try:
            failures = {refusal.post: refusal for refusal in await self._replica.commit(posts)}
        except RefusedError as refusal:
            at = posts.index(refusal.post)
            self._waiting.extendleft(reversed(posts[at or 1 :]))
            if at:  # it is judged again once those before it are in
                return await self._commit(posts[:at])
            posts, failures = posts[:1], {refusal.post: refusal}
        except Exception as error:
            failures = dict.fromkeys(posts, error)
        for post in posts:
            if not (outcome := self._outcomes.pop(post)).cancelled():
                outcome.set_result(failures.get(post))
        return None
