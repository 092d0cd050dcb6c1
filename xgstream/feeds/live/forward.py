"""Sending events to a server, so that each counts once whatever fails on the way."""

import math
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Self
from urllib.parse import quote

import msgspec
import tenacity
from msgspec.structs import replace

from xgstream.errors import InputError, notify
from xgstream.events import Event
from xgstream.feeds.jsonl import encode
from xgstream.feeds.live.versions import Versioner
from xgstream.updates import Markets, Update
from xgstream.web.client import Client, checked_url
from xgstream.web.failures import BlockedError, FetchError, backoff
from xgstream.web.headers import checked_header
from xgstream.web.urls import safe_url

TOKEN_VARIABLE = "XGSTREAM_TOKEN"
_BATCH_EVENTS = 500
_JSON_LINES = "application/x-ndjson"
_FIRST_WAIT, _LONGEST_WAIT = 0.1, 5.0
_WRONG_ADDRESS = "is that the address of `xgstream serve`?"
_NOT_THE_EVENTS = (405, 407, 421)  # statuses that every other request would get too

_decode_events = msgspec.json.Decoder(Event).decode_lines


class _Receipt(msgspec.Struct):
    results: list[Update] = []


class Forwarder:
    """Posts events to `xgstream serve` at `url`, in order. `refused` counts those that it would not take.

    Once the server has answered, it is waited for however long it is down. One that has never
    answered may be a mistyped address, and is given `patience` seconds.
    """

    def __init__(
        self, url: str, *, token: str | None = None, patience: float = 30.0, markets: bool = False
    ) -> None:
        address = checked_url(url)
        self._root = address.copy_with(path=address.path.rstrip("/").removesuffix("/events") + "/")
        self.name, self.refused = safe_url(url), 0
        token = checked_header("Authorization", token or os.getenv(TOKEN_VARIABLE, ""), TOKEN_VARIABLE)
        self._client = Client({"Authorization": f"Bearer {token}"} if token else None)
        self._versioner = Versioner(self.recall)
        self._patience, self._markets = patience, markets

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._client.close()

    def send(self, events: Iterable[Event]) -> list[Update]:
        """Return the server's updates, once it has stored each event or refused it, which is reported."""
        updates: list[Update] = []
        batch: list[Event] = []
        for event in events:
            # A retry must not put a match's plays into the next match that has its id.
            if len(batch) == _BATCH_EVENTS or (batch and self._versioner.reuses_id(event)):
                updates, batch = updates + self._deliver(batch), []
            batch.append(self._versioner.versioned(event))
        updates += self._deliver(batch) if batch else []
        return self._with_markets(updates) if self._markets else updates

    def recall(self, match: str) -> list[Event]:
        """Return a match's events as the server has them, which an earlier run may have sent."""
        try:
            return _decode_events(self._view(match, "events"))
        except (FetchError, msgspec.DecodeError):  # the match is new to it
            return []

    def _with_markets(self, updates: list[Update]) -> list[Update]:
        """The server prices a match only as it now stands, so each match's last update gets the markets."""
        for match, at in {update.match: at for at, update in enumerate(updates)}.items():
            with suppress(FetchError, msgspec.DecodeError):
                markets = msgspec.json.decode(self._view(match, "markets"), type=Markets)
                updates[at] = replace(updates[at], markets=markets)
        return updates

    def _view(self, match: str, view: str) -> bytes:
        return self._request(f"matches/{quote(match, safe='').replace('.', '%2E')}/{view}")

    def _deliver(self, batch: list[Event]) -> list[Update]:
        lines = b"".join(map(encode, batch))
        try:
            return msgspec.json.decode(self._request("events", lines), type=_Receipt).results
        except msgspec.DecodeError:
            raise InputError(f"{self.name}: gave no receipt; {_WRONG_ADDRESS}") from None
        except FetchError as error:
            reason = self._fault_of_events(error)
        if len(batch) > 1:  # none of it was kept, so halve it until the bad event stands alone
            return self._deliver(batch[: len(batch) // 2]) + self._deliver(batch[len(batch) // 2 :])
        self.refused += 1
        event = batch[0]
        what = f"{event.__struct_config__.tag} {getattr(event, 'id', None) or 'event'}"
        notify(f"{self.name} refused {what} of match {event.match}: {re.sub('^line 1: ', '', reason)}")
        return []

    def _fault_of_events(self, error: FetchError) -> str:
        """Return why the server refused the events, or raise if the fault is not theirs."""
        try:
            reason = str(msgspec.json.decode(error.body)["error"])[:500]
        except (msgspec.DecodeError, LookupError, TypeError):
            reason = error.cause
        if isinstance(error, BlockedError):
            raise InputError(f"{self.name}: {reason} (set {TOKEN_VARIABLE} for this command)") from None
        if error.status in _NOT_THE_EVENTS:
            raise InputError(f"{self.name}: {reason}") from None
        if not 400 <= (error.status or 0) < 500 or (error.status == 404 and "line" not in reason):
            raise InputError(f"{self.name}: {error.cause}; {_WRONG_ADDRESS}") from None
        return reason

    def _request(self, path: str, content: bytes | None = None) -> bytes:
        """Return the answer, waiting out every failure that may pass."""
        url = self._root.join(path).copy_with(query=self._root.query or None)

        def should_retry(state: tenacity.RetryCallState) -> bool:
            error, is_first = state.outcome and state.outcome.exception(), state.attempt_number == 1
            if error is None or getattr(error, "status", None):
                self._patience = math.inf
            if error is None and not is_first:
                notify(f"{self.name} is answering again")
            if not isinstance(error, FetchError):
                return False
            if (state.seconds_since_start or 0) >= self._patience:
                raise InputError(f"{self.name}: {error.cause}; is `xgstream serve` running there?")
            may_pass = error.may_pass and not (content is None and error.status == 500)
            if may_pass and is_first:
                notify(f"{self.name} {error.cause}; holding the events and trying again")
            return may_pass

        retrying = tenacity.Retrying(retry=should_retry, wait=backoff(_FIRST_WAIT, _LONGEST_WAIT))
        if content is None:
            return retrying(self._client.get, str(url), attempts=1).body
        address = str(url.copy_merge_params({"results": 1}))
        return retrying(self._client.post, address, content, headers={"Content-Type": _JSON_LINES}).body
