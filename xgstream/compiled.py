"""How numerical kernels are compiled: once, with a word to the user, then from a cache."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function, *, fused: bool = False) -> Function:
    """Compile a function on first use.

    Numba caches beside the source, or in the user's cache folder where that is read-only. It notices
    changes to a kernel's own file only, so a kernel never calls one in another file.

    Arithmetic is strict, since otherwise a kernel called by another rounds differently on a first run
    and from the cache. One that only Python calls may have its multiplications and additions `fused`.
    """
    options: dict[str, Any] = {"fastmath": {"contract"} if fused else False, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder at all can be written
        return cast(Function, numba.njit(**options)(function))


def fused_kernel(function: Function) -> Function:
    return kernel(function, fused=True)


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
