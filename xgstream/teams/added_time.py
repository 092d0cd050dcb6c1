"""A competition's added time, learned from when its shots are taken, or its goals if a feed has no more.

Play goes on at much the same rate after the 90th minute as in the half hour before it, so

    minutes added = 30 · (count after minute 90) / (count in minutes 60 to 90).

Both counts fade by the match, and are shrunk towards what is usual for the date, as added time has grown.
"""

import functools
from collections.abc import Sequence

from xgstream.storage.play_settings import VERSION_1_ADDED_TIME, AddedTime

LateCounts = tuple[float, float]  # in minutes 60 to 90, and in the added time after them

_MATCHES_REMEMBERED = 200
_FEWEST, _MOST = 1.5, 15.0


def remember(counts: LateCounts, match: LateCounts) -> LateCounts:
    """Return a competition's counts after one more match."""
    kept = 1 - 1 / _MATCHES_REMEMBERED
    return kept * counts[0] + match[0], kept * counts[1] + match[1]


@functools.lru_cache(maxsize=256)  # a round's fixtures share the answer
def expected(counts: LateCounts, day: float | None, prior: AddedTime) -> float:
    """Return the minutes to be added to a second half on a day since 1970, or nowadays if it is unknown."""
    (first, last), (then, now) = prior.years, prior.minutes
    share = 1.0 if day is None else min(max((1970 + day / 365.25 - first) / (last - first), 0.0), 1.0)
    usual = then + share * (now - then)
    minutes = (30 * counts[1] + prior.weight * usual) / max(counts[0] + prior.weight, 1.0)
    return min(max(minutes, _FEWEST), _MOST)


def from_version_1(stored: Sequence[float]) -> LateCounts:
    """Return the counts of a version 1 file, less the prior that it kept among them."""
    prior = VERSION_1_ADDED_TIME
    return stored[0] - prior.weight, stored[1] - prior.weight * prior.minutes[0] / 30
