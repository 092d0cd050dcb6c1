"""football-data.org's matches (v4): scores alone, with a minute on some plans."""

from datetime import datetime
from typing import Any

from xgstream.events import PERIOD_ENDS, PERIOD_STARTS, SHOOT_OUT, SIDES, Match
from xgstream.feeds.documents import Document
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.pitch import METRES
from xgstream.feeds.providers.builder import Builder, When, counted_from_one
from xgstream.feeds.providers.faults import each, expecting
from xgstream.feeds.providers.rounds import setting
from xgstream.feeds.record import Record
from xgstream.feeds.spool import Spool

_IN_PLAY = ("IN_PLAY", "PAUSED", "LIVE", "EXTRA_TIME", "PENALTY_SHOOTOUT", "SUSPENDED")
_RESTARTS = {1: 0, 2: 63, 3: 120, 4: 138}  # the usual minutes from kick-off to the start of each period
_MOST_ADDED_MINUTES = 5


def read(documents: list[Document], options: ReadOptions) -> list[Record]:
    spool = Spool()
    return [record for document in documents for record in matches(document, spool)]


def matches(document: Document, spool: Spool) -> list[Record]:
    records: list[Record] = []
    with expecting(document, "football-data.org's matches"):
        each(document, _listed(document), lambda match: records.append(_record(match, spool)))
    return records


def running_clocks(document: Document, now: float) -> dict[str, When]:
    """Return the clocks of the matches in play, by id, for a reply fetched at the Unix time `now`."""
    playing = [it for it in _listed(document) if isinstance(it, dict) and it.get("status") in _IN_PLAY]
    return {str(match["id"]): _clock(match, now) for match in playing if match["status"] != "SUSPENDED"}


def _listed(document: Document) -> list[Any]:
    whole = document.json(dict)
    return whole.get("matches", [whole])


def _record(match: dict[str, Any], spool: Spool) -> Record:
    status, score = match["status"], match["score"]
    builder = Builder(_header(match), METRES)
    if status not in (*_IN_PLAY, "FINISHED", "AWARDED"):
        return builder.record(spool, False)
    if status in _IN_PLAY:
        updated = datetime.fromisoformat(match.get("lastUpdated") or match["utcDate"])
        builder.clock(_clock(match, updated.timestamp()))
    # `fullTime` is the running score, and includes the shoot-out.
    total, kicks = ([(score.get(key) or {}).get(it) for it in SIDES] for key in ("fullTime", "penalties"))
    goals = [it and int(it) - int(kicked or 0) for it, kicked in zip(total, kicks, strict=True)]
    return builder.record(spool, status == "FINISHED", goals, awarded=status == "AWARDED", shoot_out=kicks)


def _header(match: dict[str, Any]) -> Match:
    competition, season = match.get("competition") or {}, match.get("season") or {}
    place = setting(competition.get("name"), str(match.get("stage") or "").replace("_", " "))
    # Legs are not marked, so only a tie that is surely settled today counts as a knockout.
    went_on = match["score"].get("duration") in ("EXTRA_TIME", "PENALTY_SHOOTOUT")
    place["knockout"] = (place["knockout"] and place["neutral"]) or went_on
    first, last = (str(season.get(key) or "")[:4] for key in ("startDate", "endDate"))
    return Match(
        match=str(match["id"]),
        home=match["homeTeam"]["name"],
        away=match["awayTeam"]["name"],
        competition=competition.get("name"),
        season=(first if first == last else f"{first}/{last[2:]}") or None,
        kickoff=match["utcDate"],
        **place,
        postponed=match["status"] in ("POSTPONED", "CANCELLED"),
        country=(match.get("area") or {}).get("name") if competition.get("type") == "LEAGUE" else None,
        source="football_data",
    )


def _clock(match: dict[str, Any], now: float) -> When:
    """Return the stated minute, or else estimate it from the time since kick-off."""
    status, score = match["status"], match["score"]
    if "PENALTY_SHOOTOUT" in (status, score.get("duration")):
        return SHOOT_OUT, 120
    if match.get("minute"):
        return counted_from_one(int(match["minute"]), int(match.get("injuryTime") or 0))
    since = (now - datetime.fromisoformat(match["utcDate"]).timestamp()) / 60
    if "EXTRA_TIME" in (status, score.get("duration")):
        period = 4 if since >= _RESTARTS[4] else 3
    elif status == "PAUSED":
        return (1, 45) if since < _RESTARTS[2] + 45 else (2, 90)
    else:
        period = 2 if since >= _RESTARTS[2] else 1
    minute = PERIOD_STARTS[period] + max(since - _RESTARTS[period], 0)
    return period, min(minute, PERIOD_ENDS[period] + _MOST_ADDED_MINUTES)
