"""Each layout's CSV as events, beside polars' parse plus the bare creation of as many events."""

import gzip
import random

import pandas as pd
import polars as pl
from msgspec.structs import asdict

from tests.benchmarks.harness import Row, best_time
from tests.feeds.script import Act
from tests.real_data import real
from tests.tables import exports, flattened
from xgstream.feeds import ReadOptions
from xgstream.feeds.tables import open_table, read_table

SEASON = 380


def _row(feature, content):
    def read():
        records = read_table(open_table(content, "season.csv", ReadOptions()), ReadOptions())
        return [event for record in records for event in (record.match, *record.events())]

    made = [(type(event), asdict(event)) for event in read()]
    floor = best_time(lambda: pl.read_csv(content, ignore_errors=True), 7)
    floor += best_time(lambda: [kind(**fields) for kind, fields in made], 7)
    size = f"{len(made):,} events"
    return Row(feature, "API", size, best_time(read, 7), "polars' parse + creating the events", floor, 4)


def _acts(passes):
    chance = random.Random(1)
    kinds = ["goal"] * 3 + ["miss"] * 23 + ["pass"] * passes
    times = [chance.randrange(90) for _ in kinds]
    acts = [
        Act(kind, 1 + minute // 45, minute, chance.choice(["home", "away"]), chance.randrange(1, 12))
        for kind, minute in zip(kinds, times, strict=True)
    ]
    return sorted(acts, key=lambda act: act.minute)


def measure():
    yield _row("Read a season's shot table", gzip.decompress(real("understat/epl_18-19.csv.gz").read_bytes()))
    yield _row("Read a season's results and odds", real("results/premier-league-2011-12.csv").read_bytes())
    yield _row("Read FiveThirtyEight's results", gzip.decompress(real("world/clubs.csv.gz").read_bytes()))
    yield _row("Read martj42's results", gzip.decompress(real("world/nations.csv.gz").read_bytes()))
    for export in exports.SHOT_MAPS:
        yield _row(f"Read a season of {export.__name__}'s shots", exports.as_csv(export, _acts(0), SEASON))
    yield _row("Read 38 matches of Metrica's events", exports.as_csv(exports.metrica, _acts(1800), 38))
    for flatten in flattened.LOGS:
        match = flatten()[0]
        matches = pd.concat(match.assign(match_id=id) for id in range(38))
        yield _row(f"Read 38 matches of {flatten.__name__}'s events", matches.to_csv().encode())
    for name in ("FBref", "worldfootballR", "Understat", "Portuguese"):
        yield _row(f"Read ten seasons of results: {name}", exports.results(name, 10 * SEASON))
