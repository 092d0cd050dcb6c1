"""Each feature from one match up to ten times the Understat set, all simulated."""

import heapq
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.harness import XGSTREAM, Row, run_process
from xgstream import feeds, simulate
from xgstream.feeds.jsonl import encode

LEAGUES = 8
SEASONS = {"Understat's size": 4, "ten times that": 40}  # 12,160 and 121,600 matches
FLOOR = (
    "import json, sys, numpy, scipy.special, polars, numba\nfor line in sys.stdin.buffer: json.loads(line)"
)
API = {
    "`learn`": "xgstream.Model.bundled().learn(xgstream.read(path))",
    "`track`": "tracker = xgstream.Tracker()\nfor event in xgstream.read(path): tracker.update(event)",
    "`evaluate`": "xgstream.evaluate(path)",
}


def leagues(seasons):
    each = (
        simulate.league(
            seasons, [f"{team} {'ABCDEFGH'[n]}shire" for team in simulate.TEAMS], seed=n, competition=str(n)
        )
        for n in range(LEAGUES)
    )
    return list(heapq.merge(*each, key=lambda record: record.match.kickoff))


def commands(feed, last, scratch):
    return {
        "`convert`": ["convert", feed],
        "`learn`": ["learn", feed, "--model", scratch / "model"],
        "`replay` of the last match": ["replay", feed, "--match", last, "--json"],
        "`ratings`": ["ratings", feed, "--json"],
        "`performance`": ["performance", feed, "--by", "team", "--json"],
        "`evaluate`": ["evaluate", feed, "--out", scratch / "out"],
        "`track`": ["track"],
    }


def measure():
    season, smaller = simulate.league(), {}
    sizes = {"one match": lambda: season[:1], "one season": lambda: season}
    sizes |= {size: lambda seasons=seasons: leagues(seasons) for size, seasons in SEASONS.items()}
    for size, make in sizes.items():
        with tempfile.TemporaryDirectory() as folder:
            scratch, records = Path(folder), make()
            feed, largest = scratch / "feed.jsonl", size == "ten times that"
            with feed.open("wb") as file:
                file.writelines(map(encode, feeds.merge(records)))
            floor, _ = run_process([sys.executable, "-c", FLOOR], stdin=feed)
            runs = {
                (name, "command"): [*XGSTREAM, *it]
                for name, it in commands(feed, records[-1].match.match, scratch).items()
            }
            for name, code in () if largest else API.items():  # the commands run the same code
                runs[name, "API"] = [
                    sys.executable,
                    "-c",
                    f"import sys, xgstream\npath = sys.argv[1]\n{code}",
                    feed,
                ]
            for key, command in runs.items():
                seconds, peak = run_process(command, stdin=feed)
                if largest:
                    less_time, less_memory = smaller[key]
                    note = f"memory ×{peak / less_memory:.2f}"
                    yield Row(*key, size, seconds, "a tenth of the input", less_time, 12, peak, note)
                else:
                    smaller[key] = seconds, peak
                    yield Row(*key, size, seconds, "imports and `json.loads`", floor, None, peak)
