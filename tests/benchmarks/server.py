"""`serve` beside the same stack doing nothing but commit each body and pass it to the viewers."""

import asyncio
import itertools
import json
import multiprocessing
import socket
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import uvicorn
import uvloop
from starlette.applications import Starlette
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from tests.benchmarks.harness import Row, best_time
from tests.server.load import broadcast, post_singly, simultaneous
from tests.server.rig import Redis, Server, body, eventually, path_of
from xgstream import simulate
from xgstream.events import Clock
from xgstream.feeds import merge
from xgstream.feeds.jsonl import parse_line
from xgstream.server.listening import configuration
from xgstream.server.service import store_at
from xgstream.tracking.tracker import Tracker

FLOOR = "the same stack, only committing"
MATCHES = 500


def _serve_floor(place, listener):
    store, queues = store_at(place, accept_loss=False), defaultdict(list)
    numbers, order = itertools.count(1), asyncio.Lock()

    async def post(request):
        content = await request.body()
        async with order:
            await store.append(next(numbers), content)
        for queue in queues[json.loads(content)["match"]] if queues else ():
            queue.put_nowait(content)
        return Response(b"{}")

    async def stream(request):
        async def messages():
            queues[request.path_params["id"]].append(queue := asyncio.Queue())
            yield b"data: \n\n"
            while True:
                yield b"id: 1\ndata: %b\n" % await queue.get()

        return StreamingResponse(messages())

    async def run():
        await store.open(b"")
        app = Starlette(
            routes=[Route("/events", post, methods=["POST"]), Route("/matches/{id}/stream", stream)]
        )
        await uvicorn.Server(configuration(app)).serve([listener])

    uvloop.run(run())


@contextmanager
def _store(kind):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        redis = Redis(folder).start() if kind == "Redis" else None
        try:
            yield folder, redis.url if redis else str(folder / "store.db"), redis
        finally:
            if redis:
                redis.kill()


@contextmanager
def _floor(kind):
    with _store(kind) as (_, place, _), socket.create_server(("127.0.0.1", 0)) as listener:
        process = multiprocessing.get_context("forkserver").Process(
            target=_serve_floor, args=(place, listener)
        )
        process.start()
        try:
            post_singly(port := listener.getsockname()[1], [[b"{}"]], 1)  # returns once it is up
            yield port
        finally:
            process.kill()


@contextmanager
def _ours(kind, headers, replicas=1):
    with _store(kind) as (folder, place, redis):
        servers = [Server(folder, number, "--store", place).start() for number in range(replicas)]
        try:
            servers[0].send(headers)
            yield servers, redis
        finally:
            for server in servers:
                server.kill()


def _megabytes(server):
    return server.metric("process_resident_memory_bytes") / 1e6


def _single_posts(kind, connections, headers, feeds):
    """The two take turns of sixteen matches, so both meet the same disk. Checkpoints are timed too."""
    seconds = np.zeros(2)
    with _ours(kind, headers) as ([server], _), _floor(kind) as floor:
        for start in range(0, len(feeds), 16):
            seconds += [
                post_singly(port, feeds[start : start + 16], connections) for port in (server.port, floor)
            ]
    count = sum(map(len, feeds))
    size = f"{count:,} posts on {connections} connection{'s' * (connections > 1)}"
    note = f"{count / seconds[0]:,.0f} a second"
    return Row(f"Single-event POSTs, {kind}", "server", size, seconds[0], FLOOR, seconds[1], 2, note=note)


def _delivery(kind, headers, feeds, viewers, rate):
    """With Redis, the events go to one replica and the viewers are at another."""
    with _ours(kind, headers, 2 if kind == "Redis" else 1) as (servers, _):
        ours = broadcast(servers[0].port, servers[-1].port, feeds, viewers, rate)
        memory = _megabytes(servers[-1])
    with _floor(kind) as port:
        floor = broadcast(port, port, feeds, viewers, rate)
    size = f"{len(feeds)} matches, {viewers:,} viewers"
    note = f"all {len(ours.delays):,} updates arrived"
    if rate is None:
        note += f", {len(ours.delays) / ours.seconds:,.0f} a second"
        yield Row(
            f"Delivery flat out, {kind}",
            "server",
            size,
            ours.seconds,
            FLOOR,
            floor.seconds,
            None,
            memory,
            note,
        )
        return
    for name, level in (("median", 50), ("99th percentile", 99)):
        delay, least = (np.percentile(audience.delays, level) for audience in (ours, floor))
        feature = f"POST to viewer, {name}, {kind}"
        yield Row(
            feature, "server", f"{size}, {rate} events a second", delay, FLOOR, least, None, memory, note
        )


def _reports(headers, feeds, repeats=5):
    """What a dashboard asks for after each update, in the server's processor time."""
    clocks = [Clock(match=it.match, minute=tick / 2) for it in headers for tick in range(1, 180)]
    events, tracker = [*headers, *(parse_line(line) for feed in feeds for line in feed), *clocks], Tracker()
    tracker.learn(events)
    alone = best_time(lambda: [match.steps() for match in tracker.matches.values()], 3) / len(headers)
    with _ours("SQLite", events) as ([server], _):
        server.stop()  # so that no checkpoint is under way
        marks = [server.start().metric("process_cpu_seconds_total")]
        for count in (1, repeats):
            sizes = [len(server.read(path_of(it.match, "report"))) for it in headers * count]
            marks.append(server.metric("process_cpu_seconds_total"))
    first, again = np.diff(marks) / len(headers) / (1, repeats)
    size = f"90 minutes with 180 clock events, {np.mean(sizes) / 1000:.0f} kB"
    note = f"{again * 1000:.1f} ms for each further viewer"
    return Row("A dashboard's report", "server", size, first, "LiveMatch.steps", alone, note=note)


def _seasons(kind, count):
    events = list(merge(simulate.league(count)))
    parts = [events[start : start + 500] for start in range(0, len(events), 500)]
    tracker, seconds, alone, memory = Tracker(), 0.0, 0.0, []
    with _ours(kind, []) as ([server], redis):
        for part in parts:
            content, started = body(part), time.perf_counter()
            server.send(content)
            sent = time.perf_counter()
            for event in part:
                tracker.update(event)
            seconds, alone = seconds + sent - started, alone + time.perf_counter() - sent
            memory.append(_megabytes(server))
        eventually(lambda: server.metric("xgstream_tail_events") < 5000)
        tail = server.metric("xgstream_tail_events")
        stored = (
            redis.client.info("memory")["used_memory"]
            if redis
            else (server.folder / "store.db").stat().st_size
        )
        server.kill()
        started = time.perf_counter()
        server.start()
        restart = time.perf_counter() - started
    by_season = " ".join(f"{max(season):.0f}" for season in np.array_split(memory, count))
    note = (
        f"MB by season: {by_season}; {stored / len(events):,.0f} bytes stored an event; "
        f"after a kill, {restart:.1f} s to restore with a tail of {tail:,.0f} events"
    )
    size = f"{count} seasons, {len(events):,} events"
    return Row(
        f"POSTs of 500 events, {kind}",
        "server",
        size,
        seconds,
        "Tracker.update",
        alone,
        None,
        max(memory),
        note,
    )


def measure():
    headers, feeds = simultaneous(MATCHES)
    for kind in ("SQLite", "Redis"):
        for connections in (1, 16):
            yield _single_posts(kind, connections, headers, feeds[:240])
        yield from _delivery(kind, headers, [feed[:12] for feed in feeds], 1000, 500)
    for viewers in (1000, 5000):
        yield from _delivery("SQLite", headers, [feed[:12] for feed in feeds], viewers, None)
    yield _reports(headers[:50], feeds[:50])
    yield _seasons("SQLite", 10)
    yield _seasons("Redis", 2)
