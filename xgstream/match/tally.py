"""What has happened in a match, as one pure fold over its events: `step(tally, event)`."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple, assert_never

from msgspec import Struct
from msgspec.structs import replace

from xgstream.events import SHOOT_OUT, Clock, End, LiveOdds, Match, Odds, OwnGoal, Play, RedCard, Shot, Tally
from xgstream.match.clock import FULL_TIME, KICK_OFF
from xgstream.teams.odds import is_market

Counts = tuple[int, int]  # home, away
Timed = Play | Clock | LiveOdds

# A feed may state a new score before it lists the goal, and then round the goal's minute up.
_SAME_GOAL_MINUTES = 1.0
_SHOTS_YET_TO_BE_LISTED = 3  # totals may likewise run ahead of the list
_NONE: Counts = (0, 0)
_BEFORE_EXTRA_TIME = (3, 90.0)


class Spell(Struct, frozen=True, gc=False, array_like=True):
    """A part of the match with one score and one number of players."""

    start: tuple[int, float]
    lead: int  # the home side's
    extra_players: int  # likewise
    carded: float  # the minute of the latest red card


class ShotTotals(NamedTuple):
    """The shots that a feed has counted without listing them, with the score and the time by then."""

    shots: Counts
    goals: Counts
    at: tuple[int, float]


class Quote(NamedTuple):
    """In-play odds, and what had happened when they were offered."""

    odds: Odds
    tally: "MatchTally"


class StatedGoal(NamedTuple):
    """A goal that a feed's score showed before the feed listed it."""

    side: int
    period: int
    minute: float


class MatchTally(Struct, frozen=True, gc=False, array_like=True):
    """The counts so far. They include extra time, unless their name says otherwise."""

    first_leg_lead: int = 0  # the home side's
    now: tuple[int, float] = KICK_OFF
    goals: Counts = _NONE  # as the feed last stated them, and those listed since
    normal_time_goals: Counts = _NONE
    shots: Counts = _NONE  # listed
    shots_at_last_goal: Counts = _NONE  # each side's own
    lists_misses: bool = False
    shot_totals: ShotTotals | None = None
    red_cards: Counts = _NONE
    spells: tuple[Spell, ...] = (Spell(KICK_OFF, 0, 0, 0.0),)
    announced: tuple[int, float] | None = None  # the last period whose added time was given, and its minutes
    unlisted_goals: tuple[StatedGoal, ...] = ()
    quote: Quote | None = None  # the latest
    extra_time: bool = False
    stated_level: bool = False  # a score stated from minute 90 on has the tie level after normal time
    kicks: tuple[tuple[int, bool], ...] = ()  # of a shoot-out: the side, and whether it scored

    @property
    def shots_known(self) -> bool:
        """Whether the feed lists its misses, and not just the odd one among many that it only counts."""
        return self.lists_misses and not (
            self.shot_totals and sum(self.shot_totals.shots) > 2 * sum(self.shots) + _SHOTS_YET_TO_BE_LISTED
        )

    @property
    def added(self) -> float | None:
        """The added time announced for the present period."""
        return self.announced[1] if self.announced and self.announced[0] == self.now[0] else None


def at_kick_off(match: Match) -> MatchTally:
    """Return the tally before any event."""
    return MatchTally(match.first_leg.home - match.first_leg.away if match.first_leg else 0)


def step(tally: MatchTally, event: Timed | End) -> MatchTally:
    """Return the tally after one more event. Events come in playing order, and `End` last."""
    if isinstance(event, End):
        return _ended(tally, event)
    now = event.period, event.minute
    if event.period in (3, 4) and not tally.extra_time:
        tally = replace(tally, extra_time=True)
    if isinstance(event, Shot):
        return _shot(tally, event, now)
    tally = replace(tally, now=now)
    if isinstance(event, Clock):
        return _clock(tally, event)
    if isinstance(event, OwnGoal):
        return tally if event.period == SHOOT_OUT else _goal(tally, side_of(event))
    if isinstance(event, RedCard):
        if event.period == SHOOT_OUT:
            return tally
        return _new_spell(replace(tally, red_cards=_plus(tally.red_cards, side_of(event))), event.minute)
    if isinstance(event, LiveOdds):
        return _quoted(tally, event.odds)
    assert_never(event)


def side_of(play: Play) -> int:
    """Return 0 for the home side and 1 for the away side."""
    return 1 if play.team == "away" else 0


def shots_with_leads(
    events: Sequence[Timed], tallies: Iterable[MatchTally] | None = None
) -> tuple[list[Shot], list[int]]:
    """Return the shots outside a shoot-out, and the shooter's lead before each.

    `tallies` are those before each event, if they are known already.
    """
    shots, leads = [], []
    before = itertools.accumulate(events, step, initial=MatchTally()) if tallies is None else tallies
    for event, tally in zip(events, before, strict=False):
        if isinstance(event, Shot) and event.period != SHOOT_OUT:
            home, away = tally.goals
            shots.append(event)
            leads.append(home - away if event.team == "home" else away - home)
    return shots, leads


def _plus(counts: Counts, side: int, more: int = 1) -> Counts:
    return (counts[0], counts[1] + more) if side else (counts[0] + more, counts[1])


def _shot(tally: MatchTally, shot: Shot, now: tuple[int, float]) -> MatchTally:
    side = side_of(shot)
    if shot.period == SHOOT_OUT:
        return replace(tally, now=now, kicks=(*tally.kicks, (side, bool(shot.goal))))
    # Feeds of goals and cards list missed penalties too, so those say nothing of other misses.
    lists_misses = tally.lists_misses or not (shot.goal or shot.situation == "penalty")
    tally = replace(tally, now=now, shots=_plus(tally.shots, side), lists_misses=lists_misses)
    return _goal(tally, side) if shot.goal else tally


def _goal(tally: MatchTally, side: int) -> MatchTally:
    (period, minute), before = tally.now, tally.shots_at_last_goal
    tally = replace(tally, shots_at_last_goal=_plus(before, side, tally.shots[side] - before[side]))
    for at, (scorer, stated_in, stated_at) in enumerate(tally.unlisted_goals):
        if (scorer, stated_in) == (side, period) and minute - stated_at <= _SAME_GOAL_MINUTES:
            return replace(tally, unlisted_goals=tally.unlisted_goals[:at] + tally.unlisted_goals[at + 1 :])
    goals = _plus(tally.goals, side)
    normal_time = tally.normal_time_goals if period > 2 else goals
    return _new_spell(replace(tally, goals=goals, normal_time_goals=normal_time))


def _new_spell(tally: MatchTally, carded: float | None = None) -> MatchTally:
    (home, away), (home_cards, away_cards) = tally.goals, tally.red_cards
    carded = tally.spells[-1].carded if carded is None else carded
    return replace(
        tally, spells=(*tally.spells, Spell(tally.now, home - away, away_cards - home_cards, carded))
    )


def _clock(tally: MatchTally, clock: Clock) -> MatchTally:
    if clock.added is not None:
        tally = replace(tally, announced=(clock.period, clock.added))
    if clock.score:
        tally = _stated(tally, clock.score)
        if tally.now >= FULL_TIME:
            home, away = tally.normal_time_goals
            tally = replace(tally, stated_level=home + tally.first_leg_lead == away)
    return _counted(tally, clock.shots) if clock.shots else tally


def _counted(tally: MatchTally, shots: Tally) -> MatchTally:
    """Feeds show totals of 0–0 for a match that they do not cover, so those are taken as unknown."""
    if not (shots.home or shots.away):
        return tally
    return replace(tally, shot_totals=ShotTotals((shots.home, shots.away), tally.goals, tally.now))


def _quoted(tally: MatchTally, odds: Odds) -> MatchTally:
    """Odds are on the result after normal time, so later ones say nothing."""
    if tally.now[0] > 2 or not is_market((odds.home, odds.draw, odds.away)):
        return tally
    return replace(tally, quote=Quote(odds, replace(tally, quote=None)))


def _ended(tally: MatchTally, end: End) -> MatchTally:
    if not end.abandoned:
        tally = replace(tally, now=max(tally.now, FULL_TIME))
    if end.score:  # The spells stay as they were, since nothing says when the missing goals were scored.
        tally = _rescored(tally, end.score)
    return _counted(tally, end.shots) if end.shots else tally


def _stated(tally: MatchTally, score: Tally) -> MatchTally:
    """Return the tally once a score stated in play has overridden the goals counted."""
    missing = _missing(tally, score)
    if missing == _NONE:
        return tally
    unlisted = tuple(it for it in tally.unlisted_goals if missing[it.side] >= 0)
    unlisted += tuple(StatedGoal(side, *tally.now) for side in (0, 1) for _ in range(missing[side]))
    return _new_spell(replace(_rescored(tally, score), unlisted_goals=unlisted))


def _rescored(tally: MatchTally, score: Tally) -> MatchTally:
    goals, missing = (score.home, score.away), _missing(tally, score)
    if missing == _NONE:
        return tally
    home = (tally.shots if missing[0] > 0 else tally.shots_at_last_goal)[0]
    away = (tally.shots if missing[1] > 0 else tally.shots_at_last_goal)[1]
    normal_time = _before_extra_time(tally, missing) if tally.extra_time else goals
    return replace(tally, goals=goals, normal_time_goals=normal_time, shots_at_last_goal=(home, away))


def _missing(tally: MatchTally, score: Tally) -> Counts:
    """Return by how many goals a stated score is ahead of those counted."""
    return score.home - tally.goals[0], score.away - tally.goals[1]


def _before_extra_time(tally: MatchTally, missing: Counts) -> Counts:
    """Return the score after normal time.

    Goals first heard of later belong to it if they level the tie, unless the feed had stated it as level
    and extra time is under way.
    """
    counted, carried = tally.normal_time_goals, tally.first_leg_lead
    home, away = max(counted[0] + missing[0], 0), max(counted[1] + missing[1], 0)
    level = min(home, away - carried), min(away, home + carried)
    is_settled = tally.stated_level and tally.now > _BEFORE_EXTRA_TIME
    if level[0] >= counted[0] and level[1] >= counted[1] and not is_settled:
        return level
    return min(counted[0], tally.goals[0] + missing[0]), min(counted[1], tally.goals[1] + missing[1])
