"""The forecast at kick-off, for a match of which no play is known."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from xgstream import captions
from xgstream.events import SIDES
from xgstream.plots import style
from xgstream.plots.chart import score_note
from xgstream.plots.scene import Panel, Scene


def forecast_panel(scene: Scene, ax: Axes | None) -> Panel:
    ax, first, theme = style.axes(ax, theme=scene.theme), scene.steps[0].update, scene.theme
    names = {side: style.safe(getattr(scene.match, side), 24) for side in SIDES}
    bars = [(f"{names[side]} win", scene.colours[side], getattr(first.result, side)) for side in SIDES]
    bars.insert(1, ("Draw", theme.draw, first.result.draw))
    if first.qualify:
        bars += [(f"{names[it]} win the tie", scene.colours[it], getattr(first.qualify, it)) for it in SIDES]
    for place, (_, colour, band) in enumerate(bars):
        ax.barh(place, band.mean, 0.55, color=colour, alpha=0.55)
        ax.plot((band.low, band.high), (place, place), color=theme.ink, linewidth=1.2, marker="|")
        ax.annotate(
            captions.percent_band(band),
            (band.high, place),
            (6, 0),
            textcoords="offset points",
            va="center",
            color=theme.ink,
        )
    ax.set_yticks(range(len(bars)), [name for name, _, _ in bars], color=theme.ink, size=10)
    ax.set(xlim=(0, 1), ylim=(len(bars) - 0.5, -0.5))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(False)
    ax.grid(axis="x", color=theme.grid, linewidth=0.8)
    note = f"The result is after normal time. Lines are 95% credible intervals.\n{score_note(scene)}"
    style.title(ax, "Forecast at kick-off", note.strip())
    return Panel(ax)
