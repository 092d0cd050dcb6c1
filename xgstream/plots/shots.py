"""The shot map."""

import math
from functools import partial
from typing import Unpack

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle
from matplotlib.text import Text

from xgstream import captions
from xgstream.events import PITCH_LENGTH, PITCH_WIDTH, Shot, Side
from xgstream.history import MatchHistory
from xgstream.plots import style
from xgstream.plots.pitch import draw_pitch
from xgstream.plots.scene import Look, Panel, Scene
from xgstream.plots.themes import theme_of

_CERTAIN_RADIUS = 3.6  # metres, for an xG of 1
_LEAST_XG = 0.01  # below which a circle could not be seen
_KEY_Y = -5.5


def shot_map(timeline: MatchHistory, ax: Axes | None = None, **look: Unpack[Look]) -> Axes:
    """Draw the shots with areas in proportion to their xG, the home team's at the left-hand goal."""
    return shot_panel(Scene(timeline, **look), ax).ax


def shot_panel(scene: Scene, ax: Axes | None) -> Panel:
    panel, unlocated = Panel(draw_pitch(ax, theme=scene.theme)), 0
    ax, outcomes_known = panel.ax, "outcomes" not in scene.match.missing
    for step, (shot, update) in enumerate(scene.steps):
        if not isinstance(shot, Shot) or not update.shot:  # a shoot-out kick has no xG
            continue
        if shot.x is None or shot.y is None:
            unlocated += 1
            continue
        place = (PITCH_LENGTH - shot.x, PITCH_WIDTH - shot.y) if shot.team == "home" else (shot.x, shot.y)
        circle = _circle(ax, place, update.shot.mean, scene.colours[shot.team], shot.goal)
        circle.set_label(shot.team)
        panel.appears(step, circle)

    for side in scene.named_sides:
        x, align = (2, "left") if side == "home" else (PITCH_LENGTH - 2, "right")
        name = style.safe(getattr(scene.match, side), 24)
        ax.text(x, 63.5, name, color=scene.colours[side], size=9.5, weight="bold", ha=align)
        totals = ax.text(x, 62.5, "", color=scene.theme.muted, size=8.5, ha=align, va="top")
        panel.moves(partial(_write_totals, totals, scene, side), totals)
    panel.show(len(scene.steps) - 1)

    keys = [(xg, f"{xg:g} xG", False) for xg in (0.05, 0.2, 0.6)] + [(0.2, "Goal", True)] * outcomes_known
    for x, (xg, text, goal) in zip((15, 35, 57, 79), keys, strict=False):
        radius = _circle(ax, (x, _KEY_Y), xg, scene.theme.muted, goal).radius
        ax.text(x + radius + 1.2, _KEY_Y, text, color=scene.theme.muted, size=8.5, va="center_baseline")
    ax.set_ylim(bottom=_KEY_Y - _CERTAIN_RADIUS)
    ax.set_anchor("NW")

    missing = f"; {unlocated} without a position not shown" * bool(unlocated)
    style.title(ax, "Shot map", f"Area is the shot's xG{missing}")
    style.cover_scripts(ax)
    return panel


def _write_totals(text: Text, scene: Scene, side: Side, step: int) -> None:
    team = getattr(scene.steps[step].update, side)
    known = f"{captions.count(team.shots, 'shot')}, {team.xg.mean:.2f} xG"
    text.set_text(known if scene.last.shots_known else "shots and xG unknown")


def _circle(ax: Axes, centre: tuple[float, float], xg: float, color: str, goal: bool) -> Circle:
    circle = Circle(
        centre,
        _CERTAIN_RADIUS * math.sqrt(max(xg, _LEAST_XG)),
        facecolor=to_rgba(color, 0.95 if goal else 0.13),
        edgecolor=theme_of(ax).ink if goal else color,
        linewidth=0.9,
        zorder=4 + goal / 2 - xg,  # small circles lie on large ones
        clip_on=False,
    )
    ax.add_patch(circle)
    return circle
