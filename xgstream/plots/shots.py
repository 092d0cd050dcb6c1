"""The shot map."""

import math

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle

from xgstream.events import PITCH_LENGTH, PITCH_WIDTH, SIDES, Shot
from xgstream.plots import style
from xgstream.plots.marks import COLORS
from xgstream.plots.pitch import draw_pitch
from xgstream.timeline import Timeline

_CERTAIN_RADIUS = 3.6  # metres, for an xG of 1
_LEAST_XG = 0.01  # below which a circle could not be seen
_KEY_Y = -5.5


def shot_map(timeline: Timeline, ax: Axes | None = None) -> Axes:
    """Draw the shots with areas in proportion to their xG, the home team's at the left-hand goal."""
    ax, unlocated = draw_pitch(ax), 0
    for shot, update in timeline.steps:
        if not isinstance(shot, Shot) or not update.shot:  # a shoot-out kick has no xG
            continue
        if not shot.located or shot.x is None or shot.y is None:
            unlocated += 1
            continue
        place = (PITCH_LENGTH - shot.x, PITCH_WIDTH - shot.y) if shot.team == "home" else (shot.x, shot.y)
        _circle(ax, place, update.shot.mean, COLORS[shot.team], shot.goal).set_label(shot.team)

    for side, x, align in zip(SIDES, (2, PITCH_LENGTH - 2), ("left", "right"), strict=True):
        team = getattr(timeline.updates[-1], side)
        detail = f"{team.shots} shot{'s' * (team.shots != 1)}"
        detail += f", {team.xg.mean:.2f} xG" * bool(timeline.state.reading.shots)
        ax.text(x, 63.5, style.safe(team.team, 24), color=COLORS[side], size=9.5, weight="bold", ha=align)
        ax.text(x, 62.5, detail, color=style.MUTED, size=8.5, ha=align, va="top")

    keys = [(xg, f"{xg:g} xG", False) for xg in (0.05, 0.2, 0.6)] + [(0.2, "Goal", True)]
    for x, (xg, text, goal) in zip((15, 35, 57, 79), keys, strict=True):
        radius = _circle(ax, (x, _KEY_Y), xg, style.MUTED, goal).radius
        ax.text(x + radius + 1.2, _KEY_Y, text, color=style.MUTED, size=8.5, va="center_baseline")
    ax.set_ylim(bottom=_KEY_Y - _CERTAIN_RADIUS)
    ax.set_anchor("NW")

    missing = f"; {unlocated} without a position not shown" * bool(unlocated)
    style.title(ax, "Shot map", f"Area is the shot's xG{missing}")
    style.cover_scripts(ax)
    return ax


def _circle(ax: Axes, centre: tuple[float, float], xg: float, color: str, goal: bool) -> Circle:
    circle = Circle(
        centre,
        _CERTAIN_RADIUS * math.sqrt(max(xg, _LEAST_XG)),
        facecolor=to_rgba(color, 0.95 if goal else 0.13),
        edgecolor=style.INK if goal else color,
        linewidth=0.9,
        zorder=4 + goal / 2 - xg,  # small circles lie on large ones
        clip_on=False,
    )
    ax.add_patch(circle)
    return circle
