"""Sofascore's three snapshots of a match: its event, incidents and shotmap."""

from collections import Counter
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, Body, Match, Side, Situation
from xgstream.feeds.documents import Document
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.pitch import OPTA
from xgstream.feeds.providers.builder import Builder, counted_from_one
from xgstream.feeds.providers.companion_files import partner
from xgstream.feeds.providers.faults import each, expecting
from xgstream.feeds.providers.rounds import is_knockout, is_neutral
from xgstream.feeds.record import Record
from xgstream.feeds.spool import Spool

_BODIES: dict[str, Body] = {
    "right-foot": "right_foot",
    "left-foot": "left_foot",
    "head": "head",
    "other": "other",
}
_SITUATIONS: dict[str, Situation] = {
    "regular": "open_play", "assisted": "open_play", "fast-break": "counter", "corner": "corner",
    "set-piece": "set_piece", "throw-in-set-piece": "set_piece", "free-kick": "free_kick",
    "penalty": "penalty", "shootout": "penalty",
}  # fmt: skip
_PERIOD_ENDS = {"HT": (1, 45), "FT": (2, 90), "ET": (4, 120)}


def read(documents: list[Document], options: ReadOptions) -> list[Record]:
    events = {}
    for document in documents:
        if document.role == "event":
            with expecting(document, "a Sofascore event"):
                events[str(document.json(dict)["event"]["id"])] = document
    files = {id: {"event": document} for id, document in events.items()}
    for document in documents:
        if document.role != "event":
            id = partner(document, events)
            if id is None or files[id].setdefault(document.role, document).content() != document.content():
                raise InputError(
                    f"{document.name}: does not say which match it is of. Give it with the "
                    "match's event file, both named after the id: 123_event.json, 123_shotmap.json"
                )
    spool = Spool()
    return [_record(files[id], spool) for id in files]


def _record(files: dict[str, Document], spool: Spool) -> Record:
    with expecting(files["event"], "a Sofascore match"):
        parts: dict[str, Any] = {}
        for document in files.values():  # one file may hold all three
            whole = document.json(dict)
            parts |= {part: whole[part] for part in ("event", "incidents", "shotmap") if part in whole}
        event, status = parts["event"], parts["event"]["status"]
        if len(parts) == 1 and status["type"] == "inprogress":
            raise InputError("has the score but no goals or shots; add the match's incidents and shotmap")
        # The lists run newest first.
        incidents, shots = (list(reversed(parts.get(part) or [])) for part in ("incidents", "shotmap"))
        builder = Builder(_header(event), OPTA)
        builder.lists_goals = "incidents" in parts
        kicks = _shoot_out(event, incidents, shots)
        each(files.get("shotmap", files["event"]), shots, lambda shot: _shot(builder, shot, shot in kicks))
        each(files.get("incidents", files["event"]), incidents, partial(_incident, builder, event))
        abandoned = status.get("description") == "Abandoned"
        finished = status["type"] == "finished"
        score = [_goals(event.get(side) or {}) for side in ("homeScore", "awayScore")]
        return builder.record(spool, finished, score, abandoned)


def _header(event: dict[str, Any]) -> Match:
    tournament, stage = event.get("tournament") or {}, (event.get("roundInfo") or {}).get("name")
    competition = (tournament.get("uniqueTournament") or tournament).get("name")
    start = event.get("startTimestamp")
    return Match(
        match=str(event["id"]),
        home=event["homeTeam"]["name"],
        away=event["awayTeam"]["name"],
        competition=competition,
        season=(event.get("season") or {}).get("year"),
        kickoff=(datetime(1970, 1, 1) + timedelta(seconds=start)).isoformat() if start else None,
        neutral=is_neutral(competition, stage),
        knockout=is_knockout(stage),
        source="sofascore",
    )


def _goals(score: dict[str, int]) -> int | None:
    """`current` includes the shoot-out."""
    return score.get("display", score["current"] - score.get("penalties", 0) if "current" in score else None)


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
    return kick.get("isHome"), (kick.get("player") or {}).get("id")


def _side(item: dict[str, Any]) -> Side:
    """For an own goal, this is already the side credited."""
    return "home" if item["isHome"] else "away"


def _shot(builder: Builder, shot: dict[str, Any], in_shoot_out: bool) -> None:
    period, minute = counted_from_one(shot["time"], shot.get("addedTime"))
    if abs((exact := (shot.get("timeSeconds") or 0) / 60) - minute) <= 1.5 and exact:
        minute = exact
    when, player = (SHOOT_OUT if in_shoot_out else period, minute), (shot.get("player") or {}).get("name")
    if shot.get("goalType") == "own":
        builder.own_goal(shot.get("id"), when, _side(shot), player)
        return
    place = shot.get("playerCoordinates")  # from the goal attacked, and from the shooter's left
    builder.shot(
        shot.get("id"), when, _side(shot), *((100 - place["x"], 100 - place["y"]) if place else (None, None)),
        player=player,
        goal=shot["shotType"] == "goal",
        body=_BODIES.get(shot.get("bodyPart", "")),
        situation=_SITUATIONS.get(shot.get("situation", "")),
        assisted={"assisted": True, "regular": False}.get(shot.get("situation", "")),
        provider_xg=shot.get("xg"),
    )  # fmt: skip


def _incident(builder: Builder, event: dict[str, Any], incident: dict[str, Any]) -> None:
    kind, detail, player = (
        incident["incidentType"],
        incident.get("incidentClass"),
        incident.get("player") or {},
    )
    if kind == "period" and incident.get("text") in _PERIOD_ENDS:
        period, minute = _PERIOD_ENDS[incident["text"]]
        builder.clock((period, minute + ((event.get("time") or {}).get(f"injuryTime{period}") or 0)))
    elif kind == "substitution":
        builder.substitute(*((incident.get(key) or {}).get("id") for key in ("playerOut", "playerIn")))
    elif kind == "goal":
        when = counted_from_one(incident["time"], incident.get("addedTime"))
        own, penalty = detail == "ownGoal", detail == "penalty"
        builder.listed_goal(incident.get("id"), when, _side(incident), player.get("name"), own, penalty)
    elif kind == "card" and detail in ("red", "yellowRed") and not incident.get("rescinded"):
        when = counted_from_one(incident["time"], incident.get("addedTime"))
        name = player.get("name") or incident.get("playerName")
        if incident["time"] >= 0 and not incident.get("manager"):  # the bench's cards have time -5
            builder.red_card(incident.get("id"), when, _side(incident), name, player.get("id"))
