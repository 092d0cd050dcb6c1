"""How far a feed has moved on, and so which of its matches can still be corrected."""

from msgspec import Struct
from msgspec.structs import replace

CORRECTION_DAYS = 7
_BELIEVABLE_DAYS = 180  # a lone match further ahead than this may have a mistyped year
# Whatever the dates say, a match is closed once this many later ones have started.
_LATER_MATCHES, _LATER_UNDATED_MATCHES = 5000, 300


class FeedTime(Struct, frozen=True, gc=False):
    """Days are since 1970 and come from the kick-offs, never from the clock."""

    starts: int = 0
    ends: int = 0
    revisions: int = 0  # of matches that had ended
    latest: tuple[tuple[str, float], ...] = ()  # the id and day of the last two dated matches to start
    day: float | None = None  # that both of those have reached, for one alone may be mistyped

    def after_start(self, match: str, day: float | None) -> "FeedTime":
        latest = self.latest if day is None else (*self.latest[-1:], (match, day))
        return FeedTime(self.starts + 1, self.ends, self.revisions, latest, _reached(latest))

    def after_end(self, first: bool) -> "FeedTime":
        return FeedTime(self.starts, self.ends + first, self.revisions + (not first), self.latest, self.day)

    def redated(self, match: str, day: float | None) -> "FeedTime":
        moved = ((known, day if known == match else old) for known, old in self.latest)
        latest = tuple((known, day) for known, day in moved if day is not None)
        return replace(self, latest=latest, day=_reached(latest))

    def has_left(self, since: "FeedTime", day: float | None, finished: bool) -> bool:
        """Whether a match that ends on `day`, and started when the feed was at `since`, must close."""
        if self.starts - since.starts > (
            _LATER_UNDATED_MATCHES if day is None and finished else _LATER_MATCHES
        ):
            return True
        if self.day is None or (day is not None and self.day <= day + CORRECTION_DAYS):  # as most often
            return False
        deadline = _deadline(since, day)
        return deadline is not None and self.day > deadline

    def seems_to_have_left(self, since: "FeedTime", day: float | None) -> bool:
        """The same, on the word of one match: enough to refuse a correction, which can be sent again."""
        deadline = _deadline(since, day)
        return (
            deadline is not None
            and bool(self.latest)
            and 0 < self.latest[-1][1] - deadline < _BELIEVABLE_DAYS
        )


def _reached(latest: tuple[tuple[str, float], ...]) -> float | None:
    return min(latest[0][1], latest[1][1]) if len(latest) == 2 else None


def _deadline(since: FeedTime, day: float | None) -> float | None:
    """Count from the feed's day at its start if that is later, so that a date too early is harmless."""
    if day is None or (since.day is not None and since.day > day):
        day = since.day
    return None if day is None else day + CORRECTION_DAYS
