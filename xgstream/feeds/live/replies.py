"""The payloads of one poll, as snapshots of its matches."""

import dataclasses
import re
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple

from xgstream.errors import InputError
from xgstream.events import End, Event, Match
from xgstream.feeds.documents import Document
from xgstream.feeds.live.lines import Arrival, Batch, Lines, starts_as
from xgstream.feeds.live.snapshot import Damage, Snapshot, snapshots_of
from xgstream.feeds.live.snapshots import Snapshots
from xgstream.feeds.loading import parse_snapshot
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.providers.faults import expecting
from xgstream.feeds.recognise import TABLE, recognise

_EMPTY_LIST = re.compile(rb'\s*(\{\s*"\w+"\s*:\s*)?\[\s*\]\s*\}?\s*')
_GIVE_NO_MINUTE = ("sofascore", "football_data")  # their readers have `running_clocks`


class Reading(NamedTuple):
    name: str
    matches: list[Snapshot]
    damage: Damage = Damage.NONE
    bad_lines: Sequence[Arrival] = ()  # those not in the last reading

    @property
    def is_over(self) -> bool:
        return bool(self.matches) and all(match.is_over for match in self.matches)

    def news(self, told: Snapshots) -> Batch:
        """Return what this poll adds to what has been told."""
        events = told.changes(self.matches, self.damage)
        return [*self.bad_lines, *(Arrival(self.name, event) for event in events)]


News = Reading | Batch  # what a source gives: matches as they now stand, or events as they are


class Replies:
    """Reads one source's replies, sparing the work if a reply is the same as the last.

    `now` gives the Unix time at which the reply was fetched.
    """

    def __init__(self, name: str, options: ReadOptions, now: Callable[[], float] = time.time) -> None:
        self._name, self._options, self._now = name, options, now
        self._payloads: Sequence[bytes] | None = None
        self._reading = Reading(name, [])
        self._clocked: list[tuple[str, Document]] = []
        self._reported: set[str] = set()

    def read(self, payloads: Sequence[bytes]) -> Reading:
        """Take in one poll, or raise InputError and change nothing."""
        bad_lines: Batch = []
        if payloads != self._payloads:
            are_ours = all(starts_as(payload) == "lines" for payload in payloads)
            reading = self._lines(payloads) if are_ours else self._files(payloads)
            bad_lines = [it for it in reading.bad_lines if f"{it.place}: {it.event}" not in self._reported]
            self._reported = {f"{place}: {error}" for place, error in reading.bad_lines}
            self._payloads, self._reading = payloads, reading
        return self._reading._replace(matches=self._with_running_clocks(), bad_lines=bad_lines)

    def _with_running_clocks(self) -> list[Snapshot]:
        clocks: dict[str, tuple[int, float]] = {}
        for reader, document in self._clocked:
            with expecting(document, "a match in play"):
                module = import_module(f"xgstream.feeds.providers.{reader}")
                clocks |= module.running_clocks(document, self._now())
        running = {id: (period, round(minute, 2)) for id, (period, minute) in clocks.items()}
        return [dataclasses.replace(it, running=running.get(it.header.match)) for it in self._reading.matches]

    def _files(self, payloads: Sequence[bytes]) -> Reading:
        documents = [Document.of(payload, self._name) for payload in payloads]
        readers = [recognise(document) for document in documents]
        if all(document.role == "shotmap" for document in documents):
            raise InputError(
                f"{self._name}: a list of shots says nothing of its match; add the match's event"
            )
        records = parse_snapshot(payloads, self._name, self._options)
        matches = [[record.match, *record.events()] for record in records]
        if readers[0] == TABLE:
            # A table is read as whole matches, but the last of a live one is still being logged.
            matches[-1] = [it for it in matches[-1] if not isinstance(it, End) or it.score]
        snapshots = [snapshot for events in matches for snapshot in snapshots_of(events)]
        self._clocked = [
            (it, doc) for it, doc in zip(readers, documents, strict=True) if it in _GIVE_NO_MINUTE
        ]
        is_hollow = any(map(_EMPTY_LIST.fullmatch, payloads))
        return Reading(self._name, snapshots, Damage.EMPTY_PART if is_hollow else Damage.NONE)

    def _lines(self, payloads: Sequence[bytes]) -> Reading:
        arrivals: Batch = []
        cut_off = False
        for payload in payloads:
            lines = Lines(self._name)
            arrivals += [arrival for batch in lines.feed(payload) for arrival in batch]
            cut_off |= any(lines.finish())
        matches: dict[str, list[Event]] = {
            it.match: [it] for _, it in arrivals[::-1] if isinstance(it, Match)
        }
        if not matches:
            raise InputError(f'{self._name}: has no line of type "match", so it is not a whole match')
        bad_lines: Batch = []
        for place, event in arrivals:
            if isinstance(event, InputError):
                bad_lines.append(Arrival(place, event))
            elif event.match in matches:
                matches[event.match].append(event)
            else:
                bad_lines.append(Arrival(place, InputError(f"match {event.match!r} has no `match` line")))
        snapshots: list[Snapshot] = []
        damage = Damage.LOST_LINES if cut_off or bad_lines else Damage.NONE
        for events in sorted(matches.values(), key=lambda it: getattr(it[0], "kickoff", None) or "undated"):
            try:
                snapshots += snapshots_of(events)
            except InputError as error:  # past a limit, which spoils this match alone
                bad_lines.append(Arrival(self._name, error.with_traceback(None)))
        return Reading(self._name, snapshots, damage, bad_lines)
