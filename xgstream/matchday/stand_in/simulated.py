"""Simulated matches, written as ESPN's summaries."""

import time

from xgstream import simulate
from xgstream.events import (
    PITCH_LENGTH,
    PITCH_WIDTH,
    SIDES,
    Clock,
    Match,
    OwnGoal,
    Play,
    RedCard,
    Shot,
    is_goal,
)
from xgstream.feeds import Record
from xgstream.matchday.stand_in.playback import Json, Playback, display_clock

LEAGUE = "demo.1"
_FULL_TIME = {"id": "28", "name": "STATUS_FULL_TIME", "state": "post", "completed": True}
_BODY_WORDS = {"head": "header", "left_foot": "left footed shot", "other": "with an attempt"}
_ROUNDS_PLAYED = 8
_DEMO_SPEED, _DEMO_HALF_TIME = 20.0, 3.0
_DEMO_HEAD_STARTS = (110, 80, 62, 55, 38, 30, 12, -4, -30, -70)  # in minutes of play


def demo_day() -> list[Playback]:
    """Return a league's first rounds, and a round that is under way."""
    records, now, each = simulate.league(), time.time(), len(simulate.TEAMS) // 2
    days_ago = [7 * (_ROUNDS_PLAYED - at // each) for at in range(_ROUNDS_PLAYED * each)]
    starts = [now - 86_400 * days for days in days_ago] + [
        now - 60 * it / _DEMO_SPEED for it in _DEMO_HEAD_STARTS
    ]
    return [
        Playback(summary(record), start, speed=_DEMO_SPEED, half_time=_DEMO_HALF_TIME, false_goal=at % 4 == 2)
        for at, (record, start) in enumerate(zip(records, starts, strict=False))
    ]


def summary(record: Record, league: str = LEAGUE) -> Json:
    """Return a finished match's summary, with only what the reader and the stand-in use."""
    header, events = record.match, record.events()
    lines = [_line(header, it) for it in events if isinstance(it, Play | Clock)]
    goals = [line["play"] for line in lines if line["play"]["scoringPlay"]]
    teams = [
        {
            "homeAway": side,
            "team": _team(header, side),
            "score": str(sum(it["team"]["id"] == side for it in goals)),
        }
        for side in SIDES
    ]
    about = {
        "id": header.match.replace("-", "x"),
        "league": {"name": header.competition, "slug": league},
        "competitions": [{"status": {"type": _FULL_TIME}, "competitors": teams, "details": goals}],
    }
    return {"header": about, "commentary": lines, "keyEvents": goals}


def _team(header: Match, side: str) -> Json:
    return {"id": side, "displayName": getattr(header, side)}


def _line(header: Match, event: Play | Clock) -> Json:
    clock = {"value": round(60 * event.minute), "displayValue": display_clock((event.period, event.minute))}
    play: Json = {"period": {"number": event.period}, "clock": clock, "scoringPlay": False}
    if isinstance(event, Clock):
        return {"time": clock, "text": f"{('First', 'Second')[event.period - 1]} Half ends.", "play": play}
    play |= {"id": event.id, "team": _team(header, event.team), "scoringPlay": is_goal(event)}
    who = f"Number {2 + round(100 * event.minute) % 10} ({getattr(header, event.team)})"
    if isinstance(event, OwnGoal):
        text, play["ownGoal"] = "Own Goal.", True
    elif isinstance(event, RedCard):
        text = f"{who} is shown the red card."
    else:
        outcome = "Goal! 0." if event.goal else ("Attempt missed.", "Attempt saved.")[int(event.minute) % 2]
        text = f"{outcome} {who} {_how(event)}."
        play["fieldPositionX"] = round(100 * (event.x or 0) / PITCH_LENGTH, 1)
        play["fieldPositionY"] = round(100 * (event.y or 0) / PITCH_WIDTH, 1)
    return {"time": clock, "text": text, "play": play}


def _how(shot: Shot) -> str:
    return (
        "takes the penalty"
        if shot.situation == "penalty"
        else _BODY_WORDS.get(shot.body or "", "right footed shot")
    )
