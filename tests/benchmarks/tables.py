"""A season's CSV as events, beside polars' parse plus the bare creation of as many events."""

import gzip

import polars as pl
from msgspec.structs import asdict

from tests.benchmarks.harness import Row, best_time
from tests.real_data import real
from xgstream.feeds import ReadOptions
from xgstream.feeds.tables import open_table, read_table


def _row(feature, content, at_most=None):
    def read():
        records = read_table(open_table(content, "season.csv", ReadOptions()), ReadOptions())
        return [event for record in records for event in (record.match, *record.events())]

    made = [(type(event), asdict(event)) for event in read()]

    def create():
        return [kind(**fields) for kind, fields in made]

    floor = best_time(lambda: pl.read_csv(content), 15) + best_time(create, 15)
    size = f"{len(made):,} events"
    return Row(
        feature, "API", size, best_time(read, 15), "polars' parse + creating the events", floor, at_most
    )


def measure():
    shots = gzip.decompress(real("understat/epl_18-19.csv.gz").read_bytes())
    yield _row("Read a season's shot table", shots, at_most=3)
    yield _row("Read a season's results and odds", real("results/premier-league-2011-12.csv").read_bytes())
