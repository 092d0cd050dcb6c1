"""Versions that keep a feed's meaning in whatever order its events arrive."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from xgstream.events import Clock, End, Event, LiveOdds, Match, Retract
from xgstream.match.identity import announces_another
from xgstream.versions import is_stamp, supersedes

_MATCHES_REMEMBERED = 2000  # the server is asked about any other

Subject = str | type  # a play's id, Match or End
Recall = Callable[[str], Iterable[Event]]  # what an earlier run said of a match, by its id


def _subject(event: Event) -> Subject | None:
    """Return what the event is about, if it has a name that later ones revise it by."""
    if isinstance(event, Clock | LiveOdds):
        return None
    return type(event) if isinstance(event, Match | End) else event.id


class Stamps:
    """Versions that rise, and go on rising after a restart: microseconds since 1970."""

    def __init__(self) -> None:
        self._last = 0

    def next(self) -> int:
        self._last = max(time.time_ns() // 1000, self._last + 1)
        return self._last


@dataclass(slots=True)
class _Sent:
    """What has gone out about one subject."""

    version: int | None = None  # the highest that the feed has given
    retracted: bool = False
    arrived: bool = False
    stamp: int | None = None  # the last version that was ours, not the feed's

    def admits(self, event: Event) -> bool:
        """Take note of an event, and return whether it takes the place of what stood."""
        wins, self.version = supersedes(event, self.version, self.retracted, self.arrived)
        retracts = isinstance(event, Retract)
        self.arrived |= not retracts
        self.retracted = retracts if wins else self.retracted
        return wins


@dataclass(slots=True)
class _SentMatch:
    subjects: dict[Subject, _Sent] = field(default_factory=dict)
    header: Match | None = None
    end: End | None = None
    recalled: bool = False


class Versioner:
    """Gives every event a version, such that repeats and delays leave the feed's meaning as it was.

    The feed's own versions are kept, unless it has also sent the same id without one.
    """

    def __init__(self, recall: Recall = lambda _match: ()) -> None:
        self._recall, self._stamps = recall, Stamps()
        self._matches: dict[str, _SentMatch] = {}  # the most recently heard of last

    def reuses_id(self, event: Event) -> bool:
        """Whether the event announces a new match under the id of one that has gone out."""
        old = self._matches.get(event.match)
        if not (isinstance(event, Match) and old and old.header):
            return False
        return announces_another(old.header, event, old.end)

    def versioned(self, event: Event) -> Event:
        match, about = self._match_of(event), _subject(event)
        sent = _Sent() if about is None else match.subjects.setdefault(about, _Sent())
        if not sent.admits(event):
            return replace(event, version=0 if sent.stamp else event.version or 0)
        if isinstance(event, Match):
            match.header = event
        elif isinstance(event, End):
            match.end = event
        # A retraction wins a tie, so it needs no version above the feed's last.
        has_version = event.version is not None or (isinstance(event, Retract) and sent.version is not None)
        if has_version and sent.stamp is None:
            return replace(event, version=sent.version)
        sent.stamp = max(self._stamps.next(), (sent.stamp or 0) + 1, (sent.version or 0) + 1)
        return replace(event, version=sent.stamp)

    def _match_of(self, event: Event) -> _SentMatch:
        if self.reuses_id(event):  # its header is stamped, so that no version of the old match's outranks it
            self._matches[event.match] = _SentMatch({Match: _Sent(stamp=self._stamps.next())}, recalled=True)
        match = self._matches.pop(event.match, _SentMatch())
        self._matches[event.match] = match
        if len(self._matches) > _MATCHES_REMEMBERED:
            del self._matches[next(iter(self._matches))]
        if event.version is not None and not is_stamp(event.version) and not match.recalled:
            # An earlier run may have stamped what the feed now corrects with a version of its own.
            match.recalled = True
            for held in self._recall(event.match):
                if (about := _subject(held)) and is_stamp(held.version):
                    match.subjects.setdefault(about, _Sent(stamp=held.version))
        return match
