"""A polars frame as rows for `tables.show`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl


def banded(frame: "pl.DataFrame") -> list[dict[str, Any]]:
    """Return the rows, with each trio of columns `x`, `x_low` and `x_high` as one band."""
    rows = frame.to_dicts()
    names = [name for name in frame.columns if f"{name}_low" in frame.columns]
    for row in rows:
        for name in names:
            band = {"mean": row[name], "low": row.pop(f"{name}_low"), "high": row.pop(f"{name}_high")}
            row[name] = None if row[name] is None else band
    return rows
