"""Versions that keep a feed's meaning in whatever order its events arrive."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from xgstream.events import Clock, End, Event, Match, Retract
from xgstream.versions import supersedes

_FINISHED_MATCHES_REMEMBERED = 200
_LEAST_STAMP = 10**15  # the year 2001

Subject = str | type  # a play's id, Match or End
Recall = Callable[[str], Iterable[Event]]  # what an earlier run said of a match, by its id


def subject(event: Event) -> Subject | None:
    """Return what the event is about, if a later one can revise it."""
    return type(event) if isinstance(event, Match | End) else None if isinstance(event, Clock) else event.id


class Stamps:
    """Versions that rise, and go on rising after a restart: microseconds since 1970."""

    def __init__(self) -> None:
        self._last = 0

    def next(self) -> int:
        self._last = max(time.time_ns() // 1000, self._last + 1)
        return self._last


@dataclass(slots=True)
class Precedence:
    """What the feed has said of one subject."""

    version: int | None = None  # the highest that the feed has given
    retracted: bool = False
    arrived: bool = False

    def admits(self, event: Event) -> bool:
        """Take note of an event, and return whether it takes the place of what stood."""
        wins, self.version = supersedes(event, self.version, self.retracted, self.arrived)
        retracts = isinstance(event, Retract)
        self.arrived |= not retracts
        self.retracted = retracts if wins else self.retracted
        return wins


@dataclass(slots=True)
class _Sent(Precedence):
    stamp: int | None = None  # the last version that was ours, not the feed's


class Versioner:
    """Gives every event a version, such that repeats and delays leave the feed's meaning as it was.

    The feed's own versions are kept, unless it has also sent the same id without one.
    """

    def __init__(self, recall: Recall = lambda _match: ()) -> None:
        self._recall, self._recalled, self._stamps = recall, set[str](), Stamps()
        self._matches: dict[str, dict[Subject, _Sent]] = {}
        self._finished: dict[str, None] = {}

    def versioned(self, event: Event) -> Event:
        about = subject(event)
        sent = _Sent() if about is None else self._subjects(event).setdefault(about, _Sent())
        if not sent.admits(event):
            return replace(event, version=0 if sent.stamp else event.version or 0)
        # A retraction wins a tie, so it needs no version above the feed's last.
        has_version = event.version is not None or (isinstance(event, Retract) and sent.version is not None)
        if has_version and sent.stamp is None:
            return replace(event, version=sent.version)
        sent.stamp = max(self._stamps.next(), (sent.stamp or 0) + 1, (sent.version or 0) + 1)
        return replace(event, version=sent.stamp)

    def _subjects(self, event: Event) -> dict[Subject, _Sent]:
        subjects = self._matches.setdefault(event.match, {})
        if event.version is not None and event.version < _LEAST_STAMP and event.match not in self._recalled:
            # An earlier run may have stamped what the feed now corrects with a version of its own.
            self._recalled.add(event.match)
            for held in self._recall(event.match):
                if (about := subject(held)) and (held.version or 0) >= _LEAST_STAMP:
                    subjects.setdefault(about, _Sent(stamp=held.version))
        if isinstance(event, End):
            self._finished[event.match] = None
            if len(self._finished) > _FINISHED_MATCHES_REMEMBERED:
                oldest = next(iter(self._finished))
                del self._finished[oldest], self._matches[oldest]
                self._recalled.discard(oldest)
        return subjects
