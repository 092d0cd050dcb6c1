"""Events in, updates out: the one fold behind replay, live tracking, learning and evaluation."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, get_args

from msgspec.structs import replace

from xgstream.errors import InputError, LimitError, notify
from xgstream.events import Event, Match
from xgstream.feeds.jsonl import from_dict
from xgstream.match.cumulative import ScoringMethod
from xgstream.match.live import LiveMatch
from xgstream.match.log import Change, MatchLog
from xgstream.match.rates import Rates
from xgstream.model import Model
from xgstream.storage import files
from xgstream.teams.evidence import SECONDS_A_DAY, Fixture
from xgstream.teams.history import Entry, History
from xgstream.tracking import checkpoint
from xgstream.tracking.checkpoint import Followed, TrackingStatus
from xgstream.tracking.closed import ClosedMatches
from xgstream.tracking.correction_window import CORRECTION_DAYS, FeedTime
from xgstream.updates import Update

MAX_OPEN_MATCHES = 2000
_STARTS_BETWEEN_SWEEPS, _STARTS_BETWEEN_TRIMS = 64, 500
_MOST_DEFERRED = 128


class Tracker:
    """Follows any number of interleaved matches, and teaches each to `model` as it ends.

    `on_close` is given each match as it leaves memory, once it can no longer be corrected.
    """

    def __init__(
        self,
        model: Model | None = None,
        *,
        scoring: ScoringMethod = "quadrature",
        on_close: Callable[[LiveMatch], object] | None = None,
    ) -> None:
        if scoring not in get_args(ScoringMethod):
            raise InputError(
                f"scoring is {scoring!r}, but must be one of {', '.join(get_args(ScoringMethod))}"
            )
        self.model, self.scoring, self.on_close = model or Model.bundled(), scoring, on_close
        self.model.settle(correctable=())  # a model has one tracker at a time
        self._followed: Followed = {}
        self._closed = ClosedMatches()
        self._time = FeedTime()
        self._rated: set[str] = set()  # teams that the model is known to have met
        # In a transaction: the dictionary it began with, and what that held for each match since copied.
        self._shared: Followed | None = None
        self._originals: dict[str, tuple[LiveMatch, TrackingStatus] | None] | None = None
        self._effects: list[Callable[[], object]] = []  # held back until it succeeds
        self._gathered: dict[str, list[str]] | None = None  # notices by kind, while learning in bulk

    @property
    def matches(self) -> dict[str, LiveMatch]:
        """The matches in memory by id: announced, in play, or finished but still correctable."""
        return {id: match for id, (match, _) in self._followed.items()}

    def __getitem__(self, match: str) -> LiveMatch:
        return self._followed[match][0]

    def __contains__(self, match: str) -> bool:
        return match in self._followed

    def update(self, event: Event | dict[str, Any]) -> Update | None:
        """Take in an event, or its JSON as a dict, and return its update, or None if it changed nothing."""
        if isinstance(event, dict):
            event = from_dict(event)
        change = self.apply(event)
        if not change:
            return None
        return self[event.match].state.update(event, change is Change.CORRECTED)

    def learn(self, events: Iterable[Event | dict[str, Any]]) -> None:
        """Take in many events, without the work of making updates."""
        with self.in_bulk():
            for event in events:
                self.apply(from_dict(event) if isinstance(event, dict) else event)

    @contextmanager
    def in_bulk(self, *, repeats: bool = True) -> Iterator[None]:
        """Give each kind of notice once, at the end, with a count of the other matches that it fits.

        Without `repeats` no closed match's events will come again, so they are not kept to be recognised.
        """
        gathered, before = defaultdict[str, list[str]](list), self.model.shots
        self._gathered, self._closed.keeps_logs = gathered, repeats
        try:
            yield
        finally:
            self._gathered, self._closed.keeps_logs = None, True
        for first, *others in gathered.values():
            notify(first + (f"; so too in {len(others):,} more" if others else ""))
        for name in self.model.shots.untaught_features() if self.model.shots is not before else ():
            notify(f"the feature {name!r} is missing or 0 in every shot's `extra`, so it has no effect")

    def apply(self, event: Event) -> Change:
        """Take in an event. One that is refused changes nothing."""
        if type(event) is Match and self._is_new(event):
            return self._open(event)
        followed = self._correctable(event)
        if followed is None:
            return Change.NONE
        match, standing = followed
        change = match.apply(event)
        if change:
            if type(event) is Match:
                self._restart(match, standing)
            elif not standing.started:
                self._start(match, standing)
            if match.log.end:
                self._teach(match, standing)
        return change

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Undo everything taken in within the block if it raises."""
        model, settled, followed = self.model, len(self.model.settled), self._followed
        before = self._time, model.shots, model.history.copy(), model.settled_date
        originals = self._originals = {}
        self._shared = followed
        self._closed.begin()
        try:
            yield
        except BaseException:
            self._time, model.shots, model.history, model.settled_date = before
            self._followed = followed
            followed.update((id, original) for id, original in originals.items() if original)
            self._closed.end(keep=False)
            model.settled.truncate(settled)
            raise
        else:
            self._closed.end(keep=True)
        finally:
            effects, self._effects, self._originals, self._shared = self._effects, [], None, None
        for effect in effects:
            effect()

    def to_bytes(self) -> bytes:
        """Return everything needed to resume, matches in play included."""
        return checkpoint.dumps(self.model, self.scoring, self._followed, self._closed, self._time)

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "the checkpoint") -> "Tracker":
        model, entries, scoring, followed, closed, time = checkpoint.loads(data, name)
        tracker = cls(model, scoring=scoring)
        model.history = History(model.history.settled, entries)
        tracker._followed, tracker._closed, tracker._time = followed, closed, time
        return tracker

    def save(self, path: str | os.PathLike[str]) -> None:
        files.write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tracker":
        return cls.from_bytes(files.read(path), str(path))

    def _correctable(self, event: Event) -> tuple[LiveMatch, TrackingStatus] | None:
        """Return the event's match, ours to change, or None if it is closed and the event a mere repeat."""
        id = event.match
        if id in self._followed:
            match, standing = self._followed[id]
            if not (match.log.end and self._time.seems_to_have_left(standing.since, standing.day)):
                if self._originals is not None and id not in self._originals:
                    self._originals[id] = self._followed[id] if self._followed is self._shared else None
                    self._followed[id] = match.copy(), replace(standing)
                return self._followed[id]
        elif self._closed.key(id) is None:
            raise InputError(f"match {id!r} is unknown: its `match` event must come first")
        log = self[id].log.copy() if id in self else self._closed.log(id)
        if log and not log.apply(event):
            return None
        raise InputError(f"match {id!r} is closed: corrections are taken for {CORRECTION_DAYS} days only")

    def _is_new(self, header: Match) -> bool:
        """Whether a header opens a match. Providers use ids again, so even a known one may."""
        _, key = self.model.identify(header)  # which refuses a team that plays itself
        if header.match not in self._followed:
            return self._closed.key(header.match) != key
        old = self[header.match]
        return old.log.end is not None and header.is_other_than(old.header)

    def _restart(self, match: LiveMatch, standing: TrackingStatus) -> None:
        """Its header has changed: work its starting point out again, from the teams as they then stood."""
        model, header = self.model, match.log.header
        strengths = model.history.before(standing.since.ends) if standing.started else None
        match.start_from(match.shots, model.rates(header, strengths))
        day = model.fixture(header).day
        standing.day, self._time = _end_day(header, day), self._time.redated(header.match, day)

    def _open(self, header: Match) -> Change:
        everything = self._followed.values()
        if (
            len(everything) >= MAX_OPEN_MATCHES
            and sum(not other.log.end for other, _ in everything) >= MAX_OPEN_MATCHES
        ):
            raise LimitError(f"{MAX_OPEN_MATCHES:,} matches are open, which is the limit: end some first")
        if header.match in self._followed:
            self._close([header.match])
        fixture, _ = self.model.identify(header)
        if not self._rated.issuperset(fixture.keys):
            self._note_newcomers(header, fixture)
        match = LiveMatch(MatchLog(header), self.model.shots.released(), self._rates(header), self.scoring)
        self._rearranging()[header.match] = match, TrackingStatus(self._time, _end_day(header, fixture.day))
        return Change.ADDED

    def _note_newcomers(self, header: Match, fixture: Fixture) -> None:
        for key, name in zip(fixture.keys, fixture.names, strict=True):
            if self.model.strengths.knows(key):
                self._later(self._rated.add, key)
            elif twin := self.model.lookalike(name, header):
                self._later(
                    notify, f"{name!r} is taken as a new team; if it is {twin!r}, say so with --aliases"
                )

    def _rates(self, header: Match) -> Rates:
        """A starting point that is put off keeps the teams' matrices alive, so only so many may be."""
        return self.model.rates(header, deferred=len(self._followed) < _MOST_DEFERRED)

    def _start(self, match: LiveMatch, standing: TrackingStatus) -> None:
        """Play has begun: the match takes the model as it stands, and the feed has moved on."""
        model, before = self.model, self._time
        model.shots = model.shots.drifted()
        announced_just_now = standing.since == before
        match.start_from(model.shots, match.rates if announced_just_now else self._rates(match.log.header))
        standing.started, standing.since = True, before
        self._time = now = before.after_start(match.log.header.match, model.identify(match.log.header)[0].day)
        if now.day != before.day or now.starts % _STARTS_BETWEEN_SWEEPS == 0:
            others = self._followed.items()
            if left := [id for id, (_, it) in others if now.has_left(it.since, it.day, it.ended is not None)]:
                self._close(left)
        if now.starts % _STARTS_BETWEEN_TRIMS == 0:
            self._later(ClosedMatches.trim, self._closed)

    def _teach(self, match: LiveMatch, standing: TrackingStatus) -> None:
        """Put a finished match into the model, in place of what it taught before."""
        model, header, state = self.model, match.log.header, match.state
        if standing.taught:
            key, factors = standing.taught
            model.shots, standing.taught = model.shots.forget(factors), None
            model.history.remove(key)
        first = standing.ended is None
        standing.ended = self._time.ends if standing.ended is None else standing.ended
        self._time = self._time.after_end(first)
        match.shots = match.shots.released()

        (fixture, key), end = model.identify(header), match.log.end
        if end and not end.abandoned and not model.holds(key):
            factors = state.reading.filtered.factors
            model.shots, standing.taught = model.shots.learn(factors), (key, factors)
            rank = standing.since.ends, fixture.day or 0.0, key
            model.history.add(Entry(rank, standing.ended, state.evidence(fixture)))

        if (
            state.reading.plays
            and state.goals != (counted := state.reading.course.goals)
            and not standing.gap_reported
        ):
            standing.gap_reported = True
            gap = (
                f"{header.title} ({header.match}): the events add up to {counted[0]}–{counted[1]}, "
                f"so the stated score of {state.goals[0]}–{state.goals[1]} is used"
            )
            self._tell("score", gap)

    def _close(self, ids: list[str]) -> None:
        for id in ids:
            match, standing = self._rearranging().pop(id)
            if standing.started:
                self._closed.add(self.model.identify(match.log.header)[1], match.log)
            if standing.started and standing.ended is None:
                self._tell("open", f"{match.log.header.title} ({id}) never ended, so it is closed unlearned")
            if self.on_close:
                self._later(self.on_close, match)
        self.model.settle({other.taught[0] for _, other in self._followed.values() if other.taught})

    def _rearranging(self) -> Followed:
        """Return the matches for one to be added or dropped, which a transaction does on a copy."""
        if self._followed is self._shared:
            self._followed = dict(self._followed)
        return self._followed

    def _tell(self, kind: str, notice: str) -> None:
        self._later(notify if self._gathered is None else self._gathered[kind].append, notice)

    def _later(self, effect: Callable[..., object], argument: object) -> None:
        """Do now what cannot be undone, or in a transaction once it has succeeded."""
        if self._originals is None:
            effect(argument)
        else:
            self._effects.append(lambda: effect(argument))


def _end_day(header: Match, day: float | None) -> float | None:
    return (
        None
        if day is None
        else (round(day * SECONDS_A_DAY) + header.duration.total_seconds()) / SECONDS_A_DAY
    )
