"""Understat's shots as its match JSON lists them, which are the rows of its CSV."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from xgstream.feeds.options import ReadOptions
from xgstream.feeds.record import Record
from xgstream.feeds.tables.files import open_table
from xgstream.feeds.tables.shots import read_shots


def read_rows(rows: Iterable[Mapping[str, Any]], name: str) -> list[Record]:
    texts = [{key: None if cell is None else str(cell) for key, cell in row.items()} for row in rows]
    options = ReadOptions()
    return read_shots(open_table(pl.DataFrame(texts, infer_schema_length=None), name, options), options)
