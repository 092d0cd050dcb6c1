"""URLs that give the whole match each time. Each match is polled on its own, so none holds up another."""

import math
import re
import threading
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from xgstream.errors import InputError, notify
from xgstream.feeds.documents import Document
from xgstream.feeds.live.lines import refusal, starts_as, starts_as_push
from xgstream.feeds.live.replies import News, Reading, Replies
from xgstream.feeds.live.snapshot import Damage
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.recognise import recognise
from xgstream.web.client import Client
from xgstream.web.endpoint import Endpoint, Persistence, distrusting
from xgstream.web.failures import BlockedError, FetchError
from xgstream.web.handover import Handover
from xgstream.web.keys import HEADERS_VARIABLE

_SELF_CONTAINED = ("espn", "fotmob", "sportradar", "api_football", "football_data")
_FIRST_RETRY_SECONDS = 2.0  # at most, for a URL that has yet to answer
_COMPANION_SECONDS = 2.0  # for which a match's first poll waits for its other URLs


class _Part(Endpoint):
    """A URL that gives a match, or a part of one."""

    def __init__(self, client: Client, url: str) -> None:
        super().__init__(client, url, starts_as_push)
        self.persistence = Persistence(self.name, client)
        self.payload = b""  # the last that was in a known format
        self.is_fresh = False  # fetched, and not yet read

    def refresh(self) -> Hashable:
        """Fetch it, and return a key that it shares with the other URLs of its match."""
        payload = self.fetch()
        with distrusting([self]):
            key = self._key(payload)
        self.payload, self.is_fresh = payload, True
        return key

    def _key(self, payload: bytes) -> Hashable:
        if starts_as(payload) == "lines":
            return _first_value(b"match", payload)
        reader = recognise(document := Document.of(payload, self.name))
        if reader in _SELF_CONTAINED:
            return self.url
        if reader == "sofascore":  # only its URLs say which match a list of shots is of
            return reader, max(re.findall(r"\d+", urlsplit(self.url).path), key=len, default=None)
        return reader, _first_value(b"id", payload) if document.role == "json" else None


@dataclass
class _Group:
    """The URLs that make one snapshot."""

    parts: list[_Part] = field(default_factory=list)
    is_polled: bool = False
    asked_at: float = 0.0
    stops_at: float = math.inf

    def read(self, replies: Replies) -> Reading:
        """Read them together. While others answer, one that fails gives its last reply."""
        parts, failures, self.asked_at = self.parts, {}, time.monotonic()
        for part in parts:
            try:
                if not part.is_fresh:
                    part.refresh()
            except InputError as error:
                failures[part] = error
            part.is_fresh = False
        if len(failures) == len(parts):
            raise failures[parts[0]]
        for part in parts:
            part.persistence.failed(failures[part]) if part in failures else part.persistence.answered()
        with distrusting(parts):
            reading = replies.read([part.payload for part in parts])
        return reading._replace(damage=Damage.EMPTY_PART) if failures else reading

    def is_past_stop(self, _error: InputError) -> bool:
        return time.monotonic() > self.stops_at


def fetch_once(client: Client, urls: Sequence[str]) -> list[bytes]:
    """Return the payloads. A further part, such as a list of shots, may not exist before kick-off."""
    payloads: list[bytes] = []
    for part in [_Part(client, url) for url in urls]:
        try:
            payloads.append(part.fetch())
        except FetchError as error:
            if error.status != 404 or not payloads:
                raise
    return payloads


class Poller:
    """Yields each poll, until every match has been over for `linger` seconds.

    A thread for each URL finds out which match it is of. The first to find a match goes on to poll it.
    """

    def __init__(
        self, client: Client, urls: Sequence[str], every: float, linger: float, options: ReadOptions
    ) -> None:
        self._client, self._every, self._linger, self._options = client, every, linger, options
        self._parts = [_Part(client, url) for url in dict.fromkeys(urls)]
        self._news = Handover[News](client.closed)
        self._groups: dict[Hashable, _Group] = {}
        self._untried, self._refused = set(self._parts), 0
        self._changed = threading.Condition()

    def __iter__(self) -> Iterator[News]:
        for part in self._parts:
            self._news.start(self._follow, part)
        return iter(self._news)

    def _follow(self, part: _Part) -> None:
        try:
            first_wait = min(self._every, _FIRST_RETRY_SECONDS)
            group = part.persistence.insist(lambda: self._join(part), first_wait, self._is_hopeless)
        except BlockedError as error:
            self._refuse(part, InputError(f"{error}; keys are taken from {HEADERS_VARIABLE}"))
        except FetchError:
            pass
        else:
            if group:
                self._poll(group)

    def _is_hopeless(self, error: InputError) -> bool:
        """A part, such as a list of shots, may be absent until kick-off, or for good."""
        all_over = bool(self._groups) and not any(group.is_polled for group in list(self._groups.values()))
        return isinstance(error, BlockedError) or (getattr(error, "status", None) == 404 and all_over)

    def _refuse(self, part: _Part, error: InputError) -> None:
        with self._changed:
            self._refused += 1
            if self._refused == len(self._parts):
                raise error
        self._news.put(refusal(part.name, error))

    def _join(self, part: _Part) -> _Group | None:
        """Add the URL to its match's group, and return that if nobody is polling it."""
        try:
            key = part.refresh()
            with self._changed:
                group = self._groups.setdefault(key, _Group())
                group.parts = sorted([*group.parts, part], key=self._parts.index)
                was_polled, group.is_polled = group.is_polled, True
            return None if was_polled else group
        finally:
            with self._changed:
                self._untried.discard(part)
                self._changed.notify_all()

    def _poll(self, group: _Group) -> None:
        with self._changed:
            if not self._groups.keys() & {part.url for part in group.parts}:
                self._changed.wait_for(lambda: not self._untried, _COMPANION_SECONDS)
        name, group.stops_at = group.parts[0].name, math.inf
        replies, persistence = Replies(name, self._options), Persistence(name, self._client)
        while True:
            parts = group.parts
            with suppress(InputError):  # raised only once the match is over anyway
                reading = persistence.insist(lambda: group.read(replies), self._every, group.is_past_stop)
                self._news.put(reading)
                self._set_stop(group, reading.is_over and not any(it.persistence.failure for it in parts))
            due = group.asked_at + self._every
            with self._changed:
                if max(due, time.monotonic()) > group.stops_at and group.parts == parts:
                    group.is_polled = False
                    return
            if self._client.closed.wait(max(due - time.monotonic(), 0)):
                return

    def _set_stop(self, group: _Group, is_over: bool) -> None:
        if is_over and group.stops_at == math.inf and 0 < self._linger < math.inf:
            notify(f"play is over; polling for corrections for another {self._linger:g} seconds")
        group.stops_at = min(group.stops_at, group.asked_at + self._linger) if is_over else math.inf


def _first_value(name: bytes, payload: bytes) -> bytes | None:
    found = re.search(rb'"%b"\s*:\s*"?([^",}]*)' % name, payload)
    return found[1] if found else None
