"""Compiles numerical loops with numba, once, and caches the machine code on disk.

With `NUMBA_DISABLE_JIT=1` nothing is compiled, so a debugger can step through every kernel.
"""

import contextlib
import functools
import hashlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable, typeof_impl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Indices = NDArray[np.uint64]  # being unsigned, they spare a kernel its check for negative ones
Records = Any  # an array of named fields, or one item of it
Function = TypeVar("Function", bound=Callable[..., object])

THREADS = min(os.cpu_count() or 1, 4)  # for threaded kernels; more would only queue for Python

# No fastmath: with it, a first run rounds differently from a cached one.
_OPTIONS: dict[str, Any] = {"error_model": "numpy"}
_IMPORT = re.compile(r"^from (xgstream[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and cache it beside the source or in the user's cache folder."""
    return _compiled(function, _OPTIONS)


def threaded_kernel(function: Function) -> Function:
    """Make a kernel that lets other threads run meanwhile, which pays only if each call is long."""
    return _compiled(function, _OPTIONS | {"nogil": True})


def jitable(function: Function) -> Function:
    """Let kernels call a function. From Python it runs as it is, with nothing to compile."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def _compiled(function: Function, options: dict[str, Any]) -> Function:
    disabled = numba.config.DISABLE_JIT  # type: ignore[attr-defined]
    return function if disabled else cast(Function, _Kernel(function, options))


class _Kernel:
    """A numba function that tells the user when it has to be compiled."""

    def __init__(self, function: Callable[..., object], options: dict[str, Any]) -> None:
        functools.update_wrapper(self, function)
        # Numba names cache files after the function, and watches only the file that defines it. With this
        # in the name, it also notices a change to a function or constant that comes from another file.
        function.__qualname__ += "_" + _source_digest(function.__module__)
        self._function, self._options = function, options
        self._dispatcher: Any = None

    def __call__(self, *arguments: object) -> object:
        return (self._dispatcher or self.dispatcher())(*arguments)

    def dispatcher(self) -> Any:
        if self._dispatcher is None:
            dispatcher, cached = numba.njit(**self._options)(self._function), False
            with contextlib.suppress(RuntimeError):  # raised if no folder at all can be written
                dispatcher = numba.njit(cache=True, **self._options)(self._function)
                cached = any(Path(dispatcher.stats.cache_path).glob(f"*.{self._function.__qualname__}-*"))
            if not cached:
                _announce_compiling()
            self._dispatcher = dispatcher
        return self._dispatcher


@typeof_impl.register(_Kernel)
def _type_of_kernel(called: _Kernel, context: object) -> object:
    """Let one kernel call another."""
    return numba.typeof(called.dispatcher())


@functools.cache
def _announce_compiling() -> None:
    print("xgstream: compiling numerical code that it has not used before, just once…", file=sys.stderr)


@functools.cache
def _source_digest(module: str) -> str:
    """Return a hash of a module's source and that of the xgstream modules it imports, directly or not."""
    digest, modules = hashlib.sha256(f"{sys.version} {numba.__version__}".encode()), [module]
    for name in modules:  # which grows as imports are found
        source, imported = _read_module(name)
        digest.update(source)
        modules += [it for it in imported if it not in modules]
    return digest.hexdigest()[:12]


@functools.cache
def _read_module(module: str) -> tuple[bytes, list[str]]:
    """Return a module's source, and the xgstream modules that it imports."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    imported = []
    for parent, names in _IMPORT.findall(source.decode()):
        imported += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return source, [name for name in imported if name in sys.modules]
