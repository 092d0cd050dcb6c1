"""Tables of shots, results, odds and statistics."""

from pathlib import Path
from typing import Any

import polars as pl
from msgspec.structs import replace

from xgstream.events import Odds
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.record import Record
from xgstream.feeds.tables.understat import read_frame


def load_table(source: Any, name: str, options: ReadOptions) -> list[Record]:
    """Return the matches in a table."""
    return read_frame(pl.read_csv(source, infer_schema=False))


def attach(records: list[Record], options: ReadOptions) -> list[Record]:
    """Return the records with the odds that the options name."""
    path = Path(options.odds)
    frame = pl.concat(pl.read_csv(file) for file in (sorted(path.glob("*.csv")) if path.is_dir() else [path]))
    rows = {str(row["match_id"]): row for row in frame.iter_rows(named=True)}

    def odds(row: dict, when: str) -> Odds | None:
        prices = [row[f"{market}_{when}"] for market in ("home", "draw", "away", "over_2.5", "under_2.5")]
        prices = [price if price and price > 1 else None for price in prices]
        return Odds(*prices) if all(prices[:3]) else None

    def priced(record: Record) -> Record:
        row = rows.get(record.match.match)
        if row is None or row["h_team"] != record.match.home:
            return record
        return Record(
            replace(record.match, odds=odds(row, "close"), opening_odds=odds(row, "open")), record.events
        )

    return [priced(record) for record in records]
