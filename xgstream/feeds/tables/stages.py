"""Where each match of a results table stands in its competition: its round, and whose ground it is on."""

import numpy as np
import polars as pl

from xgstream.events import MAX_TEXT, SIDES
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.table import Coded, Table

_UNDRAWN = {"tba", "tbc", "tbd", "tobeannounced", "tobeconfirmed", "tobedecided", "tobedetermined", "nn"}


def with_whole_stage(table: Table) -> Table:
    """Join the columns that name a match's phase, round and leg."""
    parts = [table.text(field) for field in ("phase", "stage", "round") if field in table]
    if parts and "leg" in table:
        parts.append("leg " + table.text("leg").str.extract(r"(?i)^\s*(?:leg ?)?([12])(?:\D|\.0|$)"))
    if len(parts) == ("stage" in table):
        return table
    joined = pl.concat_str(parts, separator=", ", ignore_nulls=True).str.head(MAX_TEXT)
    return table.with_columns(stage=pl.select(joined).to_series())


def at_venues(table: Table, homes: Coded, aways: Coded) -> dict[str, Coded]:
    """Where most of the countries are also teams, they are the grounds', and only a host is at home."""
    countries, teams = table.parsed("country"), {*homes.values[1:], *aways.values[1:]}
    if 2 * len(teams.intersection(countries.values)) < len(countries.values):
        return {}
    abroad = Coded(np.array([None, False, True]), countries.filled * (1 + (countries[:] != homes[:])))
    return {"neutral": table.parsed("neutral", cells.flag).otherwise(abroad), "country": table.parsed("")}


def without_undrawn(table: Table) -> Table:
    """Drop the later rounds that a cup lists before their teams are known."""
    undrawn = np.any(
        [table.parsed(side).where(lambda it: it and cells.word(it) in _UNDRAWN) for side in SIDES], 0
    )
    if undrawn.all():
        table.refuse("has no match whose teams are known")
    table.note("left out the match whose teams are not yet known", undrawn)
    return table.filter(~undrawn)
