"""Opta's files: F24 with F7 in XML, and Stats Perform's MA3 with MA1 in JSON."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from xml.etree.ElementTree import Element

import msgspec
from msgspec import Raw, Struct

from xgstream.errors import InputError
from xgstream.events import Match, Side
from xgstream.feeds.documents import Document
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.pitch import OPTA
from xgstream.feeds.providers.builder import Builder
from xgstream.feeds.providers.faults import decode_each, each, expecting
from xgstream.feeds.providers.opta_events import OptaEvent, Qualifier, Reader
from xgstream.feeds.providers.rounds import is_knockout, is_neutral
from xgstream.feeds.record import Record
from xgstream.feeds.spool import Spool


@dataclass
class _Results:
    """What an F7 adds to the events."""

    kickoff: str | None = None  # with a time zone, which F24 lacks
    score: list[str | None] | None = None
    finished: bool = False
    abandoned: bool = False
    players: dict[str, str] = field(default_factory=dict)


class _LiveData(Struct, rename="camel"):
    match_details: dict[str, Any] = {}
    event: Raw = Raw()


class _Feed(Struct, rename="camel"):
    match_info: dict[str, Any]
    live_data: _LiveData = msgspec.field(default_factory=_LiveData)


def read(documents: list[Document], options: ReadOptions) -> list[Record]:
    spool = Spool()
    results: dict[str, _Results] = {}
    records: list[Record] = []
    for document in sorted(documents, key=lambda document: document.role != "f7"):
        with expecting(document, "an Opta feed"):
            if document.role == "f7":
                results |= dict(map(_f7, document.xml().iter("SoccerDocument")))
            elif document.role == "f24":
                records += [_f24(document, game, results, spool) for game in document.xml().iter("Game")]
            elif record := _ma3(document, spool):
                records.append(record)
    if not records and not documents[0].in_folder:
        raise InputError(f"{documents[0].name}: has line-ups but no events; add the match's F24 or MA3 file")
    return records


def _f7(match: Element) -> tuple[str, _Results]:
    info, result = match.find("MatchData/MatchInfo"), match.find("MatchData/MatchInfo/Result")
    date = match.findtext("MatchData/MatchInfo/Date")
    scores = {team.get("Side"): team.get("Score") for team in match.iterfind("MatchData/TeamData")}
    players = {
        player.attrib["uID"].removeprefix("p"): player.findtext("PersonName/Known")
        or f"{player.findtext('PersonName/First', '')} {player.findtext('PersonName/Last', '')}".strip()
        for player in match.iterfind("Team/Player")
    }
    return match.attrib["uID"].removeprefix("f"), _Results(
        kickoff=datetime.fromisoformat(date).isoformat() if date else None,
        score=[scores.get("Home"), scores.get("Away")],
        finished=info is not None and info.get("Period") == "FullTime",
        abandoned=result is not None and result.get("Type") == "Abandoned",
        players=players,
    )


def _f24(document: Document, game: Element, results: dict[str, _Results], spool: Spool) -> Record:
    about, known = game.attrib, results.get(game.attrib["id"], _Results())
    match = Match(
        match=about["id"],
        home=about["home_team_name"],
        away=about["away_team_name"],
        competition=about.get("competition_name"),
        season=about.get("season_name", "").removeprefix("Season ") or None,
        kickoff=known.kickoff or about.get("game_date"),
        neutral=is_neutral(about.get("competition_name"), None),
        source="opta",
    )
    events: list[OptaEvent] = []
    each(document, game.iter("Event"), lambda event: events.append(_from_xml(event, known.players)))
    reader = _play(document, match, {about["home_team_id"]: "home", about["away_team_id"]: "away"}, events)
    score = known.score if known.finished else [about.get("home_score"), about.get("away_score")]
    finished = reader.finished or (known.finished and reader.period >= 2)
    return reader.builder.record(spool, finished, score, known.abandoned)


def _from_xml(event: Element, players: dict[str, str]) -> OptaEvent:
    about = event.attrib
    return OptaEvent(
        id=about["id"],
        type_id=int(about["type_id"]),
        period_id=int(about["period_id"]),
        time_min=int(about["min"]),
        time_sec=int(about.get("sec") or 0),
        contestant_id=about.get("team_id"),
        player_id=about.get("player_id"),
        player_name=about.get("player_name") or players.get(about.get("player_id", "")),
        x=float(about["x"]) if about.get("x") else None,
        y=float(about["y"]) if about.get("y") else None,
        qualifier=[Qualifier(int(q.attrib["qualifier_id"]), q.get("value")) for q in event.iter("Q")],
    )


def _ma3(document: Document, spool: Spool) -> Record | None:
    feed = document.json(_Feed)
    info, live, details = feed.match_info, feed.live_data, feed.live_data.match_details
    status = details.get("matchStatus")
    if not live.event and status != "Fixture":  # an MA1, and MA3 names the players too
        return None
    teams = {team["position"]: team for team in info["contestant"]}
    competition, stage = info.get("competition", {}).get("name"), info.get("stage", {}).get("name")
    match = Match(
        match=info["id"],
        home=teams["home"]["name"],
        away=teams["away"]["name"],
        competition=competition,
        season=info.get("tournamentCalendar", {}).get("name"),
        kickoff="T".join(filter(None, (info.get("date", "").removesuffix("Z"), info.get("time")))) or None,
        neutral=info.get("venue", {}).get("neutral") == "yes",
        knockout=is_knockout(stage),
        source="opta",
    )
    events = decode_each(document, live.event, OptaEvent) if live.event else []
    reader = _play(document, match, {teams["home"]["id"]: "home", teams["away"]["id"]: "away"}, events)
    finished = status == "Played" or (status is None and reader.finished)
    total = details.get("scores", {}).get("total", {})
    score = [total.get("home"), total.get("away")] if finished else None
    return reader.builder.record(spool, finished, score, abandoned=status == "Cancelled" and bool(events))


def _play(document: Document, match: Match, sides: dict[str, Side], events: list[OptaEvent]) -> Reader:
    reader = Reader(Builder(match, OPTA), sides)
    each(document, sorted(events, key=OptaEvent.order), reader.take)
    return reader
