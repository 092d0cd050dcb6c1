"""Collects one match's plays in any order, and hands them over in playing order."""

from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from xgstream.errors import InputError, LimitError
from xgstream.events import (
    MAX_PLAYS,
    PERIOD_STARTS,
    SHOOT_OUT,
    SIDES,
    Clock,
    End,
    Event,
    Match,
    OwnGoal,
    Play,
    RedCard,
    Shot,
    Side,
    Tally,
    is_goal,
)
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import KICK_OFF, When, running
from xgstream.feeds.pitch import METRES, OWN_END, PENALTY_SPOT, Pitch
from xgstream.feeds.providers.faults import Item, each
from xgstream.feeds.record import Record

Status = Literal["scheduled", "postponed", "finished", "abandoned", "awarded"]  # unless it is in play
# The words that Stats Perform and Wyscout both use.
STATUSES: dict[str, Status] = {
    "Played": "finished", "Cancelled": "abandoned", "Awarded": "awarded", "Postponed": "postponed",
}  # fmt: skip

OTHER: dict[Side, Side] = {"home": "away", "away": "home"}
RESTARTS = {1: 0, 2: 63, 3: 120, 4: 138}  # the usual minutes from kick-off to the start of each period
_MOST_ADDED_MINUTES = 5
_MANY_EVENTS = 500  # a third of a match, if every pass is listed


def first(meanings: Mapping[Any, Any], marks: Container[Any]) -> Any:
    """Return the first meaning whose tag or qualifier is among an event's marks, or None."""
    return next((meaning for mark, meaning in meanings.items() if mark in marks), None)


def tally(pair: Any) -> Tally | None:
    """Return a provider's (home, away) counts, or None unless it gives both."""
    return Tally(*map(int, pair)) if pair and None not in pair and "" not in pair else None


def without(score: list[Any], part: list[Any]) -> list[Any]:
    """Return a (home, away) score less a part, such as the shoot-out, unless it is too low to hold that."""
    if not (total := tally(score)) or not (less := tally(part)):
        return score
    goals = [total.home - less.home, total.away - less.away]
    return goals if min(goals) >= 0 else score


def estimated_clock(since_kick_off: float, in_extra_time: bool = False) -> When:
    """Return the usual clock so many minutes after kick-off, for a match in play that states none."""
    period = 3 if in_extra_time else 1
    period += since_kick_off >= RESTARTS[period + 1]
    return running(period, since_kick_off - RESTARTS[period], _MOST_ADDED_MINUTES)


def extra_time(id: str, before: Tally | None) -> tuple[Clock, ...]:
    """Return the clocks that say of a bare result that it went to extra time, and from what score."""
    return Clock(match=id, period=2, minute=90.0, score=before), Clock(match=id, period=4, minute=120.0)


class Builder:
    """A provider's reader may extend it with its own methods. `team_ids` are (home, away)."""

    def __init__(self, match: Match, pitch: Pitch = METRES, team_ids: Iterable[Hashable] = ()) -> None:
        self.match, self.pitch = _checked(match), pitch
        self.sides: dict[Any, Side] = dict(zip(team_ids, SIDES, strict=False))
        self.plays: list[Play] = []
        self.off_pitch: set[Hashable] = set()  # players whose red card leaves the team at full strength
        self.lists_goals = False  # true for a full list; otherwise listed goals need the score's support
        self.reached: dict[int, float] = {}  # by a log's events, in each period
        self._is_log = False
        self._listed: list[Play] = []
        self._clocks: dict[int, float] = {}
        self._added: dict[int, float] = {}

    def shot(self, id: Any, when: When, team: Side, player: str | None, place: Any, **fields: Any) -> None:
        """Add a shot from an (x, y) on the provider's pitch, where None means unknown."""
        x, y = self.pitch.to_metres(*map(float, place)) if place and None not in place else (None, None)
        if fields.get("situation") == "penalty" and (x is None or x < OWN_END):  # some are at the wrong end
            x, y = PENALTY_SPOT
        self._add_play(Shot, id, when, team=team, player=player, x=x, y=y, located=x is not None, **fields)

    def own_goal(self, id: Any, when: When, credited: Side, player: str | None) -> None:
        self._add_play(OwnGoal, id, when, team=credited, player=player)

    def listed_goal(
        self, id: Any, when: When, credited: Side, player: str | None, own: bool, penalty: bool, **fields: Any
    ) -> None:
        """Add a goal from a list that the provider keeps beside its shots. It counts if no shot does."""
        if own:
            self.own_goal(id, when, credited, player)
        else:
            situation = "penalty" if penalty else None
            self.shot(id, when, credited, player, None, goal=True, situation=situation, **fields)
        self._listed.append(self.plays.pop())

    def kick(self, id: Any, team: Side, player: str | None, scored: bool, minute: float = 120) -> None:
        id = id or f"kick-{len(self.plays)}"  # or two kicks with no taker's name would be one
        self.shot(id, (SHOOT_OUT, minute), team, player, None, goal=scored, situation="penalty")

    def red_card(self, id: Any, when: When, team: Side, player: str | None, player_id: Hashable) -> None:
        if player_id is None or player_id not in self.off_pitch:
            self._add_play(RedCard, id, when, team=team, player=player)
            self.off_pitch.add(player_id)

    def substitute(self, leaving: Hashable, joining: Hashable) -> None:
        self.off_pitch.add(leaving)
        self.off_pitch.discard(joining)

    def clock(self, when: When, added: float | None = None) -> None:
        """Say that the period has run at least this far, and how much added time was announced for it."""
        clock = self._timed(Clock, when, added=None if added is None else float(added))
        self._clocks[clock.period] = max(clock.minute, self._clocks.get(clock.period, 0))
        if clock.added is not None:
            self._added[clock.period] = clock.added

    def read_log(self, document: Document, events: Sequence[Item], take: Callable[[Item], None]) -> None:
        """Take each of a match's events of all kinds, and refuse what football rules out."""
        self._is_log = True
        each(document, events, take)
        for when in self.reached.items():
            self.clock(when)
        along = [play.x for play in self.plays if isinstance(play, Shot) and play.x is not None]
        if (count := len(events)) >= _MANY_EVENTS and not self.plays:
            raise InputError(f"{self.match.title} has {count:,} events, but none that is known as a shot")
        if (far := sum(x < OWN_END for x in along)) > max(2, len(along) / 5):
            raise InputError(f"{far} shots of {self.match.title} are at the shooter's own end")

    def record(
        self, status: Status | None = None, score: Any = None, *, shots: Any = None, shoot_out: Any = None,
        normal_time: Any = None,
    ) -> Record:  # fmt: skip
        """Return the match. `score`, `shots` and `shoot_out` are (home, away) as the feed states them now.

        While the match is in play, they go on its last clock. With no clock and no play, it is scheduled.
        `normal_time` is the score from which it went to extra time.
        """
        if status in ("scheduled", "postponed"):
            return Record(replace(self.match, postponed=status == "postponed"), list)
        id, stated = self.match.match, tally(score)
        if status == "awarded":
            return Record(self.match, lambda: [End(match=id, score=stated, awarded=True)])
        if status == "finished" and not (stated or self.plays or self._listed or self._is_log):
            raise InputError(f"{self.match.title} is finished, but has neither a score nor events")
        for side in SIDES:
            self._reconcile(side, getattr(stated, side, None))
        lists_misses = any(type(it) is Shot and not it.goal and it.period != SHOOT_OUT for it in self.plays)
        totals = None if lists_misses or tally(shots) == Tally(0, 0) else tally(shots)  # zeros mean uncovered
        latest = max(self.plays, key=lambda play: (play.period, play.minute), default=None)
        for play in self.plays:
            if play.period in self._clocks or (play is latest and not status and (stated or totals)):
                self.clock((play.period, play.minute))
        if not (status or self._clocks) and stated and stated != Tally(0, 0):
            self.clock(KICK_OFF)
        clocks = [
            self._timed(Clock, when, added=self._added.get(when[0])) for when in sorted(self._clocks.items())
        ]
        if status and (before := tally(normal_time)) and not self.plays:
            clocks = list(extra_time(id, before))
        if clocks and not status:
            clocks[-1] = replace(clocks[-1], score=stated, shots=totals)
        events: list[Event] = [*sorted([*self.plays, *clocks], key=lambda e: (e.period, e.minute))]
        if status:
            kicks, abandoned = tally(shoot_out), status == "abandoned"
            events.append(End(match=id, score=stated, shots=totals, shoot_out=kicks, abandoned=abandoned))
        return Record(self.match, events.copy)

    def _reconcile(self, side: Side, stated: int | None) -> None:
        """Pair the side's listed goals with its shots' goals, nearest in time first."""
        listed = [goal for goal in self._listed if goal.team == side]
        scored = [play for play in self.plays if play.team == side and is_goal(play)]
        list_is_right, shots_are_short = len(listed) == stated, len(scored) < (stated or 0)
        pairs = [(a, b) for a in listed for b in scored]
        for a, b in sorted(pairs, key=lambda pair: abs(pair[0].minute - pair[1].minute)):
            if a in listed and b in scored:
                listed.remove(a)
                scored.remove(b)
        if self.lists_goals or (list_is_right and shots_are_short):
            self.plays += listed
        if self.lists_goals and list_is_right:  # so what is left was ruled out
            self.plays = [play for play in self.plays if play not in scored]

    def _add_play(self, kind: type, id: Any, when: When, **fields: Any) -> None:
        if len(self.plays) + len(self._listed) >= MAX_PLAYS:
            raise LimitError(f"a match holds at most {MAX_PLAYS} shots, goals and cards")
        self.plays.append(_checked(self._timed(kind, when, id=None if id is None else str(id), **fields)))

    def _timed(self, kind: type, when: When, **fields: Any) -> Any:
        period, minute = when
        minute = round(max(float(minute), PERIOD_STARTS[period]), 3)
        return kind(match=self.match.match, period=int(period), minute=minute, **fields)


def _checked(event: Any) -> Any:
    """Return the event if its fields, which a provider filled, are of the right types."""
    return msgspec.json.decode(msgspec.json.encode(event), type=type(event))
