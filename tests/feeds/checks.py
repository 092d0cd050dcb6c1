"""Short ways to ask what a reader made of something."""

import json

from xgstream.events import SIDES, Play, Shot, is_goal
from xgstream.feeds import parse_snapshot


def snapshot(*documents):
    """Return the one match in payloads, given as bytes or as JSON values."""
    payloads = [d if isinstance(d, bytes) else json.dumps(d).encode() for d in documents]
    [record] = parse_snapshot(payloads, "feed")
    return record


def of_kind(record, kind):
    return [event for event in record.events() if isinstance(event, kind)]


def goals(record):
    return tuple(sum(is_goal(play) and play.team == side for play in of_kind(record, Play)) for side in SIDES)


def shots(record):
    return tuple(
        sum(shot.period < 5 and shot.team == side for shot in of_kind(record, Shot)) for side in SIDES
    )
