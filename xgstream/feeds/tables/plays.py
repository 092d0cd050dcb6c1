"""A table's plays, held in some forty bytes each until their match is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from math import isnan

import numpy as np
from msgspec.structs import replace

from xgstream.events import End, Event, OwnGoal, RedCard, Shot, Tally
from xgstream.feeds.tables.table import Coded
from xgstream.feeds.tables.words import GOAL, RED_CARD

FIELDS = (
    "kind", "period", "minute", "team", "player", "x", "y", "body", "situation", "assist", "assisted",
    "assister", "on_target",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Plays:
    """Rows in playing order, match after match."""

    cells: Coded  # with a column for each of FIELDS, so that one lookup gives a whole match
    provider_xg: np.ndarray  # NaN where unknown, as in `extra`
    ids: Coded | np.ndarray | None
    rare: dict[str, Coded]  # the fields of a Shot that few tables have
    extra: dict[str, np.ndarray]


def side_by_side(columns: Mapping[str, Coded], order: np.ndarray) -> Coded:
    """Return the columns of FIELDS as one, with their rows in this order and None for NaN."""
    chosen = [columns[field] for field in FIELDS]
    values = [None if it != it else it for column in chosen for it in column.values.tolist()]
    firsts = np.cumsum(
        [0, *(len(column.values) for column in chosen[:-1])], dtype=np.min_scalar_type(len(values))
    )
    codes = np.column_stack([column.codes[order] for column in chosen]).astype(firsts.dtype) + firsts
    return Coded(np.fromiter(values, object, len(values)), codes)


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
        cells = zip(ids, plays.provider_xg[rows].tolist(), plays.cells[rows].tolist(), strict=False)
        events: list[Event] = [
            Shot(
                match=match, id=id, period=period, minute=minute, team=team, player=player, x=x, y=y,
                goal=kind == GOAL, body=body, situation=situation, assist=assist, assisted=assisted,
                provider_xg=xg if xg == xg else None, located=x is not None, assister=assister,
                on_target=on_target,
            )
            if kind <= GOAL
            else (RedCard if kind == RED_CARD else OwnGoal)(
                match=match, id=id, period=period, minute=minute, team=team, player=player
            )
            for id, xg, (
                kind, period, minute, team, player, x, y, body, situation, assist, assisted, assister,
                on_target,
            ) in cells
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
