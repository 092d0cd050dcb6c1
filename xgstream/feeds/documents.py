"""Files, folders, URLs and pipes as documents that can be read more than once, within limits."""

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, cast
from xml.etree import ElementTree

import msgspec

from xgstream.errors import InputError, LimitError, notify
from xgstream.feeds.spool import scratch_file
from xgstream.web.urls import safe_url

MB = 1 << 20
MAX_BYTES = 1024 * MB  # of a table, a download or a pipe
MAX_MATCH_BYTES = 32 * MB  # of JSON or XML
MAX_SEASON_BYTES = 256 * MB  # of JSON that lists the events of many matches
MIN_BYTES_A_VALUE = 16  # of the limit, as a file of bare commas would fill the memory
MAX_XML_TAGS = 500_000
MAX_EXPANSION = 200  # real feeds shrink to a thirtieth at best; a gzip bomb, to a thousandth
TIMEOUT_SECONDS = 30
_UNMEASURED_BYTES = 16 * MB


@dataclass(eq=False, slots=True)
class Document:
    name: str  # for messages, and for pairing by stem
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    in_folder: bool = False  # found by searching, so it need not be match data
    role: str = ""  # which of a provider's files it is, once recognised

    @classmethod
    def of(cls, payload: bytes, name: str) -> "Document":
        return cls(name, partial(io.BytesIO, payload))

    @property
    def stem(self) -> str:
        return Path(self.name.removesuffix(".gz")).stem

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the content, unzipped. Errors raised meanwhile are given the document's name."""
        with self.named(), self.opener() as stream:
            zipped = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            yield cast(IO[bytes], _Unzipped(fileobj=stream, mode="rb")) if zipped else stream

    @contextmanager
    def named(self) -> Iterator[None]:
        """Turn whatever is wrong with the content into an InputError that starts with the name."""
        try:
            yield
        except InputError as error:
            if str(error).startswith(self.name):
                raise
            raise type(error)(f"{self.name}: {error}") from None
        except RecursionError:
            raise LimitError(f"{self.name}: nested too deeply") from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self.name}: damaged gzip data ({error})") from None
        except (msgspec.DecodeError, UnicodeError, ElementTree.ParseError) as error:
            raise InputError(f"{self.name}: {error}") from None

    def pass_over(self, reason: str) -> None:
        """Refuse a document that the user named, or tell them that one in a folder is skipped."""
        if not self.in_folder:
            raise InputError(f"{self.name}: {reason}")
        notify(f"skipped {self.name}, which {reason}")

    def read(self, limit: int = MAX_BYTES) -> bytes:
        with self.open() as stream:
            if isinstance(stream, _Unzipped):  # a large one is measured first, so too much is never held
                start = stream.read(min(limit, _UNMEASURED_BYTES))
                if (size := len(start)) < min(limit, _UNMEASURED_BYTES):
                    return start
                while size <= limit and (chunk := stream.read(MB)):
                    size += len(chunk)
            else:
                size = stream.seek(0, os.SEEK_END)
            _check_size(size, limit)
            stream.seek(0)
            return stream.read(size)

    def content(self, limit: int = MAX_MATCH_BYTES) -> bytes:
        """Return the text of a JSON document."""
        content, most = self._utf8(limit), limit // MIN_BYTES_A_VALUE
        if len(content) > 2 * most and content.count(b",") > most:
            raise LimitError(f"{self.name}: holds more than {most:,} values")
        return content

    def json(self, shape: Any, part: bytes | msgspec.Raw | None = None) -> Any:
        """Decode what `shape`, a type, asks for from the content, or from a part of it."""
        content = self.content() if part is None else part
        with self.named():
            try:
                return msgspec.json.decode(content, type=shape, strict=False)
            except msgspec.ValidationError as error:
                raise InputError(f"not the layout that was expected: {error}") from None
            except msgspec.DecodeError as error:
                byte = re.search(r"\(byte (\d+)\)", str(error))
                line = bytes(content).count(b"\n", 0, int(byte[1]) if byte else None) + 1
                raise InputError(f"line {line}: {error}") from None

    def xml(self) -> ElementTree.Element:
        content = self._utf8(MAX_MATCH_BYTES)
        if b"<!ENTITY" in content:
            raise InputError(f"{self.name}: XML that defines entities is refused")
        if content.count(b"<") > MAX_XML_TAGS:
            raise LimitError(f"{self.name}: holds more than {MAX_XML_TAGS:,} XML tags")
        with self.named():
            try:
                return ElementTree.fromstring(content.lstrip())
            except (LookupError, ValueError) as error:  # the declared encoding
                raise InputError(str(error)) from None

    def _utf8(self, limit: int) -> bytes:
        content = self.read(limit)
        encoding = json.detect_encoding(content)
        with self.named():
            return content if encoding == "utf-8" else content.decode(encoding).encode()


class _Unzipped(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        return self._checked(super().read(size))

    def read1(self, size: int = -1) -> bytes:
        return self._checked(super().read1(size))

    def _checked(self, chunk: bytes) -> bytes:
        if self.tell() > max(16 * MB, MAX_EXPANSION * cast(IO[bytes], self.fileobj).tell()):
            raise LimitError(f"unpacks to more than {MAX_EXPANSION} times its size, which no match data does")
        return chunk


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(f"larger than the limit of {limit // MB:,} MB for one file of its kind")


def find(source: str | os.PathLike[str], base_url: str | None = None) -> Iterator[Document]:
    """Yield the documents at a path, a URL, "-" or a name such as espn:ID."""
    if isinstance(source, str) and source.lower().startswith(("espn:", "statsbomb:", "understat:")):
        from xgstream.downloads import past_matches

        yield from (_file(it.name, it.path) for it in past_matches(source, base_url))
    elif source == "-":
        yield _kept("standard input", iter(partial(sys.stdin.buffer.read, MB), b""))
    elif isinstance(source, str) and source.lower().startswith(("http://", "https://")):
        yield _kept(safe_url(source), _download(source))
    elif (path := Path(source).expanduser()).is_dir():
        yield from (_file(str(file), file, in_folder=True) for file in _files(path, set()))
    elif path.is_file():
        yield _file(str(path), path)
    elif path.exists():  # a named pipe
        with path.open("rb") as pipe:
            yield _kept(str(path), iter(partial(pipe.read, MB), b""))
    else:
        raise InputError(f"{safe_url(str(source)) if '://' in str(source) else path}: no such file or folder")


def _file(name: str, path: Path, in_folder: bool = False) -> Document:
    return Document(name, lambda: open(path, "rb"), in_folder)


def _files(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Yield all but hidden files, following links once, with numbers in names in numerical order."""
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir(), key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(20), p.name)):
        if path.name.startswith((".", "~$", "__MACOSX")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in visited:
            yield from _files(path, visited)


def _download(url: str) -> Iterator[bytes]:
    from xgstream.web.client import Client

    with Client(timeout=TIMEOUT_SECONDS) as client, client.stream(url) as reply:
        yield from reply.chunks


def _kept(name: str, chunks: Iterable[bytes]) -> Document:
    """Return a document of content that arrives only once."""

    @contextmanager
    def rewound() -> Iterator[IO[bytes]]:
        file.seek(0)
        yield file

    file = scratch_file(owner=rewound)
    document = Document(name, rewound)
    with document.named():
        for chunk in chunks:
            _check_size(file.tell() + len(chunk), MAX_BYTES)
            file.write(chunk)
    return document
