"""How quickly the command starts, beside the bare imports of its libraries."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.harness import XGSTREAM, Row, run_process
from tests.real_data import real

IMPORTS = "import numpy, scipy.special, polars, numba"


def measure():
    genoa = [real("understat/serie_a_16-17.csv.gz"), "--match", "Genoa v Juventus"]
    with tempfile.TemporaryDirectory() as scratch:
        for feature, size, arguments, target in (
            ("`--help`", "", ["--help"], 0.5),
            ("`replay --json`", "one match", ["replay", "--json"], 1.5),
            ("`shot`", "one shot", ["shot", "--x", "94", "--y", "34"], None),
            ("`replay --plot`", "one match", ["replay", "--plot", Path(scratch) / "report.png"], None),
            ("`replay --json`", "one match, after 130 in a CSV", ["replay", *genoa, "--json"], None),
        ):
            seconds, peak = run_process([*XGSTREAM, *arguments], 9)
            floor, _ = run_process([sys.executable, "-c", IMPORTS], 9)
            yield Row(feature, "command", size, seconds, f"`{IMPORTS}`", floor, target, peak)
