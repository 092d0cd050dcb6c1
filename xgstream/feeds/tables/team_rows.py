"""Results with a row for each team in a match, rather than for each match."""

from collections.abc import Iterable
from pathlib import PurePath

import numpy as np
import polars as pl

from xgstream.events import SIDES
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.asking import columns_of_goals, likely_columns, require
from xgstream.feeds.tables.table import Table

Columns = dict[str, np.ndarray]  # statistics, by name


def from_team_rows(table: Table, extra: Iterable[str]) -> tuple[Table, Columns, Columns]:
    """Return rows of a team and its opponent as rows of home and away, with that team's statistics."""
    table, goals = _with_own_score(table), ("goals_for", "goals_against")
    is_statistics = extra or table.layout.statistics  # whose many counts are no goals
    needed = () if is_statistics and "goals_for" not in table else columns_of_goals(table, *goals)
    if "team" not in table and ("Match_Report" in table or not likely_columns(table, ["team"])):
        team = PurePath(table.name).name.partition(".")[0]
        table.note(f"does not name its team, which is called {team!r} after the file. A team column names it")
        table = table.with_columns(team=pl.Series([team] * len(table)))
    table = require(table, "team", "opponent", "side", *needed)
    sides = table.parsed("side", lambda cell: cells.side(cell) or cells.word(cell))
    table.check(~sides.where((*SIDES, "neutral").__contains__), "side", "must be home, away or neutral")
    in_order = table.text("team") < table.text("opponent")
    at_home = np.where(sides[:] == "neutral", in_order.fill_null(True).to_numpy(), sides[:] == "home")
    own = {name: table.numbers(table.own(name)) for name in extra}
    for name, formula in table.layout.statistics.items():
        counts = pl.DataFrame({it: table.numbers(it) for it in formula.meta.root_names()}, nan_to_null=True)
        own[name] = counts.select(formula).to_series().to_numpy()
    pairs = {"": ("team", "opponent")} | ({"_goals": goals} if needed == goals else {})
    if "provider_xg" in table and "xg_against" in table:
        pairs["_xg"] = "provider_xg", "xg_against"
    derived: dict[str, pl.Series] = {}
    mask = pl.Series(at_home)
    for suffix, fields in pairs.items():
        ours, theirs = (table.text(field) for field in fields)
        derived[f"home{suffix}"] = ours.zip_with(mask, theirs)
        derived[f"away{suffix}"] = theirs.zip_with(mask, ours)
    home, away = ({key: np.where(on, it, np.nan) for key, it in own.items()} for on in (at_home, ~at_home))
    return table.with_columns(**derived).without(*(["score"] if needed == goals else [])), home, away


def _with_own_score(table: Table) -> Table:
    """A team's sheet may put its own goals first, or the home side's, or the winner's. W and L settle it."""
    if "score" not in table or "goals_for" in table:
        return table
    said = pl.concat_str(table.column("outcome"), table.column("score"), separator=" ", ignore_nulls=True)
    found = pl.select(said.str.to_uppercase().str.extract_groups(r"^\s*([WDL])?\D*(\d\d?) ?[-–:] ?(\d\d?)"))
    letters, *goals = found.to_series().struct.unnest()
    fewer, more = np.sort([it.cast(pl.Float64).to_numpy() for it in goals], axis=0)
    won, lost = (letters.eq_missing(letter).to_numpy() for letter in "WL")
    if (won | lost)[fewer < more].all() and letters.count():
        ours, theirs = (
            pl.Series(it, nan_to_null=True) for it in np.where(lost, [fewer, more], [more, fewer])
        )
        return table.with_columns(goals_for=ours, goals_against=theirs)
    table.note("read each score as home-away. Columns goals_for and goals_against say otherwise")
    return table
