"""How numerical kernels are compiled: once, with a word to the user, then from a cache."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Records = Any  # an array of named fields, or one item of it
# For arguments: numba would compile a function once more for a plain 0 or True.
ZERO, TRUE = cast(int, np.int64(0)), cast(bool, np.True_)
Function = TypeVar("Function", bound=Callable[..., object])

# Arithmetic is strict, since otherwise a first run rounds differently from a cached one.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Where kernels find the functions and constants that they share.
_SOURCES = ("numerics/*.py", "events.py", "updates.py", "shots/*.py", "teams/*.py", "match/*.py")


def kernel(function: Function, *, threaded: bool = False) -> Function:
    """Compile a function on first use, and cache it beside the source or in the user's cache folder."""
    dispatcher = numba.njit(nogil=threaded, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no folder at all can be written
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def threaded_kernel(function: Function) -> Function:
    """Compile a kernel that runs long enough to be worth letting other threads run meanwhile."""
    return kernel(function, threaded=True)


def jitable(function: Function) -> Function:
    """Let kernels call a function. From Python it runs as it is, with nothing to compile."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


class _Cache(caching.FunctionCache):
    def __init__(self, function: Callable[..., object]) -> None:
        """Numba would watch the kernel's own file only, and miss changes to what it uses from others."""
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), _digest()
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, which takes longer than a replay."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@functools.cache
def _digest() -> bytes:
    paths = sorted(path for pattern in _SOURCES for path in Path(__file__).parents[1].glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


@functools.cache
def _announce() -> None:
    print("xgstream: compiling its numerical code, on this first run only…", file=sys.stderr)


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("xgstream."):
            _announce()

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
