"""Team strengths, with the recent matches kept apart so that they can still be corrected."""

import bisect
import operator
from collections.abc import Container

from msgspec import Struct

from xgstream.teams.evidence import Evidence
from xgstream.teams.strengths import Strengths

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


class History:
    """Its fields are replaced and never changed, so a shallow copy is a snapshot."""

    def __init__(self, settled: Strengths, entries: tuple[Entry, ...] = ()) -> None:
        self.settled, self.entries = settled, entries
        self.keys = tuple(entry.key for entry in entries)
        self._after: tuple[Strengths | None, ...] = ()  # each of the first entries, where still kept

    @property
    def current(self) -> Strengths:
        return self._state_after(len(self.entries))

    def before(self, ends: int) -> Strengths:
        """Return the strengths as they stood when this many matches had ended."""
        state = self.settled
        for entry in self.entries:
            if entry.ended < ends:
                state = state.learn(entry.evidence)
        return state

    def add(self, entry: Entry) -> None:
        at = bisect.bisect(self.entries, entry.rank, key=_RANK)
        self.entries = (*self.entries[:at], entry, *self.entries[at:])
        self.keys, self._after = (*self.keys[:at], entry.key, *self.keys[at:]), self._after[:at]

    def remove(self, key: int) -> None:
        at = self.keys.index(key)
        self.entries = self.entries[:at] + self.entries[at + 1 :]
        self.keys, self._after = self.keys[:at] + self.keys[at + 1 :], self._after[:at]

    def settle(self, correctable: Container[int]) -> tuple[Entry, ...]:
        """Drop and return the oldest entries, up to the first whose match can still be corrected."""
        count = 0
        while count < len(self.keys) and self.keys[count] not in correctable:
            count += 1
        self.settled, dropped = self._state_after(count), self.entries[:count]
        self.entries, self.keys, self._after = self.entries[count:], self.keys[count:], self._after[count:]
        return dropped

    def _state_after(self, count: int) -> Strengths:
        known = count if count < len(self._after) else len(self._after)
        while known and self._after[known - 1] is None:
            known -= 1
        state = (self._after[known - 1] if known else None) or self.settled
        if known < count:
            after = [*self._after, *[None] * (count - len(self._after))]
            for at in range(known, count):
                after[at] = state = state.learn(self.entries[at].evidence)
                if at >= _RECENT_STATES and self.entries[at - _RECENT_STATES].ended % _OLDER_STATES_EVERY:
                    after[at - _RECENT_STATES] = None
            self._after = tuple(after)
        return state
