"""A table's plays, held in some thirty bytes each until their match is asked for."""

from dataclasses import dataclass
from itertools import count
from math import isnan

import numpy as np

from xgstream.events import SIDES, End, Event, OwnGoal, RedCard, Shot, Tally
from xgstream.feeds.tables.table import Coded
from xgstream.feeds.tables.words import GOAL, RED_CARD

FIELDS = (
    "kind", "period", "minute", "away", "player", "x", "y", "body", "situation", "assist", "assisted",
    "technique", "first_time", "under_pressure", "provider_xg",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Plays:
    """Columns in playing order, match after match. An unknown number is NaN."""

    columns: list[Coded | np.ndarray]  # one for each of FIELDS
    ids: Coded | np.ndarray | None
    extra: dict[str, np.ndarray]


@dataclass(frozen=True, slots=True)
class MatchPlays:
    """Call it for one match's events."""

    plays: Plays
    match: str
    start: int
    stop: int
    score: Tally | None
    finished: bool

    def __call__(self) -> list[Event]:
        plays, match, rows = self.plays, self.match, slice(self.start, self.stop)
        ids = map("s{}".format, count(1)) if plays.ids is None else map(str, plays.ids[rows].tolist())
        extra = {name: column[rows].tolist() for name, column in plays.extra.items()}
        events: list[Event] = []
        for (
            id, kind, period, minute, away, player, x, y, body, situation, assist, assisted, technique,
            first_time, under_pressure, xg,
        ) in zip(ids, *(column[rows].tolist() for column in plays.columns), strict=False):  # fmt: skip
            team = SIDES[away]
            if kind > GOAL:
                play = RedCard if kind == RED_CARD else OwnGoal
                events.append(
                    play(match=match, id=id, period=period, minute=minute, team=team, player=player)
                )
                continue
            located = not isnan(x)
            events.append(
                Shot(
                    match=match, id=id, period=period, minute=minute, team=team, player=player,
                    x=x if located else None, y=y if located else None, located=located, goal=kind == GOAL,
                    body=body, situation=situation, assist=assist, assisted=assisted, technique=technique,
                    first_time=first_time, under_pressure=under_pressure, provider_xg=None if isnan(xg) else xg,
                    extra=_known(extra, len(events)) if extra else None,
                )
            )  # fmt: skip
        if self.finished:
            events.append(End(match=match, score=self.score))
        return events


def _known(extra: dict[str, list[float]], row: int) -> dict[str, float] | None:
    return {name: column[row] for name, column in extra.items() if not isnan(column[row])} or None
