"""Simulated matches that play for ever, so that there is something to look at."""

import asyncio
import itertools
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from xgstream import simulate
from xgstream.events import Clock, Event, Play, Retract, Shot
from xgstream.feeds import Record
from xgstream.feeds.jsonl import encode
from xgstream.server.intake import Intake

_TEAMS = simulate.TEAMS[:12]
_PITCHES = 5
_TICK_SECONDS = 1.0
_MINUTES_A_TICK = 0.5
_PLAYED_ALREADY = 12
_RULED_OUT_SHARE = 0.02  # of misses, first reported as goals


def _fixtures() -> Iterator[Record]:
    for season in itertools.count():
        for record in simulate.league(teams=_TEAMS, seed=season):
            # Undated, since they overlap here as no calendar would have them.
            yield Record(replace(record.match, kickoff=None, season=None), record.events)


def _ticks(record: Record, random: np.random.Generator) -> Iterator[list[Event]]:
    """Yield what a live feed of the match would send at each tick, with the odd goal ruled out."""
    id, period, minute = record.match.match, 1, 0.0
    due: list[Event] = [record.match]
    for event in record.events():
        if isinstance(event, Play | Clock):
            if event.period > period:
                period, minute = event.period, 45.0
            while minute + _MINUTES_A_TICK < event.minute:
                minute += _MINUTES_A_TICK
                yield [*due, Clock(match=id, period=period, minute=minute)]
                due = []
        if isinstance(event, Shot) and event.id and not event.goal and random.random() < _RULED_OUT_SHARE:
            yield [*due, replace(event, goal=True)]
            yield from ([], [], [])
            due = [Retract(match=id, id=event.id)]
        else:
            due.append(event)
    yield due


async def start(intake: Intake) -> list[Iterator[list[Event]]]:
    """Post some finished matches, and return a feed for each pitch, at different stages of play."""
    fixtures, random = _fixtures(), np.random.default_rng(0)
    events: list[Event] = []
    for record in itertools.islice(fixtures, _PLAYED_ALREADY):
        events += [record.match, *record.events()]
    feeds = [(tick for record in fixtures for tick in _ticks(record, random)) for _ in range(_PITCHES)]
    for pitch, feed in enumerate(feeds):
        head_start = int((8 + 70 * pitch / (_PITCHES - 1)) / _MINUTES_A_TICK)
        events += itertools.chain(*itertools.islice(feed, head_start))
    await intake.post(b"".join(map(encode, events)))
    return list(feeds)


async def play(intake: Intake, feeds: list[Iterator[list[Event]]]) -> None:
    while True:
        await asyncio.sleep(_TICK_SECONDS)
        await intake.post(b"".join(encode(event) for feed in feeds for event in next(feed)))
