"""A finished match's ESPN summary, as it would have read at any moment of the match."""

import re
from datetime import UTC, datetime
from typing import Any

from xgstream.events import PERIOD_ENDS, PERIOD_STARTS, SHOOT_OUT
from xgstream.feeds.moments import When
from xgstream.feeds.providers.espn_commentary import moment

Json = dict[str, Any]

_BEFORE: When = 0, 0.0
_SCHEDULED = {"displayClock": "0'", "type": {"id": "1", "name": "STATUS_SCHEDULED", "state": "pre"}}
_IN_PLAY = {"id": "2", "name": "STATUS_IN_PROGRESS", "state": "in", "completed": False}
_HALF_TIME = {"id": "23", "name": "STATUS_HALFTIME", "state": "in", "completed": False}
_REVIEW_MINUTES = 2.0


class Playback:
    """Kicks off at the Unix time `starts`, and then plays `speed` minutes of the match each minute.

    With `false_goal`, the match's first saved shot is reported as a goal for two minutes.
    """

    def __init__(
        self,
        summary: Json,
        starts: float,
        *,
        speed: float = 1.0,
        half_time: float = 15.0,
        false_goal: bool = False,
    ) -> None:
        self.id, self.league = str(summary["header"]["id"]), summary["header"]["league"]["slug"]
        self.starts, self._speed, self._half_time, self._summary = starts, speed, half_time, summary
        self._game = summary["header"]["competitions"][0]
        self._lines, self._listed = (_timed(summary.get(key) or []) for key in ("commentary", "keyEvents"))
        moments = [when for when, _ in self._lines + self._listed]
        periods = (1, 2, 3, 4) if any(period in (3, 4) for period, _ in moments) else (1, 2)
        self._whistles = {
            period: max([PERIOD_ENDS[period], *(minute + 0.5 for at, minute in moments if at == period)])
            for period in periods
        }
        saves = (
            it for it in self._lines if it[1].get("text", "").startswith("Attempt saved") and "play" in it[1]
        )
        self._false_goal = next(saves, None) if false_goal else None

    def time_of(self, when: When) -> float:
        """Return the Unix time at which the match clock reaches this moment."""
        period, minute = when
        earlier = sum(end - PERIOD_STARTS[at] for at, end in self._whistles.items() if at < period)
        minutes = earlier + self._half_time * (period > 1) + minute - PERIOD_STARTS[period]
        return self.starts + 60 * minutes / self._speed

    def goal_times(self) -> list[float]:
        return [self.time_of(when) for when, event in self._listed if _is_goal(when, event)]

    def moment_at(self, now: float) -> When | None:
        """Return the match clock, which stands still at half-time, or None once the match is over."""
        if now < self.starts:
            return _BEFORE
        for period, whistle in self._whistles.items():
            if now < self.time_of((period + 1, PERIOD_STARTS[period + 1])):
                played = (now - self.time_of((period, PERIOD_STARTS[period]))) * self._speed / 60
                return period, min(PERIOD_STARTS[period] + played, whistle)
        return None

    def summary(self, when: When | None) -> Json:
        """Return the summary at this moment of the match clock, or after the match for None."""
        game = self._game | {"date": f"{datetime.fromtimestamp(self.starts, UTC):%Y-%m-%dT%H:%M:%SZ}"}
        if when is None:
            return self._summary | {"header": self._summary["header"] | {"competitions": [game]}}
        lines = [line for at, line in self._lines if at <= when]
        listed = [event for at, event in self._listed if at <= when]
        goals = [event for at, event in self._listed if at <= when and _is_goal(at, event)]
        if self._false_goal:
            (period, minute), saved = self._false_goal
            if (period, minute) <= when < (period, minute + _REVIEW_MINUTES):
                scored = saved | {"text": saved["text"].replace("Attempt saved.", "Goal! 0.")}
                lines = [scored if line is saved else line for line in lines]
                goals.append(saved["play"] | {"scoringPlay": True})
                listed.append(goals[-1])
        teams = [_with_goals(team, goals) for team in game["competitors"]]
        game |= {"status": self._status(when), "competitors": teams, "details": goals}
        header = self._summary["header"] | {"competitions": [game]}
        return self._summary | {"header": header, "commentary": lines, "keyEvents": listed, "boxscore": {}}

    def scoreboard_entry(self, when: When | None) -> Json:
        header = self.summary(when)["header"]
        return {
            "id": self.id,
            "date": header["competitions"][0]["date"],
            "competitions": header["competitions"],
        }

    def _status(self, when: When) -> Json:
        if when == _BEFORE:
            return _SCHEDULED
        kind = _HALF_TIME if when == (1, self._whistles[1]) else _IN_PLAY
        return {"displayClock": display_clock(when), "period": when[0], "type": kind}


def display_clock(when: When) -> str:
    """Return a moment as ESPN shows it, such as 45'+2'."""
    minute, end = int(when[1]) + 1, int(PERIOD_ENDS[when[0]])
    return f"{minute}'" if minute <= end else f"{end}'+{minute - end}'"


def _timed(items: list[Json]) -> list[tuple[When, Json]]:
    """Give each line or key event its moment. One with no clock has that of the one before."""
    timed, when = [], _BEFORE
    for item in items:
        clock, period = (
            item.get("time") or item.get("clock") or {},
            item.get("play", item).get("period") or {},
        )
        if item.get("text", "").startswith("Penalty Shootout begins") or item.get("shootout"):
            when = SHOOT_OUT, 0.0
        elif re.search(r"\d", clock.get("displayValue") or "") and when[0] != SHOOT_OUT:
            when = moment(clock, period.get("number"))
        timed.append((when, item))
    return timed


def _is_goal(when: When, event: Json) -> bool:
    return bool(event.get("scoringPlay")) and when[0] != SHOOT_OUT


def _with_goals(competitor: Json, goals: list[Json]) -> Json:
    """Return a side as it stands, without what only the end of the match tells."""
    score = sum(goal["team"]["displayName"] == competitor["team"]["displayName"] for goal in goals)
    return {key: competitor[key] for key in ("homeAway", "team")} | {"score": str(score)}
