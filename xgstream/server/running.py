"""Starting and stopping a server, which runs in a thread of its own."""

import asyncio
import logging
import signal
import sys
import threading
from collections.abc import Coroutine, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import AsyncExitStack, ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from xgstream.errors import needs_extra
from xgstream.events import Event, Match
from xgstream.feeds.jsonl import encode
from xgstream.server import service
from xgstream.server.board import UnknownMatchError
from xgstream.server.options import Options

if TYPE_CHECKING:
    from xgstream.server.listening import Listener

Answer = TypeVar("Answer")
log = logging.getLogger("xgstream")


class Server:
    """A running server, as the other threads of its process see it. Every method blocks."""

    def __init__(self, working: service.Service, url: str | None) -> None:
        self.url, self.store_name = url, working.replica.store.name
        self._replica, self._intake, self._board = *working, working.replica.board
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        self.stopped = threading.Event()  # set early only if it has failed

    def post(self, events: Iterable[Event]) -> list[bytes]:
        """Make the events durable and return their updates as JSON, or raise and keep none."""
        accepted = self._ask(self._intake.post(b"".join(map(encode, events))))
        return [message.data for message in accepted.updates]

    def events_of(self, match: str) -> list[Event]:
        """Return a match's events as they now stand, or none if it is unknown."""
        with suppress(UnknownMatchError):
            return self._ask(self._replica.events(match))
        return []

    def latest(self, match: str) -> bytes | None:
        with suppress(UnknownMatchError):
            return self._ask(self._board.latest(match)).data
        return None

    def unfinished(self) -> list[Match]:
        return self._ask(self._board.unfinished())

    def note(self, name: str) -> bytes | None:
        """Return what `put_note` has kept in the store under this name."""
        return self._ask(self._replica.store.note(name))

    def put_note(self, name: str, value: bytes) -> None:
        self._ask(self._replica.store.put_note(name, value))

    def _ask(self, question: Coroutine[Any, Any, Answer]) -> Answer:
        return asyncio.run_coroutine_threadsafe(question, self._loop).result()


def run(options: Options) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), in_background(options) as server:
        log.info("Serving %s at %s", "simulated matches" if options.demo else server.store_name, server.url)
        while not server.stopped.wait(0.5):  # on Windows, an endless wait ignores Ctrl-C
            pass


@contextmanager
def in_background(options: Options, *, listen: bool = True) -> Iterator[Server]:
    """Run a server for the length of the block. Without `listen` it has a store, but no socket."""
    sys.setswitchinterval(0.0005)  # or a busy thread would add 5 ms to each of the server's system calls
    started, ended = Future[Server](), Future[None]()
    with ExitStack() as stack:
        listener = loop_factory = None
        if listen:
            with needs_extra("server"):
                from xgstream.server import listening

                loop_factory = listening.loop_factory()
            listener = listening.Listener(options)
            stack.enter_context(listener.socket)

        def work() -> None:
            try:
                with asyncio.Runner(loop_factory=loop_factory) as runner:
                    ended.set_result(runner.run(_serve(options, listener, started)))
            except BaseException as error:
                ended.set_exception(error)

        threading.Thread(target=work, name="server", daemon=True).start()
        wait([started, ended], return_when="FIRST_COMPLETED")  # type: ignore[arg-type]
        if ended.done():
            ended.result()  # which raises what stopped it
        server = started.result()
        ended.add_done_callback(lambda _: server.stopped.set())
        try:
            yield server
        finally:
            if not ended.done():
                server._loop.call_soon_threadsafe(server._stopping.set)
            ended.result()


async def _serve(options: Options, listener: "Listener | None", started: Future[Server]) -> None:
    async with AsyncExitStack() as stack:
        working = await stack.enter_async_context(service.opened(options))
        if listener:
            await stack.enter_async_context(listener.answering(working))
        server = Server(working, listener.url if listener else None)
        started.set_result(server)
        await server._stopping.wait()
