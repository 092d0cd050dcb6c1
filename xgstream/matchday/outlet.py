"""Where a day's events go: into a server, whose updates then wait to be written."""

import queue

import msgspec

from xgstream.errors import InputError, notify
from xgstream.events import Clock, End, Event, Match, Play
from xgstream.server.running import Server
from xgstream.server.store import StoreError


class Outlet:
    """Any thread may call it. `updates` holds the JSON of each update, once it is durable."""

    def __init__(self, server: Server, has_alerts: bool) -> None:
        self._server, self._has_alerts, self.recall = server, has_alerts, server.events_of
        self.updates = queue.SimpleQueue[bytes]()

    def post(self, events: list[Event]) -> None:
        """Report any event that is refused, and keep the rest. Raises InputError if the store fails."""
        if events:
            self._post(self._marked_for_alerts(events) if self._has_alerts else events)

    def _marked_for_alerts(self, events: list[Event]) -> list[Event]:
        """Alerts start at a match's first clock. Put it after plays that are history, and before news."""
        id, has_plays = events[0].match, any(isinstance(it, Play) for it in events)
        if (latest := self._server.latest(id)) is None:  # with no plays, its result is history too
            return sorted(events, key=lambda it: (has_plays and isinstance(it, End), isinstance(it, Clock)))
        kicks_off = has_plays and msgspec.json.decode(latest)["status"] == "scheduled"
        return [Clock(match=id, minute=0.0), *events] if kicks_off else events

    def _post(self, events: list[Event]) -> None:
        try:
            updates = self._server.post(events)
        except StoreError as error:
            raise InputError(f"{self._server.store_name}: {error}") from None
        except InputError as error:
            if len(events) == 1:
                notify(f"match {events[0].match}: {str(error).removeprefix('line 1: ')}")
            else:
                for event in events:
                    self._post([event])
            return
        if isinstance(header := events[0], Match) and not updates:
            updates = self._restated(header.match)
        for update in updates:
            self.updates.put(update)

    def _restated(self, match: str) -> list[bytes]:
        """Return how an earlier run left a match, naming no play, so that none shows twice."""
        if (latest := self._server.latest(match)) is None:
            return []
        update = msgspec.json.decode(latest) | {"type": "match", "event": None, "shot": None}
        update.pop("corrected", None)
        return [msgspec.json.encode(update)]
