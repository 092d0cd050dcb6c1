"""Prints the benchmarks, and renews the rows that docs/speed.md has: python -m tests.benchmarks [AREA...]"""

import importlib
import subprocess
import sys
import warnings
from pathlib import Path

HERE = Path(__file__).parent
AREAS = sorted(path.stem for path in HERE.glob("[a-z]*.py") if "\ndef measure(" in path.read_text())
PAGE = HERE.parents[1] / "docs" / "speed.md"


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}" if seconds < 1000 else f"{seconds:.0f} s"


def cells(row):
    """The first three say which row it is."""
    verdict = "met" if row.at_most and row.ratio <= row.at_most else "**missed**"
    return [
        *(row.feature, row.size, row.peer, duration(row.seconds), duration(row.peer_seconds)),
        f"{row.ratio:.3g}",
        f"≤ {row.at_most:.3g}, {verdict}" if row.at_most else "",
        f"{row.peak_mb:.0f}" if row.peak_mb else "",
    ]


def line(texts):
    return f"| {' | '.join(texts)} |"


def run(area):
    warnings.simplefilter("ignore")
    for row in importlib.import_module(f"tests.benchmarks.{area}").measure():
        texts = cells(row)
        texts[0] += f" ({row.interface})"
        print(line([*texts, row.note]), flush=True)
        page = [line(texts) if it.startswith(line(texts[:3])) else it for it in PAGE.read_text().splitlines()]
        PAGE.write_text("\n".join(page) + "\n")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(AREAS):
        sys.exit(f"there is no area {unknown.pop()!r}: choose from {', '.join(AREAS)}")
    if len(sys.argv) == 2:
        run(sys.argv[1])
    else:  # a fresh process each, so that one area's imports and threads do not disturb the next
        for area in sys.argv[1:] or AREAS:
            subprocess.run([sys.executable, "-m", "tests.benchmarks", area], check=True)
