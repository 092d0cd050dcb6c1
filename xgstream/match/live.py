"""A match being followed: its log, the starting point it took, and its state as corrected."""

from typing import NamedTuple

from xgstream.events import Clock, Event, Match, Play
from xgstream.match.cumulative import ScoringMethod
from xgstream.match.log import Change, MatchLog
from xgstream.match.rates import Rates
from xgstream.match.shot_xg import Reading
from xgstream.match.state import MatchState
from xgstream.shots.model import ShotModel
from xgstream.updates import Update


class Step(NamedTuple):
    event: Event
    update: Update


class LiveMatch:
    def __init__(self, log: MatchLog, shots: ShotModel, rates: Rates, method: ScoringMethod) -> None:
        self.log, self.shots, self.rates, self._method = log, shots, rates, method
        self._reading: Reading | None = None
        self._is_read = False  # whether that is of the plays as they now stand

    @property
    def header(self) -> Match:
        return self.log.header

    def copy(self) -> "LiveMatch":
        twin = LiveMatch(self.log.copy(), self.shots, self.rates, self._method)
        twin._reading, twin._is_read = self._reading, self._is_read
        return twin

    def start_from(self, shots: ShotModel, rates: Rates) -> None:
        self.shots, self.rates, self._reading, self._is_read = shots, rates, None, False

    def apply(self, event: Event) -> Change:
        change = self.log.apply(event)
        if change and type(event) is not Clock:
            self._is_read = False
        return change

    @property
    def state(self) -> MatchState:
        log = self.log
        if not (self._is_read and self._reading):
            start = log.header.source, self.shots, self.rates, self._method
            self._reading, self._is_read = Reading(log.plays(), *start, self._reading), True
        return MatchState(log.header, self.rates, self._reading, log.clocks, log.end)

    def steps(self) -> list[Step]:
        """Return the events and updates of a feed that was right the first time."""
        header, shots = self.header, self.shots.holding()
        plays: list[Play] = []
        clocks: list[tuple[int, float]] = []
        reading = Reading([], header.source, shots, self.rates, self._method)
        steps: list[Step] = []
        for event in (header, *self.log.timed(), *filter(None, [self.log.end])):
            if isinstance(event, Clock):
                clocks.append((event.period, event.minute))
                if plays and clocks[-1] == (plays[-1].period, plays[-1].minute):
                    continue
            elif isinstance(event, Play):
                plays = [*plays, event]
                reading = Reading(plays, header.source, shots, self.rates, self._method, reading)
            end = self.log.end if event is self.log.end else None
            steps.append(Step(event, MatchState(header, self.rates, reading, clocks, end).update(event)))
        return steps
