"""A Sportradar timeline's events into a match.

A goal's `method` is known only because it was scored, so only "penalty" and "own_goal" are read from it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from xgstream.events import SIDES, Match, Side
from xgstream.feeds.moments import PENALTIES, When, counted_from_one, minutes
from xgstream.feeds.pitch import PERCENT
from xgstream.feeds.providers.builder import Builder
from xgstream.feeds.words import BODIES, meaning

_ON_TARGET = {"shot_on_target": True, "shot_off_target": False, "shot_blocked": False}
_SITUATIONS = {"open_play": "open_play", "individual": "open_play", "set_piece": "set_piece"}
_NOT_IN_PLAY = ("pre_match", "post_match", "player_on_bench")


class _Entry(NamedTuple):
    when: When
    team: Side
    event: dict[str, Any]


def _when(event: dict[str, Any]) -> When:
    """Both clocks stop at the end of a half, and the stoppage time is given apart."""
    if event.get("period_type") == "penalties":
        return PENALTIES
    if event.get("card_description") == "half_time":
        return 2, 45
    shown = event["match_time"] if "match_time" in event else minutes(event["match_clock"])
    period, minute = counted_from_one(shown, int(event.get("stoppage_time") or 0))  # v3 gives it as text
    if "match_clock" in event and ("stoppage_time_clock" in event or not event.get("stoppage_time")):
        minute = minutes(event["match_clock"]) + minutes(event.get("stoppage_time_clock", 0))
    if event.get("period_type", "regular_period") == "regular_period":
        period = event.get("period") or min(period, 2)
    return period, minute


def _player(event: dict[str, Any]) -> dict[str, Any]:
    listed = [player for player in event.get("players", []) if player.get("type") != "assist"]
    return event.get("goal_scorer") or event.get("player") or (listed[0] if listed else {})


def _method(event: dict[str, Any]) -> str | None:
    return event.get("method") or _player(event).get("method")


class Reader(Builder):
    def __init__(self, match: Match) -> None:
        super().__init__(match, PERCENT)
        self.shots: list[_Entry] = []
        self.goals: list[_Entry] = []
        self.missed_penalties: list[_Entry] = []

    def take(self, event: dict[str, Any]) -> None:
        kind, team = event["type"], event.get("competitor", event.get("team", ""))
        lists = {"score_change": self.goals, "penalty_missed": self.missed_penalties}
        if kind in _ON_TARGET or kind in lists:
            if team not in SIDES:
                raise KeyError("competitor")
            if event.get("period_type") != "penalties" and event.get("outcome") != "own_goal":
                lists.get(kind, self.shots).append(_Entry(_when(event), team, event))
        elif kind == "penalty_shootout" and event.get("status") in ("scored", "missed"):
            self.kick(event.get("id"), team, _player(event).get("name"), event["status"] == "scored")
        elif kind == "injury_time_shown" and ("match_time" in event or "match_clock" in event):
            self.clock(_when(event), added=event.get("injury_time_announced"))
        elif kind == "substitution":
            players = {player.get("type"): player for player in event.get("players", [])}
            leaving = players.get("substituted_out") or event.get("player_out") or {}
            self.substitute(leaving.get("id"), None)
        elif kind in ("red_card", "yellow_red_card") and event.get("card_description") not in _NOT_IN_PLAY:
            player = _player(event)
            self.red_card(event.get("id"), _when(event), team, player.get("name"), player.get("id"))

    def finish(self, stated: list[Any]) -> None:
        for goal in self._standing_goals(stated):
            method, scorer = _method(goal.event), _player(goal.event).get("name")
            if method == "own_goal":
                self.own_goal(goal.event.get("id"), goal.when, goal.team, scorer)
            else:
                self._add(goal, self._claim(goal, _went_in), goal=True, penalty=method == "penalty")
        for missed in self.missed_penalties:
            self._add(missed, self._claim(missed, _from_the_spot), goal=False, penalty=True)
        for shot in self.shots:
            if shot.event.get("additional_outcome") != "goal":  # with no change of score, it was ruled out
                self._add(shot, shot, goal=False, penalty=False)

    def _standing_goals(self, stated: list[Any]) -> list[_Entry]:
        """Return the goals, credited to the side whose score rose, less those that the score disowns."""
        goals, before = [], dict.fromkeys(SIDES, 0)
        for goal in sorted(self.goals, key=lambda goal: goal.when):
            after = {side: goal.event.get(f"{side}_score", before[side]) for side in SIDES}
            rose = [side for side in SIDES if after[side] > before[side]]
            if rose or after == before:
                own = _method(goal.event) == "own_goal" and len(rose) == 1
                goals.append(goal._replace(team=rose[0]) if own else goal)
            before = after
        for side, total in zip(SIDES, stated, strict=True):
            scored = [goal for goal in goals if goal.team == side]
            if total is not None and len(scored) > total:
                # A cancelled goal's tally is one that a later goal has too, or that the match never reached.
                latest = {goal.event.get(f"{side}_score", 0): goal for goal in scored}
                standing = [goal for tally, goal in latest.items() if tally <= total]
                goals = [goal for goal in goals if goal.team != side or goal in standing]
        return goals

    def _claim(self, entry: _Entry, fits: Callable[[_Entry, _Entry], bool]) -> _Entry:
        """Return the shot that the extended timeline adds to a goal or a penalty, or else the entry."""
        period, minute = entry.when
        near = [s for s in self.shots if (s.team, s.when[0]) == (entry.team, period) and fits(s, entry)]
        shot = min(near, key=lambda shot: abs(shot.when[1] - minute), default=None)
        if shot is None or abs(shot.when[1] - minute) > 1.5:
            return entry
        self.shots.remove(shot)
        return shot

    def _add(self, entry: _Entry, shot: _Entry, goal: bool, penalty: bool) -> None:
        about, player = shot.event, _player(entry.event).get("name")
        pattern = "counter" if about.get("counterattack") else _SITUATIONS.get(about.get("type_of_play", ""))
        assists = [it.get("name") for it in entry.event.get("players", []) if it.get("type") == "assist"]
        self.shot(
            entry.event.get("id"), shot.when, entry.team, player, None if penalty else _place(shot),
            goal=goal,
            body=meaning(BODIES, about.get("body_type")),
            situation="penalty" if penalty else pattern,
            provider_xg=about.get("xg_value"),
            assister=assists[0] if assists else None,
            on_target=goal or _ON_TARGET.get(about["type"]),
        )  # fmt: skip


def _place(shot: _Entry) -> tuple[Any, Any]:
    """The away side always attacks x = 0, and (0, 0) stands for unknown."""
    x, y = shot.event.get("x"), shot.event.get("y")
    if x is None or y is None or x == y == 0:
        return None, None
    return (float(x), float(y)) if shot.team == "home" else (100 - float(x), 100 - float(y))


def _went_in(shot: _Entry, goal: _Entry) -> bool:
    about = shot.event
    if "additional_outcome" in about:
        return about["additional_outcome"] == "goal"
    same_player = _player(about).get("id") == _player(goal.event).get("id")
    return about["type"] == "shot_on_target" and "xg_value" in about and same_player


def _from_the_spot(shot: _Entry, _penalty: _Entry) -> bool:
    x, y = _place(shot)
    return x is not None and abs(x - 89) <= 2 and abs(y - 50) <= 3
