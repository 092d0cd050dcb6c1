"""Plots of fixtures, ratings, seasons and backtests."""

import math
from collections.abc import Sequence

import matplotlib.dates
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from xgstream import captions
from xgstream.errors import InputError
from xgstream.league import Backtest, Outlook, Ratings
from xgstream.match.scoreline import Forecast
from xgstream.numerics.jit import Floats
from xgstream.plots import style
from xgstream.plots.labels import Labels, LineEnd
from xgstream.plots.style import BAND_ALPHA, INK, MUTED, PALETTE, RULE, safe

_HEAT = LinearSegmentedColormap.from_list("heat", ("#F7F9FB", PALETTE[5], "#00466E"))
_SIDES = {"attack": PALETTE[0], "defence": PALETTE[1]}
_MOST_PANELS = 48


def score_grid(forecast: Forecast, home: str = "Home", away: str = "Away", ax: Axes | None = None) -> Axes:
    """Draw the chance of each final score. The last row and column include all the scores beyond."""
    ax, grid = style.axes(ax, (6.4, 6)), np.pad(forecast.grid, (0, 6))
    last = [max(int((grid.sum(1 - side).cumsum() < 0.97).sum()), 5) for side in (0, 1)]
    for side in (0, 1):
        grid = np.add.reduceat(grid, np.arange(last[side] + 1), axis=side)
    _heat(ax, grid, decimals=1)
    ax.invert_yaxis()
    for axis, most, team in ((ax.yaxis, last[0], home), (ax.xaxis, last[1], away)):
        axis.set_ticks(range(most + 1), [*map(str, range(most)), f"{most}+"])
        axis.set_label_text(f"{safe(team)} goals")
    result = forecast.result
    chances = map(captions.percent_band, (result.home, result.draw, result.away))
    note = "Chance of each score, in %. In brackets, 95% credible bands.\nHome {}, draw {}, away {}"
    style.title(ax, f"{safe(home, 24)} v {safe(away, 24)}", note.format(*chances))
    return ax


def positions(outlook: Outlook, ax: Axes | None = None) -> Axes:
    """Draw each team's chance of each final position."""
    count = len(outlook.teams)
    ax = style.axes(ax, (max(2.6 + 0.34 * count, 6.4), 1.6 + 0.3 * count))
    _heat(ax, outlook.position_chances, decimals=0)
    ax.set_yticks(range(count), [safe(team, 24) for team in outlook.teams], color=INK)
    ax.set_xticks(range(count), [str(position + 1) for position in range(count)])
    ax.set_xlabel("Final position")
    note = f"Chance in %, from {len(outlook.points):,} simulations of the {outlook.remaining} matches left"
    style.title(ax, "Where each team will finish", note)
    return ax


def _heat(ax: Axes, chances: Floats, decimals: int) -> None:
    shade = PowerNorm(0.7, 0, chances.max())
    rows, columns = (np.arange(size + 1) - 0.5 for size in chances.shape)
    ax.pcolormesh(columns, rows, chances, cmap=_HEAT, norm=shade, edgecolors="white", linewidth=0.8)
    for (row, column), chance in np.ndenumerate(chances):
        if round(100 * chance, decimals):
            label = ">99" if 0.995 <= chance < 1 and not decimals else f"{100 * chance:.{decimals}f}"
            color = "white" if shade(chance) > 0.68 else INK
            ax.text(column, row, label, ha="center", va="center", fontsize=8 + decimals, color=color)
    ax.invert_yaxis()
    ax.grid(False)
    ax.spines["bottom"].set_visible(False)
    ax.tick_params(length=0)


def ratings_now(ratings: Ratings, ax: Axes | None = None) -> Axes:
    """Draw each team's attack and defence with their bands, the best team first."""
    teams = ratings.teams[: 2 * _MOST_PANELS]
    ax = style.axes(ax, (7.5, 1.7 + 0.3 * len(teams)))
    for (side, color), offset, marker in zip(_SIDES.items(), (-0.17, 0.17), "os", strict=True):
        bands, places = [getattr(team, side) for team in teams], np.arange(len(teams)) + offset
        ax.hlines(
            places, [it.low for it in bands], [it.high for it in bands], color, alpha=0.4, linewidth=2.5
        )
        ax.plot([it.mean for it in bands], places, marker, color=color, markersize=4.5, label=side.title())
    ax.axvline(0, color=RULE, linewidth=1, zorder=1)
    ax.set_yticks(range(len(teams)), [safe(team.team, 24) for team in teams], color=INK)
    ax.set(
        ylim=(len(teams) - 0.4, -0.6), xlabel="Log goal rate against the league's average; higher is better"
    )
    ax.legend(loc="lower right", frameon=False, fontsize=9)
    heading = ", ".join(filter(None, (safe(ratings.competition or "Ratings"), ratings.date)))
    style.title(ax, heading, "Attack and defence, with 95% credible bands")
    return ax


def rating_curves(history: pl.DataFrame, team: str, ax: Axes | None = None) -> Axes:
    """Draw one team's attack and defence over time: smoothed with a band, and filtered as a thin line."""
    ax = style.axes(ax)
    _curves(ax, history, team)
    ax.set_ylabel("Log goal rate against the league's average")
    ax.legend(handles=_legend(), frameon=False, fontsize=8.5, ncols=2)
    style.title(ax, safe(team), "Higher is better. Shading is the smoothed rating's 95% credible band.")
    return ax


def rating_panels(history: pl.DataFrame, teams: Sequence[str]) -> Figure:
    """Return a figure with these teams' ratings over time, a panel each on the same scales."""
    teams = teams[:_MOST_PANELS]
    columns = min(math.ceil(math.sqrt(len(teams))), 4)
    rows = math.ceil(len(teams) / columns)
    figure = style.figure((max(3.0 * columns, 8), max(1.9 * rows + 1, 4.5)))
    for place, team in enumerate(teams):
        first = figure.axes[0] if place else None
        ax = style.axes(figure.add_subplot(rows, columns, place + 1, sharex=first, sharey=first))
        _curves(ax, history, team)
        ax.set_title(safe(team, 28), loc="left", color=INK, fontsize=10)
        ax.tick_params(labelleft=place % columns == 0, labelbottom=place + columns >= len(teams))
    figure.suptitle("Ratings over time", x=0.01, ha="left", color=INK, fontsize=13, fontweight="bold")
    figure.supylabel("Log goal rate against the league's average; higher is better", color=MUTED, fontsize=9)
    figure.legend(handles=_legend(), loc="outside lower center", frameon=False, fontsize=9, ncols=4)
    return figure


def _curves(ax: Axes, history: pl.DataFrame, team: str) -> None:
    own = history.filter(team=team)
    if own.is_empty():
        raise InputError(f"{team!r} plays in none of the matches, so it has no ratings over time")
    time = "round" if history["date"].has_nulls() else "date"
    # A line breaks where its team was out of the competition.
    spell = (pl.col("round").diff().fill_null(0) > 20).cum_sum().over("estimate")
    for (estimate, *_), rows in own.group_by("estimate", "competition", spell, maintain_order=True):
        for side, color in _SIDES.items():
            if estimate == "filtered":
                ax.plot(rows[time], rows[side], color=color, linewidth=0.7, alpha=0.8)
            else:
                ax.plot(rows[time], rows[side], color=color, linewidth=1.9)
                band = rows[f"{side}_low"], rows[f"{side}_high"]
                ax.fill_between(rows[time], *band, color=color, alpha=BAND_ALPHA, linewidth=0)
    ax.axhline(0, color=RULE, linewidth=1, zorder=1)
    time_axis(ax, dated=time == "date", ticks=6)


def _legend() -> list[Line2D]:
    return [
        *(Line2D([], [], color=color, linewidth=1.9, label=side.title()) for side, color in _SIDES.items()),
        Line2D([], [], color=MUTED, linewidth=1.9, label="Smoothed, with 95% band"),
        Line2D([], [], color=MUTED, linewidth=0.7, label="Filtered, as known then"),
    ]


def time_axis(ax: Axes, dated: bool, ticks: int) -> None:
    if dated:
        locator = matplotlib.dates.AutoDateLocator(minticks=2, maxticks=ticks)
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(matplotlib.dates.ConciseDateFormatter(locator, show_offset=False))
    else:
        ax.xaxis.set_major_locator(MaxNLocator(ticks, integer=True))
        ax.set_xlabel("Round")


def bankroll(backtest: Backtest, ax: Axes | None = None) -> Axes:
    """Draw each rule's bankroll after each round."""
    ax = style.axes(ax, (9, 4.8))
    labels = Labels(ax)
    rounds = list(dict.fromkeys(match.kickoff or match.match for match in backtest.matches))
    dated = all(match.kickoff for match in backtest.matches)
    times = np.array(rounds, "datetime64[D]") if dated else np.arange(1, len(rounds) + 1)
    for ledger, color in zip(backtest.ledgers, PALETTE, strict=False):
        ax.step(np.r_[times[:1] - 1, times], ledger.bankroll, where="post", color=color, linewidth=1.5)
        roi = ledger.roi
        detail = f"{roi.mean:+.1%} ({roi.low:+.1%}, {roi.high:+.1%})".replace("-", "−") if roi else "no bets"
        labels.end(LineEnd(ledger.bankroll[-1], ledger.rule, detail, color))
    ax.axhline(backtest.ledgers[0].bankroll[0], color=RULE, linewidth=1, zorder=1)
    ax.margins(x=0)
    time_axis(ax, dated, ticks=9)
    bets = f"{len(backtest.ledgers[0].stakes):,} bets at {backtest.at} odds"
    style.title(ax, "Bankroll", f"{bets}. Beside each rule, its return on stakes and 95% bootstrap interval.")
    return ax
