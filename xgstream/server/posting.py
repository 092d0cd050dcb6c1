"""`POST /events`, as bare ASGI, since it is by far the most frequent request."""

import asyncio
import time
from urllib.parse import parse_qs

from msgspec import Raw, Struct, json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from xgstream.errors import LimitError
from xgstream.server.intake import Intake
from xgstream.server.metrics import Metrics
from xgstream.updates import Update

MAX_BODY_BYTES = 8 << 20
MAX_BODY_SECONDS = 60
MAX_BYTES_WAITING = 64 << 20

_TOO_LARGE = f"the body is larger than the limit of {MAX_BODY_BYTES >> 20} MiB: send it in parts"


class Receipt(Struct):
    accepted: int  # events, all of them durable
    updates: int  # how many of them gave an update, which a repeat does not
    results: list[Update] = []  # those updates, if they were asked for


class Posting:
    def __init__(self, intake: Intake, metrics: Metrics) -> None:
        self._intake, self._metrics = intake, metrics
        self._bytes_waiting = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            raise LimitError(_TOO_LARGE)
        if headers.get(b"content-encoding", b"identity") != b"identity":
            raise HTTPException(415, "the body must be plain JSON Lines, with no Content-Encoding")
        chunks: list[bytes] = []
        try:
            await self._read(receive, chunks)
            started = time.perf_counter()
            accepted = await self._intake.post(b"".join(chunks))
        finally:
            self._bytes_waiting -= sum(map(len, chunks))
        receipt: dict[str, object] = {"accepted": accepted.events, "updates": len(accepted.updates)}
        if b"results" in parse_qs(scope["query_string"]):
            receipt["results"] = [Raw(message.data) for message in accepted.updates]
        seconds, body = time.perf_counter() - started, json.encode(receipt)
        described = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": described})
        await send({"type": "http.response.body", "body": body})
        self._metrics.post_seconds.observe(seconds)
        self._metrics.events.inc(accepted.events)

    async def _read(self, receive: Receive, chunks: list[bytes]) -> None:
        size, more = 0, True
        try:
            async with asyncio.timeout(MAX_BODY_SECONDS):
                while more:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ClientDisconnect
                    chunks.append(message.get("body", b""))
                    size, more = size + len(chunks[-1]), message.get("more_body", False)
                    self._bytes_waiting += len(chunks[-1])
                    if size > MAX_BODY_BYTES:
                        raise LimitError(_TOO_LARGE)
                    if self._bytes_waiting > MAX_BYTES_WAITING:
                        raise HTTPException(429, f"{MAX_BYTES_WAITING >> 20} MiB of events are waiting")
        except TimeoutError:
            raise HTTPException(408, f"the body took over {MAX_BODY_SECONDS} seconds to arrive") from None
