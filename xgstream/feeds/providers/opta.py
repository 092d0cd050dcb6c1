"""Opta's files: F24 with F7 in XML, and Stats Perform's MA3 with MA1 in JSON or XML."""

from typing import Any
from xml.etree.ElementTree import Element

import msgspec

from xgstream.errors import InputError
from xgstream.feeds.documents import Document
from xgstream.feeds.providers.builder import STATUSES, Status
from xgstream.feeds.providers.faults import both, decode_each, dig, each, expecting, only
from xgstream.feeds.providers.opta_events import OptaEvent, Qualifier, Reader
from xgstream.feeds.providers.rounds import country, gender, header, in_competition, in_round, with_aggregate
from xgstream.feeds.record import Record

_MA3 = only("matchInfo", liveData=only("matchDetails", event=msgspec.Raw))
_NOT_PLAYED_OUT: dict[str | None, Status] = {"Postponed": "postponed", "Abandoned": "abandoned"}  # in F7


def read(documents: list[Document]) -> list[Record]:
    results: dict[str, Element] = {}
    records: list[Record] = []
    for document in sorted(documents, key=lambda document: document.role != "f7"):
        with expecting(document, "an Opta feed"):
            if document.role == "f7":
                results |= {it.get("uID", ""): it for it in document.xml().iter("SoccerDocument")}
            elif document.role == "f24":
                records += [_f24(document, game, results) for game in document.xml().iter("Game")]
            elif record := _ma3(document):
                records.append(record)
    if not records and not documents[0].in_folder:
        raise InputError(f"{documents[0].name}: has line-ups but no events; add the match's F24 or MA3 file")
    return records


def _f24(document: Document, game: Element, results: dict[str, Element]) -> Record:
    """The match's F7, if it is among the `results`, adds names, the round and a time with a zone."""
    about = game.attrib
    if not about.keys() >= {"id", "home_team_name", "away_team_name"}:
        raise InputError("its <Game> does not name the match and its teams, as a whole F24 does")
    f7 = results.get(f"f{about['id']}", results.get(about["id"], Element("none")))
    info = _as_json(next(f7.iter("MatchInfo"), Element("none")))
    kickoff = dig(info, "Date.name") or about.get("game_date")
    match = header("opta", about["id"], both(about, "{}_team_name"), kickoff)
    season, area = about.get("season_name", "").removeprefix("Season "), f7.findtext("Competition/Country")
    match = in_competition(match, about.get("competition_name"), season or None, country(area))
    stage = ", ".join(filter(None, (info.get("MatchType"), f7.findtext("Competition/Round/Name"))))
    reader = Reader(in_round(match, stage), [about["home_team_id"], about["away_team_id"]])
    players = {it.get("uID", "").removeprefix("p"): _name(it) for it in f7.iterfind("Team/Player")}
    reader.read(document, each(document, game.iter("Event"), lambda event: _from_xml(event, players)))
    finished, score = reader.finished, both(about, "{}_score")
    if info.get("Period") == "FullTime" and (finished or 2 in reader.reached):
        scores = {team.get("Side"): team.get("Score") for team in f7.iterfind("MatchData/TeamData")}
        finished, score = True, [scores.get("Home"), scores.get("Away")]
    outcome = _NOT_PLAYED_OUT.get(dig(info, "Result.Type", "Period"))
    return reader.record(outcome or ("finished" if finished else None), score)


def _name(player: Element) -> str:
    known, first, last = (player.findtext(f"PersonName/{part}", "") for part in ("Known", "First", "Last"))
    return known or f"{first} {last}".strip()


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
    """Return an element as MA3's JSON has it, with its text as its `name`."""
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
    feed = document.json(_MA3, content)
    info, details, events = feed["matchInfo"], dig(feed, "liveData.matchDetails"), dig(feed, "liveData.event")
    status, score = dig(details, "matchStatus"), both(details, "scores.total.{}")
    if not events and status in (None, "Playing"):  # an MA1, which is of use only as a result
        return None
    teams = {team["position"]: team for team in info["contestant"]}
    kickoff = "T".join(filter(None, (info.get("date", "").removesuffix("Z"), info.get("time")))) or None
    match = header("opta", info["id"], both(teams, "{}.name"), kickoff)
    name, season = dig(info, "competition.name"), dig(info, "tournamentCalendar.name")
    area, squad = dig(info, "competition.country.name"), dig(info, "ruleset.name")
    match = in_competition(match, name, season, country(area), gender(squad))
    neutral = {"yes": True, "no": False}.get(dig(info, "venue.neutral"))
    match = in_round(match, dig(info, "stage.name"), dig(details, "leg"), neutral=neutral)
    match = with_aggregate(match, both(details, "scores.aggregate.{}"), score, unmarked_leg=2)
    reader = Reader(match, [teams["home"]["id"], teams["away"]["id"]])
    reader.read(document, decode_each(document, events, OptaEvent) if events else [])
    state = STATUSES.get(status or ("Played" if reader.finished else ""))
    normal_time = both(details, "scores.ft.{}") if dig(details, "scores.et") else None
    return reader.record(state, score, shoot_out=both(details, "scores.pen.{}"), normal_time=normal_time)
