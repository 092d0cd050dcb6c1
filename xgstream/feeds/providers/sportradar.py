"""Sportradar's timelines (v3, v4 and extended) and recordings of its push feed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from xgstream.errors import InputError, notify
from xgstream.events import Match
from xgstream.feeds.documents import MAX_SEASON_BYTES, Document
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.pitch import PERCENT
from xgstream.feeds.providers.builder import Builder
from xgstream.feeds.providers.faults import each, expecting
from xgstream.feeds.providers.rounds import is_knockout
from xgstream.feeds.providers.sportradar_events import Reader, minutes
from xgstream.feeds.record import Record
from xgstream.feeds.spool import Spool

_LIVE_PERIODS = {"1st_half": 1, "2nd_half": 2, "1st_extra": 3, "2nd_extra": 4}
_BREAKS = {"halftime": (1, 45), "awaiting_extra_time": (2, 90), "extra_time_halftime": (3, 105)}
_SPACE = re.compile(r"\s*")


@dataclass
class _Account:
    """A match as told so far. A later telling of an event replaces the earlier one."""

    document: Document
    match: Match
    status: dict[str, Any] = field(default_factory=dict)
    events: dict[Any, Any] = field(default_factory=dict)

    def add(self, event: dict[str, Any]) -> None:
        id = event.get("id", object())
        if str(event.get("updated_time", "")) >= str(self.events.get(id, {}).get("updated_time", "")):
            self.events[id] = event


def read(documents: list[Document], options: ReadOptions) -> list[Record]:
    pushed: dict[str, _Account] = {}
    for document in documents:
        if document.role == "push":
            with expecting(document, "Sportradar's push feed"):
                each(document, _messages(document), partial(_take_push, document, pushed))
    spool, records = Spool(), []
    for document in documents:
        if document.role == "timeline":
            with expecting(document, "a Sportradar timeline"):
                account = _timeline(document)
                if later := pushed.pop(_number(account.match.match), None):
                    if not _is_over(account.status) and later.events.keys() - account.events.keys():
                        account.status = later.status
                    each(later.document, later.events.values(), account.add)
                records.append(_record(account, spool))
    for account in pushed.values():
        notify(
            f"{account.document.name}: push messages name no teams and repeat nothing missed; "
            f"add the timeline of {account.match.match}"
        )
        with expecting(account.document, "Sportradar's push feed"):
            records.append(_record(account, spool))
    return records


def _number(id: str) -> str:
    """Push says sr:sport_event_id:7 where timelines say sr:sport_event:7 or sr:match:7."""
    return id.rpartition(":")[2]


def _messages(document: Document) -> Iterator[Any]:
    """Yield JSON objects that follow each other with or without a separator."""
    text, decoder, at = document.content(MAX_SEASON_BYTES).decode(), json.JSONDecoder(), 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            message, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno}: {error.msg}") from None
        yield message


def _take_push(document: Document, pushed: dict[str, _Account], message: dict[str, Any]) -> None:
    if "heartbeat" in message:
        return
    number, payload = _number(message["metadata"]["sport_event_id"]), message["payload"]
    if number not in pushed:
        home, away = f"Home {number}", f"Away {number}"
        match = Match(match=f"sr:sport_event:{number}", home=home, away=away, source="sportradar")
        pushed[number] = _Account(document, match)
    pushed[number].status = payload.get("sport_event_status") or pushed[number].status
    if "event" in payload:
        pushed[number].add(payload["event"])


def _timeline(document: Document) -> _Account:
    whole = document.json(dict)
    # An export that merges several replies may put the id in the key.
    event = whole[next((key for key in whole if re.fullmatch(r"sport_event(_\d+)?", key)), "sport_event")]
    teams = {team["qualifier"]: team["name"] for team in event["competitors"]}
    context = event.get("sport_event_context") or event
    stage = (context.get("round") or context.get("tournament_round") or {}).get("name")
    match = Match(
        match=event["id"],
        home=teams["home"],
        away=teams["away"],
        competition=(context.get("competition") or context.get("tournament") or {}).get("name"),
        season=(context.get("season") or {}).get("year"),
        kickoff=event.get("start_time") or event.get("scheduled"),
        neutral=bool(event.get("sport_event_conditions", {}).get("ground", {}).get("neutral")),
        knockout=is_knockout(stage),
        source="sportradar",
    )
    account = _Account(document, match, whole["sport_event_status"])
    if "timeline" not in whole and account.status.get("status") == "live":
        raise InputError("has the score but no timeline; ask for the sport event's timeline, not its summary")
    each(document, whole.get("timeline", []), account.add)
    return account


def _is_over(status: dict[str, Any]) -> bool:
    return status.get("status") in ("ended", "closed")


def _record(account: _Account, spool: Spool) -> Record:
    builder, status = Builder(account.match, PERCENT), account.status
    reader = Reader(builder)
    each(account.document, account.events.values(), reader.take)
    periods = status.get("period_scores") or []
    if any(period.get("type") == "penalties" for period in periods):
        played = [period for period in periods if period.get("type") != "penalties"]
        score = [sum(period[key] for period in played) for key in ("home_score", "away_score")]
    else:
        score = [status.get("home_score"), status.get("away_score")]
    reader.finish(score)
    phase, clock = status.get("match_status", ""), status.get("clock") or {}
    if phase in _BREAKS:
        builder.clock(_BREAKS[phase])
    elif phase in _LIVE_PERIODS and (shown := clock.get("played") or clock.get("match_time")):
        added = clock.get("stoppage_time_played") or clock.get("stoppage_time")
        builder.clock((_LIVE_PERIODS[phase], minutes(shown) + minutes(added or 0)))
    return builder.record(spool, _is_over(status), score, status.get("status") == "abandoned")
