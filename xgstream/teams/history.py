"""Team strengths, with the recent matches kept apart so that they can still be corrected."""

import bisect
import operator
from collections.abc import Container, Iterable

from msgspec import Struct

from xgstream.teams.evidence import Evidence, Fixture
from xgstream.teams.strengths import Expectation, Strengths

_RECENT_STATES = 128
_OLDER_STATES_EVERY = 32
_RANK = operator.attrgetter("rank")


class Entry(Struct, frozen=True, gc=False):
    # Matches are learned in this order, so it does not matter which of two ends is reported first.
    rank: tuple[int, float, int]  # ends seen when it started, kick-off day, match key
    ended: int  # ends seen when it first ended
    evidence: Evidence

    @property
    def key(self) -> int:
        return self.rank[2]


class Stage(Struct, eq=False):
    """The strengths after a match, learned when first needed: a run of matches then copies its pool once."""

    known: Strengths | None
    step: "tuple[Stage, Evidence] | None" = None  # the stage before, and the match
    depth: int = 0

    def strengths(self) -> Strengths:
        run, stage = [], self
        while stage.known is None and stage.step:
            run.append((stage, stage.step[1]))
            stage = stage.step[0]
        assert stage.known
        state, matches = stage.known, []
        for stage, evidence in reversed(run):
            matches.append(evidence)
            if stage is self or stage.depth % _OLDER_STATES_EVERY == 0:
                state = stage.known = state.learn(*matches)
                matches.clear()
        return state

    def expect(self, fixture: Fixture) -> Expectation:
        return (self.known or self.strengths()).expect(fixture)

    def then(self, entries: Iterable[Entry]) -> list["Stage"]:
        stage, stages = self, []
        for entry in entries:
            stages.append(stage := Stage(None, (stage, entry.evidence), stage.depth + 1))
        return stages


class History:
    """Its fields are replaced and never changed, so a copy shares them."""

    def __init__(self, settled: Strengths, entries: tuple[Entry, ...] = ()) -> None:
        first = Stage(settled)
        self.entries, self.keys = entries, tuple(entry.key for entry in entries)
        self.stages = [first, *first.then(entries)]  # before the entries, and after each

    def copy(self) -> "History":
        twin = object.__new__(History)
        twin.entries, twin.keys, twin.stages = self.entries, self.keys, self.stages
        return twin

    @property
    def settled(self) -> Strengths:
        return self.stages[0].strengths()

    @property
    def current(self) -> Strengths:
        return self.stages[-1].known or self.stages[-1].strengths()

    def before(self, ends: int) -> Strengths:
        """Return the strengths as they stood when this many matches had ended."""
        return self.settled.learn(*(entry.evidence for entry in self.entries if entry.ended < ends))

    def add(self, entry: Entry) -> None:
        at = bisect.bisect(self.entries, entry.rank, key=_RANK)
        self._replace_from(at, (entry, *self.entries[at:]), (entry.rank[2], *self.keys[at:]))
        if len(self.stages) > _RECENT_STATES + 1 and (old := self.stages[-_RECENT_STATES]).step:
            old.known = None if old.depth % _OLDER_STATES_EVERY else old.known

    def remove(self, key: int) -> None:
        at = self.keys.index(key)
        self._replace_from(at, self.entries[at + 1 :], self.keys[at + 1 :])

    def settle(self, correctable: Container[int]) -> tuple[Entry, ...]:
        """Drop and return the oldest entries, up to the first whose match can still be corrected."""
        count = 0
        while count < len(self.keys) and self.keys[count] not in correctable:
            count += 1
            stage = self.stages[count]
            if stage.known or stage.depth % _OLDER_STATES_EVERY == 0:  # let go of all before it
                stage.known, stage.step = stage.strengths(), None
        dropped = self.entries[:count]
        self.entries, self.keys, self.stages = self.entries[count:], self.keys[count:], self.stages[count:]
        return dropped

    def _replace_from(self, at: int, entries: tuple[Entry, ...], keys: tuple[int, ...]) -> None:
        self.entries, self.keys = self.entries[:at] + entries, self.keys[:at] + keys
        self.stages = self.stages[: at + 1] + self.stages[at].then(entries)
