"""One Wyscout event, of version 2 or 3, into a match.

Tags for assists, key passes, accuracy and opportunities depend on the outcome, so no feature uses them.
"""

from typing import Any

from msgspec import Struct

from xgstream.events import MAX_MINUTE, PERIOD_STARTS, SHOOT_OUT, Body, Side, Situation
from xgstream.feeds.providers.builder import OTHER, Builder, When, first
from xgstream.feeds.providers.buildup import Buildup

_PERIODS = {"1H": 1, "2H": 2, "E1": 3, "1E": 3, "E2": 4, "2E": 4, "P": 5}

_GOAL, _OWN_GOAL, _THROUGH, _INTERCEPTION, _COUNTER = 101, 102, 901, 1401, 1901
_ACCURATE = 1801
_DISMISSALS = {1701, 1703}
_V2_BODIES: dict[int, Body] = {401: "left_foot", 402: "right_foot", 403: "head"}
_V2_SHOTS: dict[int, Situation | None] = {100: None, 33: "free_kick", 35: "penalty"}
_V2_NAMES = {
    "Air duel": 10, "Ground attacking duel": 11, "Ground defending duel": 12, "Ground loose ball duel": 13,
    "Corner": 30, "Free Kick": 31, "Free kick cross": 32, "Free kick shot": 33, "Goal kick": 34,
    "Penalty": 35, "Throw in": 36, "Touch": 72, "Cross": 80, "Hand pass": 81, "Head pass": 82,
    "High pass": 83, "Launch": 84, "Simple pass": 85, "Smart pass": 86, "Reflexes": 90, "Save attempt": 91,
    "Shot": 100,
}  # fmt: skip
_V2_SAVES = {90, 91}
_V2_RESTARTS: dict[int, Situation] = {30: "corner", 31: "set_piece", 32: "set_piece", 33: "set_piece"}
_V2_ACTIONS = {
    10: "aerial", 11: "take_on", 12: "tackle", 13: "recovery", 30: "cross", 31: "pass", 32: "cross",
    34: "pass", 36: "pass", 72: "touch", 80: "cross", 81: "pass", 82: "head_pass", 83: "chipped",
    84: "chipped", 85: "pass", 86: "pass",
}  # fmt: skip

_V3_BODIES: dict[str, Body] = {"left_foot": "left_foot", "right_foot": "right_foot", "head_or_other": "head"}
_V3_SHOTS: dict[str, Situation] = {"free_kick": "free_kick", "penalty": "penalty", "corner": "corner"}
_V3_RESTARTS: dict[str, Situation] = {"corner": "corner", "free_kick": "set_piece"}
_V3_ACTIONS = {
    "through_pass": "through_ball", "cross": "cross", "free_kick_cross": "cross", "corner": "cross",
    "head_pass": "head_pass", "long_pass": "chipped", "pass": "pass", "free_kick": "pass", "throw_in": "pass",
    "goal_kick": "pass", "aerial_duel": "aerial", "offensive_duel": "take_on", "defensive_duel": "tackle",
    "interception": "tackle", "loose_ball_duel": "recovery", "touch": "touch",
}  # fmt: skip


class _Named(Struct, gc=False):
    id: int | None = None
    name: str | None = None


class _Point(Struct, gc=False):
    x: float | None = None
    y: float | None = None


class _Type(Struct, gc=False):
    primary: str
    secondary: list[str] = []


class _Shot(Struct, rename="camel", gc=False):
    is_goal: bool
    body_part: str | None = None
    xg: float | None = None
    on_target: bool | None = None


class _Possession(Struct, gc=False):
    types: list[str] = []


class WyscoutEvent(Struct, rename="camel", gc=False):
    id: int
    match_id: int
    match_period: str
    # Version 2
    event_sec: float | None = None
    sub_event_id: int | str | None = None
    sub_event_name: int | str | None = None  # in some copies of the public data, this holds the id
    team_id: int | None = None
    player_id: int | None = None
    tags: list[_Named] = []
    positions: list[_Point] = []
    # Version 3
    type: _Type | None = None
    minute: int | None = None
    second: int = 0
    team: _Named | None = None
    player: _Named | None = None
    location: _Point | None = None
    shot: _Shot | None = None
    possession: _Possession | None = None

    @property
    def by_team(self) -> int | None:
        return self.team.id if self.team else self.team_id


class Reader:
    def __init__(self, builder: Builder, sides: dict[Any, Side], players: dict[Any, str]) -> None:
        self.builder = builder
        self.sides = sides
        self.players = players
        self.buildup = Buildup()
        self.reached: dict[int, float] = {}
        self._dismissals: dict[int | None, tuple[int, When, Side, str | None]] = {}

    def take(self, event: WyscoutEvent) -> None:
        period = _PERIODS[event.match_period]
        if event.type and event.minute is not None:
            when = period, event.minute + event.second / 60
        elif event.event_sec is not None:
            when = period, PERIOD_STARTS[period] + event.event_sec / 60
        else:
            raise KeyError("the time")
        self.reached[period] = min(when[1], MAX_MINUTE)
        if not event.by_team:
            return
        who = event.player.id if event.player else event.player_id
        self.buildup.names[who] = event.player.name if event.player else self.players.get(who)
        card = self._dismissals.get(who)
        if who and card and when[1] > card[1][1] + 2:  # he plays on, so it was a yellow tagged wrongly
            del self._dismissals[who]
        if event.type:
            self._version_3(event, event.type, when, self.sides[event.by_team])
        else:
            self._version_2(event, when, self.sides[event.by_team])

    def finish(self) -> None:
        for who, card in self._dismissals.items():
            self.builder.red_card(*card, who)
        for when in self.reached.items():
            self.builder.clock(when)

    def _version_2(self, event: WyscoutEvent, when: When, team: Side) -> None:
        tags, who, player = {tag.id for tag in event.tags}, event.player_id, self.players.get(event.player_id)
        if event.sub_event_id is None and event.sub_event_name is None:
            raise KeyError("subEventId")
        named = str(event.sub_event_id or event.sub_event_name)
        kind = int(named) if named.isdigit() else _V2_NAMES.get(named, 0)
        if _OWN_GOAL in tags:
            self.builder.own_goal(event.id, when, OTHER[team], player)
        # The beaten keeper's event has the goal tag too. A corner may go straight in.
        elif kind in _V2_SHOTS or (_GOAL in tags and kind in _V2_RESTARTS):
            situation = _V2_SHOTS.get(kind, _V2_RESTARTS.get(kind)) or (
                "counter" if _COUNTER in tags else None
            )
            on_target = _GOAL in tags or _ACCURATE in tags
            fields = {"goal": _GOAL in tags, "body": first(_V2_BODIES, tags), "on_target": on_target}
            place = event.positions[0] if event.positions else None
            self._shot(event, when, team, who, place, situation, player=player, **fields)
        elif _GOAL in tags and kind in _V2_SAVES and when[0] != SHOOT_OUT:  # in case the shot is missing
            self.builder.listed_goal(event.id, when, OTHER[team], None, own=False, penalty=False)
        elif tags & _DISMISSALS:
            self._dismissals.setdefault(who or -event.id, (event.id, when, team, player))
        elif action := _V2_ACTIONS.get(kind):
            if _THROUGH in tags:
                action = "through_ball"
            elif _INTERCEPTION in tags and action == "touch":
                action = "tackle"
            self.buildup.note(when, team, who, action, _V2_RESTARTS.get(kind))

    def _version_3(self, event: WyscoutEvent, kind: _Type, when: When, team: Side) -> None:
        who, player = (event.player.id, event.player.name) if event.player else (None, None)
        words = {kind.primary, *kind.secondary}
        if kind.primary == "own_goal":
            self.builder.own_goal(event.id, when, OTHER[team], player)
        elif (shot := event.shot) and kind.primary != "shot_against":
            counter = event.possession and "counterattack" in event.possession.types
            situation = (
                "penalty"
                if when[0] == SHOOT_OUT
                else _V3_SHOTS.get(kind.primary, "counter" if counter else None)
            )
            fields = {
                "goal": shot.is_goal,
                "body": _V3_BODIES.get(shot.body_part or ""),
                "provider_xg": shot.xg,
                "on_target": shot.on_target,
            }
            self._shot(event, when, team, who, event.location, situation, player=player, **fields)
        elif "red_card" in words:
            self._dismissals.setdefault(who or -event.id, (event.id, when, team, player))
        elif action := first(_V3_ACTIONS, words):
            self.buildup.note(when, team, who, action, _V3_RESTARTS.get(kind.primary))

    def _shot(
        self, event: WyscoutEvent, when: When, team: Side, who: int | None, place: _Point | None,
        situation: Situation | None, **fields: Any,
    ) -> None:  # fmt: skip
        x, y = (place.x, place.y) if place else (None, None)
        self.builder.shot(
            event.id, when, team, x, y, **fields, **self.buildup.describe(when, team, who, situation)
        )
        self.buildup.note(when, team, who, "rebound", "set_piece" if situation == "free_kick" else None)
