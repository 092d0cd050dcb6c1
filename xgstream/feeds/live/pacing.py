"""A past match, played in scaled real time."""

import math
import time
from collections.abc import Iterable, Iterator

from xgstream.errors import InputError
from xgstream.events import PERIOD_ENDS, PERIOD_STARTS, SHOOT_OUT, Clock, End, Event, LiveOdds, Play
from xgstream.feeds.moments import When

_MINUTES_A_KICK = 0.5


def paced(events: Iterable[Event], speed: float, *, ticks: bool = True) -> Iterator[Event]:
    """Yield a match's events as its clock reaches them, at `speed` times real time and with no breaks.

    With `ticks`, each whole minute in between gets a Clock event, so that a screen keeps moving.
    They add updates of their own and change no other.
    """
    if not speed > 0:
        raise InputError(f"the speed must be above 0, not {speed}")
    return _paced(events, 60 / speed, ticks)


def _paced(events: Iterable[Event], seconds_a_minute: float, ticks: bool) -> Iterator[Event]:
    match, now, due = None, (1, 0.0), math.nan
    for event in events:
        if event.match != match:
            match, now, due = event.match, (1, 0.0), math.nan
        target = _moment(event, now)
        for moment, minutes in _steps(now, target) if target else ():
            # Counted from the first wait, so that neither start-up nor the caller's work adds up.
            due = (time.monotonic() if math.isnan(due) else due) + minutes * seconds_a_minute
            time.sleep(max(due - time.monotonic(), 0))
            if ticks and moment != target:
                yield Clock(match=event.match, period=moment[0], minute=moment[1])
        now = max(now, target or now)
        yield event


def _moment(event: Event, now: When) -> When | None:
    if isinstance(event, Play | Clock | LiveOdds):
        return event.period, event.minute
    if isinstance(event, End) and not (event.abandoned or event.awarded) and now[0] != SHOOT_OUT:
        last = 2 if now[0] <= 2 else 4
        return last, PERIOD_ENDS[last]
    return None


def _steps(now: When, target: When) -> Iterator[tuple[When, float]]:
    """Yield each whole minute on the way and then the target, with the minutes played since the last."""
    if target[0] == SHOOT_OUT:
        yield target, _MINUTES_A_KICK
        return
    for period in range(now[0], target[0] + 1):
        minute = now[1] if period == now[0] else PERIOD_STARTS[period]
        until = target[1] if period == target[0] else PERIOD_ENDS[period]
        while minute < until:
            following = min(math.floor(minute) + 1.0, until)
            yield (period, following), following - minute
            minute = following
