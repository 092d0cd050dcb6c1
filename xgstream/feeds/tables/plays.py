"""A table's plays, held in arrays until their match is asked for."""

from dataclasses import dataclass
from itertools import count
from math import isnan

import numpy as np
from msgspec.structs import replace

from xgstream.events import End, Event, OwnGoal, RedCard, Shot, Tally
from xgstream.feeds.tables.table import Coded
from xgstream.feeds.words import GOAL, RED_CARD

DESCRIBED = (
    "player", "body", "situation", "assist", "assisted", "assister", "on_target", "technique", "first_time",
    "under_pressure", "freeze_frame",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Plays:
    """Rows in playing order, match after match. An unknown number is NaN."""

    numbers: np.ndarray  # the minute, x, y and the provider's xG
    words: np.ndarray  # the outcome, the period, the team, and each of DESCRIBED
    ids: Coded | np.ndarray | None
    extra: dict[str, np.ndarray]

    def events(self, match: str, rows: slice, score: Tally | None, finished: bool) -> list[Event]:
        ids = map("s{}".format, count(1)) if self.ids is None else map(str, self.ids[rows].tolist())
        events: list[Event] = [
            Shot(
                match=match, id=id, period=period, minute=minute, team=team, player=player, goal=kind == GOAL,
                x=x if x == x else None, y=y, located=x == x, body=body, situation=situation, assist=assist,
                assisted=assisted, assister=assister, on_target=on_target, technique=technique,
                first_time=first_time, under_pressure=under_pressure, freeze_frame=freeze_frame,
                provider_xg=xg if xg == xg else None,
            )
            if kind <= GOAL
            else (RedCard if kind == RED_CARD else OwnGoal)(
                match=match, id=id, period=period, minute=minute, team=team, player=player
            )
            for id, (minute, x, y, xg), (
                kind, period, team, player, body, situation, assist, assisted, assister, on_target, technique,
                first_time, under_pressure, freeze_frame,
            ) in zip(ids, self.numbers[rows].tolist(), self.words[rows].tolist(), strict=False)
        ]  # fmt: skip
        if self.extra:
            events = [self._with_extra(event, row) for row, event in enumerate(events, rows.start)]
        return [*events, End(match=match, score=score)] if finished else events

    def _with_extra(self, event: Event, row: int) -> Event:
        extra = {name: float(column[row]) for name, column in self.extra.items() if not isnan(column[row])}
        return replace(event, extra=extra) if extra and isinstance(event, Shot) else event
