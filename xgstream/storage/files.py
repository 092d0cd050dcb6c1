"""Stored files: a kind and a format version, a checksum, and MessagePack. Nothing in them is code."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from xgstream.errors import InputError
from xgstream.events import plain

_DTYPES = (np.dtype("<f8"), np.dtype("<i8"))
_CHECKSUM_BYTES = 32

Stored = TypeVar("Stored")
Migration = Callable[[Any], Any]


@dataclass(frozen=True)
class Format(Generic[Stored]):
    """One kind of stored file.

    `migrations[0]` turns version 1 into version 2, and so on. Each is given plain dicts and lists, in
    which `unpack_array` reads an array, and may return structs and arrays among them.
    """

    kind: str
    shape: type[Stored]
    migrations: tuple[Migration, ...] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def dumps(self, value: Stored) -> bytes:
        body = pack(value)
        return f"xgstream {self.kind} {self.version}\n".encode() + hashlib.sha256(body).digest() + body

    def loads(self, data: bytes, name: str) -> Stored:
        """Return what this or an earlier release stored, or refuse it by `name`."""
        version, body = self._verified(data, name)
        try:
            for migrate in self.migrations[version - 1 :]:
                body = pack(migrate(msgspec.msgpack.decode(body)))
            return unpack(body, self.shape)
        except (msgspec.DecodeError, IndexError) as error:
            raise InputError(f"{name}: this {self.kind} is damaged ({error})") from None

    def _verified(self, data: bytes, name: str) -> tuple[int, bytes]:
        title, _, rest = data.partition(b"\n")
        label, _, version = title.rpartition(b" ")
        if label != f"xgstream {self.kind}".encode() or not version.isdigit() or not int(version):
            raise InputError(f"{name}: not an xgstream {self.kind}, or damaged at its start")
        if int(version) > self.version:
            raise InputError(
                f"{name}: this {self.kind} has format version {int(version)}, which needs a newer xgstream"
            )
        checksum, body = rest[:_CHECKSUM_BYTES], rest[_CHECKSUM_BYTES:]
        if hashlib.sha256(body).digest() != checksum:
            raise InputError(f"{name}: this {self.kind} is damaged or cut short (its checksum is wrong)")
        return int(version), body


def unpack_array(packed: Any) -> NDArray[Any]:
    dtype, shape, data = packed
    return np.frombuffer(data, _DTYPES[dtype]).reshape(shape).copy()


def _pack_array(array: Any) -> Any:
    if not isinstance(array, np.ndarray):
        return plain(array)
    return _DTYPES.index(array.dtype), array.shape, array.ravel().data


def pack(value: object) -> bytes:
    """Return structs and arrays as MessagePack."""
    return msgspec.msgpack.encode(value, enc_hook=_pack_array)


def unpack(data: bytes, shape: type[Stored]) -> Stored:
    return msgspec.msgpack.decode(data, type=shape, dec_hook=lambda _, it: unpack_array(it), strict=False)


def read(path: str | os.PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file so that a crash or a full disk leaves the old one whole."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("xb") as file:
            if target.exists():
                shutil.copymode(target, scratch)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)
        _sync_folder(target.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if scratch.exists():
            scratch.unlink()


def _sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut. Windows and some network drives have no way to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def locked(path: str | os.PathLike[str]) -> Iterator[None]:
    """Make writers of one file take turns, so that neither loses what the other added.

    The lock is a hidden file beside it, the only place that every writer is sure to share.
    """
    from filelock import FileLock

    target = Path(path).resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"), mode=0o666)
    try:
        lock.acquire()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        yield
    finally:
        lock.release()
