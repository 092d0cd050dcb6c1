"""How a match's goals are spread over its minutes, stoppage time included."""

import bisect
import functools
import itertools
import math
from typing import NamedTuple

LATE_MINUTE = 75.0  # from here on, the score has effects of its own
_STRETCHES = (0.0, 5.0, 25.0, 45.0, 60.0, LATE_MINUTE, 90.0)  # where each tempo starts; the last is stoppage
_FIRST_HALF_STOPPAGE = 0.4  # as a share of the second half's
_WHISTLE_SPREAD = 0.2  # the scale of the logistic time of the whistle, as a share of its mean


class Moment(NamedTuple):
    period: int
    minute: float


KICK_OFF, FULL_TIME = Moment(1, 0.0), Moment(2, 90.0)


class Profile:
    """Shares of a whole match's scoring rate, where `stoppage` minutes are usually added at the end."""

    def __init__(self, tempo: tuple[float, ...], stoppage: float) -> None:
        rates, played = _stretches(tempo)
        self._added = {1: _FIRST_HALF_STOPPAGE * stoppage, 2: stoppage}
        self._added_rate = {1: rates[2], 2: rates[-1]}
        self._rates, self._played = rates, played
        self._whole = played[-1] + self._still_added(1, 0.0) + self._still_added(2, 0.0)
        self._late = played[-1] - played[-2] + self._still_added(2, 0.0)

    def _regular(self, minute: float) -> float:
        stretch = bisect.bisect(_STRETCHES, minute) - 1
        return self._played[stretch] + self._rates[stretch] * (minute - _STRETCHES[stretch])

    def _still_added(self, half: int, added: float) -> float:
        """Return the stoppage time expected to remain, given that play goes on `added` minutes into it."""
        scale = _WHISTLE_SPREAD * self._added[half]
        overdue = math.exp(min((added - self._added[half]) / scale, 30.0))
        return self._added_rate[half] * scale * math.log1p(1 / overdue) * (1 + overdue)

    def tempo(self, period: int, minute: float) -> tuple[float, float]:
        """Return the share played in a minute at this moment, and the minute up to which that holds."""
        if minute >= 45.0 * period:
            return self._added_rate[period] / self._whole, math.inf
        stretch = bisect.bisect(_STRETCHES, minute)
        return self._rates[stretch - 1] / self._whole, _STRETCHES[stretch]

    def whistle(self, period: int, quantile: float) -> float:
        """Return the minute by which this share of halves have ended."""
        added = self._added[period] * (1 + _WHISTLE_SPREAD * math.log((quantile + 1e-9) / (1 - quantile)))
        return 45.0 * period + max(added, 0.0)

    def elapsed(self, period: int, minute: float) -> float:
        """Return the share played by this moment, which passes 1 in a long stoppage time."""
        if period > 2:
            return 1.0
        whistle = 45.0 * period
        played = self._regular(min(minute, whistle)) + self._added_rate[period] * max(minute - whistle, 0.0)
        return (played + (self._still_added(1, 0.0) if period == 2 else 0.0)) / self._whole

    def remaining(self, period: int, minute: float) -> tuple[float, float]:
        """Return the shares expected to remain before and after the late minute."""
        if period > 2:
            return 0.0, 0.0
        whistle = 45.0 * period
        left = self._played[-1] - self._regular(min(minute, whistle))
        left += self._still_added(period, max(minute - whistle, 0.0))
        left += self._still_added(2, 0.0) if period == 1 else 0.0
        late = min(left, self._late)
        return (left - late) / self._whole, late / self._whole


@functools.lru_cache(maxsize=4)
def _stretches(tempo: tuple[float, ...]) -> tuple[list[float], list[float]]:
    """Return each stretch's rate, and the rate-weighted minutes before it."""
    rates = [math.exp(log) for log in tempo]
    lengths = (
        rate * (end - start)
        for rate, (start, end) in zip(rates, itertools.pairwise(_STRETCHES), strict=False)
    )
    return rates, [0.0, *itertools.accumulate(lengths)]
