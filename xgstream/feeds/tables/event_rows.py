"""Our own events as a table, one in each row."""

from typing import Any

import msgspec
import polars as pl

from xgstream.events import Event, Match
from xgstream.feeds.record import Record
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.table import Table

_TEXTS = {"match", "id", "home", "away", "competition", "season", "kickoff", "player"}


def holds_events(table: Table) -> bool:
    has_columns = "type" in table and "match" in table and "home" in table
    return has_columns and "match" in table.parsed("type", str).values


def read_event_rows(table: Table) -> list[Record]:
    headers: dict[str, Match] = {}
    events: dict[str, list[Event]] = {}
    names = [column.name.lower() for column in table.columns]
    for row, values in enumerate(zip(*map(_values, table.columns), strict=True)):
        fields = _without_nulls(dict(zip(names, values, strict=True)))
        try:
            event = msgspec.convert(fields, Event, strict=False)
        except msgspec.ValidationError as error:
            table.refuse(str(error), row)
        if isinstance(event, Match):
            headers[event.match] = event
        else:
            events.setdefault(event.match, []).append(event)
    if unannounced := sorted(events.keys() - headers.keys()):
        table.refuse(f"no row of the type match announces {unannounced[0]!r}")
    return [Record(match, events.get(id, []).copy) for id, match in headers.items()]


def _values(column: pl.Series) -> list[Any]:
    if column.dtype.is_temporal() or (column.name.lower() in _TEXTS and column.dtype.is_numeric()):
        return [text and cells.label(text) for text in column.cast(pl.String)]
    return column.to_list()


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner not in (None, "")}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
