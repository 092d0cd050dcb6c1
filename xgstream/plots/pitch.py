"""The markings of a 105 × 68 m pitch."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Arc, Circle, Rectangle
from matplotlib.transforms import Affine2D

from xgstream.events import PITCH_LENGTH, PITCH_WIDTH
from xgstream.plots.style import axes
from xgstream.plots.themes import LIGHT, Theme

_BOXES = ((16.5, 40.32), (5.5, 18.32), (-1.8, 7.32))  # depth and width: penalty area, goal area, goal
_RADIUS, _SPOT = 9.15, 11.0
_MARGIN = 2.5


def draw_pitch(
    ax: Axes | None = None,
    *,
    half: bool = False,
    upright: bool = False,
    color: str | None = None,
    theme: Theme = LIGHT,
) -> Axes:
    """Draw a pitch in metres, with x running right and y up. `half` shows only the half at x = 105.

    `upright` turns it so that x runs up the page and y to the left: plot (y, x) on it. The lines lie above
    images and filled contours, and below markers given a `zorder` of 3 or more.
    """
    ax = axes(ax, (5.5, 6.5) if half else (8, 5.8), theme)
    turned = Affine2D.from_values(0, 1, 1, 0, 0, 0) + ax.transData if upright else ax.transData
    line: dict[str, Any] = {"fill": False, "edgecolor": color or theme.rule, "linewidth": 0.9, "zorder": 2}
    line["transform"] = turned
    centre, middle = PITCH_LENGTH / 2, PITCH_WIDTH / 2
    sweep = math.degrees(math.acos((_BOXES[0][0] - _SPOT) / _RADIUS))
    for goal_line, inwards in [(PITCH_LENGTH, -1), (0.0, 1)][: 1 if half else 2]:
        for depth, width in ((centre, PITCH_WIDTH), *_BOXES):
            ax.add_patch(Rectangle((goal_line, middle - width / 2), inwards * depth, width, **line))
        spot, facing = (goal_line + inwards * _SPOT, middle), 90 - 90 * inwards
        ax.add_patch(Circle(spot, 0.12, **line))
        for around, start, end in ((spot, -sweep, sweep), ((centre, middle), 90, 270)):
            ax.add_patch(
                Arc(around, 2 * _RADIUS, 2 * _RADIUS, angle=facing, theta1=start, theta2=end, **line)
            )
    along, across = (half * centre - _MARGIN, PITCH_LENGTH + _MARGIN), (-0.5, PITCH_WIDTH + 0.5)
    ax.set(xlim=across[::-1] if upright else along, ylim=along if upright else across)
    ax.set_aspect("equal")
    ax.set_axis_off()
    return ax
