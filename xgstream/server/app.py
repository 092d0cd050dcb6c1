"""The HTTP API."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from urllib.parse import unquote

import prometheus_client
from msgspec import Raw, json
from starlette.applications import Starlette
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from xgstream.errors import InputError, LimitError
from xgstream.events import Match
from xgstream.feeds.jsonl import encode
from xgstream.match.live import LiveMatch
from xgstream.server import journal, pages, schema
from xgstream.server.board import UnknownMatchError
from xgstream.server.intake import Intake
from xgstream.server.metrics import Metrics
from xgstream.server.posting import Posting
from xgstream.server.replica import Replica
from xgstream.server.standings import Standings
from xgstream.server.store import Message, StoreError

MAX_VIEWERS = 10_000
MAX_LISTED = 2000

_VIEWS = ("timeline", "report", "stream", "events", "markets", "table")
_STATUSES = {LimitError: 413, InputError: 400, UnknownMatchError: 404, StoreError: 503, ClientDisconnect: 400}


class _AnyText(PathConvertor):
    regex = "(?s:.+)"


register_url_convertor("anything", _AnyText())


def _json(content: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    body = content if isinstance(content, bytes) else json.encode(content)
    return Response(body, status, headers, "application/json")


def _whole_number(name: str, text: str | None) -> int | None:
    if text and not (text.isascii() and text.isdigit() and len(text) <= 15):
        raise InputError(f"{name} must be a whole number, not {text[:40]!r}")
    return int(text) if text else None


class _EventStream(StreamingResponse):
    def __init__(self, text: AsyncGenerator[bytes]) -> None:
        super().__init__(text, media_type="text/event-stream", headers={"x-accel-buffering": "no"})
        self._text = text

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._text):  # frees the viewer's place as soon as they leave
            await super().__call__(scope, receive, send)


class Api:
    def __init__(self, replica: Replica, intake: Intake) -> None:
        self._replica, self._board, self._intake = replica, replica.board, intake
        self._metrics, self._standings = Metrics(replica), Standings(replica)

    def app(self) -> Starlette:
        routes = [
            Route("/events", Posting(self._intake, self._metrics), methods=["POST"]),
            Route("/events", self.events),
            Route("/matches", self.matches),
            Route("/matches/{rest:anything}", self.match),
            Route("/headers", self.headers),
            Route("/stream", self.stream),
            Route("/model", self.model),
            Route("/healthz", self.health),
            Route("/metrics", self.metrics),
            Route("/openapi.json", self.openapi),
            *pages.routes(),
        ]
        handlers = dict.fromkeys([*_STATUSES, HTTPException, Exception], self._failure)
        return Starlette(routes=routes, exception_handlers=handlers)

    async def _failure(self, request: Request, error: Exception) -> Response:
        headers: dict[str, str] = {}
        if isinstance(error, HTTPException):
            status, message, headers = error.status_code, error.detail, dict(error.headers or {})
        else:
            status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
            message = "the server failed: see its log" if status == 500 else str(error)
        if status in (429, 503):
            headers["retry-after"] = "1"
        self._metrics.errors.labels(status).inc()
        return _json({"error": message}, status, headers)

    async def events(self, request: Request) -> Response:
        await self._replica.catch_up()
        store, length = self._replica.store, self._replica.entries
        async for _ in journal.read(store, 0, length):  # once the reply has begun, damage could only cut it
            await asyncio.sleep(0)

        async def lines() -> AsyncGenerator[bytes]:
            async for entry in journal.read(store, 0, length):
                yield b"".join(line + b"\n" for post in entry.posts for line in post)
                await asyncio.sleep(0)

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    async def matches(self, request: Request) -> Response:
        page, link = await self._page(request)
        return _json([Raw(message.data) for message in page], headers=link)

    async def headers(self, request: Request) -> Response:
        page, link = list[Message](), None
        if ids := request.query_params.getlist("id"):
            await self._replica.catch_up()
            for id in ids[:MAX_LISTED]:
                with suppress(UnknownMatchError):
                    page.append(await self._board.latest(id))
        else:
            page, link = await self._page(request)
        return _json([Raw(await self._board.header(message)) for message in page], headers=link)

    async def _page(self, request: Request) -> tuple[list[Message], dict[str, str] | None]:
        """Return matches' latest updates, newest first, and the header that leads to the next page."""
        limit = _whole_number("limit", request.query_params.get("limit"))
        before = _whole_number("before", request.query_params.get("before"))
        if not 0 < (limit := MAX_LISTED if limit is None else limit) <= MAX_LISTED:
            raise InputError(f"limit must lie between 1 and {MAX_LISTED}")
        await self._replica.catch_up()
        unfinished = "unfinished" in request.query_params
        find = self._board.newest_unfinished if unfinished else self._board.newest
        found = await find(10**15 if before is None else before, limit + 1)
        if len(found) <= limit:
            return found, None
        query = f"limit={limit}&before={found[limit - 1].id}" + "&unfinished" * unfinished
        return found[:limit], {"link": f'<?{query}>; rel="next"'}

    async def match(self, request: Request) -> Response:
        # The path as it was sent, for once decoded an id's own slashes look like ours.
        sent = request.scope["raw_path"].decode(errors="replace").split("/", 2)[-1]
        name, _, view = sent.rpartition("/")
        if not name or view not in _VIEWS:
            name, view = sent, ""
        id = request.query_params.get("id") or unquote(name)  # browsers cannot put "." or ".." in a path
        await self._replica.catch_up()
        if view == "stream":
            return self._event_stream(request, id, await self._board.began(id) - 1)
        if view == "report":
            return _json(await self._board.report(id))
        if view == "events":
            lines = b"".join(map(encode, await self._replica.events(id)))
            return Response(lines, media_type="application/x-ndjson")
        if view == "markets":
            return _json((await self._in_memory(id)).fold().markets())
        if view == "table":
            return _json(await self._table(request, (await self._in_memory(id)).header))
        if view == "timeline":
            return _json((await self._board.rendered(id)).timeline())
        return _json((await self._board.latest(id)).data)

    async def _in_memory(self, id: str) -> LiveMatch:
        if shown := self._board.shown.get(id):
            return shown.match
        await self._board.latest(id)  # which refuses an unknown id
        raise HTTPException(404, f"match {id!r} is closed or stale, so it has no prices or table")

    async def _table(self, request: Request, header: Match) -> bytes:
        top, relegated = (
            _whole_number(name, request.query_params.get(name) or default) or 0
            for name, default in (("top", "4"), ("relegated", "3"))
        )
        if header.knockout or not header.competition:
            raise HTTPException(404, f"match {header.match!r} is in no league, so it has no table")
        try:
            return await self._standings.of(header.competition, top, relegated)
        except InputError as error:
            raise HTTPException(404, str(error)) from None

    async def stream(self, request: Request) -> Response:
        await self._replica.catch_up()
        return self._event_stream(request, None, self._board.position)

    def _event_stream(self, request: Request, match: str | None, start: int) -> Response:
        viewers = self._replica.viewers
        if len(viewers) >= MAX_VIEWERS:
            raise HTTPException(429, f"{MAX_VIEWERS:,} viewers are connected, which is the limit")
        after = _whole_number(
            "Last-Event-ID", request.headers.get("last-event-id") or request.query_params.get("after")
        )
        if after is None or after > self._board.position:  # that id came from some other store
            after = start
        return _EventStream(viewers.stream(match, after, beats="beat" in request.query_params))

    async def model(self, request: Request) -> Response:
        model = (await self._replica.fork()).model
        headers = {"content-disposition": 'attachment; filename="model.xgs"'}
        return Response(
            await asyncio.to_thread(model.to_bytes), headers=headers, media_type="application/octet-stream"
        )

    async def health(self, request: Request) -> Response:
        await self._replica.catch_up()
        return _json({"status": "ok", "events": self._board.position})

    async def metrics(self, request: Request) -> Response:
        text = prometheus_client.generate_latest(self._metrics.registry)
        return Response(text, media_type="text/plain; version=0.0.4")

    async def openapi(self, request: Request) -> Response:
        return _json(schema.openapi(MAX_LISTED))
