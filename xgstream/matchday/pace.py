"""When to ask again: often in play, seldom before and after, and never past a daily allowance."""

from typing import NamedTuple

from xgstream.feeds.live.snapshot import Snapshot

CORRECTION_SECONDS = 3 * 3600.0  # for which a finished match is still polled
SILENT_SECONDS = 6 * 3600.0  # after which a match that is due, but never changes, is given up
_QUIET_SECONDS = 1800.0  # longer than any break in play
_WARM_UP_SECONDS = 3600.0
_MATCH_SECONDS, _LEAST_SECONDS_LEFT = 7200.0, 600.0
_SLOW, _IDLE = 6, 60  # in intervals
_SHARE_FOR_PLAY = 0.7  # of a daily allowance; the rest goes on lists, line-ups and corrections


class Progress(NamedTuple):
    """How far one match has got. Times are Unix times."""

    kickoff: float
    has_begun: bool
    ended: float | None  # when it was first seen to be over
    changed: float  # when the feed last said anything new

    @classmethod
    def of(cls, snapshot: Snapshot, now: float, before: "Progress | None" = None) -> "Progress":
        starts = snapshot.header.starts
        ended = ((before and before.ended) or now) if snapshot.is_over else None
        return cls(starts.timestamp() if starts else now, snapshot.has_begun, ended, now)

    def is_done(self, now: float, linger: float) -> bool:
        """Whether there is no point in asking again."""
        if self.ended:
            return now - self.ended > max(CORRECTION_SECONDS, linger)
        return now - max(self.changed, self.kickoff) > SILENT_SECONDS

    def wait(self, now: float, interval: float) -> float:
        """Return the seconds until the next poll, given those between polls in play."""
        if self.ended:  # most corrections come early
            return max(2 * interval, (now - self.ended) / 4)
        if not self.has_begun and (until := self.kickoff - now) > 0:
            slow = interval * (_SLOW if until < _WARM_UP_SECONDS else _IDLE)
            return max(min(slow, until), interval)
        silence = now - (self.changed if self.has_begun else max(self.changed, self.kickoff))
        return interval * (_SLOW if silence > _QUIET_SECONDS else 1)

    def play_left(self, now: float) -> float:
        """Return about how many seconds of it are still to be followed closely."""
        if self.ended:
            return 0.0
        return max(_MATCH_SECONDS - max(now - self.kickoff, 0), _LEAST_SECONDS_LEFT)


def affordable(interval: float, seconds_of_play: float, left_today: int | None) -> float:
    """Return the interval, stretched if need be so that the day's allowance lasts to the final whistle."""
    if left_today is None:
        return interval
    return max(interval, seconds_of_play / max(_SHARE_FOR_PLAY * left_today, 1))
