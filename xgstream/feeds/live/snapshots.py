"""Successive snapshots of a match, as the events that lead from each to the next.

A play that is missing may have been ruled out, or the reply may be stale, cut short or hollow.
It is retracted only on evidence that the provider means it. Three kinds of reply are doubted:

- one that is *behind*: its clock is earlier than the last, or it has lost its full time;
- an *echo*: the very same as an older reply, as from a cache that lags;
- a *hollow* one: a whole part of it, such as the list of shots, has dropped out.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from xgstream.errors import notify
from xgstream.events import PERIOD_ENDS, Clock, End, Event, LiveOdds, Match, Play, RedCard, Retract, is_goal
from xgstream.feeds.live.snapshot import Damage, Snapshot, latest, moment
from xgstream.feeds.live.snapshot_matching import content, free_key, pair, position
from xgstream.feeds.live.ticks import Ticks
from xgstream.feeds.live.versions import Recall, Stamps
from xgstream.feeds.moments import KICK_OFF, When
from xgstream.match.identity import announces_another
from xgstream.versions import is_stamp, supersedes

CONFIRMATIONS = 3  # polls in a row, before a reply that a lagging cache could have given is believed
_ABSENT_MATCHES_REMEMBERED = 500


@dataclass
class _Told:
    """What has been said of one match so far."""

    plays: dict[str, Play] = field(default_factory=dict)  # by the id they went out under
    header: Match | None = None
    end: End | None = None
    clock: When = KICK_OFF  # of the last reply that was believed
    ticks: Ticks = field(default_factory=Ticks)
    prices: dict[When, object] = field(default_factory=dict)  # the odds at each moment
    retracted: dict[str, int] = field(default_factory=dict)
    believed: list[int] = field(default_factory=list)  # fingerprints, the present one last
    run: tuple[int, int] = 0, 0  # the last fingerprint, and how many polls in a row have had it
    posted_by_others: set[str] = field(default_factory=set)  # recalled plays that are not ours to retract
    recalled: bool = False  # said by an earlier run, and not yet again by this one

    @classmethod
    def of(cls, events: Iterable[Event]) -> "_Told":
        told = cls(recalled=True)
        for event in events:
            is_ours = is_stamp(event.version)
            event = replace(event, version=None)  # ours, which say nothing of the provider's
            if isinstance(event, Match):
                told.header = event
            elif isinstance(event, End):
                told.end = event
            elif isinstance(event, Clock):
                told.clock = max(told.clock, moment(event))
                told.ticks.recall(event)
            elif isinstance(event, Play) and event.id:
                told.plays[event.id] = event
                if not is_ours:
                    told.posted_by_others.add(event.id)
        return told

    def is_of_another_match(self, header: Match) -> bool:
        """Whether the id has been reused. The feed's versions are ignored, as ours replace them."""
        old = self.header and replace(self.header, version=None)
        return bool(old and announces_another(old, replace(header, version=None), self.end))

    def changes(self, snapshot: Snapshot, damage: Damage) -> list[Event]:
        """Decide how much of the snapshot to believe, and return the events that bring that about."""
        mark = snapshot.fingerprint
        self.run = mark, self.run[1] + 1 if mark == self.run[0] else 1
        confirmed = self.run[1] >= CONFIRMATIONS
        is_present = self.believed[-1:] == [mark]
        if is_present and self.run[1] > CONFIRMATIONS and not snapshot.running:
            return []
        is_echo = not is_present and mark in self.believed

        paired, new = pair(self.plays, snapshot.plays)
        for key in self.posted_by_others - paired.keys():
            del self.plays[key]
        self.posted_by_others.clear()
        new = [play for play in new if (play.version or 0) > self.retracted.get(play.id or "", -1)]
        missing = {key: play for key, play in self.plays.items() if key not in paired}
        gone = [key for key, play in missing.items() if play.id in snapshot.retracted]
        missing = {key: play for key, play in missing.items() if key not in gone}
        last_play = latest(self.plays.values())
        newest = [play for play in new if moment(play) >= last_play]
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
            self.clock = latest(snapshot.clocks)
        self.retracted |= snapshot.retracted
        return self._tell(snapshot, gone, paired, new, is_whole=missing.keys() <= set(gone))

    def _is_behind(self, snapshot: Snapshot) -> bool:
        """Whether the reply is older than the last. A clock that stood at a play since ruled out is not."""
        if snapshot.end or self.end:
            return not snapshot.end
        reach = max(latest([*snapshot.plays, *snapshot.clocks]), snapshot.running or KICK_OFF)
        if reach[0] == self.clock[0] and reach[1] >= PERIOD_ENDS.get(reach[0], 0):
            return False  # during a break, many feeds' clocks step back to where the period should have ended
        return self.clock > max(reach, latest(self.plays.values()))

    def _is_hollow(self, snapshot: Snapshot, missing: list[Play], added: int) -> bool:
        """Whether a part of the reply has dropped out, as a list of shots sometimes does."""
        if len(missing) - added > max(2, len(self.plays) / 2):
            return True
        if any(map(position, snapshot.plays)) or not missing or _is_reversal(missing, True):
            return False
        return not snapshot.plays or any(map(position, missing))

    def _tell(
        self, snapshot: Snapshot, gone: list[str], paired: dict[str, Play], new: list[Play], is_whole: bool
    ) -> list[Event]:
        """Retractions go first, so that no shot counts twice even for one update."""
        events: list[Event] = []
        header = _with_what_was_known(snapshot.header, self.header if snapshot.has_begun else None)
        if self.recalled or _revises(self.header, header):
            self.header = header
            events.append(header)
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
            key = free_key(play, self.plays)
            self.plays[key], changed[key] = play, None
        timed: list[Play | Clock | LiveOdds] = [replace(self.plays[key], id=key) for key in changed]
        prices = [it for it in snapshot.prices if self.prices.get(moment(it)) != it.odds]
        self.prices |= {moment(it): it.odds for it in prices}
        stated_before = self.ticks.states_score
        clocks = self.ticks.advance(snapshot, self.plays.values(), is_whole)
        if stated_before and clocks and clocks[-1].score:
            events.append(clocks.pop())  # first, as an earlier score may already count a goal that comes now
        events += sorted([*timed, *clocks, *prices], key=moment)
        if snapshot.end and (self.recalled or _revises(self.end, snapshot.end)):
            self.end = snapshot.end
            events.append(snapshot.end)
        self.recalled = False
        return events


def _with_what_was_known(header: Match, earlier: Match | None) -> Match:
    """Feeds drop their odds at kick-off, and may drop the first leg's score."""
    if earlier is None:
        return header
    return replace(
        header,
        odds=header.odds or earlier.odds,
        opening_odds=header.opening_odds or earlier.opening_odds,
        first_leg=header.first_leg or (earlier.first_leg if header.leg != 1 else None),
    )


def _revises(old: Event | None, new: Event) -> bool:
    if old is None:
        return True
    if isinstance(old, Play) and isinstance(new, Play) and old.id != new.id:
        return content(old) != content(new)
    return supersedes(new, old.version)[0] and replace(old, version=new.version) != new


def _has_moved_on(snapshot: Snapshot, missing: list[Play], added: int, is_echo: bool) -> bool:
    """Whether the reply has something later than the missing plays, or in their place."""
    clocks = [] if is_echo else snapshot.clocks  # an old clock is no news
    reach = latest([*snapshot.plays, *clocks])
    return bool(snapshot.end) or sum(moment(play) >= reach for play in missing) <= added


def _is_reversal(missing: list[Play], goals_only: bool) -> bool:
    """Whether one decision alone is missing, as when a review overturns it."""
    return len(missing) == 1 and (is_goal(missing[0]) or (isinstance(missing[0], RedCard) and not goals_only))


class Snapshots:
    """Remembers what it has said of each match, and says only what has changed, with rising versions."""

    def __init__(self, recall: Recall | None = None) -> None:
        self._recall, self._stamps = recall, Stamps()
        self._matches: dict[str, _Told] = {}

    def forget(self, id: str) -> None:
        """Start again from what is recalled, as when the last events could not be delivered."""
        self._matches.pop(id, None)

    def changes(self, snapshots: Sequence[Snapshot], damage: Damage = Damage.NONE) -> list[Event]:
        """Return the events that one poll adds. Call it for an unchanged reply too, which confirms it."""
        events: list[Event] = []
        by_id: dict[str, list[Snapshot]] = {}
        for snapshot in snapshots:
            by_id.setdefault(snapshot.header.match, []).append(snapshot)
        for id, in_turn in by_id.items():
            told = self._matches.pop(id, None) or _Told.of(self._recall(id) if self._recall else ())
            known = [
                at for at, it in enumerate(in_turn) if told.header and not told.is_of_another_match(it.header)
            ]
            for snapshot in in_turn[max(known, default=0) :]:  # those before it have been told in full
                told = _Told() if told.is_of_another_match(snapshot.header) else told
                events += told.changes(snapshot, damage)
            self._matches[id] = told
        for id in list(self._matches)[: -len(by_id) - _ABSENT_MATCHES_REMEMBERED]:
            del self._matches[id]
        return [replace(event, version=self._stamps.next()) for event in events]
