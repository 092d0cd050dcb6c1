"""A match being followed: its log, the starting point it took, and its state as corrected."""

from typing import NamedTuple

from xgstream.events import Clock, Event, Match, Play
from xgstream.match.cumulative import ScoringMethod
from xgstream.match.log import Change, MatchLog
from xgstream.match.rates import Rates
from xgstream.match.state import MatchState
from xgstream.shots.model import ShotModel
from xgstream.updates import Update


class Step(NamedTuple):
    """An event and its update."""

    event: Event
    update: Update


class LiveMatch:
    """A match in a tracker. Taking in an event is cheap, as nothing is worked out until `fold`."""

    def __init__(self, log: MatchLog, shots: ShotModel, rates: Rates, method: ScoringMethod) -> None:
        self.log, self.shots, self.rates, self._method = log, shots, rates, method
        self._folded: MatchState | None = None
        self._changed = True  # since then

    @property
    def header(self) -> Match:
        return self.log.header

    def copy(self) -> "LiveMatch":
        twin = LiveMatch(self.log.copy(), self.shots, self.rates, self._method)
        twin._folded, twin._changed = self._folded, self._changed
        return twin

    def start_from(self, shots: ShotModel, rates: Rates) -> None:
        """Replace the match's starting point."""
        self.shots, self.rates, self._folded = shots, rates, None

    def apply(self, event: Event) -> Change:
        """Add an event to the log, or raise and stay as it was."""
        change, self._changed = self.log.apply(event), True
        return change

    def fold(self) -> MatchState:
        """Return the match's state, carrying on from the last one where the events allow."""
        log, earlier = self.log, self._folded
        if earlier and not self._changed:
            return earlier
        start = self.shots, self.rates, self._method
        same_header = earlier and earlier.header is log.header
        state = MatchState.of(log.header, log.timed(), log.end, start, earlier if same_header else None)
        self._folded, self._changed = state, False
        return state

    state = property(fold, doc="The match as it stands, with its forecasts: the same as `fold()`.")

    def steps(self, markets: bool = False) -> list[Step]:
        """Return the events and updates of a feed that was right the first time."""
        header, events, end = self.header, self.log.timed(), self.log.end
        start = self.shots.holding(), self.rates, self._method
        state = MatchState.of(header, [], None, start)
        steps, last_play = [Step(header, state.update(header, markets=markets))], None
        for count, event in enumerate(events, 1):
            state = MatchState.of(header, events[:count], None, start, state)
            if isinstance(event, Play):
                last_play = state.tally.now
            elif _is_bare(event) and state.tally.now == last_play:
                continue
            steps.append(Step(event, state.update(event, markets=markets)))
        if end:
            steps.append(
                Step(end, MatchState.of(header, events, end, start, state).update(end, markets=markets))
            )
        return steps


def _is_bare(event: Event) -> bool:
    """Whether an event gives nothing but the time."""
    return isinstance(event, Clock) and event.score is None and event.shots is None and event.added is None
