"""Calibration plots: whether things forecast at 30% happen 30% of the time."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from xgstream.evaluation import Evaluation
from xgstream.evaluation.forecasts import TITLES
from xgstream.evaluation.scorecard import contest
from xgstream.numerics import metrics
from xgstream.plots import style
from xgstream.updates import BAND_SDS

_FEWEST = 10  # forecasts in a tenth, for it to be drawn


def calibration(evaluation: Evaluation, task: str = "shots", ax: Axes | None = None) -> Axes:
    """Draw frequency against forecast for "shots", "prematch" or "inplay", beside any peers."""
    ax = style.axes(ax, (5, 5.3))
    ax.plot((0, 1), (0, 1), color=style.RULE, linewidth=1, zorder=1)
    outcomes, rivals = contest(task, getattr(evaluation.scored, task))
    del rivals["base rate"]
    for order, (name, forecasts) in enumerate(rivals.items()):
        covered = ~np.isnan(forecasts[:, 0])
        tenths = metrics.tenths(forecasts[covered], outcomes[covered])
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
    style.title(ax, TITLES[task], f"{len(outcomes):,} forecasts in tenths, with 95% binomial bars")
    return ax


def calibration_report(evaluation: Evaluation) -> Figure:
    """Return the calibration of every kind of forecast that was scored, side by side."""
    tasks = [task for task, frame in evaluation.scored._asdict().items() if len(frame)]
    figure = style.figure((4.6 * len(tasks), 5))
    for task, ax in zip(tasks, figure.subplots(1, len(tasks), squeeze=False)[0], strict=True):
        calibration(evaluation, task, ax)
    return figure
