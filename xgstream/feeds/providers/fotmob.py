"""FotMob's matchDetails: a whole match in one snapshot."""

from functools import partial
from typing import Any

from msgspec import Struct

from xgstream.events import SHOOT_OUT, Body, Match, Side, Situation
from xgstream.feeds.documents import Document
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.pitch import METRES
from xgstream.feeds.providers.builder import OTHER, Builder, counted_from_one
from xgstream.feeds.providers.faults import each, expecting
from xgstream.feeds.providers.rounds import is_knockout, is_neutral
from xgstream.feeds.record import Record
from xgstream.feeds.spool import Spool

_PERIODS = {
    "FirstHalf": 1,
    "SecondHalf": 2,
    "FirstHalfExtra": 3,
    "SecondHalfExtra": 4,
    "PenaltyShootout": SHOOT_OUT,
}
_BODIES: dict[str, Body] = {
    "RightFoot": "right_foot", "LeftFoot": "left_foot", "Header": "head", "OtherBodyPart": "other",
    "OtherBodyParts": "other",
}  # fmt: skip
_SITUATIONS: dict[str, Situation] = {
    "RegularPlay": "open_play", "IndividualPlay": "open_play", "FastBreak": "counter", "FromCorner": "corner",
    "SetPiece": "set_piece", "ThrowInSetPiece": "set_piece", "FreeKick": "free_kick", "Penalty": "penalty",
}  # fmt: skip


class _Facts(Struct):
    events: dict[str, Any] | None = None


class _Content(Struct, rename="camel"):
    shotmap: Any = None
    match_facts: _Facts | None = None
    lineup: Any = None


class _Details(Struct):
    general: dict[str, Any]
    header: dict[str, Any]
    content: _Content


def read(documents: list[Document], options: ReadOptions) -> list[Record]:
    spool = Spool()
    return [_record(document, spool) for document in documents]


def _record(document: Document, spool: Spool) -> Record:
    with expecting(document, "FotMob match details"):
        details = document.json(_Details)
        general, status, content = details.general, details.header["status"], details.content
        competition = general.get("parentLeagueName") or general.get("leagueName")
        stage = str(general.get("leagueRoundName") or "")
        match = Match(
            match=str(general["matchId"]),
            home=general["homeTeam"]["name"],
            away=general["awayTeam"]["name"],
            competition=competition,
            season=general.get("parentLeagueSeason"),
            kickoff=general.get("matchTimeUTCDate") or status.get("utcTime"),
            neutral=is_neutral(competition, stage),
            knockout=is_knockout(stage),
            source="fotmob",
        )
        builder = Builder(match, METRES)
        squads = [(content.lineup or {}).get(team) or {} for team in ("homeTeam", "awayTeam")]
        builder.off_pitch = {str(player.get("id")) for squad in squads for player in squad.get("subs") or []}
        sides: dict[str, Side] = {
            str(general["homeTeam"]["id"]): "home",
            str(general["awayTeam"]["id"]): "away",
        }
        each(document, (content.shotmap or {}).get("shots") or [], partial(_shot, builder, sides))
        facts = content.match_facts and content.match_facts.events
        builder.lists_goals = bool(facts)
        each(document, (facts or {}).get("events") or [], partial(_fact, builder))
        abandoned = bool(status.get("cancelled") and status.get("started"))
        finished = bool(status.get("finished") and not status.get("cancelled"))
        score = [team.get("score") for team in details.header["teams"]]
        return builder.record(spool, finished, score, abandoned)


def _shot(builder: Builder, sides: dict[str, Side], shot: dict[str, Any]) -> None:
    period, minute = counted_from_one(shot["min"], shot.get("minAdded"))
    when, team = (_PERIODS.get(shot.get("period", ""), period), minute), sides[str(shot["teamId"])]
    if shot.get("isOwnGoal"):
        builder.own_goal(shot.get("id"), when, OTHER[team], shot.get("playerName"))
        return
    builder.shot(
        shot.get("id"), when, team, shot.get("x"), shot.get("y"),
        player=shot.get("playerName"),
        goal=shot["eventType"] == "Goal",
        body=_BODIES.get(shot.get("shotType", "")),
        situation=_SITUATIONS.get(shot.get("situation", "")),
        provider_xg=shot.get("expectedGoals"),
    )  # fmt: skip


def _fact(builder: Builder, fact: dict[str, Any]) -> None:
    kind, player = fact["type"], fact.get("player") or {}
    if kind == "Substitution":
        joining, leaving = (str(player.get("id")) for player in fact["swap"])
        builder.substitute(leaving, joining)
    if kind not in ("Goal", "Card", "Half") or fact.get("isPenaltyShootoutEvent"):
        return
    when = counted_from_one(fact["time"], fact.get("overloadTime"))
    team: Side = "home" if fact.get("isHome") else "away"
    if kind == "Half":
        builder.clock((when[0], fact["time"]))
    elif kind == "Goal":
        id = (fact.get("shotmapEvent") or {}).get("id") or fact.get("eventId")
        penalty = fact.get("goalDescriptionKey") == "penalty"
        builder.listed_goal(id, when, team, player.get("name"), bool(fact.get("ownGoal")), penalty)
    elif fact.get("card") in ("Red", "YellowRed") and fact["time"] > 0:
        described = str(fact.get("cardDescription")).lower()
        if not any(word in described for word in ("coach", "manager", "bench")):
            who = str(player["id"]) if player.get("id") else None
            builder.red_card(fact.get("eventId"), when, team, player.get("name"), who)
