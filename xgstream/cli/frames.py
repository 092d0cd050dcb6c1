"""A polars frame on standard output: as a table for people, or as JSON or CSV."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xgstream.cli.tables import FORMULA, Column, Form, print_table

if TYPE_CHECKING:
    import polars as pl

_CONTROL_CHARACTERS = r"[\x00-\x09\x0b-\x1f\x7f-\x9f]"
_ROWS_AT_ONCE = 50_000


def show_frame(
    frame: "pl.DataFrame", columns: Sequence[Column], form: Form, *, title: str = "", note: str = ""
) -> None:
    if form == "csv":
        write_csv(frame)
    elif form == "json":
        _write_json(frame)
    else:
        print_table(banded(frame), columns, title=title, note=note)


def _write_json(frame: "pl.DataFrame") -> None:
    """Write a frame as one list of objects, a part at a time."""
    write = sys.stdout.buffer.write
    write(b"[")
    for number, part in enumerate(frame.iter_slices(_ROWS_AT_ONCE)):
        write(b"," * bool(number) + _with_bands(part).write_json()[1:-1].encode())
    write(b"]\n")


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
    return _with_bands(frame).to_dicts()


def _with_bands(frame: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    names = [name for name in frame.columns if f"{name}_low" in frame.columns]
    bands = {
        name: pl.when(pl.col(name).is_not_null()).then(
            pl.struct(mean=name, low=f"{name}_low", high=f"{name}_high")
        )
        for name in names
    }
    return frame.with_columns(**bands).drop(f"{name}_{edge}" for name in names for edge in ("low", "high"))
