"""Runs the benchmarks and rewrites their rows in docs/speed.md: python -m tests.benchmarks [AREA...]"""

import importlib
import re
import subprocess
import sys
import warnings
from pathlib import Path

AREAS = ("start", "engine", "feeds", "tables", "league", "reference", "server", "scale")
PAGE = Path(__file__).parents[2] / "docs" / "speed.md"
HEADING = (
    "| Feature | Through | Size | Time | Beside | Its time | Ratio | Target | Peak MB | Note |\n"
    "|---|---|---|--:|---|--:|--:|---|--:|---|\n"
)


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}" if seconds < 1000 else f"{seconds:.0f} s"


def line(row):
    verdict = "met" if row.at_most and row.ratio <= row.at_most else "**missed**"
    cells = (
        *(row.feature, row.interface, row.size, duration(row.seconds), row.peer, duration(row.peer_seconds)),
        f"{row.ratio:.3g}",
        f"≤ {row.at_most:.3g}, {verdict}" if row.at_most else "",
        f"{row.peak_mb:.0f}" if row.peak_mb else "",
        row.note,
    )
    return f"| {' | '.join(cells)} |\n"


def table(area):
    warnings.simplefilter("ignore")
    lines = []
    for row in importlib.import_module(f"tests.benchmarks.{area}").measure():
        lines.append(line(row))
        print(lines[-1], end="", flush=True)
    return HEADING + "".join(lines)


def rewrite(area):
    rows = table(area)
    before, after = re.split(rf"(?<=<!-- {area} -->\n\n)(?:\|.*\n)*", PAGE.read_text())
    PAGE.write_text(before + rows + ("" if after[:1] in ("", "\n") else "\n") + after)


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(AREAS):
        sys.exit(f"there is no area {unknown.pop()!r}: choose from {', '.join(AREAS)}")
    if len(sys.argv) == 2:
        rewrite(sys.argv[1])
    else:  # a fresh process each, so that one area's imports and threads do not disturb the next
        for area in sys.argv[1:] or AREAS:
            subprocess.run([sys.executable, "-m", "tests.benchmarks", area], check=True)
