"""What shot tables and results tables both say about a match."""

from collections import Counter
from pathlib import PurePath
from typing import Any

import numpy as np

from xgstream.events import Match
from xgstream.feeds.record import made_up_id
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.table import Coded, Table
from xgstream.teams.names import team_key


def team_names(table: Table, *fields: str) -> list[Coded]:
    """Return columns of teams. Names that differ only in case or punctuation take the commonest spelling."""
    columns = [table.parsed(field) for field in fields]
    uses: Counter[str] = Counter()
    for column in columns:
        uses.update(dict(zip(column.values[1:], np.bincount(column.codes)[1:].tolist(), strict=True)))
    commonest = {
        cells.word(name): name for name in sorted(uses, key=lambda name: (uses[name], name.istitle()))
    }
    return [column.map(lambda name: commonest[cells.word(name)]) for column in columns]


def side_of(table: Table) -> Coded:
    """Return whether each row's team is at home or away, where the table says."""
    if "side" in table and cells.word(table.column("side").name) == "ishome":
        return table.parsed("side", lambda cell: "home" if cells.flag(cell) else "away")
    return table.parsed("side", cells.side)


class MatchMaker:
    """Makes a table's matches, with ids for those that have none.

    An undated match is known by its id, which therefore holds the file's name and a `mark` of its content.
    """

    def __init__(self, table: Table, mark: str = ""):
        self._table = table
        self._stem = f"{PurePath(table.name).name.partition('.')[0][:30]} {mark}"
        self._undated: Counter[str] = Counter()

    def __call__(
        self, row: int, id: str | None, home: str, away: str, kickoff: str | None, **rest: Any
    ) -> Match:
        if team_key(home) == team_key(away):
            self._table.refuse(f"{home!r} cannot play {away!r}, which is the same team", row)
        if id is None:
            id = made_up_id(kickoff[:10] if kickoff else self._stem, home, away)
            if kickoff is None:
                self._undated[id] += 1
                id += f"-{self._undated[id]}" if self._undated[id] > 1 else ""
        return Match(match=id, home=home, away=away, kickoff=kickoff, **rest)
