"""Sportec's (the DFL's) events, with the match information that names the teams."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any
from xml.etree.ElementTree import Element

from xgstream.errors import InputError
from xgstream.events import PERIOD_STARTS, SHOOT_OUT, Side
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import When
from xgstream.feeds.pitch import measured
from xgstream.feeds.providers.builder import OTHER, Builder
from xgstream.feeds.providers.buildup import Buildup
from xgstream.feeds.providers.companion_files import with_events
from xgstream.feeds.providers.faults import dig, each, expecting
from xgstream.feeds.providers.rounds import header, in_competition, in_round
from xgstream.feeds.record import Record
from xgstream.feeds.words import BODIES, DEAD_BALLS, PERIODS, RESTARTS, meaning


def read(documents: list[Document]) -> Iterator[Record]:
    information = {}
    for document in (it for it in documents if it.role == "information"):
        with expecting(document, "Sportec match information"):
            information[_child(document.xml(), "General").attrib["MatchId"]] = document
    for document in with_events(documents, ("events",), "Sportec's match information"):
        with expecting(document, "Sportec events"):
            root = document.xml()
            id = _child(root, "Event").attrib["MatchId"]
            if id not in information:
                raise InputError(f"does not name its teams; add the match information file of {id[:40]}")
            yield _Reader(information[id].xml()).read(document, root)


def _child(element: Element, tag: str) -> Element:
    if (found := element.find(f".//{tag}")) is None:
        raise KeyError(tag)
    return found


class _Reader(Builder):
    def __init__(self, information: Element) -> None:
        general, ground = _child(information, "General").attrib, _child(information, "Environment").attrib
        ids, teams = ([general[f"{side}Team{key}"] for side in ("Home", "Guest")] for key in ("Id", "Name"))
        shirts = {it.get("TeamId"): it.get("PlayerShirtMainColor") for it in information.iter("Team")}
        kickoff = dig(general, "PlannedKickoffTime", "KickoffTime")
        match = header("sportec", general["MatchId"], teams, kickoff, [shirts.get(id) for id in ids])
        match = in_competition(match, general.get("CompetitionName"), general.get("Season"))
        match = in_round(match, None, neutral=ground.get("NeutralVenue") == "true")
        self.length, self.width = float(ground.get("PitchX", 105)), float(ground.get("PitchY", 68))
        if not (90 <= self.length <= 120 and 45 <= self.width <= 90):
            raise InputError(f"a pitch of {self.length:g} × {self.width:g} m is outside the Laws")
        super().__init__(match, measured(self.length, self.width), ids)
        self.buildup = Buildup()
        players = [player.attrib for player in information.iter("Player")]
        self.buildup.names = {player.get("PersonId"): player.get("Shortname") for player in players}
        self.off_pitch = {p.get("PersonId") for p in players if p.get("Starting") == "false"}
        self.period, self.started = 0, datetime.min
        self.on_left: dict[int, Side] = {}  # in each period
        self.whistle: dict[str, str] | None = None  # of the current period

    def read(self, document: Document, root: Element) -> Record:
        events = (event for event in root.iter("Event") if len(event) and event[0].tag != "Delete")
        timed = each(document, events, lambda it: (datetime.fromisoformat(it.attrib["EventTime"]), it))
        self.read_log(document, sorted(timed, key=lambda pair: pair[0]), lambda pair: self._take(*pair))
        if timed and self.period not in self.on_left:
            raise InputError(
                "has no KickOff with a GameSection and TeamLeft, which tell the clock and the ends"
            )
        whistle = self.whistle or {}
        score = whistle["FinalResult"].split(":") if "FinalResult" in whistle else None
        may_go_on = root.get("DataStatus", "postmatch") != "postmatch" and score and score[0] == score[1]
        finished = self.whistle is not None and self.period in (2, 4) and not may_go_on
        broken_off = whistle.get("BreakingOff") == "true"
        return self.record("abandoned" if broken_off else "finished" if finished else None, score)

    def _take(self, time: datetime, event: Element) -> None:
        id, kind, about = event.get("EventId"), event[0].tag, event[0].attrib
        period = meaning(PERIODS, about.get("GameSection")) or 0
        if kind == "KickOff" and self.period < period < SHOOT_OUT:
            self.period, self.started, self.whistle = period, time, None
            if period in (2, 4) and "TeamLeft" not in about:
                self.on_left[period] = OTHER[self.on_left[period - 1]]
            else:
                self.on_left[period] = self.sides[about["TeamLeft"]]
        if kind == "Substitution":
            self.substitute(about.get("PlayerOut"), about.get("PlayerIn"))
        if not self.period or kind == "GoalDisallowed":
            return
        minute = PERIOD_STARTS[self.period] + (time - self.started).total_seconds() / 60
        when = self.period, minute
        if self.whistle is None:
            self.clock(when)
        elif kind == "Penalty" and self.period in (2, 4):
            when = SHOOT_OUT, minute
        elif kind == "Caution" and self.period in (1, 3):  # shown during the break
            when = self.period + 1, 0
        if (shot := event.find(".//ShotAtGoal")) is not None:
            self._take_shot(event, shot, when)
        elif (own := event.find(".//OwnGoal")) is not None:
            stated = self.sides.get(own.get("TeamOwnGoalCountsFor", ""))
            credited = stated or OTHER[self.sides[own.attrib["Team"]]]
            self.own_goal(id, when, credited, self.buildup.names.get(own.get("Player")))
        elif kind == "Caution" and about.get("CardColor") in ("red", "yellowRed"):
            who = about.get("Player")
            self.red_card(id, when, self.sides[about["Team"]], self.buildup.names.get(who), who)
        elif kind == "FinalWhistle" and self.whistle is None:
            self.whistle = about
        elif (play := event.find(".//Play")) is not None:
            lofted = "chipped" if play.get("Height") == "high" else "pass"
            action = "cross" if play.find("Cross") is not None else lofted
            team = self.sides[play.attrib["Team"]]
            self.buildup.note(when, team, play.get("Player"), action, meaning(RESTARTS, kind))

    def _take_shot(self, event: Element, shot: Element, when: When) -> None:
        team, who = self.sides[shot.attrib["Team"]], shot.get("Player")
        is_counter = shot.get("CounterAttack") == "true"
        situation: Any = meaning(DEAD_BALLS, event[0].tag) or ("counter" if is_counter else None)
        place: tuple[Any, Any] = event.get("X-Position"), event.get("Y-Position")
        if situation == "penalty" or None in place:
            place = None, None
        elif team != self.on_left[self.period]:
            place = self.length - float(place[0]), self.width - float(place[1])
        scored = shot.find("SuccessfulShot")
        assister = None if scored is None else self.buildup.names.get(scored.get("Assist", ""))
        self.shot(
            event.get("EventId"), when, team, self.buildup.names.get(who), place,
            goal=scored is not None,
            on_target=scored is not None or shot.find("SavedShot") is not None,
            body=meaning(BODIES, shot.get("TypeOfShot")),
            provider_xg=float(shot.attrib["xG"]) if shot.get("xG") else None,
            **self.buildup.describe_shot(when, team, who, situation) | {"assister": assister},
        )  # fmt: skip
