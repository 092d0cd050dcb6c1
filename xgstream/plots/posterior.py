"""Nipoti and Schiavon's figures: the online posterior beside the exact one."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from xgstream import feeds
from xgstream.events import PERIOD_ENDS, PERIOD_STARTS, SIDES
from xgstream.plots import style

if TYPE_CHECKING:
    from xgstream.reference import ShotRegression

_METHODS = {
    "closed_form": ("Closed form", style.PALETTE[2]),
    "gibbs": ("Gibbs", style.PALETTE[0]),
    "online": ("Online", style.PALETTE[1]),
}


def posterior_report(regression: "ShotRegression", match: str) -> Figure:
    """Return each side's shifted scoring probability in a match, and the coefficients, by each method."""
    header, curves = feeds.select(regression.records, match).match, regression.scoring_curves(match)
    figure = style.figure((13, 7.5))
    panels = figure.subplot_mosaic([["home", "terms"], ["away", "terms"]], width_ratios=(2.2, 1))
    # Each period runs on through its stoppage time, so they are laid end to end.
    ends = {1: 45.0, 2: 90.0} | {
        period: max(PERIOD_ENDS[period], minute + 1)
        for period, minute in curves.group_by("period").agg(pl.col("minute").max()).iter_rows()
    }
    delays = {
        period: sum(end - PERIOD_ENDS[earlier] for earlier, end in ends.items() if earlier < period)
        for period in PERIOD_ENDS
    }
    for side in SIDES:
        ax = style.axes(panels[side])
        _curves(ax, curves.filter(side=side), delays, ends[max(ends)] + delays[max(ends)])
        note = "Goals, plus the chance of one more from the shots since the last, with 95% credible bands"
        style.title(ax, style.safe(getattr(header, side)), note if side == "home" else "")
    style.key(
        panels["away"], [Line2D([], [], color=colour, label=name) for name, colour in _METHODS.values()]
    )
    _coefficients(style.axes(panels["terms"]), regression.summary())
    return figure


def _curves(ax: Axes, curves: pl.DataFrame, delays: dict[int, float], length: float) -> None:
    for method, (_, colour) in _METHODS.items():
        points = curves.filter(method=method)
        x = [0, *(minute + delays[period] for period, minute in points["period", "minute"].rows()), length]
        mean, low, high = (
            np.pad(np.r_[0, points[name]], (0, 1), "edge") for name in ("shifted", "low", "high")
        )
        ax.fill_between(x, low, high, step="post", color=colour, alpha=style.BAND_ALPHA, linewidth=0)
        ax.step(
            x, mean, where="post", color=colour, linewidth=1.5, linestyle="--" if method == "online" else "-"
        )
    ticks = {
        minute + delays[period]: f"{minute:g}"
        for period, end in PERIOD_ENDS.items()
        for minute in np.arange(PERIOD_STARTS[period] + 15 * (period > 1), end + 1, 15)
    }
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 5, 10]))
    ax.set(xlim=(0, length), ylim=(0, None), xlabel="Minute")


def _coefficients(ax: Axes, summary: pl.DataFrame) -> None:
    places = np.arange(len(summary))
    ax.axvline(0, color=style.RULE, linewidth=1)
    for method, shift in (("gibbs", -0.13), ("online", 0.13)):
        colour = _METHODS[method][1]
        ax.hlines(places + shift, summary[f"{method}_low"], summary[f"{method}_high"], colors=colour)
        ax.scatter(summary[f"{method}_mean"], places + shift, 16, colour, zorder=3)
    ax.set_yticks(places, [style.safe(term) for term in summary["term"]])
    ax.set(ylim=(len(summary) - 0.5, -0.5), xlabel="Log-odds, with 95% credible intervals")
    r_hat, ess = summary["r_hat"].to_numpy().max(), summary["ess"].to_numpy().min()
    style.title(ax, "Coefficients", f"R-hat at most {r_hat:.3f}, ESS at least {ess:,.0f}")
