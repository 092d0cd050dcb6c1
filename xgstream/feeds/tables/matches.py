"""What shot tables and results tables both say about a match."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import PurePath
from typing import Any

import numpy as np

from xgstream.events import Match
from xgstream.feeds.providers.rounds import colour, country, gender, setting
from xgstream.feeds.record import made_up_id
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.table import Coded, Table, first_rows, group
from xgstream.teams.names import team_key

_WEEK = "round|(match|game)? ?(day|week)|jornada|fecha|rodada|journ[ée]e|spieltag|giornata"
_ROUND = rf"(?:{_WEEK}) \d+|\d\S{{,5}} (?:{_WEEK})|(?:semi|quarter|1/\d+)[- ]?finals?|final"
_WITH_ROUND = re.compile(f"(?i)(.+?)(?: [-–|] |[,:] )({_ROUND})")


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
    named = table.parsed("competition", _name_and_round)
    competitions = named.map(itemgetter(0))
    countries = competitions.map(lambda code: table.layout.countries.get(code.rstrip("0123")))
    stated = table.parsed("country" if "competition" in table else "")
    columns = {
        "competition": competitions,
        "season": table.parsed("season", cells.label),
        "country": countries.otherwise(stated).map(country),
        "gender": table.parsed("gender", gender),
        "neutral": table.parsed("neutral", cells.flag).otherwise(neutral_venue),
        "knockout": table.parsed("knockout", cells.flag),
        "stage": table.parsed("stage").otherwise(named.map(itemgetter(1))),
        **{field: table.parsed(field, colour) for field in ("home_colour", "away_colour")},
    }
    return {field: column for field, column in columns.items() if column.filled.any()}


def _name_and_round(cell: str) -> tuple[str, str | None]:
    """Part "Ligue 1 - Journée 31", or each round would be a competition of its own."""
    found = _WITH_ROUND.fullmatch(cell)
    return (found[1], found[2]) if found else (cell, None)


def header_fields(table: Table, about: dict[str, Coded], count: int) -> list[dict[str, Any]]:
    """Return the fields of a Match for each row of `details`. Rows that are alike share theirs."""
    kinds, headers = group(np.zeros(count, int), *(column.codes for column in about.values())), []
    for row in first_rows(kinds):
        fields = {field: column[row] for field, column in about.items() if column.codes[row]}
        place = setting(fields.get("competition"), fields.pop("stage")) if "stage" in fields else {}
        headers.append({"source": table.layout.source, **place, **fields})
    return [headers[kind] for kind in kinds.tolist()]


def make_matches(table: Table, headers: Iterable[tuple], mark: str = "") -> Iterator[Match]:
    """Yield a match for each row number, id, home team, away team, kick-off and set of other fields.

    An undated match is known by its id. A made-up one holds the file's name and a `mark` of its content.
    """
    stem, uses = f"{PurePath(table.name).name.partition('.')[0][:30]} {mark}", dict[str, int]()
    for row, id, home, away, kickoff, fields in headers:
        if team_key(home) == team_key(away):
            table.refuse(f"{home!r} cannot play {away!r}, which is the same team", row)
        if id is None:
            id = made_up_id(kickoff[:10] if kickoff else stem, home, away)
            use = uses[id] = uses.get(id, 0) + 1
            id = f"{id}-{use}" if use > 1 else id
        yield Match(match=id, home=home, away=away, kickoff=kickoff, **fields)
