"""Stored files: a kind and a format version, a checksum, and MessagePack. Nothing in them is code."""

import hashlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from xgstream.errors import InputError
from xgstream.events import plain

FORMAT_VERSION = 1
_DTYPES = (np.dtype("<f8"), np.dtype("<i8"))

Stored = TypeVar("Stored")


def _pack_array(array: Any) -> Any:
    if not isinstance(array, np.ndarray):
        return plain(array)
    return _DTYPES.index(array.dtype), array.shape, array.tobytes()


def _unpack_array(_: type, packed: Any) -> Any:
    dtype, shape, data = packed
    return np.frombuffer(data, _DTYPES[dtype]).reshape(shape).copy()


def dumps(kind: str, value: object) -> bytes:
    body = msgspec.msgpack.encode(value, enc_hook=_pack_array)
    return f"xgstream {kind} {FORMAT_VERSION}\n".encode() + hashlib.sha256(body).digest() + body


def loads(kind: str, data: bytes, shape: type[Stored], name: str) -> Stored:
    """Return what `dumps` stored, or refuse it by `name`."""
    title, _, rest = data.partition(b"\n")
    label, _, version = title.rpartition(b" ")
    if label != f"xgstream {kind}".encode() or not version.isdigit():
        raise InputError(f"{name}: not an xgstream {kind}, or damaged at its start")
    if int(version) != FORMAT_VERSION:
        raise InputError(
            f"{name}: this {kind} has format version {int(version)}, which needs a newer xgstream"
        )
    if hashlib.sha256(rest[32:]).digest() != rest[:32]:
        raise InputError(f"{name}: this {kind} is damaged or cut short (its checksum is wrong)")
    try:
        return msgspec.msgpack.decode(rest[32:], type=shape, dec_hook=_unpack_array, strict=False)
    except (msgspec.DecodeError, IndexError) as error:
        raise InputError(f"{name}: this {kind} is damaged ({error})") from None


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
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if scratch.exists():
            scratch.unlink()


@contextmanager
def locked(path: str | os.PathLike[str]) -> Iterator[None]:
    """Make writers of one file take turns, so that neither loses what the other added."""
    from filelock import FileLock

    digest = hashlib.sha256(bytes(Path(path).resolve())).hexdigest()[:24]
    with FileLock(Path(tempfile.gettempdir()) / f"xgstream-{digest}.lock"):
        yield
