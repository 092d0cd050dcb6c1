"""Sofascore's three snapshots of a match: its event, incidents and shotmap."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from msgspec.structs import replace

from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, Match, Side
from xgstream.feeds import moments
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import BEFORE_EXTRA_TIME, EXTRA_HALF_TIME, HALF_TIME, PENALTIES
from xgstream.feeds.pitch import OPTA
from xgstream.feeds.providers.builder import Builder, Status, estimated_clock, without
from xgstream.feeds.providers.companion_files import partner
from xgstream.feeds.providers.faults import both, dig, each, expecting, football_only
from xgstream.feeds.providers.rounds import header, in_competition, in_round, with_aggregate
from xgstream.feeds.record import Record
from xgstream.feeds.words import BODIES, SITUATIONS, meaning

_PERIOD_ENDS = {"HT": (1, 45), "FT": (2, 90), "ET": (4, 120)}
# By the status's code: the period whose clock is running, or where the clock has stopped.
_RUNNING = {6: 1, 7: 2, 41: 3, 42: 4}
_STOPPED = {31: HALF_TIME, 32: BEFORE_EXTRA_TIME, 33: EXTRA_HALF_TIME, 34: PENALTIES, 50: PENALTIES}
_STATUSES: dict[str, Status] = {"Abandoned": "abandoned", "Walkover": "awarded", "Awarded": "awarded"}
_STARTED = 20  # the code of a match in play whose periods nobody marks
_MOST_ADDED_MINUTES = 20
_EVENTS = "event", "bare_event"


def read(documents: list[Document]) -> Iterator[Record]:
    events = {}
    for document in (it for it in documents if it.role in _EVENTS):
        with expecting(document, "a Sofascore event"):
            events[str(_parts(document)["event"]["id"])] = document
    files = {id: {"event": document} for id, document in events.items()}
    for document in (it for it in documents if it.role not in _EVENTS):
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
    return {"event": document.json(dict)} if document.role == "bare_event" else document.json(dict)


def _record(files: dict[str, Document]) -> Record:
    with expecting(files["event"], "a Sofascore match"):
        parts = {name: part for document in files.values() for name, part in _parts(document).items()}
        event, status = parts["event"], parts["event"]["status"]
        score, penalties = both(event, "{}Score.display"), both(event, "{}Score.penalties")
        if None in score:  # `current` includes the shoot-out
            score = without(both(event, "{}Score.current"), penalties)
        builder = Builder(with_aggregate(_header(event), both(event, "{}Score.aggregated"), score), OPTA)
        # The lists run newest first.
        incidents, shots = (list(reversed(parts.get(part) or [])) for part in ("incidents", "shotmap"))
        builder.lists_goals, kicks = "incidents" in parts, _shoot_out(event, incidents, shots)
        goals = [it for it in incidents if isinstance(it, dict) and it.get("assist1")]
        each(files.get("shotmap", files["event"]), shots, lambda it: _shot(builder, it, it in kicks, goals))
        each(files.get("incidents", files["event"]), incidents, partial(_incident, builder, event, kicks))
        if status["type"] == "inprogress":  # a saved reply shows only that the clock reached its last change
            builder.clock(_clock(event, dig(event, "changes.changeTimestamp") or 0) or moments.KICK_OFF)
        went_on = dig(event, "homeScore.overtime") is not None
        normal_time = both(event, "{}Score.normaltime") if went_on else None
        return builder.record(_status(event), score, shoot_out=penalties, normal_time=normal_time)


def _status(event: dict[str, Any]) -> Status | None:
    kind, described = event["status"]["type"], _STATUSES.get(event["status"].get("description"))
    if kind in ("postponed", "canceled") and described != "abandoned":
        return "postponed"
    return "awarded" if event.get("isAwarded") else described or ("finished" if kind == "finished" else None)


def _clock(event: dict[str, Any], now: float) -> moments.When | None:
    code, started = event["status"].get("code"), dig(event, "time.currentPeriodStartTimestamp")
    if code == _STARTED:
        return estimated_clock((now - event.get("startTimestamp", now)) / 60)
    if code not in _RUNNING:
        return _STOPPED.get(code)
    return moments.running(_RUNNING[code], (now - started) / 60 if started else 0, _MOST_ADDED_MINUTES)


def _header(event: dict[str, Any]) -> Match:
    football_only(dig(event, "tournament.category.sport.slug"), "football")
    start, colours = event.get("startTimestamp"), both(event, "{}Team.teamColors.primary")
    kickoff = (datetime(1970, 1, 1) + timedelta(seconds=start)).isoformat() if start else None
    match = header("sofascore", event["id"], both(event, "{}Team.name"), kickoff, colours)
    name = dig(dig(event, "tournament.uniqueTournament", "tournament"), "name")
    gender = "women" if dig(event, "homeTeam.gender") == "F" else None
    match = in_competition(match, name, dig(event, "season.year"), gender=gender)
    leg = 2 if event.get("previousLegEventId") else 1 if event.get("cupMatchesInRound") == 2 else None
    match = in_round(match, dig(event, "roundInfo.name"), leg, dig(event, "venue.country.name") == match.home)
    return replace(match, knockout=match.knockout or event.get("cupMatchesInRound") == 1)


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
        shot.get("id"), when, _side(shot), player, place and (100 - place["x"], 100 - place["y"]),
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
    id, name = incident.get("id"), dig(incident, "player.name", "playerName")
    if kind == "period" and incident.get("text") in _PERIOD_ENDS:
        period, minute = _PERIOD_ENDS[incident["text"]]
        builder.clock((period, minute + (dig(event, f"time.injuryTime{period}") or 0)))
    elif kind == "injuryTime":
        builder.clock(moments.counted_from_one(incident["time"]), added=incident["length"])
    elif kind == "penaltyShootout" and not mapped_kicks:
        builder.kick(id, _side(incident), name, detail == "scored")
    elif kind == "substitution":
        builder.substitute(dig(incident, "playerOut.id"), dig(incident, "playerIn.id"))
    elif kind == "goal":
        when = moments.counted_from_one(incident["time"], incident.get("addedTime"))
        own, penalty, assister = detail == "ownGoal", detail == "penalty", dig(incident, "assist1.name")
        builder.listed_goal(id, when, _side(incident), name, own, penalty, assister=assister)
    elif kind == "card" and detail in ("red", "yellowRed") and not incident.get("rescinded"):
        when = moments.counted_from_one(incident["time"], incident.get("addedTime"))
        if incident["time"] >= 0 and not incident.get("manager"):  # the bench's cards have time -5
            builder.red_card(id, when, _side(incident), name, dig(incident, "player.id"))
