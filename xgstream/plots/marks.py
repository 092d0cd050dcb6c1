"""Goals, own goals and red cards, marked alike on every plot."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from xgstream import captions
from xgstream.events import SHOOT_OUT, OwnGoal, Play, RedCard, Shot, is_goal
from xgstream.plots.style import AWAY, HOME, MUTED, safe
from xgstream.timeline import Timeline
from xgstream.updates import Update

COLORS = {"home": HOME, "away": AWAY}

_CARD_RED = "#C1121F"
_SHAPES: dict[type, dict[str, Any]] = {
    Shot: {"label": "Goal", "marker": "o", "markersize": 8.5},
    OwnGoal: {"label": "Own goal", "marker": "D", "markersize": 7.5},
    RedCard: {
        "label": "Red card",
        "marker": [(-2, -3), (2, -3), (2, 3), (-2, 3), (-2, -3)],
        "markersize": 10,
    },
}


def incidents(timeline: Timeline) -> Iterator[tuple[Play, Update]]:
    for event, update in timeline.steps:
        if (
            isinstance(event, Play)
            and event.period != SHOOT_OUT
            and (is_goal(event) or isinstance(event, RedCard))
        ):
            yield event, update


def _marker(kind: type, color: str) -> dict[str, Any]:
    face = _CARD_RED if kind is RedCard else color
    return {
        "color": face,
        "markeredgecolor": "white",
        "markeredgewidth": 1.1,
        "linestyle": "",
        **_SHAPES[kind],
    }


def mark(ax: Axes, play: Play, x: float, y: float) -> None:
    ax.plot(x, y, zorder=5, clip_on=False, **_marker(type(play), COLORS[play.team]))


def legend_handles(timeline: Timeline) -> list[Line2D]:
    """Return a key to the kinds of mark that this match has."""
    kinds = {type(play) for play, _ in incidents(timeline)}
    return [Line2D([], [], **_marker(kind, MUTED)) for kind in _SHAPES if kind in kinds]


def describe(play: Play) -> str:
    who = safe(play.player or "", 28)
    if isinstance(play, Shot):
        what = (who or "Goal") + " (pen)" * (play.situation == "penalty")
    elif isinstance(play, OwnGoal):
        what = f"{who} (og)" if who else "Own goal"
    else:
        what = f"{who} sent off" if who else "Red card"
    return f"{captions.minute(play.period, play.minute)} {what}"
