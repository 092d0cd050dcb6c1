"""WhoScored's match centre, which holds Opta's events under other names."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from dateutil.tz import gettz

from xgstream.events import SIDES, Match
from xgstream.feeds.documents import Document
from xgstream.feeds.providers.companion_files import numbers_in
from xgstream.feeds.providers.faults import each, expecting
from xgstream.feeds.providers.opta_events import OptaEvent, Qualifier, play
from xgstream.feeds.record import Record

_ZONE = gettz("Europe/London")


def read(documents: list[Document]) -> Iterator[Record]:
    return map(_record, documents)


def _record(document: Document) -> Record:
    with expecting(document, "WhoScored's match centre"):
        page = document.json(dict[str, Any])
        centre = page.get("matchCentreData") or page
        starts, names = centre.get("startTime"), centre.get("playerIdNameDictionary") or {}
        id = page.get("matchId") or page.get("game_id") or [*numbers_in(document), document.stem][0]
        match = Match(
            match=str(id),
            home=centre["home"]["name"],
            away=centre["away"]["name"],
            kickoff=starts and datetime.fromisoformat(starts).replace(tzinfo=_ZONE).isoformat(),
            source="opta",
        )
        events = each(document, centre["events"], lambda event: _event(event, names))
        reader = play(document, match, {str(centre[side]["teamId"]): side for side in SIDES}, events)
        finished = reader.finished or centre.get("elapsed") in ("FT", "AET", "PEN")
        score, kicks = (re.findall(r"\d+", centre.get(name) or "") for name in ("score", "pkScore"))
        return reader.builder.record("finished" if finished else None, score, shoot_out=kicks)


def _event(event: dict[str, Any], names: dict[str, str]) -> OptaEvent:
    player = str(int(event["playerId"])) if event.get("playerId") else None
    return OptaEvent(
        id=int(event["id"]),
        type_id=event["type"]["value"],
        period_id=event["period"]["value"],
        time_min=event["minute"],
        time_sec=event.get("second", 0),
        contestant_id=str(event["teamId"]),
        player_id=player,
        player_name=names.get(player or ""),
        x=event.get("x"),
        y=event.get("y"),
        qualifier=[Qualifier(it["type"]["value"], it.get("value")) for it in event.get("qualifiers", ())],
    )
