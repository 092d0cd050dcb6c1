"""Ctrl-C, SIGTERM and a closed pipe as ordinary ways for a command to end."""

import os
import select
import signal
import stat
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Stop:
    """Leaves its block quietly when asked to stop, but never in the middle of `held` work."""

    def __enter__(self) -> Self:
        self._holding = self._asked = False
        self._handlers: dict[int, Any] = {
            number: signal.signal(number, self._ask)
            for number in _SIGNALS
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN  # as under nohup
        }
        if hasattr(select, "poll") and stat.S_ISFIFO(os.fstat(1).st_mode):
            threading.Thread(target=self._watch_output, daemon=True).start()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        handlers, self._handlers = self._handlers, {}
        for number, handler in handlers.items():
            signal.signal(number, handler)
        stopped = isinstance(error, KeyboardInterrupt | BrokenPipeError)
        if stopped and not sys.stdout.isatty():
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python's last flush would block or complain
        return stopped

    @contextmanager
    def held(self) -> Iterator[None]:
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
            if self._asked:
                self._asked = False
                raise KeyboardInterrupt

    def _ask(self, *_signal: object) -> None:
        if not self._holding:
            raise KeyboardInterrupt
        self._asked = True

    def _watch_output(self) -> None:
        """Stop when standard output's pipe is closed, which a quiet feed would never notice by writing."""
        watcher = select.poll()
        watcher.register(1, 0)
        watcher.poll()
        time.sleep(0.2)  # a write that has failed meanwhile ends the block by itself
        if self._handlers:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
