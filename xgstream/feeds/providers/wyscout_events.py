"""One Wyscout event, of version 2 or 3, into a match.

Tags for assists, key passes, accuracy and opportunities depend on the outcome, so no feature uses them.
"""

from typing import Any

from msgspec import Struct

from xgstream.events import MAX_MINUTE, PERIOD_STARTS, SHOOT_OUT, Body, Match, Side, Situation
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import When
from xgstream.feeds.pitch import WYSCOUT
from xgstream.feeds.providers.builder import OTHER, Builder, first
from xgstream.feeds.providers.buildup import Buildup
from xgstream.feeds.words import BODIES, DEAD_BALLS, PERIODS, RESTARTS, meaning, word

_GOAL, _OWN_GOAL, THROUGH, INTERCEPTION, _COUNTER = 101, 102, 901, 1401, 1901
ACCURATE = 1801
_DISMISSALS = {1701, 1703}
_V2_BODIES: dict[int, Body] = {401: "left_foot", 402: "right_foot", 403: "head"}
_V2_SHOTS: dict[int, Situation | None] = {100: None, 33: "free_kick", 35: "penalty"}
V2_NAMES = {
    "Air duel": 10, "Ground attacking duel": 11, "Ground defending duel": 12, "Ground loose ball duel": 13,
    "Corner": 30, "Free Kick": 31, "Free kick cross": 32, "Free kick shot": 33, "Goal kick": 34,
    "Penalty": 35, "Throw in": 36, "Touch": 72, "Cross": 80, "Hand pass": 81, "Head pass": 82,
    "High pass": 83, "Launch": 84, "Simple pass": 85, "Smart pass": 86, "Reflexes": 90, "Save attempt": 91,
    "Shot": 100,
}  # fmt: skip
_V2_SAVES = {90, 91}
V2_RESTARTS: dict[int, Situation] = {30: "corner", 31: "set_piece", 32: "set_piece", 33: "set_piece"}
V2_ACTIONS = {
    10: "aerial", 11: "take_on", 12: "tackle", 13: "recovery", 30: "cross", 31: "pass", 32: "cross",
    34: "pass", 36: "pass", 72: "touch", 80: "cross", 81: "pass", 82: "head_pass", 83: "chipped",
    84: "chipped", 85: "pass", 86: "pass",
}  # fmt: skip

V3_ACTIONS = {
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


class _Act(Struct, gc=False):
    kind: str | None  # shot, own_goal, red_card, beaten, or one of ASSISTS
    situation: Situation | None = None  # of a shot, or that a restart begins
    shot: dict[str, Any] = {}


class Reader(Builder):
    def __init__(self, match: Match, team_ids: list[int]) -> None:
        super().__init__(match, WYSCOUT, team_ids)
        self.buildup = Buildup()
        self._dismissals: dict[int | None, tuple[int, When, Side, str | None]] = {}

    def read(self, document: Document, events: list[WyscoutEvent], players: dict[Any, str]) -> None:
        self.read_log(document, events, lambda event: self._take(event, players))
        for who, card in self._dismissals.items():
            self.red_card(*card, who)

    def _take(self, event: WyscoutEvent, players: dict[Any, str]) -> None:
        period = PERIODS[word(event.match_period)]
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
        player = self.buildup.names[who] = event.player.name if event.player else players.get(who)
        card = self._dismissals.get(who)
        if who and card and when[1] > card[1][1] + 2:  # he plays on, so it was a yellow tagged wrongly
            del self._dismissals[who]
        team = self.sides[event.by_team]
        act = _version_3(event, event.type, period) if event.type else _version_2(event, period)
        if act.kind == "own_goal":
            self.own_goal(event.id, when, OTHER[team], player)
        elif act.kind == "shot":
            place = event.location or (event.positions[0] if event.positions else _Point())
            fields = act.shot | self.buildup.describe_shot(when, team, who, act.situation)
            self.shot(event.id, when, team, player, (place.x, place.y), **fields)
        elif act.kind == "beaten":  # a keeper, in case the goal's shot is missing
            self.listed_goal(event.id, when, OTHER[team], None, own=False, penalty=False)
        elif act.kind == "red_card":
            self._dismissals.setdefault(who or -event.id, (event.id, when, team, player))
        elif act.kind:
            self.buildup.note(when, team, who, act.kind, act.situation)


def _version_2(event: WyscoutEvent, period: int) -> _Act:
    if event.sub_event_id is None and event.sub_event_name is None:
        raise KeyError("subEventId")
    tags, named = {tag.id for tag in event.tags}, str(event.sub_event_id or event.sub_event_name)
    kind = int(named) if named.isdigit() else V2_NAMES.get(named, 0)
    goal, action = _GOAL in tags, V2_ACTIONS.get(kind)
    if _OWN_GOAL in tags:
        return _Act("own_goal")
    if kind in _V2_SHOTS or (goal and kind in V2_RESTARTS):  # a corner may go straight in
        situation = _V2_SHOTS.get(kind, V2_RESTARTS.get(kind)) or ("counter" if _COUNTER in tags else None)
        shot = {"goal": goal, "body": first(_V2_BODIES, tags), "on_target": goal or ACCURATE in tags}
        return _Act("shot", situation, shot)
    if goal and kind in _V2_SAVES:
        return _Act(None if period == SHOOT_OUT else "beaten")
    if action and THROUGH in tags:
        action = "through_ball"
    elif action == "touch" and INTERCEPTION in tags:
        action = "tackle"
    return _Act("red_card" if tags & _DISMISSALS else action, V2_RESTARTS.get(kind))


def _version_3(event: WyscoutEvent, kind: _Type, period: int) -> _Act:
    if kind.primary == "own_goal":
        return _Act("own_goal")
    if (it := event.shot) and kind.primary != "shot_against":
        counter = event.possession and "counterattack" in event.possession.types
        situation: Any = meaning(DEAD_BALLS, kind.primary) or ("counter" if counter else None)
        body = meaning(BODIES, it.body_part)
        shot = {"goal": it.is_goal, "body": body, "provider_xg": it.xg, "on_target": it.on_target}
        return _Act("shot", "penalty" if period == SHOOT_OUT else situation, shot)
    words = {kind.primary, *kind.secondary}
    action = "red_card" if "red_card" in words else first(V3_ACTIONS, words)
    return _Act(action, meaning(RESTARTS, kind.primary))
