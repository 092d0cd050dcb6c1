"""Opta's files: F24 with F7 in XML, and Stats Perform's MA3 with MA1 in JSON or XML."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from xml.etree.ElementTree import Element

import msgspec
from msgspec import Raw, Struct

from xgstream.errors import InputError
from xgstream.events import SIDES, Match
from xgstream.feeds.documents import Document
from xgstream.feeds.providers import rounds
from xgstream.feeds.providers.builder import ENDINGS
from xgstream.feeds.providers.faults import decode_each, dig, each, expecting
from xgstream.feeds.providers.opta_events import OptaEvent, Qualifier, play
from xgstream.feeds.record import Record


@dataclass
class _Results:
    """What an F7 adds to the events."""

    kickoff: str | None = None  # with a time zone, which F24 lacks
    score: list[str | None] | None = None
    finished: bool = False
    outcome: str | None = None  # such as Abandoned or Postponed
    stage: str = ""
    country: str | None = None
    players: dict[str, str] = field(default_factory=dict)


class _LiveData(Struct, rename="camel"):
    match_details: dict[str, Any] = {}
    event: Raw = Raw()


class _Feed(Struct, rename="camel"):
    match_info: dict[str, Any]
    live_data: _LiveData = msgspec.field(default_factory=_LiveData)


def read(documents: list[Document]) -> list[Record]:
    results: dict[str, _Results] = {}
    records: list[Record] = []
    for document in sorted(documents, key=lambda document: document.role != "f7"):
        with expecting(document, "an Opta feed"):
            if document.role == "f7":
                results |= dict(map(_f7, document.xml().iter("SoccerDocument")))
            elif document.role == "f24":
                records += [_f24(document, game, results) for game in document.xml().iter("Game")]
            elif record := _ma3(document):
                records.append(record)
    if not records and not documents[0].in_folder:
        raise InputError(f"{documents[0].name}: has line-ups but no events; add the match's F24 or MA3 file")
    return records


def _f7(match: Element) -> tuple[str, _Results]:
    info, result = (
        getattr(match.find(f"MatchData/{path}"), "attrib", {}) for path in ("MatchInfo", "MatchInfo/Result")
    )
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
        finished=info.get("Period") == "FullTime",
        outcome=result.get("Type") or info.get("Period"),
        stage=", ".join(filter(None, (info.get("MatchType"), match.findtext("Competition/Round/Name")))),
        country=rounds.country(match.findtext("Competition/Country")),
        players=players,
    )


def _f24(document: Document, game: Element, results: dict[str, _Results]) -> Record:
    about, known = game.attrib, results.get(game.attrib["id"], _Results())
    match = Match(
        match=about["id"],
        home=about["home_team_name"],
        away=about["away_team_name"],
        season=about.get("season_name", "").removeprefix("Season ") or None,
        kickoff=known.kickoff or about.get("game_date"),
        country=known.country,
        postponed=known.outcome == "Postponed",
        source="opta",
        **rounds.setting(about.get("competition_name"), known.stage),
    )
    events = each(document, game.iter("Event"), lambda event: _from_xml(event, known.players))
    reader = play(document, match, {about["home_team_id"]: "home", about["away_team_id"]: "away"}, events)
    finished = reader.finished or (known.finished and 2 in reader.reached)
    score = known.score if finished and known.finished else [about.get("home_score"), about.get("away_score")]
    if known.outcome == "Abandoned":
        return reader.builder.record("abandoned", score)
    return reader.builder.record("finished" if finished else None, score)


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


def _as_json(element: Element) -> dict[str, Any]:
    """Return an element of MA3's XML as its JSON has it."""
    fields: dict[str, Any] = {"name": (element.text or "").strip(), **element.attrib}
    for child in element:
        if child.tag in ("contestants", "events"):
            fields[child.tag.removesuffix("s")] = list(map(_as_json, child))
        elif child.tag == "qualifier":
            fields.setdefault(child.tag, []).append(child.attrib)
        else:
            fields[child.tag] = _as_json(child)
    return fields


def _ma3(document: Document) -> Record | None:
    content = msgspec.json.encode(_as_json(document.xml())) if document.role == "xml" else None
    feed = document.json(_Feed, content)
    info, live, details = feed.match_info, feed.live_data, feed.live_data.match_details
    status = details.get("matchStatus")
    if not live.event and status in (None, "Playing", "Played"):  # an MA1, and MA3 names the players too
        return None
    teams = {team["position"]: team for team in info["contestant"]}
    score, kicks, aggregate = (
        [dig(details, f"scores.{name}.{side}") for side in SIDES] for name in ("total", "pen", "aggregate")
    )
    stage = f"{dig(info, 'stage.name')} leg {details['leg']}" if "leg" in details else dig(info, "stage.name")
    neutral = {"yes": True, "no": False}.get(dig(info, "venue.neutral"))
    setting = rounds.setting(dig(info, "competition.name"), stage, neutral=neutral)
    match = Match(
        match=info["id"],
        home=teams["home"]["name"],
        away=teams["away"]["name"],
        season=dig(info, "tournamentCalendar.name"),
        country=rounds.country(dig(info, "competition.country.name")),
        gender=rounds.gender(dig(info, "ruleset.name")),
        kickoff="T".join(filter(None, (info.get("date", "").removesuffix("Z"), info.get("time")))) or None,
        first_leg=rounds.first_leg(aggregate, score) if setting["leg"] != 1 else None,
        postponed=status == "Postponed",
        source="opta",
        **setting,
    )
    events = decode_each(document, live.event, OptaEvent) if live.event else []
    reader = play(document, match, {teams["home"]["id"]: "home", teams["away"]["id"]: "away"}, events)
    ending = ENDINGS.get(status or ("Played" if reader.finished else ""))
    return reader.builder.record(ending, score, shoot_out=kicks)
