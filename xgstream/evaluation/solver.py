"""Works out batches of forecasts beside the caller, which goes on learning.

Many are sent down a pipe to a second process, as threads cannot run Python side by side. It ends when the
pipe does, however its parent died, and unlike those of `multiprocessing` it never reruns the user's script.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from xgstream.match.quadrature import WEIGHTS
from xgstream.match.rates import Situation
from xgstream.numerics.jit import Floats
from xgstream.storage.files import unpack
from xgstream.storage.play_settings import PlaySettings

Batch = tuple[bytes, PlaySettings, bool]  # the arguments of `solve`
Solver = Callable[[Batch], Future[Floats]]

HEADLINES = ("home", "draw", "away", "home_again", "away_again", "over")
BAND = ("home_low", "home_high")
_MATCHES_WORTH_A_PROCESS = 1500  # which takes a second to start


def solve(packed: bytes, settings: PlaySettings, banded: bool) -> Floats:
    """Return a row for each of the packed situations: its HEADLINES and, if `banded`, the home win's BAND."""
    situations = unpack(packed, list[Situation])
    rows = np.empty((len(situations), len(HEADLINES + BAND * banded)))
    for row, situation in zip(rows, situations, strict=True):
        forecast = situation.forecast(settings)
        by_node = forecast.headlines_by_node()
        row[: len(HEADLINES)] = by_node @ WEIGHTS
        if banded:
            (home,) = forecast.bands(by_node[:1])
            row[len(HEADLINES) :] = home.low, home.high
    return rows


@contextlib.contextmanager
def solver_for(matches: int) -> Iterator[Solver]:
    """Give a way to have batches solved, which suits this many matches."""
    with contextlib.ExitStack() as stack:
        is_many = matches >= _MATCHES_WORTH_A_PROCESS
        work = stack.enter_context(_second_process()) if is_many else solve
        thread = ThreadPoolExecutor(1)
        stack.callback(thread.shutdown, cancel_futures=True)
        yield lambda batch: thread.submit(work, *batch)


@contextlib.contextmanager
def _second_process() -> Iterator[Callable[..., Floats]]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # so that Ctrl-C reaches only us
    )

    def ask(*batch: object) -> Floats:
        assert process.stdin and process.stdout
        try:
            pickle.dump(batch, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise OSError(f"the process that solves forecasts ended with status {process.wait()}") from None

    try:
        yield ask
    finally:
        process.kill()  # it holds nothing, and would take a while to tidy up
        process.communicate()


def _serve() -> None:
    with contextlib.suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
        while True:
            pickle.dump(solve(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.flush()
    os._exit(0)  # an ordinary exit would complain of the broken pipe
