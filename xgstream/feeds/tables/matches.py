"""What shot tables and results tables both say about a match."""

from collections import Counter
from pathlib import PurePath
from typing import Any

import numpy as np

from xgstream.events import Match
from xgstream.feeds.providers.rounds import colour, country, gender, setting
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
    commonest = {cells.word(it): it for it in sorted(uses, key=lambda it: (uses[it], it.istitle()))}
    return [column.map(lambda name: commonest[cells.word(name)]) for column in columns]


def details(table: Table) -> dict[str, Coded]:
    """Return the columns that say what kind of match it is, under the names of a Match's fields."""
    neutral_venue = table.parsed("side", lambda cell: cells.word(cell) == "neutral" or None)
    competitions = table.parsed("competition")
    countries = competitions.map(lambda code: table.layout.countries.get(code.rstrip("0123")))
    columns = {
        "competition": competitions,
        "season": table.parsed("season", cells.label),
        "country": countries.otherwise(table.parsed("country" if "competition" in table else "")).map(
            country
        ),
        "gender": table.parsed("gender", gender),
        "neutral": table.parsed("neutral", cells.flag).otherwise(neutral_venue),
        "knockout": table.parsed("knockout", cells.flag),
        "stage": table.parsed("stage"),
        **{field: table.parsed(field, colour) for field in ("home_colour", "away_colour")},
    }
    return {field: column for field, column in columns.items() if column.filled.any()}


class MatchMaker:
    """Makes a table's matches, with ids for those that have none.

    An undated match is known by its id, which therefore holds the file's name and a `mark` of its content.
    """

    def __init__(self, table: Table, mark: str = ""):
        self._table = table
        self._stem = f"{PurePath(table.name).name.partition('.')[0][:30]} {mark}"
        self._uses: dict[str, int] = {}

    def __call__(
        self, row: int, id: str | None, home: str, away: str, kickoff: str | None, fields: dict[str, Any]
    ) -> Match:
        if team_key(home) == team_key(away):
            self._table.refuse(f"{home!r} cannot play {away!r}, which is the same team", row)
        if id is None:
            id = made_up_id(kickoff[:10] if kickoff else self._stem, home, away)
            uses = self._uses[id] = self._uses.get(id, 0) + 1
            id = f"{id}-{uses}" if uses > 1 else id
        return Match(match=id, home=home, away=away, kickoff=kickoff, **fields)


def header_fields(table: Table, about: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a Match, given one row of `details`."""
    fields = {field: value for field, value in about.items() if value is not None}
    stage = fields.pop("stage", None)
    place = setting(about.get("competition"), stage) if stage else {}
    return {"source": table.layout.source, **place, **fields}
