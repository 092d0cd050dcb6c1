"""One URL, asked again and again."""

import os
import time
from collections.abc import Mapping, Sequence
from datetime import datetime

import httpx

from xgstream.errors import InputError
from xgstream.feeds.documents import MB, safe_url
from xgstream.feeds.live import web

HEADERS_VARIABLE = "XGSTREAM_HEADERS"
MAX_REPLY_BYTES = 64 * MB
MAX_REPLY_SECONDS = 60.0
_MAX_REDIRECTS = 5


class FetchError(InputError):
    """A request that gave nothing to read, with the server's answer if there was one."""

    def __init__(self, message: str, reply: httpx.Response | None = None) -> None:
        super().__init__(message)
        self.reply, self.status = reply, reply and reply.status_code


def secret_headers(given: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return the headers in the environment, one "Name: value" a line, and those given."""
    headers = {}
    for number, line in enumerate(os.getenv(HEADERS_VARIABLE, "").splitlines(), 1):
        name, colon, value = line.strip().partition(":")
        if colon:
            headers[name] = web.checked_header(name, value, f"line {number} of {HEADERS_VARIABLE}")
        elif name:
            raise InputError(f'line {number} of {HEADERS_VARIABLE} must be of the form "Name: value"')
    return headers | {name: web.checked_header(name, it, "`headers`") for name, it in (given or {}).items()}


class Endpoint:
    def __init__(self, client: httpx.Client, url: str, headers: Mapping[str, str]) -> None:
        self._client, self._url, self._secrets = client, web.checked_url(url), headers
        self.name = safe_url(url)
        self.body: bytes | None = None
        self._conditions: dict[str, str] = {}
        self._modified: datetime | None = None

    def fetch(self) -> bytes:
        """Return the content, which is the one held if the server has nothing newer."""
        url, deadline = self._url, time.monotonic() + MAX_REPLY_SECONDS
        try:
            for _ in range(_MAX_REDIRECTS + 1):
                # httpx would pass every header but Authorization on to whichever host a redirect names.
                headers = {**self._conditions, **(self._secrets if self._is_trusted(url) else {})}
                with self._client.stream("GET", url, headers=headers, timeout=web.TIMEOUT_SECONDS) as reply:
                    if not reply.next_request:
                        return self._take(reply, deadline)
                    url = reply.next_request.url
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise FetchError(f"{self.name}: {web.cause_of(error)}") from None
        raise FetchError(f"{self.name}: redirects more than {_MAX_REDIRECTS} times")

    def _is_trusted(self, url: httpx.URL) -> bool:
        ours = self._url
        return (url.host, url.port) == (ours.host, ours.port) and url.scheme in (ours.scheme, "https")

    def _take(self, reply: httpx.Response, deadline: float) -> bytes:
        if reply.status_code == 304 and self.body is not None:
            return self.body
        if not reply.is_success:
            raise FetchError(f"{self.name}: {web.status_of(reply)}", reply)
        modified, now = web.header_date(reply, "Last-Modified"), web.header_date(reply, "Date")
        if self.body is not None and modified and self._modified and modified < self._modified:
            return self.body  # a cache that lags
        body = bytearray()
        for chunk in reply.iter_bytes():
            if len(body) + len(chunk) > MAX_REPLY_BYTES:
                raise FetchError(f"{self.name}: is larger than the limit of {MAX_REPLY_BYTES // MB} MB")
            if time.monotonic() > deadline:
                raise FetchError(f"{self.name}: took more than {MAX_REPLY_SECONDS:g} seconds to arrive")
            body += chunk
        self.body, self._conditions, self._modified = bytes(body), {}, None
        if (tag := reply.headers.get("ETag")) and tag.isascii():
            self._conditions["If-None-Match"] = tag
        # The date has whole seconds, so it would hide a second change within the present one.
        if modified and now and modified < now:
            self._conditions["If-Modified-Since"], self._modified = reply.headers["Last-Modified"], modified
        return self.body

    def distrust(self) -> None:
        """Ask for the whole content next time, as what is held could not be read."""
        self._conditions, self._modified = {}, None


def fetch_all(endpoints: Sequence[Endpoint]) -> list[bytes]:
    """Return one poll's payloads. A further part, such as a list of shots, may not exist before kick-off."""
    payloads = []
    for endpoint in endpoints:
        try:
            payloads.append(endpoint.fetch())
        except FetchError as error:
            if error.status != 404 or endpoint.body is not None or endpoint is endpoints[0]:
                raise
    return payloads
