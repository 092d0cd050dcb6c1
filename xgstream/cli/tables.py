"""Rows as a table for people, or as JSON or CSV for programs."""

import csv
import functools
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import click

from xgstream.cli.console import printable, terminal, write_json

if TYPE_CHECKING:
    from rich.table import Table
    from rich.text import Text

Form = Literal["table", "json", "csv"]
Row = Mapping[str, Any]  # of text, numbers, bands, None, and mappings or lists of those

FORMULA = r"^\s*[=+@＝＋＠－-]"  # how text starts that a spreadsheet would run
_UNLIMITED_WIDTH = 10_000


class Column(NamedTuple):
    """One column of the table for people. `key` may reach into a row, as "result.home" does."""

    key: str
    heading: str
    style: str = ".2f"  # a format specification for its numbers, or "%" for a chance that is never certain
    interval: bool = True  # whether a band shows its edges


def formatting(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --json and --csv to a command, which gets them as one `form: Form` argument."""

    @click.option("--json", "as_json", is_flag=True, help="Write JSON.")
    @click.option("--csv", "as_csv", is_flag=True, help="Write CSV.")
    @functools.wraps(command)
    def with_form(*arguments: Any, as_json: bool, as_csv: bool, **named: Any) -> Any:
        if as_json and as_csv:
            raise click.UsageError("give --json or --csv, not both")
        return command(*arguments, form="json" if as_json else "csv" if as_csv else "table", **named)

    return with_form


def show(
    rows: Sequence[Row],
    columns: Sequence[Column],
    form: Form = "table",
    *,
    title: str = "",
    note: str = "",
    document: object = None,
) -> None:
    """Write rows to standard output. CSV holds every field, and JSON is `document` if there is one."""
    if form == "json":
        write_json(rows if document is None else document)
    elif form == "csv":
        write_csv(rows)
    else:
        print_table(rows, columns, title=title, note=note)


def print_table(rows: Sequence[Row], columns: Sequence[Column], *, title: str = "", note: str = "") -> None:
    """Print a table. Where the terminal is too narrow, bands lose their edges before any line wraps."""
    from rich.segment import Segments

    console = terminal()
    room = console.options.update_width(_UNLIMITED_WIDTH)
    table = _table(rows, columns)
    if console.is_terminal and console.measure(table, options=room).maximum > console.width:
        table = _table(rows, [column._replace(interval=False) for column in columns])
        note = f"{note} For every interval, widen the terminal or use --csv.".strip()
    if title:
        console.print(printable(title), style="bold")
    console.print(Segments(console.render(table, room)), crop=False)
    if note:
        console.print(printable(note), style="dim")


def _table(rows: Sequence[Row], columns: Sequence[Column]) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    flat = [dict(_fields(row, ".")) for row in rows]
    for column in columns:
        worded = any(isinstance(text := row.get(column.key), str) and text for row in flat)
        table.add_column(printable(column.heading), justify="left" if worded else "right", no_wrap=True)
    for row in flat:
        table.add_row(*(_cell(row, column) for column in columns))
    return table


def _cell(row: Row, column: Column) -> "Text":
    from rich.text import Text

    value, low, high = (row.get(column.key + edge) for edge in ("", ".low", ".high"))
    if value is None or isinstance(value, str):
        return Text(printable("–" if value is None else value.replace("\n", " ")))
    if column.style == "%":
        from xgstream.captions import percent

        return Text(percent(value))
    cell = Text(format(value, column.style))
    if column.interval and low is not None:
        cell.append(f" ({low:{column.style}}, {high:{column.style}})", "dim")
    return cell


def write_csv(rows: Sequence[Row]) -> None:
    """Write every field, a band `x` as `x,x_low,x_high`. Text that a spreadsheet would run gets a quote."""
    flat = [dict(_fields(row, "_")) for row in rows]
    keys = list({key: None for row in flat for key in row})
    lines: list[Sequence[object]] = [keys, *([row.get(key) for key in keys] for row in flat)]
    csv.writer(sys.stdout, lineterminator="\n").writerows(map(_inert, line) for line in lines)


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if re.match(FORMULA, text) else text


def _fields(value: Any, separator: str, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each plain value inside, by its path. A band's mean goes by the band's own."""
    if hasattr(value, "__struct_fields__"):
        value = {name: getattr(value, name) for name in value.__struct_fields__}
    elif isinstance(value, list | tuple):
        value = dict(enumerate(value, 1))
    if not isinstance(value, Mapping):
        yield path, value
        return
    for key, inner in value.items():
        below = path if key == "mean" and "low" in value else f"{path}{separator}{key}"
        yield from _fields(inner, separator, below if path else str(key))
