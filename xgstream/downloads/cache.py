"""Downloads, kept gzipped in the user's cache folder. What may still change is checked at each use."""

import gzip
import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import msgspec
import platformdirs

from xgstream.errors import InputError, notify
from xgstream.storage.files import write_atomically
from xgstream.web.budget import Rate
from xgstream.web.client import Client, checked_url
from xgstream.web.failures import BlockedError, FetchError
from xgstream.web.urls import is_local, safe_url

MAX_FILE_BYTES = 32 << 20
MAX_CACHE_BYTES = 2 << 30
MAX_FILES = 2000  # of one season; the largest leagues have under 600 matches
_MOST_FAILURES_IN_A_ROW = 5

Item = TypeVar("Item")
Result = TypeVar("Result")


class Download(NamedTuple):
    name: str  # its URL, as messages may show it
    path: Path  # of its gzipped content

    def content(self) -> bytes:
        return gzip.decompress(self.path.read_bytes())

    def json(self, shape: Any) -> Any:
        try:
            return msgspec.json.decode(self.content(), type=shape, strict=False)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(
                f"{self.name}: is not the data expected ({error}); the site may have changed, or blocked us"
            ) from None


class _Freshness(msgspec.Struct):
    size: int  # of the copy, which shows whether it has been cut short
    etag: str | None = None
    last_modified: str | None = None
    final: bool = False


def cache_folder() -> Path:
    return Path(os.environ.get("XGSTREAM_CACHE_DIR") or platformdirs.user_cache_dir("xgstream")) / "downloads"


class Cache:
    """Asks each host one thing at a time, at no more than `rate`. `base_url` replaces scheme and host."""

    def __init__(self, rate: Rate, base_url: str | None = None) -> None:
        self._base_url = base_url and str(checked_url(base_url)).rstrip("/")
        self._folder = cache_folder()
        self._client = Client(rate=None if is_local(self._base_url or "") else rate, timeout=30)

    def __enter__(self) -> Self:
        self._make_room()
        return self

    def __exit__(self, *_error: object) -> None:
        self._client.close()

    def fetch(
        self,
        host: str,
        path: str,
        is_final: Callable[[Download], bool] = lambda _: False,
        *,
        headers: Mapping[str, str] | None = None,
        edition: str = "",
    ) -> Download:
        """Return a file. Once `is_final` says so of it, that `edition` is never asked for again."""
        url = (self._base_url or host) + path
        download = self._place(url, edition)
        known = self._freshness(download)
        if known and known.final:
            os.utime(download.path)
            return download
        conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified} if known else {}
        asked = {**(headers or {}), **{name: value for name, value in conditions.items() if value}}
        try:
            reply = self._client.get(url, headers=asked, limit=MAX_FILE_BYTES)
        except FetchError as error:
            if query := path.partition("?")[2]:  # ours holds no key, and says which match or day failed
                error.args = (f"{download.name}?{query}: {error.cause}",)
            if not (known and error.may_pass):
                raise
            notify(f"{error}, so the copy fetched earlier is used")
            return download
        if not (known and reply.status == 304):
            _freshness_path(download).unlink(missing_ok=True)  # so that what proves bad is not trusted later
            write_atomically(download.path, gzip.compress(reply.body, compresslevel=3))
            validators = reply.headers.get("ETag"), reply.headers.get("Last-Modified")
            known = _Freshness(download.path.stat().st_size, *validators)
        known.final = is_final(download)
        write_atomically(_freshness_path(download), msgspec.json.encode(known))
        return download

    def keep(self, name: str, content: bytes) -> Download:
        """Return content that was made from other downloads as one more."""
        download = self._place(name, hashlib.sha256(content).hexdigest())._replace(name=name)
        if not download.path.exists():
            write_atomically(download.path, gzip.compress(content))
        return download

    def _place(self, url: str, edition: str) -> Download:
        digest = hashlib.sha256(f"{url}\n{edition}".encode()).hexdigest()[:32]
        return Download(safe_url(url), self._folder / f"{digest}.gz")

    def _freshness(self, download: Download) -> _Freshness | None:
        with suppress(OSError, msgspec.DecodeError):
            known = msgspec.json.decode(_freshness_path(download).read_bytes(), type=_Freshness)
            if known.size == download.path.stat().st_size:
                return known
        return None

    def _make_room(self) -> None:
        """Delete the files used longest ago, until the cache is within its limit."""
        with suppress(FileNotFoundError):  # another process is doing the same
            files = [(path.stat(), path) for path in self._folder.glob("*.gz")]
            size = sum(stat.st_size for stat, _ in files)
            for stat, path in sorted(files, key=lambda file: file[0].st_mtime):
                if size <= MAX_CACHE_BYTES:
                    break
                path.with_suffix(".json").unlink(missing_ok=True)
                path.unlink()
                size -= stat.st_size


def _freshness_path(download: Download) -> Path:
    return download.path.with_suffix(".json")


def fetch_each(items: Sequence[Item], fetch: Callable[[Item], Result], description: str) -> Iterator[Result]:
    """Yield what can be fetched, with a progress bar. One failure spoils only itself; a block stops all."""
    if len(items) > MAX_FILES:
        raise InputError(f"would take {len(items):,} downloads, and the limit is {MAX_FILES:,}")
    failures = 0
    for item in progress(items, description):
        try:
            result = fetch(item)
        except InputError as error:
            failures += 1
            if isinstance(error, BlockedError) or failures == min(_MOST_FAILURES_IN_A_ROW, len(items)):
                raise
            notify(f"{error}, so it is left out; run this again to fetch it")
        else:
            failures = 0
            yield result


def progress(items: Sequence[Item], description: str) -> Iterable[Item]:
    """Return the items, with a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, console=Console(stderr=True), transient=True)
