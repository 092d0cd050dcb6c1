"""Columns that a table only implies: inside nested cells, by its layout's rules, or from other columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from xgstream.events import PERIOD_STARTS, PITCH_LENGTH, SIDES
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.clock import read_times
from xgstream.feeds.tables.headings import HEADINGS, KNOWN, core
from xgstream.feeds.tables.layouts import LAYOUTS, SPADL, STATSBOMB, UNKNOWN, Layout
from xgstream.feeds.tables.table import Coded, Table, first_cell, first_rows, group

_INNER_KEYS = (
    "name", "displayName", "title", "h", "a", "outcome", "type", "body_part", "technique", "statsbomb_xg",
)  # fmt: skip
# After a key: its value, bare or in quotes. If that is an object itself, its name.
_VALUE = r"""['"]: *(?:\{[^{}]*?['"]name['"]: *)?('[^']*'|"[^"]*"|[^,}]*)"""
_POINT = r"^c?[\[(] *(?:np\.float64\()?(-?[\d.]+)\)?[, ]+(?:np\.float64\()?(-?[\d.]+)"


def recognised(table: Table) -> Table:
    """Return the table with its layout, its nested cells as columns, and its sides in one form."""
    columns = [inner for column in table.columns for inner in _unnested(column)]
    table = replace(table, columns=columns, layout=Layout())  # unlike UNKNOWN, this one lets a heading repeat
    layout = next((it for it in LAYOUTS if any(_shows(table, sign) for sign in it.signs)), UNKNOWN)
    return _with_sides(replace(table, layout=layout))


def with_points(table: Table) -> Table:
    """Return the table with x and y, if it has both in one cell: as a list, or as an object."""
    if "x" in table or "location" not in table:
        return table
    points = table.column("location").cast(pl.String)
    if re.match(_POINT, first_cell(points)):
        x, y = points.str.extract_groups(_POINT).struct.unnest()
    else:
        x, y = (points.str.extract(rf"""['"]{axis}['"]: *(-?[\d.]+)""") for axis in "xy")
    return table.with_columns(x=x, y=y) if x.count() else table


def _unnested(column: pl.Series) -> Iterator[pl.Series]:
    """Yield the column or, if its cells are objects as JSON or Python writes them, their useful parts."""
    first = first_cell(column) if column.dtype == pl.String else ""
    keys = [key for key in _INNER_KEYS if re.search(f"""['"]{key}['"]:""", first)] if "{" in first[:2] else []
    keys = [key for key in keys if core(f"{column.name}.{key}") in KNOWN]
    for key in keys:
        inner = column.str.extract(f"""['"]{key}{_VALUE}""").str.strip_chars("'\"")
        yield inner.replace("None", None).alias(f"{column.name}.{key}")
    if not keys:
        yield column


def _shows(table: Table, sign: str) -> bool:
    parts = [part.partition("=") for part in sign.split()]
    return all(name in table for name, _, _ in parts) and all(
        word in map(cells.word, table.distinct(name)[0]) for name, _, word in parts if word
    )


def with_rules(table: Table, fields: Iterable[str]) -> Table:
    """Return the table with these columns as its layout's rules give them, unless the user chose others."""
    derived: dict[str, pl.Series] = {}
    for field in (it for it in fields if it not in table.chosen):
        for names, meanings in reversed(table.layout.rules.get(field, ())):
            if all(name in table for name in names.split()):
                found = _looked_up([table.distinct(name) for name in names.split()], meanings)
                if found.has_nulls():
                    found = found.fill_null(derived.get(field, table.column(field).cast(pl.String)))
                derived[field] = found
    return table.with_columns(**derived) if derived else table


def _looked_up(columns: list[tuple[list[str], np.ndarray]], meanings: Mapping[str, str]) -> pl.Series:
    """Return each row's word, trying the expressions once for each distinct combination of cells."""
    combinations = group(*(codes for _, codes in columns))
    samples = first_rows(combinations)
    parts = (pl.Series(texts, dtype=pl.String).gather(codes[samples]) for texts, codes in columns)
    tidied = (pl.lit(it).str.strip_chars().str.replace(r"^(\d+)\.0$|^NA$", "$1") for it in parts)
    text, joined = pl.col("text"), pl.concat_str(tidied, separator=" ")
    words = (
        text.str.extract(f"(?i){pattern}")
        if word == "$1"
        else pl.when(text.str.contains(f"(?i){pattern}")).then(pl.lit(word))
        for pattern, word in meanings.items()
    )
    return pl.select(text=joined).select(pl.coalesce(words)).to_series().gather(combinations)


def _with_sides(table: Table) -> Table:
    """Turn a column that says whether the team is at home, or the home team's id, into `side`."""
    for field in ("side", "home", "team"):
        if field in table and cells.word(first_cell(table.column(field))) in cells.FLAGS:
            said = {cells.word(cell) for cell in table.distinct(field)[0]} - {""}
            heading = cells.word(table.column(field).name)
            says_home = field == "home" or heading in HEADINGS["home"] or "home" in heading
            if says_home and said <= cells.FLAGS.keys():
                side = table.parsed(field, lambda cell: "home" if cells.flag(cell) else "away")
                hidden = ("home", "away") if field == "home" else (field,)
                return table.without(*hidden).with_columns(side=side.series())
            if field != "side" and said <= {"true", "false"}:
                table.refuse(f"column {table.column(field).name!r} holds true and false, not teams")
    if "home" not in table and "team" not in table and "home_id" in table and "away_id" in table:
        table = table.with_columns(**{it: table.parsed(f"{it}_id", cells.label).series() for it in SIDES})
    if "team_id" in table and "home_id" in table and "side" not in table:
        ours, homes = (table.parsed(field, cells.label)[:] for field in ("team_id", "home_id"))
        return table.with_columns(side=pl.Series(np.where(ours == homes, "home", "away")))
    return table


def with_context(plays: Table, log: Table) -> Table:
    """Return a log's plays with what its other rows say about them."""
    if "team" not in plays and "team_id" in plays and not ("side" in plays and "home" in plays):
        plays = plays.with_columns(team=plays.parsed("team_id", cells.label).series())
    if (link := log.layout.assister) and all(name in log for name in (*link, "player")):
        plays = plays.with_columns(assister=_assisters(plays.column(link[0]), log, link[1]))
    if "side" in plays or "home" in plays or "team" not in plays:
        return plays
    if log.layout is STATSBOMB and "type" in log:  # the home side's line-up comes first
        line_ups = log.parsed("type").where(lambda kind: kind == "Starting XI")
        return _with_pairs(plays, _pairs(log.filter(line_ups))) if line_ups.any() else plays
    if log.layout is SPADL:  # the away side shoots at x = 0, unless both were turned to play to the right
        shots = plays.filter(plays.parsed("type").where(("goal", "no goal").__contains__))
        lean = Counter[tuple]()
        for match, team, x in zip(*_matches_and_teams(shots), shots.numbers("x"), strict=True):
            lean[match, team] += 1 if x > PITCH_LENGTH / 2 else -1
        pairs = {
            match: sorted(pair, key=lambda team: -lean[match, team])
            for match, pair in _pairs(log).items()
            if any(lean[match, team] < 0 for team in pair)
        }
        return _with_pairs(plays, pairs)
    return plays


def _assisters(pointers: pl.Series, log: Table, key: str) -> pl.Series:
    """Return, for each pointer, the player of a row in the log that has it in the column `key`."""
    pointers, keys = (it.cast(pl.String).str.strip_suffix(".0") for it in (pointers, log.column(key)))
    players = pl.DataFrame({"key": keys, "name": log.column("player").cast(pl.String)})
    named = dict(players.filter(keys.is_in(pointers.drop_nulls().implode())).iter_rows())
    return pl.Series(map(named.get, pointers), dtype=pl.String)


def _matches_and_teams(table: Table) -> tuple[np.ndarray, np.ndarray]:
    return table.parsed("match")[:], table.parsed("team" if "team" in table else "team_id", cells.label)[:]


def _pairs(table: Table) -> dict[str, list[str]]:
    """Return each match's teams, in the order of their first rows."""
    pairs: dict[str, list[str]] = {}
    for match, team in dict.fromkeys(zip(*_matches_and_teams(table), strict=True)):
        pairs.setdefault(match, []).append(team)
    return pairs


def _with_pairs(table: Table, pairs: dict[str, list[str]]) -> Table:
    """Add the home and away teams, for the matches that have just two."""
    matches = table.parsed("match")
    teams = [pairs[it] if len(pairs.get(it, ())) == 2 else [None, None] for it in matches.values]
    home, away = (Coded(names, matches.codes).series() for names in np.array(teams, object).T)
    return table.with_columns(home=home, away=away) if home.count() else table


def from_metrica(table: Table) -> Table:
    """Metrica's clock runs on from the first half's end, and a set piece has a row before its shot's."""
    seconds, periods = 60 * read_times(table, "Start Time")[0], table.numbers("period")
    subtypes = table.parsed("subtype")
    for period in (2, 3, 4):
        rows = periods == period
        if rows.any() and subtypes[rows.argmax()] == "KICK OFF":
            seconds[rows] += 60 * PERIOD_STARTS[period] - seconds[rows.argmax()]
    dead_balls = subtypes.map({"PENALTY": "penalty", "FREE KICK": "free kick"}.get)
    situations = Coded(dead_balls.values, np.append(0, dead_balls.codes[:-1]))
    return table.with_columns(elapsed=pl.Series(seconds), situation=situations.series())
