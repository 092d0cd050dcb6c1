"""Made-up matches, as the JSON of their events."""

import json

from xgstream import Tracker
from xgstream.feeds.jsonl import parse_line
from xgstream.timeline import Timeline


def shot(period, minute, team="home", goal=False, **more):
    place = {} if more.get("located") is False else {"x": 95, "y": 30}
    when = {"id": f"{period}-{minute}", "period": period, "minute": minute}
    return {"type": "shot", **when, "team": team, "goal": goal, **place, **more}


def play(type, period, minute, team):
    return {"type": type, "id": f"{type}-{minute}", "period": period, "minute": minute, "team": team}


def clock(period, minute):
    return {"type": "clock", "period": period, "minute": minute}


def end(**stated):
    return {"type": "end", **stated}


def feed(*events, match="m", **header):
    header = {"type": "match", "home": "Northbridge", "away": "Eastvale", **header}
    return [{"match": match, **event} for event in (header, *events)]


def lines(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def timeline(*events, **header):
    tracker = Tracker()
    for line in lines(feed(*events, **header)).splitlines():
        tracker.apply(parse_line(line))
    return Timeline(tracker[header.get("match", "m")])


SHOOT_OUT = (
    shot(1, 20, goal=True),
    shot(2, 93, "away", goal=True),
    shot(3, 92),
    shot(4, 121, "away"),
    shot(5, 120.1, goal=True),
    shot(5, 120.2, "away"),
    end(),
)
