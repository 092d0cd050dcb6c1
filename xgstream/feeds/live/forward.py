"""Sending events to a server, so that each counts once whatever fails on the way."""

import itertools
import os
import re
import time
from collections.abc import Container, Iterable
from typing import Self
from urllib.parse import quote

import httpx
import msgspec

from xgstream.errors import InputError, notify
from xgstream.events import Event
from xgstream.feeds.documents import safe_url
from xgstream.feeds.jsonl import encode
from xgstream.feeds.live import web
from xgstream.feeds.live.versions import Versioner

TOKEN_VARIABLE = "XGSTREAM_TOKEN"
_BATCH_EVENTS = 500
_FIRST_WAIT, _LONGEST_WAIT = 0.1, 5.0
_NOT_THE_EVENTS = (405, 407, 421)  # statuses that every other request would get too
_BUSY = (408, 429, 502, 503, 504)
_FAILING = {*_BUSY, *range(500, 600)} - {501}


class _Step(msgspec.Struct):
    event: Event


class _Report(msgspec.Struct):
    steps: list[_Step]


class Forwarder:
    """Posts events to `xgstream serve` at `url`, in order. `refused` counts those that it would not take.

    Once the server has answered, it is waited for however long it is down. One that has never
    answered may be a mistyped address, and is given `patience` seconds.
    """

    def __init__(self, url: str, *, token: str | None = None, patience: float = 30.0) -> None:
        address = web.checked_url(url)
        self._root = address.copy_with(path=address.path.rstrip("/").removesuffix("/events") + "/")
        self.name, self.refused = safe_url(url), 0
        token = web.checked_header("Authorization", token or os.getenv(TOKEN_VARIABLE, ""), TOKEN_VARIABLE)
        headers = {"Content-Type": "application/x-ndjson"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        self._client = httpx.Client(headers=headers, timeout=web.TIMEOUT_SECONDS)
        self._versioner = Versioner(self.recall)
        self._patience: float | None = patience

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._client.close()

    def send(self, events: Iterable[Event]) -> None:
        """Return once the server has stored each event, or refused it, which is reported."""
        versioned = map(self._versioner.versioned, events)
        while batch := list(itertools.islice(versioned, _BATCH_EVENTS)):
            self._deliver(batch)

    def recall(self, match: str) -> list[Event]:
        """Return a match's events as the server has them, which an earlier run may have sent."""
        reply = self._request("GET", f"matches/{quote(match, safe='').replace('.', '%2E')}/report", _BUSY)
        try:
            return [step.event for step in msgspec.json.decode(reply.content, type=_Report).steps]
        except msgspec.DecodeError:  # an error's body: the match is new to it
            return []

    def _deliver(self, batch: list[Event]) -> None:
        reply = self._request("POST", "events", _FAILING, b"".join(map(encode, batch)))
        if reply.is_success:
            return
        if reply.status_code in (401, 403):
            raise InputError(f"{self.name}: {_reason(reply)} (set {TOKEN_VARIABLE} for this command)")
        if reply.status_code in _NOT_THE_EVENTS:
            raise InputError(f"{self.name}: {_reason(reply)}")
        if not reply.is_client_error or (reply.status_code == 404 and "line" not in _reason(reply)):
            raise InputError(f"{self.name}: {web.status_of(reply)}; is that the address of `xgstream serve`?")
        if len(batch) > 1:  # none of it was kept, so halve it until the bad event stands alone
            self._deliver(batch[: len(batch) // 2])
            self._deliver(batch[len(batch) // 2 :])
            return
        self.refused += 1
        event, reason = batch[0], re.sub(r"^line 1: ", "", _reason(reply))
        what = f"{event.__struct_config__.tag} {getattr(event, 'id', None) or 'event'}"
        notify(f"{self.name} refused {what} of match {event.match}: {reason}")

    def _request(
        self, method: str, path: str, passing: Container[int], content: bytes | None = None
    ) -> httpx.Response:
        """Return the first answer whose status is not a passing one."""
        url = self._root.join(path).copy_with(query=self._root.query or None)
        backoff, started = web.Backoff(_FIRST_WAIT, _LONGEST_WAIT), time.monotonic()
        while True:
            try:
                reply = self._client.request(method, url, content=content)
            except httpx.HTTPError as error:
                cause, wait = web.cause_of(error), backoff.after_failure()
            else:
                self._patience = None
                if reply.status_code not in passing:
                    if backoff.failures:
                        notify(f"{self.name} is answering again")
                    return reply
                cause, wait = web.status_of(reply), backoff.after_failure(reply)
            if self._patience is not None and time.monotonic() - started >= self._patience:
                raise InputError(f"{self.name}: {cause}; is `xgstream serve` running there?")
            if backoff.failures == 1:
                notify(f"{self.name} {cause}; holding the events and trying again")
            time.sleep(wait)


def _reason(reply: httpx.Response) -> str:
    try:
        return str(reply.json()["error"])[:500]
    except (ValueError, LookupError, TypeError):
        return web.status_of(reply)
