"""The analyst's commands on ten times Understat: 3.2 million shots. This takes about ten minutes."""

import gzip
import tempfile
from pathlib import Path

import polars as pl

from tests.benchmarks.analysis import rows
from tests.real_data import real

_WORLDS = "", " Amber", " Coral", " Ebony", " Indigo", " Jade", " Lilac", " Ochre", " Ruby", " Teal"


def write_copies(folder):
    """Write every season ten times over, each time with other teams, players and ids."""
    for path in sorted(real("understat").glob("*.csv.gz")):
        season = pl.read_csv(gzip.decompress(path.read_bytes()), infer_schema_length=None)
        for number, world in enumerate(_WORLDS):
            copy = season.with_columns(
                pl.col("h_team", "a_team", "player", "player_assisted") + world,
                pl.col("id", "match_id") + 1_000_000 * number,
            )
            copy.write_csv(folder / f"{number}-{path.stem}")


def measure():
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as plots:
        write_copies(Path(data))
        yield from rows([data], "ten times Understat", Path(plots), 1)
