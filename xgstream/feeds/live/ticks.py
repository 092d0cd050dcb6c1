"""Which clock events successive snapshots give rise to."""

from collections.abc import Collection
from dataclasses import dataclass

from msgspec.structs import replace

from xgstream.events import SIDES, Clock, Play, Tally, is_goal
from xgstream.feeds.live.snapshot import Snapshot, latest, moment
from xgstream.feeds.moments import KICK_OFF, When

_AN_INSTANT = 0.001  # of a minute


@dataclass
class Ticks:
    """Passes on a match's clock as it advances, and what the feed states whenever that changes.

    The stated score is left out for as long as the goals add up to it. A goal that is then ruled out
    leaves no clock behind that still counts it.
    """

    last: Clock | None = None
    states_score: bool = False

    def recall(self, clock: Clock) -> None:
        """Take note of what an earlier run said, which later statements must follow to override it."""
        if clock.score or clock.shots:
            self.last = max(self.last or clock, clock, key=moment)
            self.states_score |= clock.score is not None

    def advance(self, snapshot: Snapshot, plays: Collection[Play], is_whole: bool) -> list[Clock]:
        """Return the new clock events. `plays` are those that stand, and `is_whole` if it has them all."""
        said = moment(self.last) if self.last else (0, 0.0)
        clocks = [clock for clock in snapshot.clocks if moment(clock) > said]
        if snapshot.clocks and not snapshot.end:
            # A feed's clock may stand still or step back, as at half-time, while its score is put right.
            now = snapshot.clocks[-1]
            period, minute = max(moment(now), said, snapshot.running or KICK_OFF)
            added = now.added if now.period == period else None
            clocks[-1:] = [replace(now, period=period, minute=minute, added=added, version=None)]
        news = []
        for clock in clocks:
            clock = self._as_stated(clock, plays, is_whole)
            if clock != self.last:
                news.append(clock)
                self.last = clock
        return news

    def _as_stated(self, clock: Clock, plays: Collection[Play], is_whole: bool) -> Clock:
        if clock.score is None:
            return clock
        earlier = [play for play in plays if moment(play) <= moment(clock)]
        counted = _goals(earlier)
        is_lower = clock.score.home < counted.home or clock.score.away < counted.away
        if (is_lower and not is_whole) or (clock.score == counted and not self.states_score):
            return replace(clock, score=None)
        self.states_score = True
        return _after(clock, latest(earlier))


def _goals(plays: Collection[Play]) -> Tally:
    return Tally(*(sum(is_goal(play) and play.team == side for play in plays) for side in SIDES))


def _after(clock: Clock, last_play: When) -> Clock:
    """Move a clock just past a play of the same moment, so that its score is taken to include that play."""
    return (
        replace(clock, minute=round(clock.minute + _AN_INSTANT, 3)) if moment(clock) == last_play else clock
    )
