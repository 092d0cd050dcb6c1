"""The keys of the matches that a model has learned, at sixteen bytes each however many there are."""

import bisect
from array import array
from collections.abc import Iterable, Iterator

import numpy as np

_MOST_UNSORTED = 4096


class Keys:
    """A set of 64-bit numbers that remembers their order."""

    def __init__(self, keys: Iterable[int] = ()) -> None:
        self._all = array("q", keys)
        self._sort()

    def __len__(self) -> int:
        return len(self._all)

    def __iter__(self) -> Iterator[int]:
        return iter(self._all)

    def __contains__(self, key: int) -> bool:
        at = bisect.bisect(self._sorted, key)
        return key in self._unsorted or (at > 0 and self._sorted[at - 1] == key)

    def add(self, key: int) -> None:
        """It must be new."""
        self._all.append(key)
        self._unsorted.add(key)
        if len(self._unsorted) > max(_MOST_UNSORTED, len(self._all) // 32):
            self._sort()

    def truncate(self, count: int) -> None:
        if count < len(self._all):
            del self._all[count:]
            self._sort()

    def _sort(self) -> None:
        self._sorted = array("q", np.sort(np.array(self._all, np.int64)).tobytes())
        self._unsorted: set[int] = set()
