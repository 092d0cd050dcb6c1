"""A match's events as they now stand, after every repeat, correction and retraction."""

import bisect
from collections.abc import Iterable
from enum import IntEnum
from typing import TypeVar, assert_never

from msgspec import Struct, json
from msgspec.structs import replace

from xgstream.errors import LimitError
from xgstream.events import (
    MAX_PLAYS,
    Clock,
    End,
    Event,
    LiveOdds,
    Match,
    OwnGoal,
    Play,
    RedCard,
    Retract,
    Shot,
    plain,
)
from xgstream.versions import supersedes

MAX_EVENTS = 20_000
MAX_CORRECTIONS = 2000
_REVISIONS_KEPT = 20
_KICK_OFF = 1, 0.0

Revisable = TypeVar("Revisable", Match, End)
Marked = TypeVar("Marked", Clock, LiveOdds)
Place = tuple[int, float, int]  # period, minute and order of arrival


class Change(IntEnum):
    """What an event did to its match. It is false if nothing changed."""

    NONE = 0
    ADDED = 1
    CORRECTED = 2


class Slot(Struct, frozen=True, gc=False):
    """What is known of one play's id."""

    play: Play | None  # None once retracted
    version: int | None  # the highest seen
    arrival: int | None  # None while only its retraction has come


class Revision(Struct, frozen=True, gc=False):
    """A correction to a play."""

    was: Play | None  # None if it was restored
    now: Play | None  # None if it was retracted
    arrivals: int  # the log's count when the correction came


class MatchLog(Struct, omit_defaults=True):
    """A match's header, plays, clock, prices and end, each as last corrected."""

    header: Match
    slots: dict[str, Slot] = {}
    clocks: list[Place] = []  # in playing order
    end: End | None = None
    arrivals: int = 0
    statements: dict[int, Clock] = {}  # by arrival: the clock events that state more than the time
    prices: list[tuple[Place, LiveOdds]] = []  # in playing order
    header_odds: LiveOdds | None = None  # the latest that came on a header after kick-off
    corrections: int = 0
    revisions: tuple[Revision, ...] = ()  # the latest few, oldest first

    @classmethod
    def of(cls, header: Match, events: Iterable[Event]) -> "MatchLog":
        log = cls(header)
        for event in events:
            log.apply(event)
        return log

    def copy(self) -> "MatchLog":
        return replace(
            self,
            slots=dict(self.slots),
            clocks=list(self.clocks),
            statements=dict(self.statements),
            prices=list(self.prices),
        )

    def plays(self) -> list[Play]:
        """Return the plays in playing order."""
        return [play for _, play in sorted(self._placed_plays())]

    def timed(self) -> list[Play | Clock | LiveOdds]:
        """Return the plays, the clock events and the in-play odds, in playing order."""
        clocks = [(place, self._clock_at(place)) for place in self.clocks]
        return [event for _, event in sorted([*self._placed_plays(), *clocks, *self.prices])]

    def events(self) -> list[Event]:
        """Return the events of a feed that was right the first time."""
        return [self.header, *self.timed(), *([self.end] if self.end else [])]

    def apply(self, event: Event) -> Change:
        """Take in an event, or raise and stay as it was."""
        match event:
            case Shot() | OwnGoal() | RedCard():
                return self._play(event)
            case Match():
                return self._announce(event)
            case End():
                end, change = _revised(self.end, event)
                self._count(change)
                self.end = end
                return change
            case Clock():
                return self._tick(event)
            case LiveOdds():
                return self._price(event)
            case Retract():
                return self._retract(event)
        assert_never(event)

    def _placed_plays(self) -> list[tuple[Place, Play]]:
        slots = self.slots.values()
        return [((play.period, play.minute, it.arrival or 0), play) for it in slots if (play := it.play)]

    def _clock_at(self, place: Place) -> Clock:
        period, minute, arrival = place
        return self.statements.get(arrival) or Clock(match=self.header.match, period=period, minute=minute)

    def _latest_moment(self) -> tuple[int, float]:
        places = [*self.clocks[-1:], *(place for place, _ in (*self._placed_plays(), *self.prices[-1:]))]
        return max(places)[:2] if places else _KICK_OFF

    def _arrive(self) -> int:
        if self.arrivals >= MAX_EVENTS:
            raise LimitError(f"match {self.header.match!r} has reached the limit of {MAX_EVENTS:,} events")
        self.arrivals += 1
        return self.arrivals

    def _count(self, change: Change) -> None:
        if change is Change.CORRECTED:
            if self.corrections >= MAX_CORRECTIONS:
                raise LimitError(
                    f"match {self.header.match!r} has reached the limit of {MAX_CORRECTIONS:,} corrections"
                )
            self.corrections += 1

    def _announce(self, new: Match) -> Change:
        """Odds that change after kick-off already know of the play, so they never pass as pre-match odds."""
        period, minute = self._latest_moment()
        in_play = (period, minute) > _KICK_OFF or bool(self.slots)
        header, change = _revised(self.header, replace(new, odds=self.header.odds) if in_play else new)
        known = self.header_odds.odds if self.header_odds else self.header.odds
        is_news = in_play and not self.end and supersedes(new, self.header.version)[0]
        self._count(change)
        if is_news and new.odds and new.odds != known:
            live = LiveOdds(match=new.match, period=period, minute=minute, odds=new.odds)
            change, self.header_odds = max(change, self._price(live)), live
        self.header = header
        return change

    def _tick(self, clock: Clock) -> Change:
        moment = clock.period, clock.minute
        states_more = clock.score is not None or clock.shots is not None or clock.added is not None
        at = bisect.bisect(self.clocks, moment)
        is_known = at < len(self.clocks) and self.clocks[at][:2] == moment
        if is_known and not (states_more and _restates(self._clock_at(self.clocks[at]), clock)):
            return Change.NONE
        is_latest = (
            not is_known
            and at == len(self.clocks)
            and all(moment > place[:2] for place, _ in self._placed_plays())
        )
        # A restated clock takes a new arrival, so that its score follows a goal of the same minute.
        arrival = self._arrive()
        if is_known:
            self.statements.pop(self.clocks.pop(at)[2], None)
        self.clocks.insert(at, (*moment, arrival))
        if states_more:
            self.statements[arrival] = clock
        return Change.ADDED if is_latest or states_more else Change.NONE

    def _price(self, odds: LiveOdds) -> Change:
        moment = odds.period, odds.minute
        at = bisect.bisect_left(self.prices, moment, key=lambda entry: entry[0][:2])
        is_known = at < len(self.prices) and self.prices[at][0][:2] == moment
        if is_known and not _restates(self.prices[at][1], odds):
            return Change.NONE
        self.prices[at : at + is_known] = [((*moment, self._arrive()), odds)]
        return Change.ADDED

    def _play(self, play: Play) -> Change:
        # Without an id its content stands in, so that a repeat is known.
        key = play.id or json.encode(replace(play, version=None), enc_hook=plain).decode()
        slot = self.slots.get(key)
        if slot is None:
            self._check_room(play)
            self.slots[key] = Slot(play, play.version, self._arrive())
            return Change.ADDED
        wins, version = supersedes(play, slot.version, slot.play is None, slot.arrival is not None)
        if wins and slot.play is None:
            self._check_room(play)
        corrects = wins and not (slot.play and _same(slot.play, play))
        change = self._revise(slot.play, play) if corrects else Change.NONE
        self.slots[key] = Slot(play if wins else slot.play, version, slot.arrival or self._arrive())
        return change

    def _check_room(self, play: Play) -> None:
        if len(self.slots) >= MAX_PLAYS and len(self._placed_plays()) >= MAX_PLAYS:
            raise LimitError(
                f"match {play.match!r} has reached the limit of {MAX_PLAYS} shots, goals and cards"
            )

    def _retract(self, retraction: Retract) -> Change:
        slot = self.slots.get(retraction.id)
        if slot is None:
            self._arrive()
            slot = Slot(None, None, None)
        wins, version = supersedes(retraction, slot.version)
        change = self._revise(slot.play, None) if wins and slot.play else Change.NONE
        if wins:
            self.slots[retraction.id] = Slot(None, version, slot.arrival)
        return change

    def _revise(self, was: Play | None, now: Play | None) -> Change:
        self._count(Change.CORRECTED)
        self.revisions = (*self.revisions, Revision(was, now, self.arrivals))[-_REVISIONS_KEPT:]
        return Change.CORRECTED


def _restates(old: Marked, new: Marked) -> bool:
    """Whether a second clock or price for one moment takes the place of the first."""
    return supersedes(new, old.version)[0] and not _same(old, new)


def _same(old: Event, new: Event) -> bool:
    return replace(old, version=new.version) == new


def _revised(old: Revisable | None, new: Revisable) -> tuple[Revisable, Change]:
    if old is None:
        return new, Change.ADDED
    wins, version = supersedes(new, old.version)
    if not wins:
        return old, Change.NONE
    kept = new if new.version == version else replace(new, version=version)
    return kept, Change.NONE if _same(old, new) else Change.CORRECTED
