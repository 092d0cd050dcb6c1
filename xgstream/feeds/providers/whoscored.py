"""WhoScored's match centre, which holds Opta's events under other names."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any

from dateutil.tz import gettz

from xgstream.feeds.documents import Document
from xgstream.feeds.providers.companion_files import numbers_in
from xgstream.feeds.providers.faults import both, each, expecting
from xgstream.feeds.providers.opta_events import OptaEvent, Qualifier, Reader
from xgstream.feeds.providers.rounds import header
from xgstream.feeds.record import Record

_ZONE = gettz("Europe/London")


def read(documents: list[Document]) -> Iterator[Record]:
    for document in documents:
        with expecting(document, "WhoScored's match centre"):
            page = document.json(dict[str, Any])
            centre = page.get("matchCentreData") or page
            starts, names = centre.get("startTime"), centre.get("playerIdNameDictionary") or {}
            id = page.get("matchId") or page.get("game_id") or [*numbers_in(document), document.stem][0]
            kickoff = starts and datetime.fromisoformat(starts).replace(tzinfo=_ZONE).isoformat()
            match = header("opta", id, both(centre, "{}.name"), kickoff)
            reader = Reader(match, [str(centre["home"]["teamId"]), str(centre["away"]["teamId"])])
            reader.read(document, each(document, centre["events"], partial(_event, names)))
            finished = reader.finished or centre.get("elapsed") in ("FT", "AET", "PEN")
            score, kicks = (re.findall(r"\d+", centre.get(name) or "") for name in ("score", "pkScore"))
            yield reader.record("finished" if finished else None, score, shoot_out=kicks)


def _event(names: dict[str, str], event: dict[str, Any]) -> OptaEvent:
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
