"""football-data.org's matches (v2 and v4): scores alone, with a minute on some plans."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from xgstream.events import SIDES
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import HALF_TIME, PENALTIES, When, counted_from_one
from xgstream.feeds.providers.builder import RESTARTS, Builder, Status, estimated_clock, tally, without
from xgstream.feeds.providers.faults import dig, each, expecting
from xgstream.feeds.providers.rounds import header, in_competition, in_round_without_legs
from xgstream.feeds.record import Record

_IN_PLAY = ("IN_PLAY", "PAUSED", "LIVE", "EXTRA_TIME", "PENALTY_SHOOTOUT", "SUSPENDED")
_STATUSES: dict[str, Status] = {
    "FINISHED": "finished", "AWARDED": "awarded", "POSTPONED": "postponed", "CANCELLED": "postponed",
}  # fmt: skip


def read(documents: list[Document]) -> Iterator[Record]:
    for document in documents:
        with expecting(document, "football-data.org's matches"):
            yield from filter(None, each(document, _listed(document), _record))


def running_clocks(document: Document, now: float) -> dict[str, When]:
    """Return the clocks of the matches in play, by id, for a reply fetched at the Unix time `now`."""
    playing = [it for it in _listed(document) if isinstance(it, dict) and it.get("status") in _IN_PLAY]
    return {str(match["id"]): _clock(match, now) for match in playing if match["status"] != "SUSPENDED"}


def _listed(document: Document) -> list[Any]:
    whole = document.json(dict)
    shared = {"competition": whole.get("competition")}  # version 2 names it only once
    return [shared | it if isinstance(it, dict) else it for it in whole.get("matches", [whole])]


def _score(match: dict[str, Any], part: str) -> list[Any]:
    goals = match["score"].get(part) or {}
    return [goals.get(side, goals.get(f"{side}Team")) for side in SIDES]  # the latter in version 2


def _record(match: dict[str, Any]) -> Record | None:
    teams, status = [match["homeTeam"]["name"], match["awayTeam"]["name"]], match["status"]
    if not all(teams):
        return None  # a cup lists its later rounds before their teams are known
    first, last = (str(dig(match, f"season.{key}") or "")[:4] for key in ("startDate", "endDate"))
    season = (first if first == last else f"{first}/{last[2:]}") or None
    country = dig(match, "area.name") if dig(match, "competition.type") == "LEAGUE" else None
    went_on = match["score"].get("duration") in ("EXTRA_TIME", "PENALTY_SHOOTOUT")
    about = header("football_data", match["id"], teams, match["utcDate"])
    about = in_competition(about, dig(match, "competition.name"), season, country)
    builder = Builder(in_round_without_legs(about, match.get("stage"), went_on))
    if status in _IN_PLAY:
        builder.clock(_clock(match, datetime.fromisoformat(dig(match, "lastUpdated", "utcDate")).timestamp()))
    kicks = _score(match, "penalties")
    score = without(_score(match, "fullTime"), kicks)  # the running score, kicks and all
    normal_time = _score(match, "regularTime") if went_on else None
    if went_on and not tally(normal_time) and tally(extra := _score(match, "extraTime")):  # in version 2
        normal_time = without(score, extra)
    state = None if status in _IN_PLAY else _STATUSES.get(status, "scheduled")
    return builder.record(state, score, shoot_out=kicks, normal_time=normal_time)


def _clock(match: dict[str, Any], now: float) -> When:
    """Return the stated minute, or else estimate it from the time since kick-off."""
    status, score = match["status"], match["score"]
    if "PENALTY_SHOOTOUT" in (status, score.get("duration")):
        return PENALTIES
    if match.get("minute"):
        return counted_from_one(int(match["minute"]), int(match.get("injuryTime") or 0))
    since = (now - datetime.fromisoformat(match["utcDate"]).timestamp()) / 60
    in_extra_time = "EXTRA_TIME" in (status, score.get("duration"))
    if status == "PAUSED" and not in_extra_time:
        return HALF_TIME if since < RESTARTS[2] + 45 else (2, 90)
    return estimated_clock(since, in_extra_time)
