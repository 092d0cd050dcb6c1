"""Reading providers' files beside kloppy, and our own events beside the standard library."""

import json
import tempfile
from functools import partial
from pathlib import Path

import xgstream
from tests.benchmarks.harness import Row, best_time
from tests.real_data import real, unpacked
from xgstream.feeds.jsonl import encode


def _read(*paths):
    for _ in xgstream.read(*paths):
        pass


def measure():
    from kloppy import opta, sportec, statsbomb, statsperform, wyscout

    feeds, folder = real("feeds"), unpacked("statsbomb")
    with_lineups = [folder / "events/3754022.json", folder / "lineups/3754022.json"]
    cases = [
        ("StatsBomb", statsbomb.load, with_lineups, 1 / 20),
        ("Wyscout v2", wyscout.load, [unpacked("wyscout") / "events/2499719.json"], 1 / 2),
        ("Wyscout v3", wyscout.load, [*feeds.glob("wyscout/*")], 1 / 2),
        ("Opta F24", opta.load, [*feeds.glob("opta/f7*"), *feeds.glob("opta/f24-23*")], 1 / 2),
        ("Stats Perform MA3", statsperform.load_event, sorted(feeds.glob("statsperform/*")), 1 / 2),
        ("Sportec", sportec.load_event, sorted(feeds.glob("sportec/*")), 1 / 2),
    ]
    for provider, peer, paths, target in cases:
        ours, theirs = best_time(partial(_read, *paths), 15), best_time(partial(peer, *paths), 3)
        yield Row(f"Read {provider}", "API", "one match", ours, "kloppy", theirs, at_most=target)

    with tempfile.TemporaryDirectory() as scratch:
        season = Path(scratch) / "season.jsonl"
        season.write_bytes(b"".join(map(encode, xgstream.read(real("understat/serie_a_16-17.csv.gz")))))
        ours = best_time(partial(_read, season))
        floor = best_time(lambda: [json.loads(line) for line in season.read_bytes().splitlines()])
        yield Row("Read JSON Lines", "API", "one season", ours, "json.loads, with no checks", floor)
