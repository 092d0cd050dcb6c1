"""One URL, polled in a thread of its own, and what it says passed on."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from xgstream.errors import InputError, notify
from xgstream.feeds import ReadOptions
from xgstream.feeds.live.replies import Replies
from xgstream.feeds.live.snapshot import Snapshot
from xgstream.feeds.live.snapshots import Snapshots
from xgstream.matchday.outlet import Outlet
from xgstream.matchday.pace import Progress
from xgstream.web.client import Client
from xgstream.web.endpoint import LONGEST_WAIT, Endpoint, distrusting
from xgstream.web.failures import BlockedError

_FAILURES_BEFORE_FALLBACK = 5
_REMEMBERED_SECONDS = 2 * 86_400.0
_BLOCKED = 30  # intervals, before a host that has refused us is asked again


class Terms(NamedTuple):
    """What all of a day's followers share."""

    client: Client
    outlet: Outlet
    interval: Callable[[], float]  # between polls in play, as the allowance now stands
    linger: float


class Follower:
    """Follows the matches that it is assigned, of those at its URL. Usually there is one.

    `phase`, from 0 to 1, places its polls within the interval, so that a day's requests do not come at once.
    """

    def __init__(self, terms: Terms, url: str, name: str, phase: float) -> None:
        self._terms, self._name, self._phase = terms, name, phase
        self._endpoint, self._replies = Endpoint(terms.client, url), Replies(name, ReadOptions())
        self._told = Snapshots(terms.outlet.recall)
        self._listed: dict[str, Snapshot | None] = {}  # None for a match that only an earlier run listed
        self._progress: dict[str, Progress] = {}
        self._failures, self._cause = 0, ""
        self._woken, self._is_last = threading.Event(), False
        self.is_done = False

    def assign(self, id: str, listed: Snapshot | None) -> bool:
        """Take on a match, or hear what the day's list now says of it. Return whether that is news."""
        before = self._listed.get(id)
        is_news = id not in self._listed or _stage(before) != _stage(listed)
        self._listed = self._listed | {id: listed}
        if is_news and self._progress and not self._failures:
            self._woken.set()
        return is_news

    def finish(self) -> None:
        """Have `run` poll once more, and return."""
        self._is_last = True
        self._woken.set()

    def ended(self) -> float | None:
        """Return when the last of its matches was seen to be over, or None if one is not."""
        progress = self._progress
        ends = [it.ended or (it.changed if self.is_done else math.inf) for it in progress.values()]
        end = max(ends, default=0.0)
        return end if end < math.inf and (self.is_done or len(progress) == len(self._listed)) else None

    def is_history(self) -> bool:
        """Whether it was done so long ago that no list of a day will have its matches again."""
        return self.is_done and time.time() - (self.ended() or 0) > _REMEMBERED_SECONDS

    def is_in_play(self, now: float) -> bool:
        return any(not it.ended and (it.has_begun or it.kickoff < now) for it in self._progress.values())

    def play_left(self, now: float) -> float:
        unread = [Progress.of(it, now) for it in self._listed.values() if it and not self._progress]
        return max((it.play_left(now) for it in [*self._progress.values(), *unread]), default=0.0)

    def run(self) -> None:
        try:
            while not self._terms.client.closed.is_set():
                self._woken.clear()
                is_last, asked = self._is_last, time.time()
                due = self._poll(asked)
                progress = self._progress.values()
                if is_last or (progress and all(it.is_done(asked, self._terms.linger) for it in progress)):
                    return
                self._woken.wait(max(due - time.time(), 0))
                if self._is_last and (self._failures or time.time() - asked < self._terms.interval()):
                    return
        finally:
            self.is_done = True
            del self._endpoint, self._replies, self._told  # which hold the last reply

    def _poll(self, asked: float) -> float:
        """Pass on what is new, and return the time at which to ask again."""
        try:
            self._read()
        except InputError as error:
            return max(asked + self._after_failure(error), time.time() + getattr(error, "retry_after", 0))
        if self._cause:
            notify(f"{self._name} is answering again")
        self._failures, self._cause, interval = 0, "", self._terms.interval()
        due = asked + min(it.wait(asked, interval) for it in self._progress.values())
        on_beat = due - (due - self._phase * interval) % interval
        return on_beat if on_beat > asked + interval / 10 else due

    def _read(self) -> None:
        with distrusting([self._endpoint]):
            reading = self._replies.read([self._endpoint.fetch()])
            ours = [it for it in reading.matches if it.header.match in self._listed]
            if not ours:
                raise InputError("the reply is of another match")
        for snapshot in ours:
            self._pass_on(snapshot)
        self._fall_back(self._listed.keys() - {it.header.match for it in ours}, for_good=True)

    def _pass_on(self, snapshot: Snapshot) -> None:
        id, events = snapshot.header.match, self._told.changes([snapshot])
        try:
            self._terms.outlet.post(events)
        except InputError:
            self._told.forget(id)
            raise
        before = self._progress.get(id)
        if events or not before:
            progress = Progress.of(snapshot, time.time(), before)
            self._progress = self._progress | {id: progress}

    def _after_failure(self, error: InputError) -> float:
        """Report the failure, and return the seconds from that request to the next."""
        self._failures += 1
        cause, is_block = getattr(error, "cause", str(error)), isinstance(error, BlockedError)
        if cause != self._cause and (is_block or self._failures > 1):  # one lost request is not news
            self._cause = cause
            notify(f"{self._name}: {cause.removeprefix(f'{self._name}: ')}; trying again later")
        self._fall_back(self._listed, for_good=is_block or self._failures >= _FAILURES_BEFORE_FALLBACK)
        now, interval = time.time(), self._terms.interval()
        usual = min((it.wait(now, interval) for it in self._progress.values()), default=interval)
        doubled = min(interval * 2 ** min(self._failures - 1, 30), LONGEST_WAIT)
        return max(_BLOCKED * interval if is_block else doubled, usual)

    def _fall_back(self, ids: Iterable[str], for_good: bool) -> None:
        """Make do with the day's list: to announce a match and, if its URL keeps failing, for its score."""
        for id in ids:
            listed = self._listed[id]
            if listed and (for_good or not (listed.has_begun or id in self._progress)):
                with suppress(InputError):
                    self._pass_on(listed)
            elif not listed and for_good:
                now = time.time()
                self._progress = {id: Progress(now, True, now, now)} | self._progress


def _stage(listed: Snapshot | None) -> tuple[bool, bool, str | None] | None:
    return (listed.has_begun, listed.is_over, listed.header.kickoff) if listed else None
