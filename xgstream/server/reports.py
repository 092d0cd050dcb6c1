"""A match as a whole: its corrected timeline, its corrections and its outlook."""

import math
import zlib

from msgspec import Raw, Struct, json

from xgstream.events import Clock, Event, Match
from xgstream.match.cumulative import carried_on
from xgstream.match.live import LiveMatch
from xgstream.storage import files
from xgstream.updates import Band, Update

_FAN_MINUTES = range(3, 91, 3)
_CLOCKS_A_MINUTE = 2
_MOST_CORRECTIONS = 100


class Step(Struct):
    event: Event
    update: Update


class FanPoint(Struct):
    """Each side's chance of scoring between now and this minute, and its shifted curve carried on to then."""

    minute: float
    home: Band
    away: Band
    home_shifted: Band
    away_shifted: Band


class Report(Struct):
    match: Match
    steps: list[Step]  # as corrected, with at most two clock events a minute
    corrections: list[Update]  # the latest 100, in order of arrival
    fan: list[FanPoint]
    age: float | None  # seconds since its newest event was received; null once the match is closed


class Rendered(Struct):
    """What is costly to work out, already as JSON."""

    began: int  # the id of the match's first update
    match: bytes
    steps: list[tuple[bytes | None, bytes]]  # no event for a clock that reports leave out
    fan: bytes

    @classmethod
    def of(cls, match: LiveMatch, began: int, every_clock: bool = True) -> "Rendered":
        """Dashboards ask for a report after each update, so it must stay small however often clocks come."""
        state, match = match.state, match.copy()
        playing = not state.end and state.now.period <= 2
        minutes = [minute for minute in _FAN_MINUTES if playing and (1 + (minute > 45), minute) > state.now]
        now, fan = state.update(match.header), []
        for minute in minutes:
            home, away = state.scoring_by(minute)
            fan.append(FanPoint(minute, home, away, carried_on(now.home, home), carried_on(now.away, away)))

        last_of_each = {(it[0], math.ceil(it[1] * _CLOCKS_A_MINUTE)): it for it in match.log.clocks}.values()
        reported = {clock[:2] for clock in last_of_each}
        if not every_clock:
            match.log.clocks = list(last_of_each)
        steps = []
        for event, update in match.steps():
            left_out = isinstance(event, Clock) and (event.period, event.minute) not in reported
            steps.append((None if left_out else json.encode(event), json.encode(update)))
        return cls(began, json.encode(match.header), steps, json.encode(fan))

    def to_bytes(self) -> bytes:
        return _PACKED.dumps(zlib.compress(_REPORT.dumps(self), 1))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Rendered":
        name = "the archive"
        return _REPORT.loads(zlib.decompress(_PACKED.loads(data, name)), name)

    def timeline(self) -> bytes:
        return json.encode([Raw(update) for _, update in self.steps])

    def report(self, sent: list[bytes], age: float | None) -> bytes:
        """Return a `Report` as JSON, given the match's updates as they were sent."""
        # Inside a name the quotes would be escaped, so this finds only the field.
        corrections = [data for data in sent if b',"corrected":true' in data][-_MOST_CORRECTIONS:]
        steps = [{"event": Raw(event), "update": Raw(update)} for event, update in self.steps if event]
        parts = Raw(self.match), steps, list(map(Raw, corrections)), Raw(self.fan), age
        return json.encode(dict(zip(Report.__struct_fields__, parts, strict=True)))


_REPORT, _PACKED = files.Format("report", Rendered), files.Format("match", bytes)
