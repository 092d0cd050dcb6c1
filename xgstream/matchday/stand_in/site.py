"""ESPN's scoreboards and summaries, served on loopback."""

import random
import re
import threading
import time
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple, Self

import msgspec

from xgstream.matchday.providers.espn import SOCCER, ZONE
from xgstream.matchday.stand_in.playback import Json, Playback

_PATH = re.compile(rf"{SOCCER}/([\w.]+)/(?:scoreboard(?:\?dates=(\d{{8}}))?|summary\?event=(\w+))")
_LONGEST_HANG_SECONDS = 60.0
_STALE_SECONDS = 2.0

Answer = tuple[int, bytes] | None  # a status and a body, or None to drop the connection


class Faults(NamedTuple):
    """A `share` of the requests for summaries go wrong, each in one of the `kinds` of way."""

    share: float = 0.0
    kinds: Sequence[str] = ("error", "hang", "drop", "cut", "web page", "stale")
    matches: Collection[str] | None = None  # the ids of the only ones that suffer


class Request(NamedTuple):
    time: float
    path: str
    fault: str | None


class StandIn:
    """Serves at `url` within its block. `requests` holds the latest that it was asked."""

    def __init__(self, matches: Sequence[Playback], faults: Faults | None = None) -> None:
        self.faults, self.requests = faults or Faults(), deque[Request](maxlen=100_000)
        self._matches, self._random = {it.id: it for it in matches}, random.Random(0)
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site, self.url = self, f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path: str) -> Answer:
        now, asked = time.time(), _PATH.fullmatch(path)
        league, day, id = asked.groups() if asked else (None, None, None)
        fault = self._fault(id) if id else None
        self.requests.append(Request(now, path, fault))
        if id or not league:
            return self._summary(self._matches[id], now, fault) if id in self._matches else (404, b"")
        if not (matches := [it for it in self._matches.values() if it.league == league]):
            return 400, b""
        return 200, msgspec.json.encode(_scoreboard(matches, date.fromisoformat(day) if day else None, now))

    def _fault(self, id: str) -> str | None:
        share, kinds, suffering = self.faults
        fails = (suffering is None or id in suffering) and self._random.random() < share
        return self._random.choice(kinds) if fails else None

    def _summary(self, match: Playback, now: float, fault: str | None) -> Answer:
        body = msgspec.json.encode(match.summary(match.moment_at(now - _STALE_SECONDS * (fault == "stale"))))
        if fault == "hang":
            self._closed.wait(_LONGEST_HANG_SECONDS)
        answers: dict[str | None, Answer] = {
            "error": (503, b""),
            "block": (403, b""),
            "hang": None,
            "drop": None,
            "cut": (200, body[: len(body) // 2]),
            "web page": (200, b"<html><body>Please try again later</body></html>"),
        }
        return answers.get(fault, (200, body))


def _scoreboard(matches: list[Playback], day: date | None, now: float) -> Json:
    """With no date it is of today or, like ESPN's, of the next day that has a match."""
    days, today = sorted({_date(it.starts) for it in matches}), _date(now)
    day = day or next((it for it in days if it >= today), days[-1])
    header = matches[0].summary(None)["header"]
    season = {"displayName": (header.get("season") or {}).get("name")}
    return {
        "leagues": [header["league"] | {"season": season, "calendar": [f"{it}T07:00Z" for it in days]}],
        "events": [it.scoreboard_entry(it.moment_at(now)) for it in matches if _date(it.starts) == day],
    }


def _date(moment: float) -> date:
    return datetime.fromtimestamp(moment, ZONE).date()


class _Server(ThreadingHTTPServer):
    site: StandIn
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def handle(self) -> None:
        with suppress(ConnectionError):  # the client has given up
            super().handle()

    def do_GET(self) -> None:
        if (answer := self.server.site.answer(self.path)) is None:
            self.close_connection = True
            return
        self.send_response_only(answer[0])
        self.send_header("Content-Length", str(len(answer[1])))
        self.end_headers()
        self.wfile.write(answer[1])
