"""Simulated matches on a stand-in, and a match day that follows them within this process."""

import json
import time
from contextlib import contextmanager

from xgstream import simulate
from xgstream.events import SIDES, Shot, is_goal
from xgstream.matchday import providers
from xgstream.matchday.following import MatchDay, Plan
from xgstream.matchday.stand_in import Playback, simulated
from xgstream.server.options import Options
from xgstream.server.running import in_background
from xgstream.tracking.tracker import Tracker
from xgstream.web.client import Client

RECORDS = simulate.league()[:12]
LEAGUE = simulated.LEAGUE


def playback(number, starts_in=0.0, seconds=2.0, **options):
    """Return a match that kicks off in so many seconds, and takes about so many."""
    summary = simulated.summary(RECORDS[number])
    return Playback(summary, time.time() + starts_in, speed=6600 / seconds, **options)


def totals(number):
    """Return each side's goals and shots, from the simulation itself."""
    plays = [it for it in RECORDS[number].events() if hasattr(it, "team")]
    sides = ([it for it in plays if it.team == side] for side in SIDES)
    return [(sum(map(is_goal, side)), sum(isinstance(it, Shot) for it in side)) for side in sides]


def final(updates, match):
    *_, update = (it for it in updates if it["match"] == match.id)
    assert update["status"] == "finished"
    return [(update[side]["goals"], update[side]["shots"]) for side in SIDES]


@contextmanager
def server_in(folder, **options):
    with in_background(
        Options(store=str(folder / "store.db"), origin=Tracker(), **options), listen=False
    ) as server:
        yield server


def following(server, url, leagues=(LEAGUE,), provider="espn", said=None, client=None, **plan):
    """Yield the updates of a match day."""
    plan = Plan(
        provider=providers.named(provider), leagues=leagues, host=url, **{"poll": 0.1, "linger": 0} | plan
    )
    with client or Client(timeout=1) as asking:
        yield from map(
            json.loads, MatchDay(plan, asking, server, ([] if said is None else said).append).updates()
        )
