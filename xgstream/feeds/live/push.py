"""Sportradar's push feed: JSON objects back to back, from a pipe or a URL that stays open.

Messages name no teams, never say that a match has ended, and are not repeated after a lost connection.
Timelines make up for all three: they are fetched on each connection, and now and then between.
"""

import re
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from xgstream.errors import InputError, notify
from xgstream.feeds.documents import Document
from xgstream.feeds.live.lines import refusal
from xgstream.feeds.live.replies import News, Reading
from xgstream.feeds.live.snapshot import Snapshot
from xgstream.feeds.providers.faults import expecting
from xgstream.feeds.providers.sportradar import Account, messages, number_of, record, take_push, timelines
from xgstream.web.client import Client
from xgstream.web.endpoint import IsStream, Persistence
from xgstream.web.failures import FetchError
from xgstream.web.handover import Handover
from xgstream.web.urls import safe_url

_CATCH_UP_SECONDS = 60.0
_RECONNECT_SECONDS = 1.0
_LAG_SECONDS = 30.0  # by which a timeline may be behind the messages
_FORGOTTEN_AFTER_SECONDS = 6 * 3600.0
_STREAM_PATH = re.compile(r"/stream/\w+/subscribe")


class _LookedUp(NamedTuple):
    number: str  # of a match whose timeline has now come, or failed to


class _Pushed:
    """The matches of one push feed, by their numbers, as messages and timelines have told them."""

    def __init__(self, name: str) -> None:
        self._name, self._document = name, Document.of(b"", name)
        self._accounts: dict[str, Account] = {}
        self._recent: dict[str, list[tuple[float, Any]]] = {}  # payloads, and when they came

    def news(self, items: Iterable[Any]) -> Iterator[News]:
        """Yield the match that each item tells of, as it then stands."""
        for item in items:
            try:
                if number := self._take(item):
                    match = record(self._accounts[number])
                    yield Reading(self._name, [Snapshot.of([match.match, *match.events()])])
            except InputError as error:
                yield refusal(self._name, error)

    def _take(self, item: Any) -> str | None:
        """Take a timeline or a message, and return its match's number, or None for a heartbeat."""
        if isinstance(item, Account):
            return self._take_timeline(item)
        with expecting(self._document, "a push message"):
            number = take_push(self._document, self._accounts, item)
        return number and self._heard(number, item["payload"])

    def _take_timeline(self, timeline: Account) -> str:
        """The timeline replaces all but the latest messages, so that what it has dropped is retracted."""
        number = self._heard(number_of(timeline.match.match), {})
        if not timeline.is_named and (known := self._accounts.get(number)):
            timeline.match, timeline.is_named = known.match, known.is_named
        self._accounts[number], latest = timeline, Account.unnamed(self._document, number)
        for _, payload in self._recent[number]:
            latest.take_push(payload)
        timeline.extend(latest)
        return number

    def _heard(self, number: str, payload: Any) -> str:
        """Note a payload of the match, and forget old payloads and silent matches."""
        now, recent = time.monotonic(), self._recent
        recent[number] = [it for it in recent.get(number, ()) if now - it[0] < _LAG_SECONDS]
        recent[number].append((now, payload))
        for old in [it for it, heard in recent.items() if now - heard[-1][0] > _FORGOTTEN_AFTER_SECONDS]:
            del self._accounts[old], recent[old]
        return number


def piped(name: str, chunks: Iterable[bytes]) -> Iterator[News]:
    notify(f"{name}: push messages name no teams and repeat nothing missed; give the stream's URL for both")
    return _Pushed(name).news(messages(chunks))


class PushStream(_Pushed):
    """Follows a stream for ever, from a connection that is open. The other `urls` are timelines.

    Where the URL is of Sportradar's usual form, each match's own timeline is found from it.
    """

    def __init__(self, client: Client, stream: IsStream, urls: Sequence[str], every: float | None) -> None:
        super().__init__(safe_url(stream.url))
        self._client, self._stream, self._every = client, stream, every or _CATCH_UP_SECONDS
        self._timelines = [url for url in urls if url != stream.url]
        self._inbox = Handover[Any](client.closed)
        self._connected = threading.Event()  # again, since the last catch-up began
        self._is_awaited: dict[str, bool] = {}  # of each match whose timeline has been looked up

    def __iter__(self) -> Iterator[News]:
        if not self._timelines and not _STREAM_PATH.search(self._stream.url):
            notify(f"{self._name}: add a timeline's URL, for the teams' names and anything missed")
        yield from self.news(self._fetch(self._timelines))  # first, for the names
        self._inbox.start(self._listen, self._stream.connection, self._stream.chunks)
        self._inbox.start(self._catch_up)
        yield from self.news(self._inbox)

    def _take(self, item: Any) -> str | None:
        """Hold back a match that is new until its own timeline has had the chance to name it."""
        if isinstance(item, _LookedUp):
            self._is_awaited[item.number] = False
            return item.number
        if not (number := super()._take(item)):
            return None
        if not (number in self._is_awaited or self._accounts[number].is_named) and self._timeline_url(number):
            self._is_awaited[number] = True
            self._inbox.start(self._look_up, number)
        return None if self._is_awaited.get(number) else number

    def _listen(self, connection: ExitStack, chunks: Iterator[bytes]) -> None:
        def connect() -> Iterator[bytes]:
            return connection.enter_context(self._client.stream(self._stream.url)).chunks

        persistence = Persistence(self._name, self._client)
        while True:
            with suppress(InputError), connection:
                for message in messages(chunks):
                    if not isinstance(message, InputError):  # the next catch-up makes up for it
                        self._inbox.put(message)
            if self._client.closed.wait(_RECONNECT_SECONDS):
                return
            persistence.failed(FetchError(self._name, "dropped the stream"))
            chunks = persistence.insist(connect, _RECONNECT_SECONDS)
            self._connected.set()

    def _catch_up(self) -> None:
        while not self._client.closed.is_set():
            self._connected.wait(self._every)
            self._connected.clear()
            unfinished = [number for number, account in list(self._accounts.items()) if not account.is_over]
            for timeline in self._fetch(self._timelines or map(self._timeline_url, unfinished)):
                self._inbox.put(timeline)

    def _look_up(self, number: str) -> None:
        for item in (*self._fetch([self._timeline_url(number)]), _LookedUp(number)):
            self._inbox.put(item)

    def _timeline_url(self, number: str) -> str | None:
        if not (number.isdigit() and _STREAM_PATH.search(self._stream.url)):
            return None
        address, _, query = self._stream.url.partition("?")
        address = _STREAM_PATH.sub(f"/en/sport_events/sr:sport_event:{number}/timeline.json", address)
        return "?".join([address, *(it for it in query.split("&") if it.startswith("api_key="))])

    def _fetch(self, urls: Iterable[str | None]) -> Iterator[Account]:
        for url in filter(None, urls):
            try:
                yield from timelines(Document.of(self._client.get(url).body, safe_url(url)))
            except InputError as error:
                if not self._client.closed.is_set():
                    notify(f"{error}; catching up again within {self._every:g} seconds")
