"""`track` through the command, beside a floor: its imports, and as many lines parsed and written."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.harness import XGSTREAM, Row, run_process
from xgstream import simulate
from xgstream.feeds import merge
from xgstream.feeds.jsonl import encode

# It reads each event with json.loads, and writes and flushes one ready-made update with json.dumps.
FLOOR = """
import json, sys, numpy, scipy.special, numba
band = {"mean": 1 / 3, "low": 1 / 7, "high": 2 / 3}
team = {"team": "Northbridge", "goals": 0, "shots": 1, "red_cards": 0}
team |= dict.fromkeys(("xg", "scoring", "shifted", "scores_again"), band)
update = {"shot": band, "home": team, "away": team, "result": dict.fromkeys(("home", "draw", "away"), band)}
for line in sys.stdin.buffer:
    json.loads(line)
    print(json.dumps(update), flush=True)
"""
MOST_GROWTH = 1.1  # of peak memory, from one season to ten


def measure():
    records = simulate.league(10)
    sizes = [("one match", 1, 5), ("one season", len(records) // 10, 3), ("ten seasons", len(records), 1)]
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        feed = Path(scratch) / "feed.jsonl"
        for size, matches, repeats in sizes:
            lines = list(map(encode, merge(records[:matches])))
            feed.write_bytes(b"".join(lines))
            seconds, peak = run_process([*XGSTREAM, "track"], repeats, stdin=feed)
            floor, _ = run_process([sys.executable, "-c", FLOOR], repeats, stdin=feed)
            peer = "the imports, and json to read and write as many lines"
            rows.append(
                Row("track", "command", size, seconds, peer, floor, None, peak, f"{len(lines):,} events")
            )
    yield from rows
    _, one, ten = rows
    growth = ten.peak_mb / one.peak_mb
    if growth > MOST_GROWTH:
        raise AssertionError(f"track's peak memory grew from {one.peak_mb:.0f} MB to {ten.peak_mb:.0f} MB")
    note = f"peak memory ×{growth:.2f}"
    yield Row(
        "track scales",
        "command",
        "ten seasons",
        ten.seconds,
        "one season",
        one.seconds,
        12,
        ten.peak_mb,
        note,
    )
