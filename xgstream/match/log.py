"""A match's events as they now stand, after every repeat, correction and retraction."""

import bisect
from collections.abc import Iterable
from enum import IntEnum
from typing import TypeVar

from msgspec import Struct, json
from msgspec.structs import replace

from xgstream.errors import LimitError
from xgstream.events import MAX_PLAYS, Clock, End, Event, Match, Play, Retract, Shot, plain
from xgstream.versions import supersedes

MAX_EVENTS = 20_000

Revisable = TypeVar("Revisable", Match, End)


class Change(IntEnum):
    """False if nothing changed."""

    NONE = 0
    ADDED = 1
    CORRECTED = 2


NONE, ADDED, CORRECTED = Change  # a member is slow to look up, for something done at every event


class Slot(Struct, frozen=True, gc=False):
    """What is known of one id."""

    play: Play | None  # None once retracted
    version: int | None  # the highest seen
    arrival: int | None  # None while only its retraction has come


class MatchLog(Struct):
    header: Match
    slots: dict[str, Slot] = {}
    clocks: list[tuple[int, float, int]] = []  # period, minute and arrival, in order
    end: End | None = None
    arrivals: int = 0

    @classmethod
    def of(cls, header: Match, events: Iterable[Event]) -> "MatchLog":
        log = cls(header)
        for event in events:
            log.apply(event)
        return log

    def copy(self) -> "MatchLog":
        return replace(self, slots=dict(self.slots), clocks=list(self.clocks))

    def plays(self) -> list[Play]:
        """Return the plays in playing order."""
        return [entry[3] for entry in sorted(self._placed_plays())] if self.slots else []

    def timed(self) -> list[Play | Clock]:
        """Return the plays and the clock events in playing order."""
        match = self.header.match
        clocks = [(*place, Clock(match=match, period=place[0], minute=place[1])) for place in self.clocks]
        return [entry[3] for entry in sorted([*self._placed_plays(), *clocks])]

    def _placed_plays(self) -> list[tuple[int, float, int, Play]]:
        return [
            (play.period, play.minute, slot.arrival or 0, play)
            for slot in self.slots.values()
            if (play := slot.play)
        ]

    def apply(self, event: Event) -> Change:
        """Take in an event, or raise and stay as it was."""
        if type(event) is Shot:  # the commonest, first
            return self._play(event)
        if isinstance(event, End):
            self.end, change = _revised(self.end, event)
        elif isinstance(event, Match):
            self.header, change = _revised(self.header, event)
        elif isinstance(event, Clock):
            change = self._tick(event)
        elif isinstance(event, Retract):
            change = self._retract(event)
        else:
            change = self._play(event)
        return change

    def _arrive(self) -> int:
        if self.arrivals >= MAX_EVENTS:
            raise LimitError(f"match {self.header.match!r} has reached the limit of {MAX_EVENTS:,} events")
        self.arrivals += 1
        return self.arrivals

    def _tick(self, clock: Clock) -> Change:
        moment = clock.period, clock.minute
        at = bisect.bisect(self.clocks, moment)
        if at < len(self.clocks) and self.clocks[at][:2] == moment:
            return NONE
        self.clocks.insert(at, (*moment, self._arrive()))
        overtaken = at + 1 < len(self.clocks) or any(
            moment <= (play.period, play.minute) for slot in self.slots.values() if (play := slot.play)
        )
        return NONE if overtaken else ADDED

    def _play(self, play: Play) -> Change:
        # Without an id its content stands in, so that a repeat is known.
        key = play.id or json.encode(replace(play, version=None), enc_hook=plain).decode()
        slot = self.slots.get(key)
        if slot is None or slot.arrival is None:
            if (
                len(self.slots) >= MAX_PLAYS
                and sum(bool(other.play) for other in self.slots.values()) >= MAX_PLAYS
            ):
                raise LimitError(
                    f"match {play.match!r} has reached the limit of {MAX_PLAYS} shots, goals and cards"
                )
            if slot is None:
                self.slots[key] = Slot(play, play.version, self._arrive())
                return ADDED
        wins, version = supersedes(play, slot.version, slot.play is None, slot.arrival is not None)
        self.slots[key] = Slot(play if wins else slot.play, version, slot.arrival or self._arrive())
        return CORRECTED if wins and not (slot.play and _same(slot.play, play)) else NONE

    def _retract(self, retraction: Retract) -> Change:
        slot = self.slots.get(retraction.id)
        if slot is None:
            self._arrive()
            slot = Slot(None, None, None)
        wins, version = supersedes(retraction, slot.version)
        if wins:
            self.slots[retraction.id] = Slot(None, version, slot.arrival)
        return CORRECTED if wins and slot.play else NONE


def _same(old: Event, new: Event) -> bool:
    return replace(old, version=new.version) == new


def _revised(old: Revisable | None, new: Revisable) -> tuple[Revisable, Change]:
    if old is None:
        return new, ADDED
    wins, version = supersedes(new, old.version)
    if not wins:
        return old, NONE
    kept = new if new.version == version else replace(new, version=version)
    return kept, NONE if _same(old, new) else CORRECTED
