"""Team strengths, with the recent matches kept apart so that they can still be corrected."""

import bisect
from collections.abc import Container

from msgspec import Struct

from xgstream.teams.evidence import Evidence
from xgstream.teams.strengths import Strengths

_RECENT_STATES = 128
_OLDER_STATES_EVERY = 32


class Entry(Struct, frozen=True):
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
        self.settled = settled
        self.entries = entries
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
        at = bisect.bisect(self.entries, entry.rank, key=lambda other: other.rank)
        self.entries, self._after = (*self.entries[:at], entry, *self.entries[at:]), self._after[:at]

    def remove(self, key: int) -> None:
        at = next(at for at, entry in enumerate(self.entries) if entry.key == key)
        self.entries, self._after = self.entries[:at] + self.entries[at + 1 :], self._after[:at]

    def settle(self, correctable: Container[int]) -> tuple[Entry, ...]:
        """Drop and return the oldest entries, up to the first whose match can still be corrected."""
        count = next(
            (at for at, entry in enumerate(self.entries) if entry.key in correctable), len(self.entries)
        )
        self.settled, dropped = self._state_after(count), self.entries[:count]
        self.entries, self._after = self.entries[count:], self._after[count:]
        return dropped

    def _state_after(self, count: int) -> Strengths:
        known = min(count, len(self._after))
        while known and self._after[known - 1] is None:
            known -= 1
        state = (self._after[known - 1] if known else None) or self.settled
        if known < count:
            after = list(self._after) + [None] * (count - len(self._after))
            for at in range(known, count):
                after[at] = state = state.learn(self.entries[at].evidence)
                if at >= _RECENT_STATES and self.entries[at - _RECENT_STATES].ended % _OLDER_STATES_EVERY:
                    after[at - _RECENT_STATES] = None
            self._after = tuple(after)
        return state
