"""Simulated matches that play for ever, so that there is something to look at."""

import asyncio
import itertools
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from xgstream import simulate
from xgstream.events import Clock, Event, Match, Play, Retract, Shot
from xgstream.feeds import Record
from xgstream.feeds.jsonl import encode
from xgstream.server.intake import Intake

_PITCHES = 5
_TICK_SECONDS = 1.0
_MINUTES_A_TICK = 0.5
_PLAYED_ALREADY = 2  # on each pitch
_RULED_OUT_SHARE = 0.02  # of misses, first reported as goals
_COLOURS = ("#c8102e", "#6cabdd", "#0b8a47", "#f5c400", "#5f2c91", "#f36c21", "#1554b8")
_KITS = dict(zip(simulate.TEAMS, itertools.cycle(_COLOURS)))


def in_kit(match: Match) -> Match:
    """Give a simulated match its teams' colours."""
    return replace(match, home_colour=_KITS[match.home], away_colour=_KITS[match.away])


def _fixtures(pitch: int) -> Iterator[Record]:
    """Each pitch has a league of its own, so no team plays two matches at once."""
    teams = simulate.TEAMS[pitch::_PITCHES]
    for seed in itertools.count(pitch, _PITCHES):
        for record in simulate.league(teams=teams, seed=seed, competition=f"Simulated League {pitch + 1}"):
            yield Record(in_kit(replace(record.match, kickoff=None, season=None)), record.events)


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
    random = np.random.default_rng(0)
    events: list[Event] = []
    feeds: list[Iterator[list[Event]]] = []
    for pitch in range(_PITCHES):
        fixtures = _fixtures(pitch)
        for record in itertools.islice(fixtures, _PLAYED_ALREADY):
            events += [record.match, *record.events()]
        feeds.append(tick for record in fixtures for tick in _ticks(record, random))
    for pitch, feed in enumerate(feeds):
        head_start = int((8 + 70 * pitch / (_PITCHES - 1)) / _MINUTES_A_TICK)
        events += itertools.chain(*itertools.islice(feed, head_start))
    await intake.post(b"".join(map(encode, events)))
    return feeds


async def play(intake: Intake, feeds: list[Iterator[list[Event]]]) -> None:
    while True:
        await asyncio.sleep(_TICK_SECONDS)
        await intake.post(b"".join(encode(event) for feed in feeds for event in next(feed)))
