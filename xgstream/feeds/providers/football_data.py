"""football-data.org's matches (v4): scores alone, with a minute on some plans."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from xgstream.events import SIDES, Match
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import HALF_TIME, PENALTIES, When, counted_from_one, running
from xgstream.feeds.pitch import METRES
from xgstream.feeds.providers.builder import Builder, Ending, without_kicks
from xgstream.feeds.providers.faults import dig, each, expecting
from xgstream.feeds.providers.rounds import setting_without_legs
from xgstream.feeds.record import Record

_IN_PLAY = ("IN_PLAY", "PAUSED", "LIVE", "EXTRA_TIME", "PENALTY_SHOOTOUT", "SUSPENDED")
_ENDINGS: dict[str, Ending] = {"FINISHED": "finished", "AWARDED": "awarded"}
_RESTARTS = {1: 0, 2: 63, 3: 120, 4: 138}  # the usual minutes from kick-off to the start of each period
_MOST_ADDED_MINUTES = 5


def read(documents: list[Document]) -> Iterator[Record]:
    return (record for document in documents for record in matches(document))


def matches(document: Document) -> list[Record]:
    with expecting(document, "football-data.org's matches"):
        return list(filter(None, each(document, _listed(document), _record)))


def running_clocks(document: Document, now: float) -> dict[str, When]:
    """Return the clocks of the matches in play, by id, for a reply fetched at the Unix time `now`."""
    playing = [it for it in _listed(document) if isinstance(it, dict) and it.get("status") in _IN_PLAY]
    return {str(match["id"]): _clock(match, now) for match in playing if match["status"] != "SUSPENDED"}


def _listed(document: Document) -> list[Any]:
    whole = document.json(dict)
    return whole.get("matches", [whole])


def _record(match: dict[str, Any]) -> Record | None:
    if not all(match[f"{side}Team"]["name"] for side in SIDES):
        return None  # a cup lists its later rounds before their teams are known
    went_on = match["score"].get("duration") in ("EXTRA_TIME", "PENALTY_SHOOTOUT")
    builder, status = Builder(_header(match, went_on), METRES), match["status"]
    if status not in (*_IN_PLAY, *_ENDINGS):
        return builder.record()
    if status in _IN_PLAY:
        updated = datetime.fromisoformat(match.get("lastUpdated") or match["utcDate"])
        builder.clock(_clock(match, updated.timestamp()))
    keys = "fullTime", "regularTime", "penalties"  # the first is the running score, shoot-out and all
    total, normal_time, kicks = ([dig(match, f"score.{key}.{it}") for it in SIDES] for key in keys)
    ending, score = _ENDINGS.get(status), without_kicks(total, kicks)
    return builder.record(ending, score, shoot_out=kicks, normal_time=normal_time if went_on else None)


def _header(match: dict[str, Any], went_on: bool) -> Match:
    first, last = (str(dig(match, f"season.{key}") or "")[:4] for key in ("startDate", "endDate"))
    return Match(
        match=str(match["id"]),
        home=match["homeTeam"]["name"],
        away=match["awayTeam"]["name"],
        season=(first if first == last else f"{first}/{last[2:]}") or None,
        kickoff=match["utcDate"],
        **setting_without_legs(dig(match, "competition.name"), match.get("stage"), went_on),
        postponed=match["status"] in ("POSTPONED", "CANCELLED"),
        country=dig(match, "area.name") if dig(match, "competition.type") == "LEAGUE" else None,
        source="football_data",
    )


def _clock(match: dict[str, Any], now: float) -> When:
    """Return the stated minute, or else estimate it from the time since kick-off."""
    status, score = match["status"], match["score"]
    if "PENALTY_SHOOTOUT" in (status, score.get("duration")):
        return PENALTIES
    if match.get("minute"):
        return counted_from_one(int(match["minute"]), int(match.get("injuryTime") or 0))
    since = (now - datetime.fromisoformat(match["utcDate"]).timestamp()) / 60
    if "EXTRA_TIME" in (status, score.get("duration")):
        period = 4 if since >= _RESTARTS[4] else 3
    elif status == "PAUSED":
        return HALF_TIME if since < _RESTARTS[2] + 45 else (2, 90)
    else:
        period = 2 if since >= _RESTARTS[2] else 1
    return running(period, since - _RESTARTS[period], _MOST_ADDED_MINUTES)
