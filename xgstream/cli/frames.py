"""A polars frame on standard output: as a table for people, or as JSON or CSV."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xgstream.cli.tables import FORMULA, Column, Form, show

if TYPE_CHECKING:
    import polars as pl

_CONTROL_CHARACTERS = r"[\x00-\x09\x0b-\x1f\x7f-\x9f]"
_ROWS_AT_ONCE = 50_000


def show_frame(
    frame: "pl.DataFrame", columns: Sequence[Column], form: Form, *, title: str = "", note: str = ""
) -> None:
    if form == "csv":
        write_csv(frame)
    else:
        show(banded(frame), columns, form, title=title, note=note)


def write_csv(frame: "pl.DataFrame") -> None:
    """Write a frame as UTF-8, a part at a time."""
    for start in range(0, max(len(frame), 1), _ROWS_AT_ONCE):
        part = inert(frame.slice(start, _ROWS_AT_ONCE))
        sys.stdout.buffer.write(part.write_csv(include_header=not start).encode())


def inert(frame: "pl.DataFrame") -> "pl.DataFrame":
    """Return the frame with no text that a terminal would obey or a spreadsheet would run."""
    import polars as pl

    printable = pl.col(pl.String).str.replace_all(_CONTROL_CHARACTERS, "\N{REPLACEMENT CHARACTER}")
    return frame.with_columns(printable.str.replace(FORMULA, "'${0}"))


def banded(frame: "pl.DataFrame") -> list[dict[str, Any]]:
    """Return the rows, with each trio of columns `x`, `x_low` and `x_high` as one band."""
    rows = frame.to_dicts()
    names = [name for name in frame.columns if f"{name}_low" in frame.columns]
    for row in rows:
        for name in names:
            band = {"mean": row[name], "low": row.pop(f"{name}_low"), "high": row.pop(f"{name}_high")}
            row[name] = None if row[name] is None else band
    return rows
