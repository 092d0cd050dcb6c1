"""Tables of shots, results, fixtures, odds and match statistics."""

from itertools import starmap

from xgstream.feeds.options import ReadOptions
from xgstream.feeds.record import Record, of_result
from xgstream.feeds.tables.asking import likely_columns
from xgstream.feeds.tables.event_rows import holds_events, read_event_rows
from xgstream.feeds.tables.files import open_table
from xgstream.feeds.tables.joining import attach, with_account
from xgstream.feeds.tables.reading import read_with
from xgstream.feeds.tables.results import read_results
from xgstream.feeds.tables.shots import read_shots
from xgstream.feeds.tables.table import Table

__all__ = ["attach", "open_table", "read_table", "with_account"]

_GOALS = "home_goals", "goals_for", "score"


def read_table(table: Table, options: ReadOptions) -> list[Record]:
    """Return the matches in a table of shots, results or our own events."""
    return read_with(_records, table, options)


def _records(table: Table, options: ReadOptions) -> list[Record]:
    if holds_events(table):
        return read_event_rows(table)
    if _holds_shots(table):
        return read_shots(table, options)
    results = read_results(table, options)
    if (
        any(end.shots for _, end in results)
        and "home_shots" in table
        and not any(it in table for it in _GOALS)
    ):
        home, away = table.column("home_shots").name, table.column("away_shots").name
        table.refuse(
            f"has no goals, and {home} and {away} are read as shots. If they are the scores, "
            f"use --columns home_goals={home},away_goals={away}"
        )
    return list(starmap(of_result, results))


def _holds_shots(table: Table) -> bool:
    if (
        "y" in table
        or "positions" in table
        or "playerCoordinates" in table
        or ("minute" in table and ("team" in table or "side" in table or "home" not in table))
    ):
        return True
    if "team" not in table:
        is_results = any(field in table for field in ("home", "opponent", "home_goals", "fixture"))
        return not is_results and len(likely_columns(table, ("x", "y", "minute"))) == 3
    return "goals_for" not in table and ("goal" in table or not ("opponent" in table or "home" in table))
