"""Opta's one event model, which F24, MA3 and WhoScored share, into a match.

A deleted event becomes type 43, one removed by VAR type 84 and a rescinded card type 47, so none is read.
"""

from typing import Any

from msgspec import Struct

from xgstream.events import MAX_MINUTE, SHOOT_OUT, Body, Match, Side, Situation
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import When
from xgstream.feeds.pitch import OPTA, OWN_END
from xgstream.feeds.providers.builder import OTHER, Builder, first
from xgstream.feeds.providers.buildup import Buildup

# Event types
PASS, _GOAL, _CARD, _PLAYER_OFF, _PLAYER_ON, _END, _LINE_UP, _COLLECTION_END = 1, 16, 17, 18, 19, 30, 34, 37
SAVED, _ADDED_TIME = 15, 70
_EARLY_GOAL, _EARLY_SHOT = 38, 39  # sent at once, and replaced when their details are known
_SHOTS = {13, 14, SAVED, _GOAL, _EARLY_GOAL, _EARLY_SHOT}
ACTIONS = {3: "take_on", 7: "tackle", 8: "tackle", 44: "aerial", 49: "recovery", 61: "touch", 74: "tackle"}
_REMOVED = {43, 47, 84}
_BEFORE_MATCH, _AFTER_MATCH = 16, 14
# Qualifiers. Those that tell where the ball went, or where the keeper stood, give the outcome away.
OWN_GOAL, ASSISTED, _SQUAD, VOLLEY, _PLACES, _GAME_END, _COACH = 28, 29, 30, 108, 131, 209, 283
BLOCKED, CLEARED_OFF_LINE, _MINUTES_ADDED = 82, 101, 277
_DISMISSALS = {32, 33}
BODIES: dict[int, Body] = {15: "head", 20: "right_foot", 72: "left_foot", 21: "other"}
SITUATIONS: dict[int, Situation] = {
    9: "penalty", 26: "free_kick", 25: "corner", 263: "corner", 24: "set_piece", 160: "set_piece",
    23: "counter", 22: "open_play",
}  # fmt: skip
PASSES = {4: "through_ball", 2: "cross", 3: "head_pass", 156: "lay_off", 155: "chipped"}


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


class Reader(Builder):
    def __init__(self, match: Match, team_ids: list[str]) -> None:
        super().__init__(match, OPTA, team_ids)
        self.buildup = Buildup()
        self.finished, self._periods_ended = False, set[int]()

    def read(self, document: Document, events: list[OptaEvent]) -> None:
        self.read_log(document, sorted(events, key=OptaEvent.order), self.take)

    def take(self, event: OptaEvent) -> None:
        kind, who = event.type_id, event.player_id
        marks = {qualifier.qualifier_id: qualifier.value for qualifier in event.qualifier}
        if kind == _LINE_UP:
            squad, places = (str(marks.get(q, "")).replace(" ", "").split(",") for q in (_SQUAD, _PLACES))
            self.off_pitch |= {id for id, place in zip(squad, places, strict=False) if place == "0"}
        is_last_whistle = kind == _END and (_GAME_END in marks or event.period_id == _AFTER_MATCH)
        self.finished |= is_last_whistle or kind == _COLLECTION_END
        if not 1 <= event.period_id <= SHOOT_OUT or kind in _REMOVED:
            return
        when = event.period_id, event.time_min + event.time_sec / 60
        if kind == _END or event.period_id not in self._periods_ended:  # the clock stops at the whistle
            self.reached[event.period_id] = min(when[1], MAX_MINUTE)
        self.buildup.names[who] = event.player_name
        if kind == _END:
            self._periods_ended.add(event.period_id)
        elif kind == _ADDED_TIME:
            self.clock(when, marks.get(_MINUTES_ADDED))
        elif kind in _SHOTS:
            self._take_shot(event, when, self.sides[event.contestant_id], marks)
        elif kind == _CARD and _DISMISSALS & marks.keys() and who and _COACH not in marks:
            self.red_card(event.id, when, self.sides[event.contestant_id], event.player_name, who)
        elif kind in (_PLAYER_OFF, _PLAYER_ON):
            self.substitute(*((who, None) if kind == _PLAYER_OFF else (None, who)))
        elif action := first(PASSES, marks) or "pass" if kind == PASS else ACTIONS.get(kind):
            self.buildup.note(when, self.sides[event.contestant_id], who, action)

    def _take_shot(self, event: OptaEvent, when: When, team: Side, marks: dict[int, Any]) -> None:
        kind, located = event.type_id, bool(event.x or event.y)
        goal, detailed = kind in (_GOAL, _EARLY_GOAL), kind not in (_EARLY_GOAL, _EARLY_SHOT)
        if OWN_GOAL in marks or (kind == _EARLY_GOAL and located and (event.x or 0) < OWN_END):
            if goal:
                self.own_goal(event.id, when, OTHER[team], event.player_name)
            return
        saved = kind == SAVED and (BLOCKED not in marks or CLEARED_OFF_LINE in marks)
        situation = first(SITUATIONS, marks)
        described = self.buildup.describe_shot(when, team, event.player_id, situation)
        self.shot(
            event.id, when, team, event.player_name, (event.x, event.y) if located else None,
            goal=goal,
            body=first(BODIES, marks),
            situation=situation,
            assist=described["assist"],
            assisted=ASSISTED in marks if detailed else None,
            assister=described["assister"] if ASSISTED in marks else None,
            on_target=None if kind == _EARLY_SHOT else goal or saved,
            technique="volley" if VOLLEY in marks else None,
        )  # fmt: skip
