"""Columns whose cells are objects, as JSON or Python writes them, split into their useful parts."""

import re
from collections.abc import Iterator

import polars as pl

from xgstream.feeds.tables.headings import KNOWN, core
from xgstream.feeds.tables.table import first_cell

_INNER_KEYS = (
    "name", "displayName", "title", "h", "a", "outcome", "type", "body_part", "technique", "statsbomb_xg",
)  # fmt: skip
# Most of these are left out of an event unless they are true, so no one cell shows them all.
_STATSBOMB = {
    "shot": "outcome type body_part technique statsbomb_xg first_time key_pass_id",
    "pass": "height type body_part technique cross through_ball",
    "foul_committed": "card",
    "bad_behaviour": "card",
}
# After a key: its value, bare or in quotes. If that is an object itself, its name.
_VALUE = r"""['"]: *(?:\{[^{}]*?['"]name['"]: *)?('[^']*'|"[^"]*"|[^,}]*)"""


def unnested(columns: list[pl.Series]) -> Iterator[pl.Series]:
    is_statsbomb = any(it.name.startswith("play_pattern") for it in columns)
    for column in columns:
        first = first_cell(column) if column.dtype == pl.String else ""
        if "{" not in first[:2]:
            yield column
        elif is_statsbomb and column.name in _STATSBOMB:
            yield from _details(column)
        elif is_statsbomb and column.name == "extra":  # where socceraction keeps every kind's details
            for kind in _STATSBOMB:
                of_kind = pl.lit(column).str.contains(f"""['"]{kind}['"]: *\\{{""")
                yield from _details(pl.select(pl.when(of_kind).then(column).alias(kind)).to_series())
        else:
            keys = (key for key in _INNER_KEYS if re.search(f"""['"]{key}['"]:""", first))
            yield from [_part(column, it) for it in keys if core(f"{column.name}.{it}") in KNOWN] or [column]


def _details(column: pl.Series) -> Iterator[pl.Series]:
    yield from (_part(column, key) for key in _STATSBOMB[column.name].split())
    if column.name == "shot":  # nothing else in it has a location
        yield column.alias("shot.freeze_frame")


def _part(column: pl.Series, key: str) -> pl.Series:
    inner = column.str.extract(f"""['"]{key}{_VALUE}""").str.strip_chars("'\"")
    return inner.replace("None", None).alias(f"{column.name}.{key}")
