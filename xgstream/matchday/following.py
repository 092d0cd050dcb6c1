"""A match day as it runs. Each league is listed in a thread of its own, and each match polled in another."""

import math
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from weakref import WeakValueDictionary

from xgstream.errors import InputError, notify
from xgstream.events import Match
from xgstream.feeds.documents import Document
from xgstream.feeds.live.snapshot import Snapshot
from xgstream.matchday import leagues, pace
from xgstream.matchday.catch_up import catch_up
from xgstream.matchday.day import Day
from xgstream.matchday.follower import Follower, Terms
from xgstream.matchday.outlet import Outlet
from xgstream.matchday.providers import Provider
from xgstream.server.running import Server
from xgstream.server.store import StoreError
from xgstream.web.client import Client
from xgstream.web.endpoint import Persistence
from xgstream.web.failures import BlockedError
from xgstream.web.urls import safe_url

_LISTING = 30  # intervals between looks at the day's list
_LISTS_A_REQUEST_LEFT = 0.05  # a day, so that they take little of a daily allowance
_LONGEST_LISTING_SECONDS = 6 * 3600.0
_PATIENCE_SECONDS = 60.0  # with a provider that has never answered, in a run that is to end by itself
_HOLD, _SHORTEST_HOLD_SECONDS = 6, 3.0  # intervals for which a match in play may wait for earlier results
_UNKNOWN = 400, 404  # what a provider answers for a league that it does not have
_LAST_POLL_SECONDS = 15.0  # for which the last look for corrections may hold up the end of a run
_GLANCE_SECONDS = 0.1
_GOLDEN_RATIO = 0.618034  # its multiples spread evenly, however many there are


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What to follow, and how."""

    provider: Provider
    leagues: Sequence[str]  # the provider's codes
    host: str
    poll: float  # seconds between polls of a match in play
    linger: float | None = None  # seconds to go on after the day's last match; None never stops
    catches_up: bool = False  # whether to fetch the season's earlier results
    has_alerts: bool = False


class MatchDay:
    """Follows a plan into a server. `say` is given news of the schedule, and failures are notices."""

    def __init__(self, plan: Plan, client: Client, server: Server, say: Callable[[str], object]) -> None:
        self._plan, self._client, self._server, self._say = plan, client, server, say
        self._terms = Terms(client, Outlet(server, plan.has_alerts), self._interval, plan.linger or 0)
        self._followers: dict[str, Follower] = {}  # by match; replaced, never changed, as threads read it
        self._by_path = WeakValueDictionary[str, Follower]()
        self._unlisted, self._lock = set(plan.leagues), threading.Lock()
        # A match keeps the ratings that it starts with, so one that has begun waits for the earlier results.
        self._awaited, self._may_poll = set(plan.leagues if plan.catches_up else ()), threading.Event()
        self._crash: BaseException | None = None
        self._refused, self.has_failed = 0, False

    def updates(self) -> Iterator[bytes]:
        """Start, and yield each update as JSON until the plan says to stop. Close the client afterwards."""
        started, waiting = time.time(), self._terms.outlet.updates
        for league in self._plan.leagues:
            self._start(self._follow_league, league)
        deadline = started + max(_HOLD * self._plan.poll, _SHORTEST_HOLD_SECONDS)
        while self._awaited and time.time() < deadline:
            yield from self._arrivals()
        self._may_poll.set()
        while not self._has_lingered(started):
            yield from self._arrivals()
        followers = set(self._followers.values())
        for follower in followers:
            follower.finish()
        deadline = time.time() + _LAST_POLL_SECONDS
        while time.time() < deadline and not all(it.is_done for it in followers):
            yield from self._arrivals()
        while not waiting.empty():
            yield waiting.get()

    def _arrivals(self) -> Iterator[bytes]:
        with suppress(queue.Empty):
            yield self._terms.outlet.updates.get(timeout=_GLANCE_SECONDS)
        if self._crash:
            raise self._crash
        if self._server.stopped.is_set():
            raise InputError("the server has stopped")

    def _has_lingered(self, started: float) -> bool:
        if self._plan.linger is None or self._unlisted:
            return False
        ends = [it.ended() for it in self._followers.values()]
        return None not in ends and time.time() >= max([started, *filter(None, ends)]) + self._plan.linger

    def _start(self, work: Callable[..., object], *arguments: object) -> None:
        def run() -> None:
            try:
                work(*arguments)
            except BaseException as error:
                self._crash = self._crash or error

        threading.Thread(target=run, daemon=True).start()

    def _follow_league(self, league: str) -> None:
        persistence, announced, caught_up = Persistence(league, self._client), None, None
        try:
            listed = self._first_list(league, persistence)
        except InputError as error:
            self._refuse(league, error)
            return
        while True:
            day = Day.today()
            if announced != day.now.date():
                coming = partial(self._plan.provider.next_match, self._ask, league, day)
                self._say(f"{league}: {day.summary(listed, coming)}")
                announced = day.now.date()
            self._listed(league)
            if self._plan.catches_up and caught_up != announced:
                self._start(self._catch_up, league)
                caught_up = announced
            if self._client.closed.wait(wait := self._listing_interval()):
                return
            listed = persistence.insist(lambda: self._list(league), wait)

    def _first_list(self, league: str, persistence: Persistence) -> list[Snapshot]:
        deadline = math.inf if self._plan.linger is None else time.time() + _PATIENCE_SECONDS

        def gives_up(error: InputError) -> bool:
            self._awaited.discard(league)  # so that a failing league holds up no other
            is_refusal = isinstance(error, BlockedError) or getattr(error, "status", None) in _UNKNOWN
            return is_refusal or time.time() > deadline

        return persistence.insist(lambda: self._list(league), min(self._plan.poll, 2), gives_up)

    def _list(self, league: str) -> list[Snapshot]:
        """Return the league's matches of today, having set about following each."""
        day, listed = Day.today(), dict[str, Snapshot]()
        for record in self._plan.provider.matches(self._ask, league, day):
            header, snapshot = record.match, Snapshot.of([record.match, *record.events()])
            if header.match not in listed and (snapshot.has_begun or (header.starts or day.now) < day.end):
                listed[header.match] = snapshot
                self._assign(league, header, snapshot)
        return list(listed.values())

    def _refuse(self, league: str, error: InputError) -> None:
        """One league that cannot be listed leaves the others running."""
        if getattr(error, "status", None) in _UNKNOWN:
            advice = leagues.suggestion(league) or "is that its code?"
            error = InputError(f"{self._plan.provider.name} has no league {league} ({error}); {advice}")
        with self._lock:
            self._refused, self.has_failed = self._refused + 1, True
            if self._refused == len(self._plan.leagues):
                raise error
        notify(str(error))
        self._listed(league)

    def _listed(self, league: str) -> None:
        """Once every league has been listed, take up the matches that an earlier run left in play."""
        with self._lock:
            if self._unlisted != {league}:
                self._unlisted.discard(league)
                return
        for header in self._server.unfinished():
            is_due = header.starts and header.starts < Day.today().now and not header.postponed
            if is_due and header.source == self._plan.provider.source and header.match not in self._followers:
                self._assign(None, header, None)
        self._unlisted.discard(league)

    def _assign(self, league: str | None, header: Match, listed: Snapshot | None) -> None:
        id, path = header.match, self._plan.provider.path(league, header)
        with self._lock:
            if (known := self._followers.get(id)) and not (known.assign(id, listed) and known.is_done):
                return
            shared = self._by_path.get(path)
            if shared and not shared.is_done:
                follower = shared
            else:
                phase = len(self._followers) * _GOLDEN_RATIO % 1
                follower = Follower(self._terms, self._plan.host + path, header.title, phase)
            follower.assign(id, listed)
            self._by_path[path] = follower
            self._followers = {id: it for id, it in self._followers.items() if not it.is_history()} | {
                id: follower
            }
        if follower is not shared:
            is_in_play = listed is not None and listed.has_begun and not listed.is_over
            self._start(self._follow_match, follower, header.title, is_in_play)

    def _follow_match(self, follower: Follower, title: str, is_in_play: bool) -> None:
        if is_in_play:
            self._may_poll.wait()
        try:
            follower.run()
        except Exception as error:  # a fault of ours, which must still spoil only this match
            if not self._client.closed.is_set():
                self.has_failed = True
                notify(f"{title} can no longer be followed: {error!r}")

    def _catch_up(self, league: str) -> None:
        def ask(path: str) -> Document:
            if self._may_poll.is_set():  # from then on, it takes no more of the budget than one match
                self._client.closed.wait(self._interval())
            return self._ask(path, attempts=4)

        try:
            catch_up(self._server, self._plan.provider, ask, league, self._followers)
        except (InputError, StoreError) as error:
            if not self._client.closed.is_set():
                notify(f"{league}: its ratings and table may lack earlier results, as {error}")
        self._awaited.discard(league)

    def _ask(self, path: str, attempts: int = 2) -> Document:
        url = self._plan.host + path
        return Document.of(self._client.get(url, attempts=attempts).body, safe_url(url))

    def _interval(self) -> float:
        """Return the seconds between polls in play, as the host's rate and daily allowance permit."""
        budget, followers, now = (
            self._client.budget(self._plan.host),
            set(self._followers.values()),
            time.time(),
        )
        interval = self._plan.poll
        if budget.rate:
            interval = max(interval, budget.rate.spacing * sum(it.is_in_play(now) for it in followers))
        if budget.left_today is None:
            return interval
        return pace.affordable(interval, sum(it.play_left(now) for it in followers), budget.left_today)

    def _listing_interval(self) -> float:
        usual, left = _LISTING * self._plan.poll, self._client.budget(self._plan.host).left_today
        spread = 0 if left is None else 86_400 * len(self._plan.leagues) / (1 + _LISTS_A_REQUEST_LEFT * left)
        return min(max(usual, spread), _LONGEST_LISTING_SECONDS)
