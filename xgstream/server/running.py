"""Starting and stopping a server."""

import asyncio
import ctypes
import gc
import logging
import signal
import socket
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from xgstream.errors import InputError
from xgstream.events import End, Match, Odds, Shot
from xgstream.server import demo
from xgstream.server.app import Api
from xgstream.server.guard import Guard, is_loopback
from xgstream.server.intake import Intake
from xgstream.server.replica import Replica
from xgstream.server.reports import Rendered
from xgstream.server.sqlite_store import SqliteStore
from xgstream.server.store import Store, StoreError
from xgstream.tracking.tracker import Tracker

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

log = logging.getLogger("xgstream")


@dataclass(frozen=True)
class Options:
    store: str
    host: str
    port: int
    token: str | None
    allowed_hosts: Collection[str]
    origin: Tracker  # where a new journal starts from
    origin_chosen: bool  # by the user, so an older journal must agree
    checkpoint_every: int
    rebuild: bool
    demo: bool


def configuration(app: ASGIApp) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than a proxy's usual minute, so that it closes first
        timeout_graceful_shutdown=3,
    )


class _Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, on_shutdown: Callable[[], None]) -> None:
        super().__init__(configuration(app))
        self._on_shutdown = on_shutdown

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._on_shutdown()
        await super().shutdown(sockets)


def run(options: Options) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    if not options.token and (options.allowed_hosts or not is_loopback(options.host)):
        raise InputError(
            "other machines could reach this server, so it needs a token for writes: "
            "set XGSTREAM_TOKEN to a long random secret"
        )
    loop = _tune_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    store = open_store(options.store)
    with _bound(options.host, options.port) as listener, asyncio.Runner(loop_factory=loop) as runner:
        try:
            runner.run(_serve(options, store, listener))
        except StoreError as error:
            raise InputError(f"{store.name}: {error}") from None
        except KeyboardInterrupt:
            pass


def _tune_process() -> Callable[[], asyncio.AbstractEventLoop] | None:
    """Fit the process for a long life with many viewers, and return its kind of event loop."""
    sys.setswitchinterval(0.0005)  # or a thread at work on a timeline would add 5 ms to each system call
    if sys.platform == "win32":
        return None
    import resource

    import uvloop

    with suppress(ValueError):  # each viewer is a file, and the usual soft limit is 1,024
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with suppress(AttributeError):  # glibc alone has these: they keep checkpoints from fragmenting its heap
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2 << 20)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 8 << 20)
    return uvloop.new_event_loop


def open_store(place: str) -> Store:
    if "://" not in place and not place.lower().startswith(("redis:", "rediss:")):
        return SqliteStore(Path(place))
    from xgstream.server.redis_store import RedisStore

    return RedisStore(place)


def _bound(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port}: {error.strerror}") from None


async def _serve(options: Options, store: Store, listener: socket.socket) -> None:
    wanted = options.origin.to_bytes()
    origin = await store.open(wanted)
    try:
        if options.origin_chosen and origin != wanted:
            raise InputError(
                f"{store.name} began from another model, and goes on from what it has learned: "
                "drop the options that choose a model, or give a new --store"
            )
        warm_up(Tracker(scoring=options.origin.scoring))
        replica = Replica(store, options.checkpoint_every)
        first = Tracker.from_bytes(origin, f"{store.name}: the starting model")
        if options.rebuild:
            await store.forget()
        await replica.restore(first)
        await _answer(options, replica, listener)
        await replica.save()
    finally:
        await store.close()


def warm_up(tracker: Tracker) -> None:
    """Load the compiled code now, and not while the first shot waits."""
    tracker.update(Match(match="warm-up", home="Warm", away="Up", odds=Odds(2.5, 3.3, 2.9)))
    tracker.update(Shot(match="warm-up", minute=1, team="home", x=90, y=30, goal=False))
    Rendered.of(tracker["warm-up"], began=1)
    tracker.update(End(match="warm-up"))
    gc.freeze()  # the libraries' objects need not be searched at each collection


async def _answer(options: Options, replica: Replica, listener: socket.socket) -> None:
    intake = Intake(replica)
    hosts = {host.lower() for host in options.allowed_hosts}
    app = Guard(
        Api(replica, intake).app(), options.token, hosts if hosts or is_loopback(options.host) else None
    )
    server = _Server(app, replica.viewers.dismiss)
    async with asyncio.TaskGroup() as group:
        tasks = [*map(group.create_task, (intake.run(), replica.follow(), replica.viewers.keep_alive()))]
        if options.demo:
            tasks.append(group.create_task(demo.play(intake, await demo.start(intake))))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)  # uvicorn raises them again once it has stopped
        host = f"[{options.host}]" if ":" in options.host else options.host
        source = "simulated matches" if options.demo else replica.store.name
        log.info("Serving %s at http://%s:%d", source, host, listener.getsockname()[1])
        await server.serve([listener])
        async with replica.lock:  # never in the middle of an entry
            for task in tasks:
                task.cancel()
