"""Made-up events, and a way to compare what comes of them."""

import msgspec
import numpy as np

from xgstream import Match, Shot, Tracker, simulate


def header(match="m", home="Northbridge", away="Eastvale", kickoff="2026-08-15T14:00:00Z", **more):
    return Match(match=match, home=home, away=away, kickoff=kickoff, **more)


def shot(id, minute, team="home", goal=False, match="m", **more):
    return Shot(match=match, id=id, minute=minute, team=team, goal=goal, **({"x": 93.0, "y": 30.0} | more))


def played(seed, match="m", **more):
    """A whole simulated match."""
    return [header(match, **more), *simulate.play(match, (0.5, 0.2), np.random.default_rng(seed))]


def follow(events, tracker=None):
    """Return the updates that the events give."""
    tracker = tracker or Tracker()
    return [update for event in events if (update := tracker.update(event))]


def numbers(value):
    """Every number in an update, or any other struct, in order."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    if isinstance(value, tuple | list):
        return [number for inner in value for number in numbers(inner)]
    if isinstance(value, np.ndarray):
        return value.ravel().tolist()
    return [value] if isinstance(value, int | float) and not isinstance(value, bool) else []


def state_of(update):
    """An update's numbers, less those that tell of the event behind it."""
    return numbers([update.period, update.minute, update.home, update.away, update.result])


def learned(model):
    """The shot posterior, and the forecast of a later meeting of each pair in the matches learned."""
    pairs = sorted({evidence.fixture.names for _, evidence in model.ratings.items()})
    forecasts = [model.predict(header("later", *pair, kickoff="2040-01-01")).result for pair in pairs[:20]]
    return np.array(numbers([model.shots.posterior, forecasts]))
