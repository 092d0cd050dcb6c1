"""Sofascore's three snapshots of a match: its event, incidents and shotmap."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, SIDES, Match, Side
from xgstream.feeds import moments
from xgstream.feeds.documents import Document
from xgstream.feeds.pitch import OPTA
from xgstream.feeds.providers.builder import Builder, Ending, without_kicks
from xgstream.feeds.providers.companion_files import partner
from xgstream.feeds.providers.faults import dig, each, expecting
from xgstream.feeds.providers.rounds import colour, first_leg, setting
from xgstream.feeds.record import Record
from xgstream.feeds.words import BODIES, SITUATIONS, meaning

_PERIOD_ENDS = {"HT": (1, 45), "FT": (2, 90), "ET": (4, 120)}
# By the status's code: the period whose clock is running, or where the clock has stopped.
_RUNNING = {6: 1, 7: 2, 41: 3, 42: 4}
_STOPPED = {
    31: moments.HALF_TIME,
    32: moments.BEFORE_EXTRA_TIME,
    33: moments.EXTRA_HALF_TIME,
    34: moments.PENALTIES,
    50: moments.PENALTIES,
}
_ENDINGS: dict[str, Ending] = {"Abandoned": "abandoned", "Walkover": "awarded", "Awarded": "awarded"}
_MOST_ADDED_MINUTES = 20
_EVENTS = "event", "bare_event"


def read(documents: list[Document]) -> Iterator[Record]:
    events = {}
    for document in documents:
        if document.role in _EVENTS:
            with expecting(document, "a Sofascore event"):
                events[str(_parts(document)["event"]["id"])] = document
    files = {id: {"event": document} for id, document in events.items()}
    for document in documents:
        if document.role not in _EVENTS:
            id = partner(document, events)
            if id is None or files[id].setdefault(document.role, document).content() != document.content():
                raise InputError(
                    f"{document.name}: does not say which match it is of. Give it with the "
                    "match's event file, both named after the id: 123_event.json, 123_shotmap.json"
                )
    return map(_record, files.values())


def running_clocks(document: Document, now: float) -> dict[str, moments.When]:
    """Return the match's clock, by its id, if it is running in a reply fetched at the Unix time `now`."""
    event = _parts(document).get("event")
    clock = event and event["status"]["type"] == "inprogress" and _clock(event, now)
    return {str(event["id"]): clock} if event and clock else {}


def _parts(document: Document) -> dict[str, Any]:
    """One file may hold all three."""
    whole = {"event": document.json(dict)} if document.role == "bare_event" else document.json(dict)
    return {part: whole[part] for part in ("event", "incidents", "shotmap") if part in whole}


def _record(files: dict[str, Document]) -> Record:
    with expecting(files["event"], "a Sofascore match"):
        parts = {name: part for document in files.values() for name, part in _parts(document).items()}
        event, status = parts["event"], parts["event"]["status"]
        builder = Builder(_header(event), OPTA)
        if builder.match.postponed:
            return builder.record()
        # The lists run newest first.
        incidents, shots = (list(reversed(parts.get(part) or [])) for part in ("incidents", "shotmap"))
        builder.lists_goals = "incidents" in parts
        kicks = _shoot_out(event, incidents, shots)
        goals = [it for it in incidents if isinstance(it, dict) and it.get("assist1")]
        each(files.get("shotmap", files["event"]), shots, lambda it: _shot(builder, it, it in kicks, goals))
        each(files.get("incidents", files["event"]), incidents, partial(_incident, builder, event, kicks))
        if status["type"] == "inprogress":  # a saved reply shows only that the clock reached its last change
            builder.clock(_clock(event, dig(event, "changes.changeTimestamp") or 0) or moments.KICK_OFF)
        ending = _ENDINGS.get(status.get("description"), "finished" if status["type"] == "finished" else None)
        ending = "awarded" if event.get("isAwarded") else ending
        return builder.record(ending, _goals(event), shoot_out=_by_side(event, "penalties"))


def _clock(event: dict[str, Any], now: float) -> moments.When | None:
    code, started = event["status"].get("code"), dig(event, "time.currentPeriodStartTimestamp")
    if code not in _RUNNING:
        return _STOPPED.get(code)
    return moments.running(_RUNNING[code], (now - started) / 60 if started else 0, _MOST_ADDED_MINUTES)


def _header(event: dict[str, Any]) -> Match:
    tournament, stage = event.get("tournament") or {}, dig(event, "roundInfo.name")
    competition = (tournament.get("uniqueTournament") or tournament).get("name")
    start, status = event.get("startTimestamp"), event["status"]
    home, away = event["homeTeam"], event["awayTeam"]
    if event.get("previousLegEventId") or event.get("cupMatchesInRound") == 2:
        stage = f"{stage}, {'2nd' if event.get('previousLegEventId') else '1st'} leg"
    place = setting(competition, stage, at_home=dig(event, "venue.country.name") == home["name"])
    return Match(
        match=str(event["id"]),
        home=home["name"],
        away=away["name"],
        season=dig(event, "season.year"),
        kickoff=(datetime(1970, 1, 1) + timedelta(seconds=start)).isoformat() if start else None,
        **place,
        first_leg=first_leg(_by_side(event, "aggregated"), _goals(event)) if place["leg"] == 2 else None,
        postponed=status["type"] in ("postponed", "canceled") and status.get("description") != "Abandoned",
        gender="women" if home.get("gender") == "F" else None,
        home_colour=colour(dig(home, "teamColors.primary")),
        away_colour=colour(dig(away, "teamColors.primary")),
        source="sofascore",
    )


def _by_side(event: dict[str, Any], score: str) -> list[Any]:
    return [dig(event, f"{side}Score.{score}") for side in SIDES]


def _goals(event: dict[str, Any]) -> list[Any]:
    """`current` includes the shoot-out."""
    shown, current, kicks = (_by_side(event, score) for score in ("display", "current", "penalties"))
    return without_kicks(current, kicks) if None in shown else shown


def _shoot_out(event: dict[str, Any], incidents: list[Any], shots: list[Any]) -> list[dict[str, Any]]:
    """Return the shoot-out's kicks, which may be labelled as plain penalties after minute 90."""
    incidents, shots = ([item for item in items if isinstance(item, dict)] for items in (incidents, shots))
    takers = Counter(_taker(i) for i in incidents if i.get("incidentType") == "penaltyShootout")
    score = event.get("homeScore") or {}
    late = [shot for shot in shots if isinstance(shot.get("time"), int) and shot["time"] > 90]
    extra_time = (
        bool({"overtime", "extra1"} & score.keys())
        or any(incident.get("text") == "ET" for incident in incidents)
        or any(shot.get("situation") not in ("penalty", "shootout") for shot in late)
    )
    play_ends = 90 if (takers or "penalties" in score) and not extra_time else 120
    kicks = [shot for shot in shots if shot.get("situation") == "shootout"]
    takers.subtract(map(_taker, kicks))
    for shot in sorted(late, key=lambda shot: -shot["time"]):
        is_penalty = shot.get("situation") == "penalty" and not shot.get("addedTime")
        if is_penalty and (shot["time"] > play_ends or takers[_taker(shot)] > 0):
            takers[_taker(shot)] -= 1
            kicks.append(shot)
    return kicks


def _taker(kick: dict[str, Any]) -> tuple[Any, Any]:
    return kick.get("isHome"), dig(kick, "player.id")


def _side(item: dict[str, Any]) -> Side:
    """For an own goal, this is already the side credited."""
    return "home" if item["isHome"] else "away"


def _shot(builder: Builder, shot: dict[str, Any], in_shoot_out: bool, assisted: list[dict[str, Any]]) -> None:
    period, minute = moments.counted_from_one(shot["time"], shot.get("addedTime"))
    if abs((exact := (shot.get("timeSeconds") or 0) / 60) - minute) <= 1.5 and exact:
        minute = exact
    when, player = (SHOOT_OUT if in_shoot_out else period, minute), dig(shot, "player.name")
    if shot.get("goalType") == "own":
        builder.own_goal(shot.get("id"), when, _side(shot), player)
        return
    goals = [it for it in assisted if _taker(it) == _taker(shot) and abs(it["time"] - shot["time"]) <= 1]
    place = shot.get("playerCoordinates")  # from the goal attacked, and from the shooter's left
    builder.shot(
        shot.get("id"), when, _side(shot), *((100 - place["x"], 100 - place["y"]) if place else (None, None)),
        player=player,
        goal=shot["shotType"] == "goal",
        body=meaning(BODIES, shot.get("bodyPart")),
        situation=meaning(SITUATIONS, shot.get("situation")),
        assisted={"assisted": True, "regular": False}.get(shot.get("situation", "")),
        provider_xg=shot.get("xg"),
        assister=goals[0]["assist1"].get("name") if goals and shot["shotType"] == "goal" else None,
        on_target=shot["shotType"] in ("goal", "save"),
    )  # fmt: skip


def _incident(builder: Builder, event: dict[str, Any], mapped_kicks: list[Any], incident: Any) -> None:
    kind, detail = incident["incidentType"], incident.get("incidentClass")
    id, player = incident.get("id"), incident.get("player") or {}
    if kind == "period" and incident.get("text") in _PERIOD_ENDS:
        period, minute = _PERIOD_ENDS[incident["text"]]
        builder.clock((period, minute + (dig(event, f"time.injuryTime{period}") or 0)))
    elif kind == "injuryTime":
        builder.clock(moments.counted_from_one(incident["time"]), added=incident["length"])
    elif kind == "penaltyShootout" and not mapped_kicks:
        builder.kick(id, _side(incident), player.get("name"), detail == "scored")
    elif kind == "substitution":
        builder.substitute(dig(incident, "playerOut.id"), dig(incident, "playerIn.id"))
    elif kind == "goal":
        when = moments.counted_from_one(incident["time"], incident.get("addedTime"))
        own, penalty = detail == "ownGoal", detail == "penalty"
        scorer, assister = player.get("name"), dig(incident, "assist1.name")
        builder.listed_goal(id, when, _side(incident), scorer, own, penalty, assister=assister)
    elif kind == "card" and detail in ("red", "yellowRed") and not incident.get("rescinded"):
        when = moments.counted_from_one(incident["time"], incident.get("addedTime"))
        name = player.get("name") or incident.get("playerName")
        if incident["time"] >= 0 and not incident.get("manager"):  # the bench's cards have time -5
            builder.red_card(id, when, _side(incident), name, player.get("id"))
