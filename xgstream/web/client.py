"""The one HTTP client: it says who it is, keeps to each host's budget, and bounds what it reads."""

import logging
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from typing import NamedTuple, Self

import httpx
import tenacity

from xgstream.errors import InputError
from xgstream.web.budget import Budget, Rate
from xgstream.web.failures import FetchError, backoff, cause_of, refusal
from xgstream.web.urls import is_url, safe_url

USER_AGENT = f"xgstream/{version('xgstream')}"
TIMEOUT_SECONDS = 10.0  # of silence
MAX_REPLY_BYTES = 64 << 20
MAX_REPLY_SECONDS = 60.0
_MAX_REDIRECTS = 5
_CHUNK_BYTES = 1 << 16
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 10.0  # between one request's attempts

Headers = Mapping[str, str]


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes


class Stream(NamedTuple):
    status: int
    headers: Headers
    chunks: Iterator[bytes]  # unzipped, as they arrive


class Client:
    """Asks any number of hosts, from any number of threads, each host at no more than `rate`.

    `keys` are secret headers. They go to the host of the URL given, and never where it redirects.
    A function that returns them is called again when they are refused, to renew a token.
    Every failure is a `FetchError`, whose message holds no header, password or query.
    """

    def __init__(
        self,
        keys: Headers | Callable[[], Headers] | None = None,
        *,
        rate: Rate | None = None,
        timeout: float | None = None,
    ) -> None:
        self.closed = threading.Event()
        self._renew = keys if callable(keys) else None
        self._keys = keys() if callable(keys) else keys or {}
        self._rate, self._budgets, self._renewing = rate, dict[bytes, Budget](), threading.Lock()
        self._http = httpx.Client(
            headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"},
            timeout=timeout or TIMEOUT_SECONDS,
            limits=httpx.Limits(max_connections=None),  # so that requests that hang hold up no other
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self.closed.set()
        self._http.close()

    def budget(self, url: str) -> Budget:
        host = checked_url(url).netloc
        return self._budgets.get(host) or self._budgets.setdefault(host, Budget(self._rate, self.closed))

    def get(
        self, url: str, *, headers: Headers | None = None, attempts: int = 3, limit: int | None = None
    ) -> Reply:
        """Return a successful reply, or a 304, of at most `limit` bytes once unzipped."""
        return self._retrying(attempts)(self._whole, url, None, headers, limit)

    def post(self, url: str, content: bytes, *, headers: Headers | None = None, attempts: int = 1) -> Reply:
        """Post and return the successful reply. Give more `attempts` only where a repeat is harmless."""
        return self._retrying(attempts)(self._whole, url, content, headers, None)

    @contextmanager
    def stream(
        self, url: str, *, content: bytes | None = None, headers: Headers | None = None
    ) -> Iterator[Stream]:
        """Make one attempt, and yield a reply of any length. It is a POST if there is `content`."""
        name = safe_url(url)
        try:
            with closing(self._authorised(checked_url(url), content, headers or {})) as reply:
                chunks = _unzipped(name, reply)
                if not reply.is_success and reply.status_code != 304:
                    raise refusal(name, reply, _start_of(chunks))
                yield Stream(reply.status_code, reply.headers, chunks)
        except (httpx.HTTPError, httpx.InvalidURL, zlib.error) as error:
            raise FetchError(name, cause_of(error)) from None

    def _retrying(self, attempts: int) -> tenacity.Retrying:
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda it: isinstance(it, FetchError) and it.may_pass and it.retry_after <= _LONGEST_WAIT
            ),
            stop=tenacity.stop_after_attempt(attempts) | tenacity.stop_when_event_set(self.closed),
            wait=backoff(_FIRST_WAIT, _LONGEST_WAIT),
            reraise=True,
        )

    def _whole(self, url: str, content: bytes | None, headers: Headers | None, limit: int | None) -> Reply:
        with self.stream(url, content=content, headers=headers) as reply:
            return Reply(reply.status, reply.headers, gathered(safe_url(url), reply.chunks, limit))

    def _authorised(self, url: httpx.URL, content: bytes | None, headers: Headers) -> httpx.Response:
        keys = self._keys
        reply = self._redirected(url, content, headers, keys)
        if reply.status_code not in (401, 403) or self._renew is None:
            return reply
        reply.close()
        with self._renewing:
            if self._keys is keys:  # or another thread has renewed them meanwhile
                self._keys = self._renew()
        return self._redirected(url, content, headers, self._keys)

    def _redirected(
        self, url: httpx.URL, content: bytes | None, headers: Headers, keys: Headers
    ) -> httpx.Response:
        """Follow a GET's redirects by hand, since httpx would pass most keys on to any host."""
        target, method = url, "GET" if content is None else "POST"
        for _ in range(_MAX_REDIRECTS + 1):
            budget = self.budget(str(target))
            budget.take()
            if self.closed.is_set():
                raise FetchError(safe_url(str(url)), "was not asked, as the client is closed")
            same_host = (target.host, target.port) == (url.host, url.port)
            trusted = same_host and target.scheme in (url.scheme, "https")
            request = self._http.build_request(
                method, target, content=content, headers={**headers, **(keys if trusted else {})}
            )
            reply = self._http.send(request, stream=True)
            budget.follow(reply.status_code, reply.headers)
            if reply.next_request is None or method == "POST":
                return reply
            reply.close()
            target = reply.next_request.url
        raise FetchError(safe_url(str(url)), f"redirects more than {_MAX_REDIRECTS} times")


def gathered(name: str, chunks: Iterator[bytes], limit: int | None = None) -> bytes:
    """Return a reply's content, unless it is too large or too slow."""
    body, limit, deadline = bytearray(), limit or MAX_REPLY_BYTES, time.monotonic() + MAX_REPLY_SECONDS
    for chunk in chunks:
        if len(body) + len(chunk) > limit:
            raise FetchError(name, f"is larger than the limit of {limit >> 20} MB")
        if time.monotonic() > deadline:
            raise FetchError(name, f"took more than {MAX_REPLY_SECONDS:g} seconds to arrive")
        body += chunk
    return bytes(body)


def _unzipped(name: str, reply: httpx.Response) -> Iterator[bytes]:
    """Unzip in small pieces. httpx unzips each chunk whole, however large that makes it."""
    encoding = reply.headers.get("Content-Encoding", "").strip().lower()
    if encoding in ("", "identity") or reply.status_code == 304:
        yield from reply.iter_raw()
        return
    if encoding not in ("gzip", "x-gzip", "deflate"):
        raise FetchError(name, f"is encoded as {encoding[:40]!r}, where plain gzip was asked for")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    for zipped in reply.iter_raw():
        while chunk := inflater.decompress(zipped, _CHUNK_BYTES):
            yield chunk
            zipped = inflater.unconsumed_tail
        if inflater.unused_data:  # which would pile up
            return
    if not inflater.eof:
        raise FetchError(name, "gave a cut-off reply")


def _start_of(chunks: Iterator[bytes]) -> bytes:
    """Return the start of an error's body, which may give the reason."""
    with suppress(FetchError, httpx.HTTPError, zlib.error):
        return next(chunks, b"")
    return b""


def checked_url(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host:
            return parsed
    name = safe_url(url) if is_url(url) else url.partition("?")[0].rpartition("@")[2]
    raise InputError(f"{name}: not a URL such as http://127.0.0.1:8000")


def _hide_keys(record: logging.LogRecord) -> bool:
    if isinstance(record.args, tuple):
        record.args = tuple(safe_url(str(it)) if isinstance(it, httpx.URL) else it for it in record.args)
    return True


logging.getLogger("httpx").addFilter(_hide_keys)  # it logs every URL in full
