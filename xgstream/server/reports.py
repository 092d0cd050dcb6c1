"""A match as a whole: its corrected timeline, its corrections and its outlook."""

import itertools
import math
import zlib
from collections.abc import Sequence

from msgspec import Raw, Struct, json

from xgstream.events import PERIOD_ENDS, PERIOD_STARTS, Clock, Event, LiveOdds, Match
from xgstream.match.cumulative import carried_on
from xgstream.match.live import LiveMatch
from xgstream.match.log import MatchLog
from xgstream.server.amendments import Amendment, Correction, PlayChange, amendments, play_changes
from xgstream.storage import files
from xgstream.updates import Band, Deserved, Result, Sides, Update

_GRID_MINUTES = 3  # between the points of the fan, and between forecasts in a quiet spell
_CLOCKS_A_MINUTE = 2

_Moment = tuple[int, float]  # period and minute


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


class Interim(Struct):
    """The forecast during a spell with no events, which time alone moves."""

    step: int  # the index of the step that it follows
    period: int
    minute: float
    result: Result
    qualify: Sides | None


class Report(Struct):
    match: Match
    steps: list[Step]  # as corrected, with clock and odds events thinned to two a minute
    corrections: list[Update]  # the latest 100, in order of arrival
    fan: list[FanPoint]
    age: float | None  # seconds since its newest event was received; null once the match is closed
    amendments: list[Amendment]  # what those corrections did
    interim: list[Interim]
    deserved: Deserved | None  # from the shots so far


class Rendered(Struct):
    """What is costly to work out, already as JSON. Version 0.1 stored the first four fields alone."""

    began: int  # the id of the match's first update
    match: bytes
    steps: list[tuple[bytes | None, bytes]]  # no event for a step that reports leave out
    fan: bytes
    interim: bytes = b"[]"
    deserved: Deserved | None = None
    changes: list[PlayChange] = []

    @classmethod
    def of(cls, match: LiveMatch, began: int, every_clock: bool = True) -> "Rendered":
        """Render a match. Without `every_clock` it is quicker, and serves for a report but not a timeline."""
        state, thinned, quiet = match.fold(), _thinned(match.log), _quiet_moments(match)
        reported = {Clock: {it[:2] for it in thinned.clocks}, LiveOdds: {it[:2] for it, _ in thinned.prices}}
        padded = match.copy()
        padded.log = padded.log if every_clock else thinned
        padded.log.clocks = sorted([*padded.log.clocks, *((*moment, 0) for moment in quiet)])

        steps: list[tuple[bytes | None, bytes]] = []
        interim, last_reported = [], -1
        for event, update in padded.steps():
            moment = update.period, update.minute
            if isinstance(event, Clock) and moment in quiet:
                interim.append(Interim(last_reported, *moment, update.result, update.qualify))
            elif isinstance(event, Clock | LiveOdds) and moment not in reported[type(event)]:
                steps.append((None, json.encode(update)))
            else:
                steps.append((json.encode(event), json.encode(update)))
                last_reported += 1
        header, fan = json.encode(match.header), json.encode(_fan(match))
        return cls(began, header, steps, fan, json.encode(interim), state.deserved(), play_changes(match.log))

    def to_bytes(self) -> bytes:
        return _PACKED.dumps(zlib.compress(_REPORT.dumps(self), 1))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Rendered":
        name = "the archive"
        return _REPORT.loads(zlib.decompress(_PACKED.loads(data, name)), name)

    def timeline(self) -> bytes:
        return json.encode([Raw(update) for _, update in self.steps])

    def report(self, corrections: Sequence[Correction] = (), age: float | None = None) -> bytes:
        """Return a `Report` as JSON."""
        steps = [{"event": Raw(event), "update": Raw(update)} for event, update in self.steps if event]
        return json.encode(
            {
                "match": Raw(self.match),
                "steps": steps,
                "corrections": [Raw(correction.update) for correction in corrections],
                "fan": Raw(self.fan),
                "age": age,
                "amendments": amendments(corrections, self.changes),
                "interim": Raw(self.interim),
                "deserved": self.deserved,
            }
        )


def _thinned(log: MatchLog) -> MatchLog:
    """Keep the last clock and odds of each half minute, and each clock that states something new."""

    def slot(period: int, minute: float) -> tuple[int, int]:
        return period, math.ceil(minute * _CLOCKS_A_MINUTE)

    def stated(place: tuple[int, float, int]) -> object:
        clock = log.statements[place[2]]
        return clock.score, clock.shots, clock.added

    last = {(slot(*place[:2]), place[2] in log.statements): place for place in log.clocks}
    statements = (place for place in log.clocks if place[2] in log.statements)
    news = (next(repeats) for _, repeats in itertools.groupby(statements, stated))
    thinned = log.copy()
    thinned.clocks = sorted({*last.values(), *news})
    thinned.prices = list({slot(*price[0][:2]): price for price in log.prices}.values())
    return thinned


def _quiet_moments(match: LiveMatch) -> set[_Moment]:
    """Return the moments on a grid, among those played, that have no event just before them."""
    state = match.fold()
    if not state.events:
        return set()
    busy = {(it.period, _GRID_MINUTES * math.ceil(it.minute / _GRID_MINUTES)) for it in state.events}
    periods = (1, 2, 3, 4) if state.tally.extra_time else (1, 2)
    grid = {
        (period, float(minute + _GRID_MINUTES))
        for period in periods
        for minute in range(int(PERIOD_STARTS[period]), int(PERIOD_ENDS[period]), _GRID_MINUTES)
    }
    return {moment for moment in grid if moment not in busy and (state.complete or moment < state.now)}


def _fan(match: LiveMatch) -> list[FanPoint]:
    state, fan = match.fold(), []
    now = state.update(match.header)
    for minute in range(_GRID_MINUTES, 91, _GRID_MINUTES):
        if not state.end and (1 + (minute > 45), minute) > state.now:
            home, away = state.scoring_by(minute)
            fan.append(FanPoint(minute, home, away, carried_on(now.home, home), carried_on(now.away, away)))
    return fan


_REPORT, _PACKED = files.Format("report", Rendered), files.Format("match", bytes)
