"""Remake the pictures, from simulated matches. In the checkout, run: python -m docs.images.make"""

import io
import tempfile
from pathlib import Path

import msgspec
from PIL import Image

import xgstream
from tests.dashboard.rig import Server, chromium
from xgstream import simulate
from xgstream.events import Clock, Retract, Shot, is_goal
from xgstream.plots.style import render

HERE = Path(__file__).parent
_ROUNDS_PLAYED, _MATCHES_A_ROUND, _NOW = 14, 5, 67.2


def write(name, png):
    """A palette keeps the file small."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(
        HERE / name, optimize=True
    )


def match_day():
    """Return the events of a part-played league, and the id of the match in play with the most goals."""
    records = simulate.league(teams=simulate.TEAMS[: 2 * _MATCHES_A_ROUND])
    played = _ROUNDS_PLAYED * _MATCHES_A_ROUND
    events = [event for record in records[:played] for event in (record.match, *record.events())]
    goals = {}
    for record in records[played : played + _MATCHES_A_ROUND]:
        id = record.match.match
        plays = [event for event in record.events() if hasattr(event, "team") and event.minute < _NOW]
        goals[id] = len({play.team for play in plays if is_goal(play)}), sum(map(is_goal, plays))
        ruled_out = Shot(match=id, id="offside", minute=_NOW - 3, team="away", x=98, y=31, goal=True)
        events += [
            record.match,
            *plays,
            ruled_out,
            Retract(match=id, id="offside"),
            Clock(match=id, minute=_NOW),
        ]
    return msgspec.json.decode(msgspec.json.encode(events)), max(goals, key=goals.get)


def dashboard():
    events, shown = match_day()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(f"{folder}/store.db") as server,
        chromium() as browser,
    ):
        server.post(*events)
        page = browser.new_page(viewport={"width": 1400, "height": 1020}, reduced_motion="reduce")
        page.goto(f"{server.url}/#match={shown}")
        page.wait_for_selector("#events .correction")
        return page.screenshot()


if __name__ == "__main__":
    write("report.png", render(xgstream.replay().plot(), dpi=110))
    write("dashboard.png", dashboard())
