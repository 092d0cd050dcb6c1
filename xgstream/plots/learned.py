"""Plots of what the shot model has learned, and of who beats it."""

from typing import TYPE_CHECKING, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from xgstream import captions
from xgstream.model import Model
from xgstream.plots import style
from xgstream.plots.pitch import draw_pitch
from xgstream.plots.themes import ThemeName, theme_named, theme_of

if TYPE_CHECKING:
    import polars as pl

    from xgstream.analysis.learned import ShotDescription

_XG_LEVELS = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1)
_WIDTH_LEVELS = (0, 0.005, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 1)


def _intervals(table: "pl.DataFrame", labels: list[str], column: str, null: float, ax: Axes) -> None:
    theme, places = theme_of(ax), range(len(table))
    mean, low, high = (table[column + edge].to_numpy() for edge in ("", "_low", "_high"))
    colours = np.where(low > null, theme.home, np.where(high < null, theme.away, theme.draw))
    ax.axvline(null, color=theme.rule, linewidth=1)
    ax.hlines(places, low, high, colors=colours.tolist(), linewidth=1.6)
    ax.scatter(mean, places, c=colours.tolist(), s=22, zorder=3)
    ax.set_yticks(places, [style.safe(label, 44) for label in labels])
    ax.set_ylim(len(table) - 0.4, -0.6)


def shot_effects(model: Model | None = None, ax: Axes | None = None) -> Axes:
    """Draw how each change to a shot multiplies its odds of scoring."""
    from xgstream.analysis.learned import BASELINE, effects

    table = effects(model).slice(1).sort("odds_ratio", descending=True)
    ax = style.axes(ax, (7, 1.6 + 0.24 * len(table)))
    _intervals(table, table["effect"].to_list(), "odds_ratio", 1.0, ax)
    ax.set_xscale("log", base=2)
    ax.xaxis.set_major_formatter("×{x:g}")
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_xlabel("Odds of scoring, with 95% credible intervals")
    style.title(ax, "What changes a chance", f"Against {BASELINE}")
    return ax


def goals_above_xg(
    table: "pl.DataFrame", ax: Axes | None = None, *, each_end: int = 10, theme: ThemeName = "light"
) -> Axes:
    """Draw the top and the bottom of a `performance` table: each surplus, and the part that is finishing."""
    table = table if len(table) <= 2 * each_end else table.head(each_end).vstack(table.tail(each_end))
    labels = [
        f"{captions.player(row['player'] or 'unnamed', 22)}, {row['team']}"
        if "player" in row
        else row["team"]
        for row in table.to_dicts()
    ]
    skill = {f"skill{edge}": table["xg"] * (table[f"finishing{edge}"] - 1) for edge in ("", "_low", "_high")}
    ax = style.axes(ax, (8.5, 1.6 + 0.24 * len(table)), theme_named(theme))
    _intervals(table.with_columns(**skill), labels, "skill", 0.0, ax)
    ax.scatter(table["surplus"], range(len(table)), 26, theme_of(ax).ink, marker="x", linewidth=1, zorder=4)
    ax.set_xlabel("Goals less xG, with 95% credible intervals")
    note = "Crosses are what happened. Dots are the part due to\n"
    style.title(ax, "Goals above expectation", note + "finishing, grey where luck alone could explain it.")
    return ax


def xg_map(
    model: Model | None = None,
    ax: Axes | None = None,
    *,
    uncertainty: bool = False,
    **shot: Unpack["ShotDescription"],
) -> Axes:
    """Draw xG over the pitch for a shot such as `body="head"`, or its band's width."""
    from xgstream.analysis.learned import xg_surface

    table = xg_surface(model, **shot)
    values = table["xg_high"] - table["xg_low"] if uncertainty else table["xg"]
    x, y, z = (
        column.to_numpy().reshape(table["x"].n_unique(), -1) for column in (table["x"], table["y"], values)
    )
    levels, colours = (_WIDTH_LEVELS, "Purples") if uncertainty else (_XG_LEVELS, "YlGnBu")
    ax = draw_pitch(style.axes(ax, (4.6, 6.3)), half=True, color=style.MUTED)
    filled = ax.contourf(x, y, z, levels, cmap=colours, norm=BoundaryNorm(levels, 256))
    ax.set_xlim(x.min(), ax.get_xlim()[1])
    bar = ax.figure.colorbar(filled, ax=ax, shrink=0.7, format="{x:g}")
    bar.ax.tick_params(labelsize=9, labelcolor=style.MUTED, length=0)
    kind = (
        ", ".join(str(value).replace("_", " ") for value in shot.values())
        or "the usual mix of shots from there"
    )
    style.title(
        ax, "Width of the 95% band" if uncertainty else "xG by position", style.safe(f"For {kind}", 50)
    )
    return ax


def model_report(model: Model | None = None) -> Figure:
    """Return the effects, the xG map and its uncertainty, side by side."""
    figure = style.figure((14.5, 6.4))
    left, middle, right = figure.subplots(1, 3, width_ratios=(1.15, 1, 1))
    shot_effects(model, left)
    xg_map(model, middle)
    xg_map(model, right, uncertainty=True)
    return figure
