"""How a match's goals are spread over its minutes, stoppage time included."""

import bisect
import math
from typing import NamedTuple

from xgstream.numerics.jit import jitable

LATE_MINUTE = 75.0  # from here on, the score has effects of its own
USUAL_STOPPAGE = 4.2
_STRETCHES = (0.0, 5.0, 25.0, 45.0, 60.0, LATE_MINUTE, 90.0)  # where each tempo starts; the last is stoppage
_FIRST_HALF_STOPPAGE = 0.4  # as a share of the second half's
_WHISTLE_SPREAD = 0.2  # the scale of the logistic time of the whistle, as a share of its mean


class Moment(NamedTuple):
    period: int
    minute: float


KICK_OFF, FULL_TIME = Moment(1, 0.0), Moment(2, 90.0)


class Profile(NamedTuple):
    """Play is counted in minutes weighted by their tempo."""

    tempo: tuple[float, ...]  # the log scoring rate in each stretch
    stoppage: float  # the minutes usually added at the end
    regular: float  # the play in 90 minutes
    added: tuple[float, float]  # and that expected in each half's stoppage time
    whole: float


@jitable
def profile_of(tempo: tuple[float, ...], stoppage: float) -> Profile:
    regular = _regular(tempo, 90.0)
    first, second = _still_added(tempo, stoppage, 1, 0.0), _still_added(tempo, stoppage, 2, 0.0)
    return Profile(tempo, stoppage, regular, (first, second), regular + first + second)


@jitable
def _regular(tempo: tuple[float, ...], minute: float) -> float:
    played = 0.0
    for stretch in range(len(_STRETCHES) - 1):
        if minute > _STRETCHES[stretch]:
            played += math.exp(tempo[stretch]) * (min(minute, _STRETCHES[stretch + 1]) - _STRETCHES[stretch])
    return played


@jitable
def _usually_added(stoppage: float, half: int) -> float:
    return stoppage if half == 2 else _FIRST_HALF_STOPPAGE * stoppage


@jitable
def _added_rate(tempo: tuple[float, ...], half: int) -> float:
    return math.exp(tempo[len(tempo) - 1 if half == 2 else 2])


@jitable
def _still_added(tempo: tuple[float, ...], stoppage: float, half: int, added: float) -> float:
    """Return the stoppage time expected to remain, given that play goes on `added` minutes into it."""
    usual = _usually_added(stoppage, half)
    scale = _WHISTLE_SPREAD * usual
    overdue = math.exp(min((added - usual) / scale, 30.0))
    return _added_rate(tempo, half) * scale * math.log1p(1 / overdue) * (1 + overdue)


@jitable
def elapsed(profile: Profile, period: int, minute: float) -> float:
    """Return the share of a match played by this moment, which passes 1 in a long stoppage time."""
    if period > 2:
        return 1.0
    played = _regular(profile.tempo, min(minute, 45.0 * period))
    played += _added_rate(profile.tempo, period) * max(minute - 45.0 * period, 0.0)
    return (played + (profile.added[0] if period == 2 else 0.0)) / profile.whole


@jitable
def remaining(profile: Profile, period: int, minute: float) -> tuple[float, float]:
    """Return the shares expected to remain before and after the late minute."""
    if period > 2:
        return 0.0, 0.0
    left = profile.regular - _regular(profile.tempo, min(minute, 45.0 * period))
    left += _still_added(profile.tempo, profile.stoppage, period, max(minute - 45.0 * period, 0.0))
    left += profile.added[1] if period == 1 else 0.0
    late = min(left, profile.regular - _regular(profile.tempo, LATE_MINUTE) + profile.added[1])
    return (left - late) / profile.whole, late / profile.whole


def pace(profile: Profile, period: int, minute: float) -> tuple[float, float]:
    """Return the share played in a minute at this moment, and the minute up to which that holds."""
    if minute >= 45.0 * period:
        return _added_rate(profile.tempo, period) / profile.whole, math.inf
    stretch = bisect.bisect(_STRETCHES, minute)
    return math.exp(profile.tempo[stretch - 1]) / profile.whole, _STRETCHES[stretch]


def whistle(stoppage: float, period: int, quantile: float) -> float:
    """Return the minute by which this share of halves have ended."""
    stretch = 1 + _WHISTLE_SPREAD * math.log((quantile + 1e-9) / (1 - quantile))
    return 45.0 * period + max(_usually_added(stoppage, period) * stretch, 0.0)
