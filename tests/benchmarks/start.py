"""How quickly the command starts, beside the bare imports of its libraries."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.harness import XGSTREAM, Row, run_process
from tests.real_data import real

IMPORTS = "import numpy, scipy.special, polars, numba"


def first_run():
    """Yield the demo with nothing compiled, beside the same with every kernel cached."""
    replay, times = [*XGSTREAM, "replay", "--json"], []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as empty:
            times.append(run_process(["env", f"NUMBA_CACHE_DIR={empty}", *replay]))
    (seconds, peak), (later, _) = min(times), run_process(replay, 3)
    yield Row("`replay --json`, first run", "command", "one match", seconds, "a later run", later, None, peak)


def measure():
    yield from first_run()
    genoa = [real("understat/serie_a_16-17.csv.gz"), "--match", "Genoa v Juventus"]
    with tempfile.TemporaryDirectory() as scratch:
        for feature, size, arguments, target in (
            ("`--help`", "", ["--help"], 0.5),
            ("`replay --json`", "one match", ["replay", "--json"], None),
            ("`shot`", "one shot", ["shot", "--x", "94", "--y", "34"], None),
            ("`replay --plot`", "one match", ["replay", "--plot", Path(scratch) / "report.png"], None),
            ("`replay --json`", "one match, after 130 in a CSV", ["replay", *genoa, "--json"], None),
        ):
            seconds, peak = run_process([*XGSTREAM, *arguments], 9)
            floor, _ = run_process([sys.executable, "-c", IMPORTS], 9)
            yield Row(feature, "command", size, seconds, f"`{IMPORTS}`", floor, target, peak)
