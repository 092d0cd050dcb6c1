"""Made-up feeds, and what the tracker alone makes of them."""

import itertools
import random
import threading
import time
from contextlib import suppress

import httpx
from msgspec import json
from msgspec.structs import replace

from tests.server.rig import body
from xgstream import simulate
from xgstream.events import End, Retract, Shot
from xgstream.feeds import Record
from xgstream.feeds.jsonl import parse_line
from xgstream.tracking.tracker import Tracker


def header(match, **more):
    return {"type": "match", "match": match, "home": "Northbridge", "away": "Eastvale", **more}


def shot(match, id="s1", **more):
    place = {"minute": 10, "team": "home", "x": 95, "y": 30, "goal": False}
    return {"type": "shot", "match": match, "id": id, **place, **more}


def own_goals(match, count):
    """Return plays that are quick to take in by the hundred."""
    return [
        {"type": "own_goal", "match": match, "id": str(id), "minute": 1, "team": "home"}
        for id in range(count)
    ]


def with_mistakes(record):
    """Return a match's events with shots moved, goals ruled out, and a correction after the end."""
    dice, events = random.Random(record.match.match), [record.match]
    for event in record.events():
        if isinstance(event, Shot) and dice.random() < 0.2:
            events.append(replace(event, x=80.0, goal=True, version=1))
            retraction = Retract(match=event.match, id=event.id, version=2)
            event = dice.choice([replace(event, version=2), retraction])
        events.append(event)
        if isinstance(event, End):
            events.append(replace(next(it for it in events if isinstance(it, Shot)), y=20.0, version=3))
    return events


def season(teams=4):
    """Return a double round robin, a round a week, so that most of its matches get closed."""
    return [it for record in simulate.league(teams=simulate.TEAMS[:teams]) for it in with_mistakes(record)]


def undated(seed):
    """Yield the events of one match after another, for ever."""
    for number in itertools.count():
        for record in simulate.league(teams=simulate.TEAMS[:4], seed=1000 * seed + number):
            yield from with_mistakes(Record(replace(record.match, kickoff=None), record.events))


def tracked(events, tracker=None):
    """Return the updates of these events, as JSON."""
    updates = map((tracker or Tracker()).update, map(parse_line, body(events).splitlines()))
    return [json.encode(update) for update in updates if update]


def of_match(updates, match):
    return [update for update in updates if json.decode(update)["match"] == match]


def take(messages, count):
    return [data for _, data in itertools.islice(messages, count)]


class Writer(threading.Thread):
    """Posts a few events at a time to any of the servers, and sends them again until it gets a 200."""

    def __init__(self, servers, seed):
        super().__init__(daemon=True)
        self.servers, self.dice, self.feed = servers, random.Random(seed), undated(seed)
        self.acknowledged, self.failures, self.wanted = [], 0, True
        self.start()

    def run(self):
        while self.wanted:
            events = list(itertools.islice(self.feed, self.dice.randint(1, 3)))
            while not self._delivered(events):
                self.failures += 1
                time.sleep(0.02)
            self.acknowledged += events

    def _delivered(self, events):
        with suppress(httpx.TransportError):
            reply = self.dice.choice(self.servers).post(events)
            assert reply.status_code in (200, 503), reply.text
            return reply.status_code == 200
        return False

    def finish(self):
        assert self.is_alive()
        self.wanted = False
        self.join(60)
        assert not self.is_alive()


class Viewer(threading.Thread):
    """Follows every match, and whenever it is cut off resumes at any of the servers."""

    def __init__(self, servers):
        super().__init__(daemon=True)
        self.servers, self.seen, self.wanted = servers, [], True
        self.start()

    def run(self):
        last, servers = 0, itertools.cycle(self.servers)
        while self.wanted:
            with suppress(httpx.HTTPError):
                for id, data in next(servers).watch("/stream", last):
                    self.seen.append(data)
                    last = id
            time.sleep(0.02)
