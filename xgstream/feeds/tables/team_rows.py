"""Results with a row for each team in a match, rather than for each match."""

import re
from collections.abc import Iterable
from pathlib import PurePath

import numpy as np
import polars as pl

from xgstream.events import SIDES
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.asking import columns_of_goals, likely_columns, require
from xgstream.feeds.tables.table import Table, first_cell, group

Columns = dict[str, np.ndarray]  # statistics, by name


def from_team_rows(table: Table, extra: Iterable[str]) -> tuple[Table, Columns, Columns]:
    """Return rows of a team and its opponent as rows of home and away, with that team's statistics."""
    places = table.parsed("side").values[1:]
    if all(len(it) > 2 and not cells.side(it) for it in places) and "neutral" not in map(cells.word, places):
        table = table.without("side")  # a venue may be a stadium or a town
    table = _with_own_score(table if "opponent" in table else _with_opponents(table))
    if "side" not in table:
        table.note("does not say who is at home, so the venue counts as neutral. Add a column side")
        table = table.with_columns(side=pl.Series(["neutral"] * len(table)))
    goals = "goals_for", "goals_against"
    is_statistics = extra or table.layout.statistics  # whose many counts are no goals
    needed = () if is_statistics and "goals_for" not in table else columns_of_goals(table, *goals)
    names = (table.column(table.own(it)) for it in likely_columns(table, ["team"]).values())
    if "team" not in table and ("Match_Report" in table or all(it.n_unique() == 1 for it in names)):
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
    if "penalties_for" in table and "penalties_against" in table:
        pairs["_penalties"] = "penalties_for", "penalties_against"
    derived: dict[str, pl.Series] = {}
    mask = pl.Series(at_home)
    for suffix, fields in pairs.items():
        ours, theirs = (table.text(field) for field in fields)
        derived[f"home{suffix}"] = ours.zip_with(mask, theirs)
        derived[f"away{suffix}"] = theirs.zip_with(mask, ours)
    home, away = ({key: np.where(on, it, np.nan) for key, it in own.items()} for on in (at_home, ~at_home))
    return table.with_columns(**derived).without(*(["score"] if needed == goals else [])), home, away


def are_team_rows(table: Table) -> bool:
    """Whether each row is one team's match: it has an opponent, or the match's other row is that."""
    if "home" in table or "opponent" in table or "xg_against" in table:
        return "home" not in table
    may_be = "team" in table and "match" in table and "player" not in table
    return may_be and round(len(table) / len(table.distinct("match")[0])) == 2


def _with_opponents(table: Table) -> Table:
    """Fill each row in from its match's other one. With no id, that has the same date and the xG reversed."""
    if "team" not in table or not ("match" in table or "date" in table):
        table.refuse("does not name the opponents. Add that column, or list every team's rows in one table")
    xg = np.sort([np.nan_to_num(table.numbers(it)) for it in ("provider_xg", "xg_against")], axis=0)
    keys = [table.distinct("date")[1], *np.unique(xg, return_inverse=True)[1].reshape(xg.shape)]
    matches, rows = group(*[table.distinct("match")[1]] if "match" in table else keys), np.arange(len(table))
    table.check(np.bincount(matches)[matches] != 2, "team", "needs one other row, for its opponent")
    others = np.bincount(matches, rows).astype(int)[matches] - rows
    for field in ("goal", "score"):
        if "goals_for" not in table and re.fullmatch(r"\d+(\.0)?", first_cell(table.column(field))):
            table = table.with_columns(goals_for=table.text(field))
    if "score" not in table and likely_columns(table, ["goals_for"]):
        table = require(table, "goals_for")
    twins = {"opponent": "team", "goals_against": "goals_for", "xg_against": "provider_xg"}
    filled = {it: table.text(ours)[others] for it, ours in twins.items() if ours in table and it not in table}
    return table.with_columns(**filled)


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
        goals = [pl.Series(it, nan_to_null=True) for it in np.where(lost, [fewer, more], [more, fewer])]
    else:
        order = "home-away" if "side" in table else "the team's own goals first"
        table.note(f"read each score as {order}. Columns goals_for and goals_against say otherwise")
        if "side" in table:
            return table
    return table.with_columns(goals_for=goals[0], goals_against=goals[1])
