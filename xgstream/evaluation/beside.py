"""Work done beside the caller, which goes on learning.

Threads cannot run Python side by side, so a long run sends it down a pipe to a second process. That ends when
the pipe does, however its parent died. Unlike those of `multiprocessing`, it never reruns the user's script.
"""

import contextlib
import operator
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

Beside = Callable[..., Future[Any]]  # takes a module's function and its arguments, as `Executor.submit` does

_MATCHES_WORTH_A_PROCESS = 1500  # which takes a second to start


@contextlib.contextmanager
def beside_learning(matches: int, imports: Sequence[str] = ()) -> Iterator[Beside]:
    """Give a way to have work done beside this many matches. A second process first makes the `imports`."""
    with contextlib.ExitStack() as stack:
        call: Callable[..., Any] = operator.call
        if matches >= _MATCHES_WORTH_A_PROCESS:
            call = stack.enter_context(_second_process(imports))
        thread = ThreadPoolExecutor(1)
        stack.callback(thread.shutdown, cancel_futures=True)
        yield partial(thread.submit, call)


@contextlib.contextmanager
def _second_process(imports: Sequence[str]) -> Iterator[Callable[..., Any]]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {', '.join((*imports, __name__))}; {__name__}._serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # so that Ctrl-C reaches only us
    )

    def call(*function_and_arguments: object) -> Any:
        assert process.stdin and process.stdout
        try:
            pickle.dump(function_and_arguments, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise OSError(f"the process that solves forecasts ended with status {process.wait()}") from None

    try:
        yield call
    finally:
        process.kill()  # it holds nothing, and would take a while to tidy up
        process.communicate()


def _serve() -> None:
    with contextlib.suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
        while True:
            pickle.dump(operator.call(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.flush()
    os._exit(0)  # an ordinary exit would complain of the broken pipe
