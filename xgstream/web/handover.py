"""Threads that each wait on the network, and hand what they get to one reader."""

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")

_GLANCE_SECONDS = 0.25


class _Ended(NamedTuple):
    error: BaseException | None


class Handover(Generic[Item]):
    """Iterating yields the items until every thread has ended, and raises what any of them raises.

    The threads are daemons, since a request that hangs must not keep the program from stopping.
    """

    def __init__(self, closed: threading.Event) -> None:
        self._closed, self._items = closed, queue.Queue[Item | _Ended](maxsize=1)
        self._running = 0

    def start(self, work: Callable[..., object], *arguments: object) -> None:
        """Only the reader's thread may call this."""

        def run() -> None:
            try:
                work(*arguments)
            except BaseException as error:
                self.put(_Ended(error))
            else:
                self.put(_Ended(None))

        self._running += 1
        threading.Thread(target=run, daemon=True).start()

    def put(self, item: Item | _Ended) -> None:
        """Wait until the reader has room for the item, or has gone."""
        while not self._closed.is_set():
            with suppress(queue.Full):
                return self._items.put(item, timeout=_GLANCE_SECONDS)
        return None

    def __iter__(self) -> Iterator[Item]:
        while self._running:
            try:
                item = self._items.get(timeout=_GLANCE_SECONDS)  # on Windows, Ctrl-C cannot end a longer wait
            except queue.Empty:
                continue
            if not isinstance(item, _Ended):
                yield item
            elif item.error:
                raise item.error
            else:
                self._running -= 1
