"""One URL, asked again and again."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import TypeVar

import tenacity

from xgstream.errors import InputError, notify
from xgstream.web.client import Client, Stream, checked_url, gathered
from xgstream.web.failures import backoff
from xgstream.web.headers import header_date
from xgstream.web.urls import safe_url

LONGEST_WAIT = 60.0
_SNIFFED_BYTES = 16

Result = TypeVar("Result")


class IsStream(Exception):
    """The URL gives no whole reply, but messages without end. Its connection is left open, to lose none."""

    def __init__(self, url: str, chunks: Iterator[bytes], connection: ExitStack) -> None:
        self.url, self.chunks, self.connection = url, chunks, connection


class Endpoint:
    """Fetches a URL with conditional requests. `is_stream` tells an endless reply by its first bytes."""

    def __init__(
        self, client: Client, url: str, is_stream: Callable[[bytes], bool] = lambda _: False
    ) -> None:
        checked_url(url)
        self._client, self.url, self.name, self._is_stream = client, url, safe_url(url), is_stream
        self.body: bytes | None = None
        self._conditions: dict[str, str] = {}
        self._modified: datetime | None = None

    def fetch(self) -> bytes:
        """Return the content, which is the one held if the server has nothing newer."""
        with ExitStack() as connection:
            reply = connection.enter_context(self._client.stream(self.url, headers=self._conditions))
            modified, now = header_date(reply.headers, "Last-Modified"), header_date(reply.headers, "Date")
            is_older = modified and self._modified and modified < self._modified  # from a cache that lags
            if self.body is not None and (reply.status == 304 or is_older):
                return self.body
            self.body, self._conditions, self._modified = self._content(reply, connection), {}, None
        if (tag := reply.headers.get("ETag")) and tag.isascii():
            self._conditions["If-None-Match"] = tag
        # The date has whole seconds, so it would hide a second change within the present one.
        if modified and now and modified < now:
            self._conditions["If-Modified-Since"], self._modified = reply.headers["Last-Modified"], modified
        return self.body

    def _content(self, reply: Stream, connection: ExitStack) -> bytes:
        head = b""
        while len(head) < _SNIFFED_BYTES and (chunk := next(reply.chunks, None)) is not None:
            head += chunk
        chunks = itertools.chain([head], reply.chunks)
        if self._is_stream(head) and "Content-Length" not in reply.headers:
            raise IsStream(self.url, chunks, connection.pop_all())
        return gathered(self.name, chunks)

    def distrust(self) -> None:
        """Ask for the whole content next time, as what is held could not be read."""
        self._conditions, self._modified = {}, None


@contextmanager
def distrusting(endpoints: Iterable[Endpoint]) -> Iterator[None]:
    """If what they gave cannot be read, ask for their whole content next time."""
    try:
        yield
    except InputError:
        for endpoint in endpoints:
            endpoint.distrust()
        raise


class Persistence:
    """Tries one source until it answers, backing off, and says when it fails and when it recovers."""

    def __init__(self, name: str, client: Client, report: Callable[[str], object] = notify) -> None:
        self._name, self._closed, self._report = name, client.closed, report
        self.failure: InputError | None = None  # the last, unless it has answered since

    def insist(
        self,
        attempt: Callable[[], Result],
        first_wait: float,
        gives_up: Callable[[InputError], bool] = lambda _error: False,
    ) -> Result:
        """Return the first attempt that succeeds. Raises the last failure on giving up, or once closed."""

        def should_retry(error: BaseException) -> bool:
            return isinstance(error, InputError) and not self._closed.is_set() and not gives_up(error)

        result = tenacity.Retrying(
            retry=tenacity.retry_if_exception(should_retry),
            wait=backoff(first_wait, max(first_wait, LONGEST_WAIT)),
            before_sleep=lambda state: self.failed(state.outcome.exception() if state.outcome else None),
            sleep=self._sleep,
        )(attempt)
        self.answered()
        return result

    def failed(self, error: BaseException | None) -> None:
        assert isinstance(error, InputError)
        if str(error) != str(self.failure):
            self._report(f"{error}; trying again")
        self.failure = error

    def answered(self) -> None:
        if self.failure:
            self._report(f"{self._name} is answering again")
        self.failure = None

    def _sleep(self, seconds: float) -> None:
        self._closed.wait(seconds)
