"""The headlines of many forecasts, which a second core works out while the first goes on learning."""

import multiprocessing
import signal
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numpy as np

from xgstream.match.quadrature import WEIGHTS
from xgstream.match.rates import Situation
from xgstream.numerics.jit import Floats
from xgstream.storage.files import pack, unpack
from xgstream.storage.play_settings import PlaySettings

HEADLINES = ("home", "draw", "away", "home_again", "away_again", "over")
_BAND = ("home_low", "home_high")
_BATCH = 1024
_MATCHES_WORTH_A_PROCESS = 1500  # which takes a second to start
_IDLE_SECONDS = 10  # after which it ends by itself, should this one have been killed


def solver_for(matches: int) -> Executor:
    """Return a second process for this many matches or, if it would not pay or may not be had, a thread."""
    if matches < _MATCHES_WORTH_A_PROCESS or multiprocessing.current_process().daemon:
        return ThreadPoolExecutor(1)
    import loky  # which, unlike multiprocessing, does not run the user's script again

    leave_ctrl_c_to_us = signal.SIGINT, signal.SIG_IGN
    return loky.ProcessPoolExecutor(
        1, timeout=_IDLE_SECONDS, initializer=signal.signal, initargs=leave_ctrl_c_to_us
    )


class HeadlineBatches:
    """Takes situations, and gives their forecasts' HEADLINES and, if `banded`, the home win's band."""

    def __init__(self, settings: PlaySettings, solver: Executor, banded: bool = False) -> None:
        self.columns = HEADLINES + _BAND * banded
        self._settings, self._solver, self._banded = settings, solver, banded
        self._waiting: list[Situation] = []
        self._batches: list[Future[Floats]] = []

    def add(self, situations: list[Situation]) -> None:
        self._waiting += situations
        if len(self._waiting) >= _BATCH:
            self._send()

    def gather(self) -> Floats:
        """Return a row for each situation, in the order in which they were added."""
        self._send()
        return np.concatenate([batch.result() for batch in self._batches])

    def _send(self) -> None:
        packed, self._waiting = pack(self._waiting), []  # many times faster than pickling them
        self._batches.append(self._solver.submit(_solve, packed, self._settings, self._banded))


def _solve(packed: bytes, settings: PlaySettings, banded: bool) -> Floats:
    situations = unpack(packed, list[Situation])
    rows = np.empty((len(situations), len(HEADLINES + _BAND * banded)))
    for row, situation in zip(rows, situations, strict=True):
        forecast = situation.forecast(settings)
        by_node = forecast.headlines_by_node()
        row[: len(HEADLINES)] = by_node @ WEIGHTS
        if banded:
            (home,) = forecast.bands(by_node[:1])
            row[len(HEADLINES) :] = home.low, home.high
    return rows
