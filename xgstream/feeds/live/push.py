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
from xgstream.feeds.live.lines import Arrival, Batch
from xgstream.feeds.live.replies import Reading
from xgstream.feeds.live.snapshot import Snapshot
from xgstream.feeds.live.snapshots import Snapshots
from xgstream.feeds.live.versions import Recall
from xgstream.feeds.providers import sportradar
from xgstream.feeds.providers.faults import expecting
from xgstream.feeds.providers.sportradar import Account, messages, number_of
from xgstream.web.client import Client
from xgstream.web.endpoint import IsStream, Persistence
from xgstream.web.failures import FetchError
from xgstream.web.handover import Handover
from xgstream.web.urls import safe_url

CATCH_UP_SECONDS = 60.0
_RECONNECT_SECONDS = 1.0
_LAG_SECONDS = 30.0  # by which a timeline may be behind the messages
_FORGOTTEN_AFTER_SECONDS = 6 * 3600.0
_STREAM_PATH = re.compile(r"/stream/\w+/subscribe")


class Pushed:
    """The matches of one push feed, as their messages and timelines have told them."""

    def __init__(self, name: str, recall: Recall | None = None) -> None:
        self._name, self._document, self._told = name, Document.of(b"", name), Snapshots(recall)
        self._accounts: dict[str, Account] = {}
        self._recent: dict[str, list[tuple[float, dict[str, Any]]]] = {}  # payloads, and when they came
        self._heard: dict[str, float] = {}

    def unfinished(self) -> list[str]:
        return [number for number, account in list(self._accounts.items()) if not account.is_over]

    def is_named(self, number: str) -> bool:
        return number in self._accounts and self._accounts[number].is_named

    def take_message(self, message: Any) -> str | None:
        """Return the number of the message's match, or None for a heartbeat."""
        with expecting(self._document, "a push message"):
            number = sportradar.take_push(self._document, self._accounts, message)
        if number:
            self._heard[number] = time.monotonic()
            self._recent[number] = [*self._latest(number), (time.monotonic(), message["payload"])]
        return number

    def take_timeline(self, timeline: Account) -> str:
        """The timeline replaces all but the latest messages, so that what it has dropped is retracted."""
        number = number_of(timeline.match.match)
        if not timeline.is_named and number in self._accounts:
            timeline.match, timeline.is_named = self._accounts[number].match, self.is_named(number)
        latest = Account.unnamed(self._document, number)
        for _, payload in self._latest(number):
            latest.take_push(payload)
        timeline.extend(latest)
        self._accounts[number], self._heard[number] = timeline, time.monotonic()
        return number

    def news(self, number: str) -> Batch:
        long_ago = time.monotonic() - _FORGOTTEN_AFTER_SECONDS
        for old in [it for it, when in self._heard.items() if when < long_ago]:
            del self._accounts[old], self._heard[old]
            self._recent.pop(old, None)
        try:
            record = sportradar.record(self._accounts[number])
            return Reading(self._name, [Snapshot.of([record.match, *record.events()])]).news(self._told)
        except InputError as error:
            return self.refusal(error)

    def refusal(self, error: InputError) -> Batch:
        return [Arrival(self._name, InputError(str(error).removeprefix(f"{self._name}: ")))]

    def _latest(self, number: str) -> list[tuple[float, dict[str, Any]]]:
        return [it for it in self._recent.get(number, ()) if time.monotonic() - it[0] < _LAG_SECONDS]


def piped(name: str, chunks: Iterable[bytes], recall: Recall | None = None) -> Iterator[Batch]:
    """Yield what each message adds."""
    notify(f"{name}: push messages name no teams and repeat nothing missed; give the stream's URL for both")
    pushed = Pushed(name, recall)
    for message in messages(chunks):
        try:
            number = pushed.take_message(message)
        except InputError as error:
            yield pushed.refusal(error)
        else:
            yield pushed.news(number) if number else []


class _Timelines(NamedTuple):
    accounts: list[Account]
    asked_for: str | None = None  # the match's number, if it was asked for by that


class PushStream:
    """Follows a stream for ever, from a connection that is open. The other `urls` are timelines.

    Where the URL is of Sportradar's usual form, each match's own timeline is found from it.
    """

    def __init__(
        self, client: Client, stream: IsStream, urls: Sequence[str], every: float, recall: Recall | None
    ) -> None:
        self._client, self._first, self._url, self._every = client, stream, stream.url, every
        self._timelines = [url for url in urls if url != stream.url]
        self._pushed, self._inbox = Pushed(safe_url(self._url), recall), Handover[Any](client.closed)
        self._connected = threading.Event()  # again, since the last catch-up began

    def __iter__(self) -> Iterator[Batch]:
        if not self._timelines and not _STREAM_PATH.search(self._url):
            notify(f"{safe_url(self._url)}: add a timeline's URL, for the teams' names and anything missed")
        for url in self._timelines:  # first, for the names
            for account in self._fetch(url):
                yield self._pushed.news(self._pushed.take_timeline(account))
        self._inbox.start(self._listen)
        self._inbox.start(self._catch_up)
        asked, awaited = set[str](), set[str]()
        for item in self._inbox:
            try:
                numbers = self._take(item)
            except InputError as error:
                yield self._pushed.refusal(error)
                continue
            if isinstance(item, _Timelines) and item.asked_for:
                awaited.discard(item.asked_for)
            for number in numbers:
                if not self._pushed.is_named(number) and number not in asked and self._timeline_url(number):
                    asked.add(number)
                    awaited.add(number)
                    self._inbox.start(self._look_up, number)
                if number not in awaited:
                    yield self._pushed.news(number)

    def _take(self, item: Any) -> set[str]:
        """Return the numbers of the matches that a message or some timelines tell of."""
        if isinstance(item, _Timelines):
            return {*map(self._pushed.take_timeline, item.accounts), *filter(None, [item.asked_for])}
        return set(filter(None, [self._pushed.take_message(item)]))

    def _listen(self) -> None:
        name = safe_url(self._url)
        persistence = Persistence(name, self._client)

        def hear(chunks: Iterable[bytes]) -> None:
            for message in messages(chunks):
                persistence.answered()
                if not isinstance(message, InputError):  # the next catch-up makes up for it
                    self._inbox.put(message)

        def reconnect() -> None:
            with ExitStack() as connection:
                chunks = connection.enter_context(self._client.stream(self._url)).chunks
                self._connected.set()
                with suppress(FetchError), connection.pop_all():
                    hear(chunks)

        with suppress(FetchError), self._first.connection:
            hear(self._first.chunks)
        while not self._client.closed.wait(_RECONNECT_SECONDS):
            persistence.failed(FetchError(name, "dropped the stream"))
            persistence.insist(reconnect, _RECONNECT_SECONDS)

    def _catch_up(self) -> None:
        while not self._client.closed.is_set():
            self._connected.wait(self._every)
            self._connected.clear()
            urls = self._timelines or filter(None, map(self._timeline_url, self._pushed.unfinished()))
            for url in urls:
                self._inbox.put(_Timelines(self._fetch(url)))

    def _look_up(self, number: str) -> None:
        self._inbox.put(_Timelines(self._fetch(self._timeline_url(number) or ""), number))

    def _timeline_url(self, number: str) -> str | None:
        if not (number.isdigit() and _STREAM_PATH.search(self._url)):
            return None
        address, _, query = self._url.partition("?")
        keys = [it for it in query.split("&") if it.startswith("api_key=")]
        address = _STREAM_PATH.sub(f"/en/sport_events/sr:sport_event:{number}/timeline.json", address)
        return "?".join([address, *keys])

    def _fetch(self, url: str) -> list[Account]:
        try:
            return sportradar.timelines(Document.of(self._client.get(url).body, safe_url(url)))
        except InputError as error:
            if not self._client.closed.is_set():
                notify(f"{error}; catching up again within {self._every:g} seconds")
            return []
