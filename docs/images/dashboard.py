"""Remake the dashboard's pictures, from simulated matches: python -m docs.images.dashboard"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from docs.images.make import write
from tests.dashboard.browsers import SIZES, chromium
from tests.dashboard.rig import serving
from xgstream import simulate
from xgstream.events import Clock, Play, RedCard, Retract, Shot, is_goal
from xgstream.server.demo import in_kit

_ROUNDS_PLAYED, _MATCHES_A_ROUND, _NOW = 16, 6, 71.2


def match_day():
    """Return the events of a part-played league, and the id of the match in play with the most goals."""
    teams, played = simulate.TEAMS[: 2 * _MATCHES_A_ROUND], _ROUNDS_PLAYED * _MATCHES_A_ROUND
    records = simulate.league(teams=teams)
    events, goals = [event for record in records[:played] for event in (record.match, *record.events())], {}
    for record in records[played : played + _MATCHES_A_ROUND]:
        header, id = in_kit(record.match), record.match.match
        plays = [event for event in record.events() if isinstance(event, Play) and event.minute < _NOW]
        goals[id] = len({play.team for play in plays if is_goal(play)}), sum(map(is_goal, plays))
        events += [header, *plays, Clock(match=id, minute=_NOW)]
    shown = max(goals, key=goals.get)
    offside = Shot(match=shown, id="offside", minute=_NOW - 2, team="away", x=98, y=31, goal=True)
    return [
        *events,
        RedCard(match=shown, minute=55, team="away"),
        offside,
        Retract(match=shown, id="offside"),
    ], shown


def on_grass(png):
    """Show a transparent picture over a pitch's green."""
    picture, saved = Image.open(io.BytesIO(png)).convert("RGBA"), io.BytesIO()
    Image.alpha_composite(Image.new("RGBA", picture.size, "#3f7d3a"), picture).save(saved, "png")
    return saved.getvalue()


if __name__ == "__main__":
    events, shown = match_day()
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server, chromium() as visit:
        server.send(events)
        for name, path, size, dark, last_drawn in [
            ("dashboard", f"/#match={shown}", (1800, 1060), False, "#places tr"),
            ("phone", f"/#match={shown}", SIZES["phone"], True, "#places tr"),
            ("wall", "/wall", (1600, 900), True, ".tile:last-child .line"),
            ("overlay", f"/overlay?match={shown}", (640, 220), False, ".bar"),
        ]:
            page = visit(server.url + path, size, dark=dark)
            page.page.wait_for_selector(last_drawn)
            write(f"{name}.png", on_grass(page.screenshot(omit_background=True)))
