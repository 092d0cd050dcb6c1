"""One run of `track`: its tracker, where its updates and events go, and what it saves."""

import time
import zlib
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from xgstream.cli.console import say, write_update
from xgstream.cli.models import ModelChoice
from xgstream.cli.stopping import Stop
from xgstream.errors import InputError, notify
from xgstream.events import Clock, Event, Match
from xgstream.feeds.live.lines import Batch, Bookmark
from xgstream.match.cumulative import ScoringMethod
from xgstream.storage import files
from xgstream.tracking.tracker import Tracker
from xgstream.updates import Update

if TYPE_CHECKING:
    from xgstream.feeds.live.forward import Forwarder

_SHARE_FOR_SAVING = 0.1  # of the time, at most, when events come faster than the state can be written
_BOOKMARK = files.Format("bookmark", tuple[int, Bookmark])


class Run:
    """With a `server`, the updates shown are the server's, and the tracker here only checks the events."""

    def __init__(
        self, choice: ModelChoice, scoring: ScoringMethod, markets: bool, state: Path | None, stop: Stop
    ) -> None:
        self.server: Forwarder | None = None
        self.show: Callable[[Event, Update], None] = lambda _event, update: write_update(update)
        self._state, self._skipped, self._has_hinted = state, 0, False
        self._next_save = 0.0
        self._whole = stop.held if state else nullcontext  # half an update must never be saved
        if state and state.exists():
            self.tracker, self.bookmark = _resumed(state)
            if choice != ModelChoice() or scoring not in ("quadrature", self.tracker.scoring):
                notify(f"resuming from {state}, with the model and the scoring method that it holds")
        else:
            self.tracker, self.bookmark = Tracker(choice.open(), scoring=scoring), Bookmark()
        self.tracker.markets, self.tracker.on_stale = markets, self._show_stale

    @property
    def failed(self) -> bool:
        return bool(self._skipped or (self.server and self.server.refused))

    def take(self, batch: Batch) -> None:
        accepted = []
        for place, event in batch:
            try:
                if isinstance(event, InputError):
                    raise event
                with self._whole():
                    outcome = self.tracker.apply(event) if self.server else self.tracker.update(event)
            except InputError as error:
                self._skipped += 1
                say(f"{place}: {error}")
                continue
            accepted.append(event)
            if isinstance(outcome, Update):
                self.show(event, outcome)
        if self.server:
            self._forward(self.server, accepted)
        if accepted and time.monotonic() >= self._next_save:
            self.save()

    def recall(self, match: str) -> list[Event]:
        """Return what earlier runs said of a match, so that what is corrected since can be put right."""
        return (self.server.recall(match) if self.server else []) + self.tracker.recall(match)

    def _forward(self, server: "Forwarder", events: list[Event]) -> None:
        try:
            updates = server.send(events)
        except KeyboardInterrupt:
            say(f"Stopped before {server.name} had confirmed the last events.")
            raise
        causes = {(it.match, it.__struct_config__.tag, getattr(it, "id", None)): it for it in events}
        for update in updates:
            self.show(causes.get((update.match, update.type, update.event)) or _tick(update), update)
        answered = {update.match for update in updates if update.type == "match"}
        known = [it for it in events if isinstance(it, Match) and it.match not in answered]
        if known and not (self._has_hinted or server.refused):
            self._has_hinted = True
            notify(
                f"{server.name} already has {known[0].title} ({known[0].match}), so only what is new will "
                "show; to rehearse it under another id, use `xgstream replay FILE --to URL --as ID`"
            )

    def _show_stale(self, update: Update) -> None:
        if not self.server:
            self.show(_tick(update), update)

    def save(self) -> None:
        """Write the tracker's checkpoint and, beside it, the place reached in a file."""
        if self._state is None:
            return
        started = time.monotonic()
        with self._whole():
            data, beside = self.tracker.to_bytes(), _beside(self._state)
            files.write_atomically(self._state, data)
            if self.bookmark.size:
                files.write_atomically(beside, _BOOKMARK.dumps((zlib.crc32(data), self.bookmark)))
        self._next_save = started + (time.monotonic() - started) / _SHARE_FOR_SAVING


def _resumed(state: Path) -> tuple[Tracker, Bookmark]:
    data, beside = files.read(state), _beside(state)
    tracker = Tracker.from_bytes(data, str(state))
    if not beside.exists():
        return tracker, Bookmark()
    owner, bookmark = _BOOKMARK.loads(files.read(beside), str(beside))
    return tracker, bookmark if owner == zlib.crc32(data) else Bookmark()


def _beside(state: Path) -> Path:
    return state.with_name(f"{state.name}.bookmark")


def _tick(update: Update) -> Clock:
    """Return a stand-in for the event behind an update, where there is none."""
    return Clock(match=update.match, period=update.period, minute=update.minute)
