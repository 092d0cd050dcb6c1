"""Load on bare sockets, since an HTTP library would be slower than the server that it measures."""

import asyncio
import itertools
import re
import resource
import time
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import uvloop

from xgstream import simulate
from xgstream.events import Match, Play
from xgstream.feeds.jsonl import encode


def simultaneous(count, plays=None):
    """Return the headers of many matches between different teams, and each one's plays as lines."""
    random = np.random.default_rng(0)
    headers = [Match(match=f"m{id}", home=f"Home {id}", away=f"Away {id}") for id in range(count)]
    feeds = [simulate.play(header.match, (0.4, 0.1), random) for header in headers]
    lines = [[encode(event) for event in feed if isinstance(event, Play)][:plays] for feed in feeds]
    return headers, lines


async def _post_all(port, feeds, connections, rate, on_send):
    """Post a line at a time. A match keeps to one connection, and so to its order."""
    started, turns = time.perf_counter(), itertools.count()

    async def post(matches):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for lines in itertools.zip_longest(*(feeds[match] for match in matches)):
            for match, line in zip(matches, lines, strict=True):
                if line is None:
                    continue
                now = time.perf_counter()
                if rate:  # a post that is late for its turn is timed from its turn
                    due = started + next(turns) / rate
                    await asyncio.sleep(due - now)
                    now = due if due < now else time.perf_counter()
                on_send(match, now)
                writer.write(
                    b"POST /events HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b"
                    % (len(line), line)
                )
                head = await reader.readuntil(b"\r\n\r\n")
                assert head.startswith(b"HTTP/1.1 200"), head
                await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        writer.close()

    await asyncio.gather(*(post(range(first, len(feeds), connections)) for first in range(connections)))
    return time.perf_counter() - started


def post_singly(port, feeds, connections):
    """Return the seconds that it takes."""
    return uvloop.run(_post_all(port, feeds, connections, None, lambda *_: None))


@dataclass
class Audience:
    seconds: float
    delays: list[float]  # from the start of a POST to its update at a viewer
    seen: list[list[bytes]]  # by each viewer


def broadcast(post_port, view_port, feeds, viewers, rate=None, connections=50):
    """Post the plays of announced matches, while viewer n follows match n modulo their number."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    sent, delays = defaultdict(list), []

    async def connect(match):
        reader, writer = await asyncio.open_connection("127.0.0.1", view_port)
        writer.write(b"GET /matches/m%d/stream HTTP/1.1\r\nHost: localhost\r\n\r\n" % match)
        await reader.readuntil(b"data: ")  # of the announcement
        return match, reader, writer

    async def view(match, reader, writer):
        seen = []
        for number in range(len(feeds[match])):
            await reader.readuntil(b"\ndata: ")
            seen.append((await reader.readuntil(b"\n"))[:-1])
            delays.append(time.perf_counter() - sent[match][number])
        writer.close()
        return seen

    async def run():
        async with asyncio.timeout(300):
            watching = asyncio.gather(*[view(*await connect(it % len(feeds))) for it in range(viewers)])
            seconds = await _post_all(post_port, feeds, connections, rate, lambda id, at: sent[id].append(at))
            return Audience(seconds, delays, await watching)

    return uvloop.run(run())
