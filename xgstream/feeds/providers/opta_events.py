"""Opta's one event model, which F24 and MA3 share, into a match.

A deleted event becomes type 43, one removed by VAR type 84 and a rescinded card type 47, so none is read.
"""

from typing import Any

from msgspec import Struct

from xgstream.events import SHOOT_OUT, Body, Side, Situation
from xgstream.feeds.providers.builder import OTHER, Builder, When, first
from xgstream.feeds.providers.buildup import Buildup

# Event types
_PASS, _GOAL, _CARD, _PLAYER_OFF, _PLAYER_ON, _END, _LINE_UP, _COLLECTION_END = 1, 16, 17, 18, 19, 30, 34, 37
_SHOTS = {13, 14, 15, _GOAL}
_ACTIONS = {3: "take_on", 7: "tackle", 8: "tackle", 44: "aerial", 49: "recovery", 61: "touch", 74: "tackle"}
_REMOVED = {43, 47, 84}
_BEFORE_MATCH, _AFTER_MATCH = 16, 14
# Qualifiers. Those that tell where the ball went, or where the keeper stood, give the outcome away.
_OWN_GOAL, _ASSISTED, _SQUAD, _VOLLEY, _PLACES, _GAME_END, _COACH = 28, 29, 30, 108, 131, 209, 283
_DISMISSALS = {32, 33}
_BODIES: dict[int, Body] = {15: "head", 20: "right_foot", 72: "left_foot", 21: "other"}
_SITUATIONS: dict[int, Situation] = {
    9: "penalty", 26: "free_kick", 25: "corner", 263: "corner", 24: "set_piece", 160: "set_piece",
    23: "counter", 22: "open_play",
}  # fmt: skip
_PASSES = {4: "through_ball", 2: "cross", 3: "head_pass", 156: "lay_off", 155: "chipped"}


class Qualifier(Struct, rename="camel", gc=False):
    qualifier_id: int
    value: Any = None


class OptaEvent(Struct, rename="camel", gc=False):
    id: int | str
    type_id: int
    period_id: int
    time_min: int
    time_sec: int = 0
    contestant_id: str | None = None
    player_id: str | None = None
    player_name: str | None = None
    x: float | None = None
    y: float | None = None
    qualifier: list[Qualifier] = []

    def order(self) -> tuple[int, int, int]:
        return 0 if self.period_id == _BEFORE_MATCH else self.period_id, self.time_min, self.time_sec


class Reader:
    def __init__(self, builder: Builder, sides: dict[Any, Side]) -> None:
        self.builder = builder
        self.sides = sides
        self.buildup = Buildup()
        self.period = 0
        self.finished = False

    def take(self, event: OptaEvent) -> None:
        kind, who = event.type_id, event.player_id
        marks = {qualifier.qualifier_id: qualifier.value for qualifier in event.qualifier}
        if kind == _LINE_UP:
            squad, places = (str(marks.get(q, "")).replace(" ", "").split(",") for q in (_SQUAD, _PLACES))
            self.builder.off_pitch |= {id for id, place in zip(squad, places, strict=False) if place == "0"}
        if kind == _COLLECTION_END or (
            kind == _END and (_GAME_END in marks or event.period_id == _AFTER_MATCH)
        ):
            self.finished = True
        if not 1 <= event.period_id <= SHOOT_OUT or kind in _REMOVED:
            return
        self.period = event.period_id
        when = event.period_id, event.time_min + event.time_sec / 60
        if kind in _SHOTS:
            self._shot(event, when, self.sides[event.contestant_id], marks)
        elif kind == _CARD and _DISMISSALS & marks.keys() and who and _COACH not in marks:
            self.builder.red_card(event.id, when, self.sides[event.contestant_id], event.player_name, who)
        elif kind in (_PLAYER_OFF, _PLAYER_ON):
            self.builder.substitute(*((who, None) if kind == _PLAYER_OFF else (None, who)))
        elif action := first(_PASSES, marks) or "pass" if kind == _PASS else _ACTIONS.get(kind):
            self.buildup.note(when, self.sides[event.contestant_id], who, action)
        if kind in (_PASS, _END):
            self.builder.clock(when)

    def _shot(self, event: OptaEvent, when: When, team: Side, marks: dict[int, Any]) -> None:
        if _OWN_GOAL in marks:
            if event.type_id == _GOAL:
                self.builder.own_goal(event.id, when, OTHER[team], event.player_name)
            return
        situation = first(_SITUATIONS, marks)
        described = self.buildup.describe(when, team, event.player_id, situation)
        self.builder.shot(
            event.id, when, team, *((event.x, event.y) if event.x or event.y else (None, None)),
            player=event.player_name,
            goal=event.type_id == _GOAL,
            body=first(_BODIES, marks),
            situation=situation,
            assist=described["assist"],
            assisted=_ASSISTED in marks,
            technique="volley" if _VOLLEY in marks else None,
        )  # fmt: skip
        self.buildup.note(when, team, event.player_id, "rebound")
