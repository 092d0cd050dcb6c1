"""Each feature, through each interface, from one match up to ten times the Understat set, all simulated."""

import heapq
import itertools
import re
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from tests.benchmarks.harness import XGSTREAM, Row, run_process
from tests.server.rig import Server, path_of
from xgstream import feeds, simulate
from xgstream.feeds.jsonl import encode

LEAGUES = 8
SEASONS = {"Understat's size": 4, "ten times that": 40}  # 12,160 and 121,600 matches
FLOOR = (
    "import json, sys, numpy, scipy.special, polars, numba\nfor line in sys.stdin.buffer: json.loads(line)"
)
PRELUDE = """import sys, xgstream
from xgstream import Model, Tracker, read
from xgstream.feeds import ReadOptions, load
feed, odds, id, home, away, competition, middle = sys.argv[1:]
"""
API = {
    "`convert`": "for event in read(feed): pass",
    "`learn`": "Model.bundled().learn(read(feed))",
    "`track`": "tracker = Tracker()\nfor event in read(feed): tracker.update(event)",
    "`replay` of the last match": "xgstream.replay(feed, match=id)",
    "`evaluate`": "xgstream.evaluate(feed).scores",
    "`performance`": "xgstream.performance(feed, by='team')",
    "`predict`": "xgstream.league.predict(Model.bundled().learn(read(feed)), home, away).markets",
    "`ratings`": "xgstream.league.ratings(Model.bundled().learn(read(feed)))",
    "`season`": "xgstream.league.season(feed, competition=competition, date=middle).table()",
    "`backtest`": "xgstream.league.backtest(load(feed, options=ReadOptions(odds=odds)), warm_up=0)",
}
LINES_A_POST = 500
WARM_UP = "a first run, which may compile"


def leagues(seasons):
    each = (
        simulate.league(
            seasons, [f"{team} {'ABCDEFGH'[n]}shire" for team in simulate.TEAMS], seed=n, competition=str(n)
        )
        for n in range(LEAGUES)
    )
    return list(heapq.merge(*each, key=lambda record: record.match.kickoff))


def write(records, scratch):
    """Return a file of events and one of odds."""
    feed, odds = scratch / "feed.jsonl", scratch / "odds.csv"
    with feed.open("wb") as file:
        file.writelines(map(encode, feeds.merge(records)))
    rows = (f"{it.match.kickoff},{it.match.home},{it.match.away},2.3,3.4,3.2\n" for it in records)
    odds.write_text("date,home,away,home_odds,draw_odds,away_odds\n" + "".join(rows))
    return feed, odds


def processes(feed, odds, last, middle, scratch):
    commands = {
        "`convert`": ["convert", feed],
        "`learn`": ["learn", feed, "--model", scratch / "model"],
        "`track`": ["track"],
        "`replay` of the last match": ["replay", feed, "--match", last.match, "--json"],
        "`evaluate`": ["evaluate", feed, "--out", scratch / "out"],
        "`performance`": ["performance", feed, "--by", "team", "--json"],
        "`predict`": ["predict", last.home, last.away, feed, "--json"],
        "`ratings`": ["ratings", feed, "--json"],
        "`season`": ["season", feed, "--competition", last.competition, "--date", middle, "--json"],
        "`backtest`": ["backtest", feed, "--odds", odds, "--warm-up", 0, "--json"],
    }
    arguments = feed, odds, last.match, last.home, last.away, last.competition, middle
    for name, command in commands.items():
        yield name, "command", [*XGSTREAM, *command]
        yield name, "API", [sys.executable, "-c", PRELUDE + API[name], *arguments]


def served(feed, last, scratch):
    """Return the seconds to post every event and read a timeline and the model back, and the peak in MB."""
    server = Server(scratch, "server", "--store", scratch / "store.db").start()
    try:
        started = time.perf_counter()
        with feed.open("rb") as file:
            while lines := list(itertools.islice(file, LINES_A_POST)):
                server.send(b"".join(lines))
        server.read(path_of(last.match, "timeline"))
        server.read("/model")
        seconds, status = (
            time.perf_counter() - started,
            Path(f"/proc/{server.process.pid}/status").read_text(),
        )
        return seconds, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
    finally:
        server.kill()


def measure():
    season, smaller = simulate.league(), {}
    sizes = {WARM_UP: lambda: season[:1], "one match": lambda: season[:1], "one season": lambda: season}
    sizes |= {size: lambda seasons=seasons: leagues(seasons) for size, seasons in SEASONS.items()}
    for size, make in sizes.items():
        with tempfile.TemporaryDirectory() as folder:
            scratch, records = Path(folder), make()
            (feed, odds), last = write(records, scratch), records[-1].match
            middle = (
                last.starts + timedelta(weeks=-19 if len(records) > 1 else 1)
            ).date()  # of the last season
            floor, _ = run_process([sys.executable, "-c", FLOOR], stdin=feed)
            runs = (
                (name, interface, *run_process(command, stdin=feed))
                for name, interface, command in processes(feed, odds, last, middle, scratch)
            )
            for name, interface, seconds, peak in [
                *runs,
                ("`serve`", "server", *served(feed, last, scratch)),
            ]:
                if size == "ten times that":
                    less_time, less_memory = smaller[name, interface]
                    note = f"memory ×{peak / less_memory:.2f}"
                    yield Row(
                        name, interface, size, seconds, "a tenth of the input", less_time, 12, peak, note
                    )
                elif size != WARM_UP:
                    smaller[name, interface] = seconds, peak
                    yield Row(name, interface, size, seconds, "imports and `json.loads`", floor, None, peak)
