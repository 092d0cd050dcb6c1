"""Goals, own goals, missed penalties and red cards, marked alike on every plot."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from matplotlib.lines import Line2D

from xgstream import captions
from xgstream.events import SHOOT_OUT, OwnGoal, Play, Shot
from xgstream.plots.scene import Scene
from xgstream.plots.style import safe
from xgstream.plots.themes import Theme

ODDS = "Market odds"

_CARD_RED = "#C1121F"
_NAME_WIDTH = 20
_SHAPES: dict[str, dict[str, Any]] = {
    "Goal": {"marker": "o", "markersize": 8.5},
    "Own goal": {"marker": "D", "markersize": 7.5},
    "Missed penalty": {"marker": "X", "markersize": 9.5},
    "Red card": {"marker": [(-2, -3), (2, -3), (2, 3), (-2, 3), (-2, -3)], "markersize": 10},
    ODDS: {"marker": "v", "markersize": 6.5},
}


class Incident(NamedTuple):
    step: int
    play: Play
    kind: str  # one of _SHAPES


def incidents(scene: Scene, last_period: int) -> Iterator[Incident]:
    for step, (event, _) in enumerate(scene.steps if "outcomes" not in scene.match.missing else ()):
        if isinstance(event, Play) and event.period <= last_period and (kind := _kind(event)):
            yield Incident(step, event, kind)


def _kind(event: Play) -> str | None:
    if not isinstance(event, Shot):
        return "Own goal" if isinstance(event, OwnGoal) else "Red card"
    if event.period == SHOOT_OUT:  # only the misses, since they are what decides it
        return None if event.goal else "Missed penalty"
    return "Goal" if event.goal else "Missed penalty" if event.situation == "penalty" else None


def marker(kind: str, colour: str, theme: Theme, x: float = 0.0, y: float = 0.0) -> Line2D:
    return Line2D(
        [x],
        [y],
        label=kind,
        color=_CARD_RED if kind == "Red card" else colour,
        markeredgecolor=theme.paper,
        markeredgewidth=1.1,
        linestyle="",
        zorder=5,
        clip_on=False,
        **_SHAPES[kind],
    )


def key(kinds: set[str], theme: Theme) -> list[Line2D]:
    """Return legend handles for the kinds of mark that are shown."""
    return [marker(kind, theme.muted, theme) for kind in _SHAPES if kind in kinds]


def describe(incident: Incident) -> str:
    play, kind = incident.play, incident.kind
    who = safe(captions.player(play.player or "", _NAME_WIDTH), _NAME_WIDTH + 8)
    if kind == "Goal":
        what = (who or kind) + " (pen)" * (getattr(play, "situation", None) == "penalty")
    else:
        suffix = {"Own goal": "(og)", "Missed penalty": "(missed pen)", "Red card": "sent off"}[kind]
        what = f"{who} {suffix}" if who else kind
    return f"{captions.minute(play.period, play.minute)} {what}"
