"""What counts as today, and what to say of it."""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NamedTuple

from xgstream.errors import InputError
from xgstream.feeds.live.snapshot import Snapshot

_LONGEST_MATCH = timedelta(hours=4)
_EVENING = timedelta(hours=6)  # a kick-off this soon is tonight's, even if it falls after midnight


class Day(NamedTuple):
    """The user's own calendar day, as seen at `now`."""

    now: datetime

    @classmethod
    def today(cls) -> "Day":
        return cls(datetime.now().astimezone())

    @property
    def midnight(self) -> datetime:
        return self.now.replace(hour=0, minute=0, second=0, microsecond=0)

    @property
    def start(self) -> datetime:
        """The earliest kick-off that belongs to it, which is yesterday's if that may still be in play."""
        return min(self.midnight, self.now - _LONGEST_MATCH)

    @property
    def end(self) -> datetime:
        return max(self.midnight + timedelta(days=1), self.now + _EVENING)

    def dates(self, zone: tzinfo = UTC) -> list[date]:
        """Return the dates that it touches in a provider's time zone."""
        first, last = (it.astimezone(zone).date() for it in (self.start, self.end - timedelta(seconds=1)))
        return [first + timedelta(days) for days in range((last - first).days + 1)]

    def summary(self, listed: list[Snapshot], next_match: Callable[[], datetime | date | None]) -> str:
        """Say how many of a league's matches there are today or, if none, when the next is."""
        on = [it for it in listed if not it.header.postponed]
        today = [it for it in on if not it.is_over or (it.header.starts or self.now) >= self.midnight]
        if not today:
            try:
                if coming := next_match():
                    return f"no match today; the next is on {_local(coming)}"
            except InputError as error:
                return f"no match today, and the next could not be found ({error})"
            return "no match today, and the next is not listed yet"
        news = f"{len(today)} match{'es' * (len(today) > 1)} today"
        if playing := sum(it.has_begun and not it.is_over for it in today):
            news += f", {playing} in play"
        if starts := [it.header.starts for it in today if it.header.starts and not it.has_begun]:
            news += f"; the next kicks off at {min(starts).astimezone():%H:%M}"
        return news


def _local(when: datetime | date) -> str:
    return (
        f"{when.astimezone():%A %Y-%m-%d at %H:%M %Z}"
        if isinstance(when, datetime)
        else f"{when:%A %Y-%m-%d}"
    )
