"""Tables of shots, results, fixtures, odds and match statistics."""

from functools import partial

from xgstream.feeds.options import ReadOptions
from xgstream.feeds.record import Record
from xgstream.feeds.tables.event_rows import holds_events, read_event_rows
from xgstream.feeds.tables.files import open_table
from xgstream.feeds.tables.joining import attach, with_account
from xgstream.feeds.tables.results import read_results, refuse_unknown_goals
from xgstream.feeds.tables.shots import read_shots
from xgstream.feeds.tables.table import Table

__all__ = ["attach", "open_table", "read_table", "with_account"]


def read_table(table: Table, options: ReadOptions) -> list[Record]:
    """Return the matches in a table of shots, results or our own events."""
    if holds_events(table):
        return read_event_rows(table)
    if _holds_shots(table):
        return read_shots(table, options)
    refuse_unknown_goals(table)
    results = read_results(table, options)
    return [Record(match, partial(list, (end,) if end.score else ())) for match, end in results]


def _holds_shots(table: Table) -> bool:
    if "y" in table or "minute" in table:
        return True
    if "goals_for" in table or "team" not in table:
        return False
    return "goal" in table or not ("opponent" in table or "home" in table)
