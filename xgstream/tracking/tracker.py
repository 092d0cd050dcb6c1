"""Events in, updates out."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, get_args

from msgspec.structs import replace

from xgstream.errors import InputError
from xgstream.events import Clock, Event
from xgstream.feeds.jsonl import from_dict
from xgstream.learning.fold import Fold
from xgstream.match.cumulative import ScoringMethod
from xgstream.match.live import LiveMatch
from xgstream.match.log import Change
from xgstream.model import Model
from xgstream.storage import files
from xgstream.tracking import checkpoint
from xgstream.updates import Update


@dataclass
class Transaction:
    """What the events of a transaction have so far done to other matches."""

    stale: list[Update] = field(default_factory=list)  # one for each match that has gone stale


class Tracker:
    """Follows any number of interleaved matches, and teaches each to its model as it ends.

    Threads may share a tracker, and trackers a model.

    Args:
        model: The model to start from and to teach. By default it is the bundled one.
        scoring: How the scoring probability's band is found: `quadrature`, `closed_form` or `gibbs`.
        markets: Whether updates carry `markets`.
        on_close: Is given each match as it leaves memory. One that has not ended may come back.
        on_stale: Is given an update with the status `stale` for each match that has fallen silent.
    """

    def __init__(
        self,
        model: Model | None = None,
        *,
        scoring: ScoringMethod = "quadrature",
        markets: bool = False,
        on_close: Callable[[LiveMatch], object] | None = None,
        on_stale: Callable[[Update], object] | None = None,
    ) -> None:
        if scoring not in get_args(ScoringMethod):
            raise InputError(
                f"scoring is {scoring!r}, but must be one of {', '.join(get_args(ScoringMethod))}"
            )
        self.model, self.scoring, self.markets = model or Model.bundled(), scoring, markets
        self.on_close, self.on_stale = on_close, on_stale
        self._learned = self.model._learned
        self._transaction: Transaction | None = None
        self._fold = Fold(self._learned, scoring)

    @property
    def matches(self) -> dict[str, LiveMatch]:
        """The matches in memory as they now stand, by id: announced, in play, or still correctable."""
        with self._learned.lock:
            self._fold.share()
            return {id: followed.match for id, followed in self._fold.followed.items()}

    def __contains__(self, match: str) -> bool:
        """Whether the match with this id is in memory."""
        return match in self._fold.followed

    def __getitem__(self, match: str) -> LiveMatch:
        """Return a match that is in memory or has not ended, as it now stands. Later events leave it so."""
        with self._learned.lock:
            if followed := self._fold.followed.get(match):
                self._fold.share(match)
                return followed.match
            archived = self._fold.archive.get(match)
            if archived is None or archived.log.end:
                raise KeyError(match)
            return self._fold.thaw(archived)

    def recall(self, match: str) -> list[Event]:
        """Return a match's events as corrected, even if it has left memory, or none if it is not known."""
        with self._learned.lock:
            if followed := self._fold.followed.get(match):
                return followed.match.log.events()
            archived = self._fold.archive.get(match)
            return archived.log.events() if archived else []

    def update(self, event: Event | dict[str, Any]) -> Update | None:
        """Take in an event, or its JSON as a dict, and return its update, or None if it changed nothing.

        An event that is refused raises `InputError` and changes nothing.
        """
        if isinstance(event, dict):
            event = from_dict(event)
        with self._learned.lock:
            change = self.apply(event)
            if not change:
                return None
            state = self._fold.followed[event.match].match.fold()
            return state.update(event, change is Change.CORRECTED, self.markets)

    def apply(self, event: Event) -> Change:
        """Take in an event without the work of making its update, and say whether it changed anything."""
        with self._learned.lock:
            change = self._fold.apply(event)
            for match, stale in self._fold.departures:
                self._report_departure(match, stale)
        return change

    def learn(self, events: Iterable[Event | dict[str, Any]]) -> None:
        """Take in many events, without the work of making updates."""
        with self.in_bulk():
            for event in events:
                self.apply(from_dict(event) if isinstance(event, dict) else event)

    def in_bulk(self) -> AbstractContextManager[None]:
        """Within this block, give each kind of notice once, at the end, with a count of its matches."""
        return self._fold.teacher.in_bulk()

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Undo everything taken in within the block if it raises.

        Other threads wait until it ends. So do notices, `on_stale` and `on_close`.
        """
        with self._learned.transaction():
            self._fold.share()
            outer, self._transaction = self._transaction, Transaction()
            try:
                yield self._transaction
                if outer:
                    outer.stale += self._transaction.stale
            finally:
                self._transaction = outer
                self._fold.share()

    def copy(self) -> "Tracker":
        """Return a tracker with a model of its own, to try events out on. It has no callbacks or notices."""
        with self._learned.lock:
            twin = Tracker(self.model.copy(), scoring=self.scoring, markets=self.markets)
            twin._fold = self._fold.copy(twin._learned)
        twin._fold.teacher.quiet = True
        return twin

    def to_bytes(self) -> bytes:
        """Return everything needed to resume: the model, its settings, and the matches."""
        with self._learned.lock:
            return checkpoint.dumps(self._fold)

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "the checkpoint") -> "Tracker":
        """Return the tracker that `to_bytes` gave. An error calls it by `name`."""
        fold = checkpoint.loads(data, name)
        tracker = cls(Model(fold.learned), scoring=fold.scoring)
        tracker._fold = fold
        return tracker

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint. A crash or a full disk leaves any older file whole."""
        files.write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tracker":
        """Resume from a checkpoint, which gives the very same updates as an unbroken run."""
        return cls.from_bytes(files.read(path), str(path))

    def __reduce__(self) -> tuple[Callable[[bytes], "Tracker"], tuple[bytes], dict[str, bool]]:
        return Tracker.from_bytes, (self.to_bytes(),), {"markets": self.markets}

    def _report_departure(self, match: LiveMatch, stale: bool) -> None:
        later = self._learned.undo.after_success
        if stale and (self.on_stale or self._transaction):
            event = Clock(match=match.header.match, minute=0.0)
            update = replace(match.fold().update(event, markets=self.markets), status="stale")
            if self._transaction:
                self._transaction.stale.append(update)
            if self.on_stale:
                later(self.on_stale, update)
        if self.on_close:
            later(self.on_close, match)
        self._learned.undo.run_effects()
