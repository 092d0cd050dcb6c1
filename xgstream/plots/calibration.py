"""Calibration plots: whether things forecast at 30% happen 30% of the time."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from xgstream.evaluation.scorecard import Calibration
from xgstream.numerics import metrics
from xgstream.plots import style
from xgstream.updates import BAND_SDS

_FEWEST = 10  # forecasts in a tenth, for it to be drawn


def _panel(calibration: Calibration, ax: Axes) -> None:
    """Draw frequency against forecast for one kind of forecast, beside any peers."""
    style.axes(ax)
    ax.plot((0, 1), (0, 1), color=style.RULE, linewidth=1, zorder=1)
    for order, (name, tenths) in enumerate(calibration.tenths.items()):
        shown = tenths[:, tenths[2] >= _FEWEST]
        forecast, frequency = shown[:2] / shown[2]
        ax.errorbar(
            forecast,
            frequency,
            BAND_SDS * np.sqrt(forecast * (1 - forecast) / shown[2]),
            fmt="osD"[order],
            markersize=4.5,
            linewidth=1,
            color=style.PALETTE[order],
            zorder=5 - order,
            label=f"{name}, off by {metrics.calibration_error(tenths):.2%}",
        )
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="Forecast", ylabel="How often it happened", aspect="equal")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    ax.legend(frameon=False, fontsize=9, loc="upper left")
    style.title(
        ax, calibration.title, f"{calibration.forecasts:,} forecasts in tenths, with 95% binomial bars"
    )


def calibration_report(calibrations: Sequence[Calibration]) -> Figure:
    """Return a figure with a panel for each kind of forecast."""
    rows = 1 + (len(calibrations) > 3)
    columns = math.ceil(len(calibrations) / rows)
    figure = style.figure((4.6 * columns, 5 * rows))
    figure.set_layout_engine(None)  # every panel is alike, and working out their margins takes long
    across, down = 1 / columns, 1 / rows
    figure.subplots_adjust(0.15 * across, 0.1 * down, 1 - 0.05 * across, 1 - 0.13 * down, 0.25, 0.3)
    for place, calibration in enumerate(calibrations, 1):
        _panel(calibration, figure.add_subplot(rows, columns, place))
    return figure
