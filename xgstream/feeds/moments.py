"""A moment of a match, and the ways in which providers tell it."""

from xgstream.events import PERIOD_ENDS, PERIOD_STARTS, SHOOT_OUT

When = tuple[int, float]  # the period, and the minute on the match clock

# Where the clock stands while it is stopped. Once normal time is over, the match is in the next period.
KICK_OFF: When = 1, 0.0
HALF_TIME, BEFORE_EXTRA_TIME, EXTRA_HALF_TIME, PENALTIES = (1, 45), (3, 90), (3, 105), (SHOOT_OUT, 120)


def counted_from_one(minute: float, added: float | None = None) -> When:
    """Return the middle of a minute as it is announced: the 45+2nd is 46.5, in the first half."""
    period = 1 + sum(minute > end for end in (45, 90, 105))
    return period, minute + (added or 0) - 0.5


def running(period: int, minutes_since_start: float, most_added: float) -> When:
    """Return the clock of a period that began so long ago, for a feed that gives no minute."""
    return period, min(PERIOD_STARTS[period] + max(minutes_since_start, 0), PERIOD_ENDS[period] + most_added)


def minutes(shown: str | int) -> float:
    """Return a clock such as 87:30 as minutes."""
    whole, _, seconds = str(shown).partition(":")
    return int(whole) + int(seconds or 0) / 60
