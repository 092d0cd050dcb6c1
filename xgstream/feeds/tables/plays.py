"""A table's plays, held in some thirty bytes each until their match is asked for."""

from dataclasses import dataclass
from itertools import count
from math import isnan

import numpy as np
from msgspec.structs import replace

from xgstream.events import SIDES, End, Event, OwnGoal, RedCard, Shot, Tally
from xgstream.feeds.tables.table import Coded
from xgstream.feeds.tables.words import GOAL, RED_CARD

FIELDS = (
    "kind", "period", "minute", "away", "player", "x", "y", "body", "situation", "assist", "assisted",
    "provider_xg",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Plays:
    """Columns in playing order, match after match. An unknown number is NaN."""

    columns: list[Coded | np.ndarray]  # one for each of FIELDS
    ids: Coded | np.ndarray | None
    rare: dict[str, Coded]  # the fields of a Shot that few tables have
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
        columns = zip(ids, *[column[rows].tolist() for column in plays.columns], strict=False)
        events: list[Event] = [
            Shot(
                match=match, id=id, period=period, minute=minute, team=SIDES[away], player=player,
                x=None if isnan(x) else x, y=None if isnan(y) else y, located=not isnan(x), goal=kind == GOAL,
                body=body, situation=situation, assist=assist, assisted=assisted,
                provider_xg=None if isnan(xg) else xg,
            )
            if kind <= GOAL
            else (RedCard if kind == RED_CARD else OwnGoal)(
                match=match, id=id, period=period, minute=minute, team=SIDES[away], player=player
            )
            for id, kind, period, minute, away, player, x, y, body, situation, assist, assisted, xg in columns
        ]  # fmt: skip
        if plays.rare or plays.extra:
            events = [self._detailed(event, row) for row, event in enumerate(events, self.start)]
        return [*events, End(match=match, score=self.score)] if self.finished else events

    def _detailed(self, event: Event, row: int) -> Event:
        if not isinstance(event, Shot):
            return event
        extra = {
            name: float(column[row]) for name, column in self.plays.extra.items() if not isnan(column[row])
        }
        return replace(
            event, extra=extra or None, **{name: column[row] for name, column in self.plays.rare.items()}
        )
