"""Remake the plots in the docs, from simulated matches. In the checkout, run: python -m docs.images.make"""

import io
import random
from pathlib import Path

from msgspec.structs import replace
from PIL import Image

import xgstream
from xgstream import Shot, analysis, plots
from xgstream.plots.style import render

HERE = Path(__file__).parent
LEAGUE = HERE.parents[1] / "replays" / "league.jsonl"
_SHIRTS = range(2, 12)


def write(name, png):
    """A palette keeps the file small."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(
        HERE / name, optimize=True
    )


def with_shirt_numbers(events):
    """The simulated league has no players, so each shot is given to a number, the forwards' most often."""
    choose = random.Random(0).choices
    for event in events:
        if isinstance(event, Shot):
            shooter, assister = choose(_SHIRTS, [shirt**2 for shirt in _SHIRTS], k=2)
            assisted = event.assisted and assister != shooter
            event = replace(event, player=f"No. {shooter}", assister=f"No. {assister}" if assisted else None)
        yield event


if __name__ == "__main__":
    demo = xgstream.replay()
    write("report.png", render(demo.plot(), dpi=110))
    demo.save(HERE / "match.gif", theme="dark")
    review = analysis.review("Northbridge", list(with_shirt_numbers(xgstream.read(LEAGUE))))
    write("review.png", render(plots.team_review(review), dpi=90))
