"""Alerts to a webhook. They follow the stream of updates like any viewer, so they cannot slow the feed."""

import asyncio
import html
import logging
import re
import time
from contextlib import aclosing, suppress
from importlib.metadata import version

import httpx
import tenacity
from msgspec import Raw, json

from xgstream.server.highlights import Highlight, Watcher
from xgstream.server.replica import Replica
from xgstream.server.store import Message, Store, StoreError

_CURSOR = "alerts"  # the note of the update up to which every alert has been dealt with
_FRESH_SECONDS = 3600  # older news is not worth sending
_RETRY_SECONDS = 300
_WATCHERS_KEPT = 5000
_MARKDOWN = re.compile(r"([\\*_~`|<>\[\]#@])|(?<=:)(?=//)")

log = logging.getLogger("xgstream")


async def starting_point(replica: Replica) -> int:
    """Return the id after which alerts are owed. A store that has had no webhook owes none."""
    await replica.store.put_note(_CURSOR, b"%d" % replica.board.position, replace=False)
    noted = await replica.store.note(_CURSOR) or b""
    return min(int(noted), replica.board.position) if noted.isdigit() else replica.board.position


def payload(highlight: Highlight, update: bytes) -> bytes:
    """Slack reads `text` and Discord `content`. Neither may take a team's name for markup or a mention."""
    text = " ".join(highlight.text.split())
    return json.encode(
        {
            "text": html.escape(text, quote=False),
            "mrkdwn": False,
            "content": _MARKDOWN.sub(r"\\\1", text)[:2000],
            "allowed_mentions": {"parse": []},
            "kind": highlight.kind,
            "update": Raw(update),
        }
    )


async def deliver(replica: Replica, url: str, after: int, polled: bool) -> None:
    """Send every alert that follows an id, for ever."""
    headers = {"content-type": "application/json", "user-agent": f"xgstream/{version('xgstream')}"}
    async with httpx.AsyncClient(headers=headers, timeout=10) as client:
        while True:
            watchers: dict[str, Watcher] = {}
            with suppress(StoreError):
                async with aclosing(replica.viewers.pages(None, after)) as pages:
                    async for page in pages:
                        for message in page:
                            if highlight := await _highlight(replica, watchers, message, polled):
                                await _send_once(replica.store, client, url, message, highlight)
                                await replica.store.put_note(_CURSOR, b"%d" % message.id)
                            after = message.id
            await asyncio.sleep(1)


async def _highlight(
    replica: Replica, watchers: dict[str, Watcher], message: Message, polled: bool
) -> Highlight | None:
    shown = replica.board.shown.get(message.match)
    if not (shown and shown.received and time.time() - shown.received < _FRESH_SECONDS):
        watchers.pop(message.match, None)
        return None
    if (watcher := watchers.pop(message.match, None)) is None:
        watcher = Watcher(polled)
        async for page in replica.board.history(message.match, 0):
            for earlier in page:
                if earlier.id < message.id:
                    watcher.see(earlier.data)
    watchers[message.match] = watcher
    if len(watchers) > _WATCHERS_KEPT:
        del watchers[next(iter(watchers))]
    return watcher.see(message.data)


async def _send_once(
    store: Store, client: httpx.AsyncClient, url: str, message: Message, highlight: Highlight
) -> None:
    """Each attempt is claimed in the store first, so neither a restart nor another server repeats it."""
    claim, body = f"alert {message.id}", payload(highlight, message.data)

    async def attempt() -> None:
        if not await store.put_note(claim, b"", replace=False):
            return
        try:
            async with client.stream("POST", url, content=body) as reply:
                reply.raise_for_status()
        except httpx.HTTPError as error:
            if _is_worth_retrying(error):
                await store.drop_note(claim)
            raise

    retrying = tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception(_is_worth_retrying),
        wait=_pause,
        stop=tenacity.stop_after_delay(_RETRY_SECONDS),
        reraise=True,
    )
    try:
        await retrying(attempt)
    except httpx.HTTPError as error:  # its text would show the URL, which is a secret
        cause = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else "no answer"
        log.warning("the webhook did not take the alert of update %d (%s)", message.id, cause)


def _is_worth_retrying(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in (408, 429) or error.response.is_server_error
    return isinstance(error, httpx.TransportError)


def _pause(state: tenacity.RetryCallState) -> float:
    """Slack and Discord both give Retry-After in seconds when they limit the rate."""
    pause, error = tenacity.wait_exponential(0.5, max=30)(state), state.outcome and state.outcome.exception()
    with suppress(KeyError, ValueError):
        if isinstance(error, httpx.HTTPStatusError):
            return min(max(pause, float(error.response.headers["retry-after"])), _RETRY_SECONDS)
    return pause
