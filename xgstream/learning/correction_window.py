"""How far a feed has moved on, and so which matches have fallen silent or can no longer be corrected.

Time comes from the matches that start and end, never from the clock, so replicas agree on it.
"""

from msgspec import Struct
from msgspec.structs import replace

CORRECTION_DAYS = 7
SILENT_DAYS = 2
# A leap of about a year or more may be a mistyped year, and is believed only after many starts.
_DOUBTFUL_DAYS, _CONVINCING_STARTS = 330, 20
# Whatever the dates say, a match is left behind once this many later ones have been played.
_LATER_MATCHES, _LATER_UNDATED_MATCHES = 5000, 300


class FeedTime(Struct, frozen=True, gc=False):
    """Days are counted from 1970."""

    starts: int = 0
    ends: int = 0
    latest: tuple[tuple[str, float], ...] = ()  # the id and day of the last two dated matches to start
    day: float | None = None  # that both of those have reached, since one alone may be mistyped

    def after_start(self, match: str, day: float | None) -> "FeedTime":
        latest = self.latest if day is None else (*self.latest[-1:], (match, day))
        return FeedTime(self.starts + 1, self.ends, latest, _reached(latest))

    def after_end(self) -> "FeedTime":
        return replace(self, ends=self.ends + 1)

    def redated(self, match: str, day: float | None) -> "FeedTime":
        moved = ((known, day if known == match else old) for known, old in self.latest)
        latest = tuple((known, day) for known, day in moved if day is not None)
        return replace(self, latest=latest, day=_reached(latest))

    def is_days_past(self, days: float, since: "FeedTime", day: float | None) -> bool:
        """Whether the feed is this many days past a match that should end on `day`.

        They count from the feed's day at `since` if that is later, so that a date too early is harmless.
        """
        if day is None or (since.day is not None and since.day > day):
            day = since.day
        if day is None or self.day is None or self.day - day <= days:
            return False
        return self.day - day < _DOUBTFUL_DAYS or self.starts - since.starts >= _CONVINCING_STARTS

    def is_many_matches_past(self, since: "FeedTime", day: float | None) -> bool:
        """Starts alone show nothing, since any number of matches may kick off together."""
        many = _LATER_UNDATED_MATCHES if day is None else _LATER_MATCHES
        return self.starts - since.starts > many and self.ends - since.ends > many


def _reached(latest: tuple[tuple[str, float], ...]) -> float | None:
    return min(latest[0][1], latest[1][1]) if len(latest) == 2 else None
