"""Columns that a table only implies: inside nested cells, by its layout's rules, or from other columns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from xgstream.events import PERIOD_STARTS, PITCH_LENGTH, SIDES
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.headings import HEADINGS, KNOWN, core
from xgstream.feeds.tables.layouts import LAYOUTS, METRICA, SPADL, STATSBOMB, UNKNOWN, Layout
from xgstream.feeds.tables.table import Table, first_cell

_INNER_KEYS = (
    "name", "displayName", "title", "x", "y", "h", "a", "outcome", "type", "body_part", "technique",
    "statsbomb_xg",
)  # fmt: skip
# After a key: its value, bare or in quotes. If that is an object itself, its name.
_VALUE = r"""['"]: *(?:\{[^{}]*?['"]name['"]: *)?('[^']*'|"[^"]*"|[^,}]*)"""
_POINT = r"^c?[\[(] *(?:np\.float64\()?(-?[\d.]+)\)?[, ]+(?:np\.float64\()?(-?[\d.]+)"


def recognised(table: Table) -> Table:
    """Return the table with its layout, its nested cells as columns, and its sides in one form."""
    table = replace(table, columns=[inner for column in table.columns for inner in _unnested(column)])
    table = replace(table, layout=Layout())  # unlike UNKNOWN, this one lets a heading repeat
    layout = next((it for it in LAYOUTS if any(_shows(table, sign) for sign in it.signs)), UNKNOWN)
    table = replace(table, layout=layout)
    if "x" not in table and re.match(_POINT, first_cell(table.column("location"))):
        point = table.column("location").str.extract_groups(_POINT).struct
        table = table.with_columns(x=point[0], y=point[1])
    return _with_sides(table)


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
    derived = {}
    for field in fields:
        words = []
        for names, meanings in table.layout.rules.get(field, ()) if field not in table.chosen else ():
            if all(name in table for name in names.split()):
                text = pl.concat_str([_text(table, name) for name in names.split()], separator=" ")
                for pattern, word in meanings.items():
                    found = pl.when(text.str.contains(pattern)).then(pl.lit(word))
                    words.append(text.str.extract(pattern) if word == "$1" else found)
        if words:
            derived[field] = pl.coalesce(*words, table.column(field).cast(pl.String)).alias(field)
    return table.with_columns(**pl.select(derived.values()).to_dict()) if derived else table


def _text(table: Table, name: str) -> pl.Expr:
    column = table.column(name)
    whole = column.cast(pl.Int64, strict=False) if column.dtype.is_float() else column
    return pl.lit(whole.cast(pl.String).fill_null("").replace("NA", ""))


def _with_sides(table: Table) -> Table:
    """Turn a column that says whether the team is at home, or the home team's id, into `side`."""
    for field in ("side", "home", "team"):
        if field in table and (said := {cells.word(cell) for cell in table.distinct(field)[0]} - {""}):
            heading = cells.word(table.column(field).name)
            if said <= cells.FLAGS.keys() and (
                field == "home" or heading in HEADINGS["home"] or "home" in heading
            ):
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


def with_context(table: Table) -> Table:
    """Return a log of all events with what its other rows say about its shots."""
    if "team" not in table and "team_id" in table and not ("side" in table and "home" in table):
        table = table.with_columns(team=table.parsed("team_id", cells.label).series())
    if table.layout.assister and all(name in table for name in (*table.layout.assister, "player")):
        pointers, keys = (_text(table, name).replace("", None) for name in table.layout.assister)
        players = pl.select(key=keys, name=table.column("player").cast(pl.String)).drop_nulls().unique("key")
        named = pointers.replace_strict(players["key"], players["name"], default=None)
        table = table.with_columns(assister=pl.select(named).to_series())
    if table.layout is METRICA:
        return _from_metrica(table)
    if "side" in table or "home" in table or "team" not in table:
        return table
    if table.layout is STATSBOMB and "type" in table:  # the home side's line-up comes first
        return _with_home(table, pl.col("team").filter(pl.col("type") == "Starting XI").first())
    if table.layout is SPADL:  # the away side shoots at x = 0, unless both were turned to play to the right
        table = with_rules(table, ["type"])
        shots_x = pl.col("x").filter(pl.col("type").is_in(["goal", "no goal"]))
        away = pl.col("team").filter(pl.col("left")).first()
        home = pl.col("team").filter(pl.col("team") != away).first()
        return _with_home(table, home, left=(shots_x.median() < PITCH_LENGTH / 2).over("match", "team"))
    return table


def _with_home(table: Table, home: pl.Expr, **helpers: pl.Expr) -> Table:
    """Add each row's side and opponent, given an expression for a match's home team."""
    columns = {field: table.column(field).cast(pl.String) for field in ("match", "team", "type")}
    rows = pl.DataFrame(columns | {"x": table.column("x").cast(pl.Float64, strict=False)})
    team = pl.col("team")
    one, other = team.min().over("match"), team.max().over("match")
    sides = rows.with_columns(**helpers).select(
        side=(team == home.over("match")).replace_strict({True: "home", False: "away"}, default=None),
        opponent=pl.when(team != one).then(one).when(team != other).then(other),
    )
    return table.with_columns(**sides.to_dict()) if sides["side"].count() or table.layout is SPADL else table


def _from_metrica(table: Table) -> Table:
    """Metrica's clock runs on from the first half's end, and a set piece has a row before its shot's."""
    seconds, periods = table.numbers("Start Time"), table.numbers("period")
    restart = table.column("subtype")
    for period in np.unique(periods[np.isin(periods, (2, 3, 4))]):
        first = int((periods == period).argmax())
        if restart[first] == "KICK OFF":
            seconds[periods == period] += 60 * PERIOD_STARTS[period] - seconds[first]
    dead_ball = restart.shift().replace_strict({"PENALTY": "penalty", "FREE KICK": "free kick"}, default=None)
    return table.with_columns(elapsed=pl.Series(seconds), situation=dead_ball)
