"""The analyst's commands on one match and one season, beside their imports and the reading of their input."""

import gzip
import sys
import tempfile
from pathlib import Path

import polars as pl

from tests.benchmarks.harness import XGSTREAM, Row, run_process
from tests.real_data import real

_READ = (
    "import collections, sys, xgstream, xgstream.analysis{more};"
    "collections.deque(xgstream.read(*sys.argv[1:]), maxlen=0)"
)


def floor(files, repeats, drawing=False):
    program = _READ.format(more=", xgstream.plots.animation, xgstream.plots.review" if drawing else "")
    return run_process([sys.executable, "-c", program, *files], repeats)[0]


def row(arguments, files, size, floor_seconds, repeats):
    seconds, peak = run_process([*XGSTREAM, *arguments, *files], repeats)
    name = " ".join(it.name if isinstance(it, Path) else it for it in arguments)
    return Row(f"`{name}`", "command", size, seconds, "imports + reading", floor_seconds, peak_mb=peak)


def rows(files, size, folder, repeats):
    reading = floor(files, repeats)
    for command in ("shots", "table", "performance"):
        yield row([command, "--csv"], files, size, reading, repeats)
    review = ["review", "Genoa", "--plot", folder / "review.png"]
    yield row(review, files, size, floor(files, repeats, drawing=True), repeats)


def measure():
    season = real("understat/serie_a_16-17.csv.gz")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        match = folder / "match.csv"
        pl.read_csv(gzip.decompress(season.read_bytes())).filter(match_id=2771).write_csv(match)
        yield from rows([match], "one match", folder, 3)
        yield from rows([season], "one season", folder, 3)
        yield row(["replay", "--csv"], [match], "one match", floor([match], 3), 3)
        drawing = floor([match], 3, drawing=True)
        for suffix in ("png", "html", "gif", "mp4"):
            yield row(["replay", "--plot", folder / f"match.{suffix}"], [match], "one match", drawing, 2)
