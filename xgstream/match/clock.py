"""How a match's goals are spread over its minutes, added time included.

Goals come at a rate proportional to exp(tempo), which is constant within each stretch of the match. Time is
therefore measured as a share of the whole match's expected goals: ∫ exp(tempo) dt over its total.

A half ends at an uncertain time W, logistic with mean μ and scale s. The added time expected to remain, given
that play still goes on t minutes into it, is the mean residual life

    E[W − t | W > t] = s·(1 + exp(u))·log(1 + exp(−u)),  where u = (t − μ) / s.
"""

import bisect
import functools
import itertools
import math
from typing import NamedTuple

from msgspec import Struct

from xgstream.events import SHOOT_OUT

LATE_MINUTE = 75.0  # from here on, the score has effects of its own
USUAL_STOPPAGE = 4.2
EXTRA_TIME_SHARE = 0.34  # of the goals expected in normal time
STRETCHES = (0.0, 5.0, 25.0, 45.0, 60.0, LATE_MINUTE, 90.0)  # where each tempo starts; the last is added time
_FIRST_HALF_STOPPAGE = 0.4  # as a share of the second half's
_WHISTLE_SPREAD = 0.2  # s / μ
_OVERRUN, _OVERRUN_SPREAD = 0.8, 0.4  # announced added time is a minimum: μ lies this far beyond it, and s


class Moment(NamedTuple):
    """A time on the match clock. Moments sort in playing order."""

    period: int
    minute: float


KICK_OFF, FULL_TIME = Moment(1, 0.0), Moment(2, 90.0)


class Profile(Struct, frozen=True, eq=False, gc=False):
    """A competition's spread of goals. Play is counted in minutes weighted by their tempo."""

    rates: tuple[float, ...]  # exp(tempo) in each stretch
    before: tuple[float, ...]  # the play before each stretch, without added time
    stoppage: float  # the minutes usually added to the second half
    added: tuple[float, float]  # the play expected in each half's added time
    whole: float


@functools.lru_cache(maxsize=256)
def profile_of(tempo: tuple[float, ...], stoppage: float) -> Profile:
    """Return the spread of goals where this many minutes are usually added to the second half."""
    rates, before = _stretches(tempo)
    minutes = stoppage * _minutes_left(0.0, 1.0, _WHISTLE_SPREAD)
    first, second = _added_rate(rates, 1) * _FIRST_HALF_STOPPAGE * minutes, _added_rate(rates, 2) * minutes
    return Profile(rates, before, stoppage, (first, second), before[-1] + first + second)


@functools.lru_cache(maxsize=256)  # forecasts keep asking about kick-off, and about each goal
def elapsed(profile: Profile, period: int, minute: float) -> float:
    """Return the share of a match played by this moment, which passes 1 if it runs long."""
    if period > 2:
        return 1 + EXTRA_TIME_SHARE * (min((minute - 90) / 30, 1.0) if period < SHOOT_OUT else 1.0)
    played = _regular_play(profile, period, minute) + (profile.added[0] if period == 2 else 0.0)
    if minute > 45.0 * period:
        played += _added_rate(profile.rates, period) * (minute - 45.0 * period)
    return played / profile.whole


@functools.lru_cache(maxsize=256)
def remaining(
    profile: Profile, period: int, minute: float, announced: float | None = None
) -> tuple[float, float]:
    """Return the shares expected to remain before and after the late minute.

    `announced` is the added time shown for this half, if the feed has given it.
    """
    if period > 2:
        return 0.0, 0.0
    added = profile.added[period - 1]
    if minute > 45.0 * period or announced is not None:
        usual = _usually_added(profile.stoppage, period)
        added = _added_rate(profile.rates, period) * added_left(minute - 45.0 * period, usual, announced)
    left = profile.before[-1] - _regular_play(profile, period, minute) + added
    if period == 1:
        left += profile.added[1]
    late = min(left, profile.before[-1] - profile.before[-2] + (added if period == 2 else profile.added[1]))
    return (left - late) / profile.whole, late / profile.whole


def added_left(overtime: float, usual: float, announced: float | None) -> float:
    """Return the minutes of added time expected to remain, when `overtime` of them have been played."""
    if announced is None:
        return _minutes_left(max(overtime, 0.0), usual, _WHISTLE_SPREAD * usual)
    return _minutes_left(max(overtime, 0.0), announced + _OVERRUN, _OVERRUN_SPREAD)


def pace(profile: Profile, period: int, minute: float) -> tuple[float, float]:
    """Return the share played in a minute at this moment, and the minute up to which that holds."""
    if minute >= 45.0 * period:
        return _added_rate(profile.rates, period) / profile.whole, math.inf
    stretch = bisect.bisect(STRETCHES, minute)
    return profile.rates[stretch - 1] / profile.whole, STRETCHES[stretch]


def whistle(stoppage: float, period: int, quantile: float) -> float:
    """Return the minute by which this share of halves have ended."""
    stretch = 1 + _WHISTLE_SPREAD * math.log((quantile + 1e-9) / (1 - quantile))
    return 45.0 * period + max(_usually_added(stoppage, period) * stretch, 0.0)


@functools.lru_cache(maxsize=16)
def _stretches(tempo: tuple[float, ...]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    rates = tuple(map(math.exp, tempo))
    play = (
        rate * (end - start) for rate, (start, end) in zip(rates, itertools.pairwise(STRETCHES), strict=False)
    )
    return rates, tuple(itertools.accumulate(play, initial=0.0))


def _regular_play(profile: Profile, period: int, minute: float) -> float:
    if minute > 45.0 * period:
        minute = 45.0 * period
    stretch = bisect.bisect(STRETCHES, minute) - 1
    return profile.before[stretch] + profile.rates[stretch] * (minute - STRETCHES[stretch])


def _usually_added(stoppage: float, half: int) -> float:
    return stoppage if half == 2 else _FIRST_HALF_STOPPAGE * stoppage


def _added_rate(rates: tuple[float, ...], half: int) -> float:
    return rates[-1 if half == 2 else 2]


def _minutes_left(played: float, mean: float, scale: float) -> float:
    overdue = math.exp(min((played - mean) / scale, 30.0))
    return scale * math.log1p(1 / overdue) * (1 + overdue)
