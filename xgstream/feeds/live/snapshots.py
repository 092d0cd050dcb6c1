"""Successive snapshots of a match, as the events that lead from each to the next.

A play that is missing may have been ruled out, or the reply may be stale, cut short or hollow.
It is retracted only on evidence that the provider means it.
"""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum

from msgspec.structs import replace

from xgstream.errors import notify
from xgstream.events import MAX_TEXT, Clock, End, Event, Match, Play, RedCard, Retract, is_goal
from xgstream.feeds.jsonl import encode
from xgstream.feeds.live.snapshot_matching import content, pair, position
from xgstream.feeds.live.versions import Precedence, Recall, Stamps, Subject, subject
from xgstream.versions import supersedes

CONFIRMATIONS = 3  # polls in a row, before a reply that a lagging cache could have given is believed
_ABSENT_MATCHES_REMEMBERED = 500
_KICK_OFF = 1, 0.0


class Damage(Enum):
    """What the reply's own bytes give away."""

    NONE = 0
    EMPTY_PART = 1
    LOST_LINES = 2


def _moment(event: Play | Clock) -> tuple[int, float]:
    return event.period, event.minute


def _latest(events: Iterable[Play | Clock]) -> tuple[int, float]:
    return max(map(_moment, events), default=_KICK_OFF)


@dataclass
class Snapshot:
    """A match as one reply has it, with any corrections within the reply applied."""

    header: Match
    plays: list[Play]
    clocks: list[Clock]
    end: End | None
    retracted: dict[str, int]  # ids that the reply itself retracts, with their versions
    fingerprint: int

    @classmethod
    def of(cls, events: Sequence[Event]) -> "Snapshot":
        """The events start with the match's header."""
        rules: defaultdict[Subject, Precedence] = defaultdict(Precedence)
        standing: dict[Subject, Event] = {}
        for event in events:
            about = subject(event) or encode(replace(event, version=None)).decode()
            if rules[about].admits(event):
                standing[about] = event
        header, end = standing[Match], standing.get(End)
        assert isinstance(header, Match) and isinstance(end, End | None)
        return cls(
            header,
            [it for it in standing.values() if isinstance(it, Play)],
            [it for it in standing.values() if isinstance(it, Clock)],
            end,
            {it.id: rules[it.id].version or 0 for it in standing.values() if isinstance(it, Retract)},
            hash(b"".join(map(encode, events))),
        )


@dataclass
class _Told:
    """What has been said of one match so far."""

    plays: dict[str, Play] = field(default_factory=dict)  # by the id they went out under
    header: Match | None = None
    end: End | None = None
    clock: tuple[int, float] = _KICK_OFF
    ticked: tuple[int, float] = _KICK_OFF  # the last Clock event that went out
    retracted: dict[str, int] = field(default_factory=dict)
    believed: list[int] = field(default_factory=list)  # fingerprints, the present one last
    run: tuple[int, int] = 0, 0  # the last fingerprint, and how many polls in a row have had it
    recalled: bool = False  # said by an earlier run, and not yet again by this one

    @classmethod
    def of(cls, events: Iterable[Event]) -> "_Told":
        told = cls(recalled=True)
        for event in events:
            event = replace(event, version=None)  # ours, which say nothing of the provider's
            if isinstance(event, Match):
                told.header = event
            elif isinstance(event, End):
                told.end = event
            elif isinstance(event, Clock):
                told.clock = max(told.clock, _moment(event))
            elif isinstance(event, Play) and event.id:
                told.plays[event.id] = event
        return told

    def is_of_another_match(self, header: Match) -> bool:
        old = self.header
        return bool(self.end and old and not {old.home, old.away} & {header.home, header.away})

    def changes(self, snapshot: Snapshot, damage: Damage) -> list[Event]:
        mark = snapshot.fingerprint
        self.run = mark, self.run[1] + 1 if mark == self.run[0] else 1
        confirmed = self.run[1] >= CONFIRMATIONS
        is_present = self.believed[-1:] == [mark]
        if is_present and self.run[1] > CONFIRMATIONS:
            return []
        is_echo = not is_present and mark in self.believed

        paired, new = pair(self.plays, snapshot.plays)
        new = [play for play in new if (play.version or 0) > self.retracted.get(play.id or "", -1)]
        missing = {key: play for key, play in self.plays.items() if key not in paired}
        gone = [key for key, play in missing.items() if play.id in snapshot.retracted]
        missing = {key: play for key, play in missing.items() if key not in gone}
        last_play = _latest(self.plays.values())
        newest = [play for play in new if _moment(play) >= last_play]
        if self._is_behind(snapshot) and (is_echo or not (newest or gone)):
            if self.run[1] == CONFIRMATIONS:
                notify(f"{snapshot.header.title}: the feed has gone back in time; waiting for it to catch up")
            return []
        if is_echo and not confirmed:
            return []

        lost = list(missing.values())
        hollow = damage is not Damage.NONE or self._is_hollow(snapshot, lost, len(new))
        moved_on = not hollow and _has_moved_on(snapshot, lost, len(new), is_echo)
        if moved_on or (confirmed and damage is not Damage.LOST_LINES and _is_reversal(lost, hollow)):
            gone += missing
        elif missing and not gone:
            if is_echo:
                return []
            paired, new = {}, newest  # the others may be the missing plays under new ids, or old news

        if not is_present:
            self.believed.append(mark)
        if not hollow:
            self.clock = _latest(snapshot.clocks)
        self.retracted |= snapshot.retracted
        return self._tell(snapshot, gone, paired, new)

    def _is_behind(self, snapshot: Snapshot) -> bool:
        """A clock that only marks the last play shows nothing, since it goes back if that is ruled out."""
        if snapshot.end or self.end:
            return not snapshot.end
        reach = _latest([*snapshot.plays, *snapshot.clocks])
        return self.clock > max(reach, _latest(self.plays.values()))

    def _is_hollow(self, snapshot: Snapshot, missing: list[Play], added: int) -> bool:
        """Whether a part of the reply has dropped out, as a list of shots sometimes does."""
        if len(missing) - added > max(2, len(self.plays) / 2):
            return True
        if any(map(position, snapshot.plays)) or not missing or _is_reversal(missing, True):
            return False
        return not snapshot.plays or any(map(position, missing))

    def _tell(
        self, snapshot: Snapshot, gone: list[str], paired: dict[str, Play], new: list[Play]
    ) -> list[Event]:
        """Retractions go first, so that no shot counts twice even for one update."""
        events: list[Event] = []
        if self.recalled or _revises(self.header, snapshot.header):
            self.header = snapshot.header
            events.append(snapshot.header)
        for key in gone:
            del self.plays[key]
            events.append(Retract(match=snapshot.header.match, id=key))
        # An earlier run may have been stopped before all that it said was delivered.
        changed = dict.fromkeys(self.plays if self.recalled else ())
        for key, play in paired.items():
            if _revises(self.plays[key], play):
                self.plays[key], changed[key] = play, None
            elif content(self.plays[key]) == content(play):
                self.plays[key] = play  # for its id or version
        for play in new:
            key = self._free_id(play)
            self.plays[key], changed[key] = play, None
        timed: list[Play | Clock] = [replace(self.plays[key], id=key) for key in changed]
        timed += (clocks := [clock for clock in snapshot.clocks if _moment(clock) > self.ticked])
        events += sorted(timed, key=_moment)
        if snapshot.end and (self.recalled or _revises(self.end, snapshot.end)):
            self.end = snapshot.end
            events.append(snapshot.end)
        self.ticked, self.recalled = max(self.ticked, _latest(clocks)), False
        return events

    def _free_id(self, play: Play) -> str:
        id = play.id or hashlib.blake2b(content(play), digest_size=6).hexdigest()
        others = (f"{id[: MAX_TEXT - 10]}~{number}" for number in itertools.count(2))
        return next(key for key in itertools.chain([id], others) if key not in self.plays)


def _revises(old: Event | None, new: Event) -> bool:
    if old is None:
        return True
    if isinstance(old, Play) and isinstance(new, Play) and old.id != new.id:
        return content(old) != content(new)
    return supersedes(new, old.version)[0] and replace(old, version=new.version) != new


def _has_moved_on(snapshot: Snapshot, missing: list[Play], added: int, is_echo: bool) -> bool:
    """Whether the reply has something later than the missing plays, or in their place."""
    reach = _latest(
        snapshot.plays if is_echo else [*snapshot.plays, *snapshot.clocks]
    )  # an old clock is no news
    return bool(snapshot.end) or sum(_moment(play) >= reach for play in missing) <= added


def _is_reversal(missing: list[Play], goals_only: bool) -> bool:
    """Whether one decision alone is missing, as when a review overturns it."""
    return len(missing) == 1 and (is_goal(missing[0]) or (isinstance(missing[0], RedCard) and not goals_only))


class Snapshots:
    """Remembers what it has said of each match, and says only what has changed, with rising versions."""

    def __init__(self, recall: Recall | None = None) -> None:
        self._recall, self._stamps = recall, Stamps()
        self._matches: dict[str, _Told] = {}

    def changes(self, snapshots: Sequence[Snapshot], damage: Damage = Damage.NONE) -> list[Event]:
        """Return the events that one poll adds. Call it for an unchanged reply too, which confirms it."""
        events: list[Event] = []
        for snapshot in snapshots:
            id = snapshot.header.match
            told = self._matches.pop(id, None) or _Told.of(self._recall(id) if self._recall else ())
            self._matches[id] = told = _Told() if told.is_of_another_match(snapshot.header) else told
            events += told.changes(snapshot, damage)
        for id in list(self._matches)[: -len(snapshots) - _ABSENT_MATCHES_REMEMBERED]:
            del self._matches[id]
        return [replace(event, version=self._stamps.next()) for event in events]
