"""One team's season on a page."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from xgstream import captions
from xgstream.events import PITCH_LENGTH
from xgstream.plots import style
from xgstream.plots.labels import Labels, LineEnd
from xgstream.plots.pitch import draw_pitch
from xgstream.plots.themes import Theme, ThemeName, team_colours, theme_named, theme_of

if TYPE_CHECKING:
    import polars as pl

    from xgstream.analysis import Review

_PLAYERS_SHOWN = 8
_CERTAIN_AREA = 330  # of the marker for an xG of 1, in square points
_SHOWN_METRES = 38  # from the goal line
_SITUATIONS = ("open play", "set piece", "penalty", "unknown")


def team_review(review: "Review", *, theme: ThemeName = "light") -> Figure:
    """Return a page with a team's rolling xG, rating, shot maps, kinds of chance, shooters and creators."""
    look, has_shots = theme_named(theme), len(review.shots_for) + len(review.shots_against) > 0
    ours, theirs = team_colours(review.team, look)
    height = 13.0 if has_shots else 5.8
    figure = style.figure((14, height), look)
    figure.set_layout_engine(
        "constrained", rect=(0.01, 0.3 / height, 0.98, 1 - 1.55 / height), h_pad=0.14, w_pad=0.2
    )
    rows = figure.subfigures(3 if has_shots else 1, squeeze=False, facecolor="none")[:, 0]

    rolling, rating = (style.axes(ax, theme=look) for ax in rows[0].subplots(1, 2))
    _rolling(rolling, review.matches, ours, theirs)
    _rating(rating, review.ratings, ours, theirs)
    if has_shots:
        taken, faced = (draw_pitch(ax, half=True, upright=True, theme=look) for ax in rows[1].subplots(1, 2))
        _shot_map(taken, review.shots_for, "Shots taken", ours)
        _shot_map(faced, review.shots_against, "Shots faced", theirs)
        kinds, shooters, creators = (style.axes(ax, theme=look) for ax in rows[2].subplots(1, 3))
        _situations(kinds, review.situations, ours, theirs)
        _players(shooters, review.shooters, ours, "Shooters", "goal", "xG of their shots")
        _players(creators, review.creators, ours, "Creators", "assist", "xG of the shots that they set up")
    _heading(figure, review, ours, look)
    style.footer(figure, "Bands and ranges are 95% intervals.", look)
    style.cover_scripts(figure)
    return figure


def _heading(figure: Figure, review: "Review", colour: str, theme: Theme) -> None:
    total, dates = review.totals.row(0, named=True), review.matches["date"].drop_nulls()
    parts = [style.safe(total["competition"] or "", 40)]
    parts += [f"{dates[0]:%B %Y} to {dates[-1]:%B %Y}"] if len(dates) else []
    parts += [f"Won {total['won']}, drew {total['drawn']}, lost {total['lost']}"]
    figures = [captions.count(total["points"], "point"), "Goals {goals_for} for, {goals_against} against"]
    if total["matches_with_xg"]:
        figures += [
            "xG {xg_for:.1f} for, {xg_against:.1f} against",
            "Expected points {expected_points:.1f} ({expected_points_low:.0f}–{expected_points_high:.0f})",
        ]
        if total["matches_with_xg"] < total["played"]:
            figures[-1] += ", from {matches_with_xg} of {played} matches"
    lines = (
        (0.5, style.safe(review.team, 50), 24, "bold", colour),
        (0.8, "  ·  ".join(filter(None, parts)), 10.5, "normal", theme.muted),
        (1.05, "  ·  ".join(figures).format(**total), 11.5, "normal", theme.ink),
    )
    for inches, text, size, weight, color in lines:
        figure.text(
            0.5, 1 - inches / figure.get_figheight(), text, size=size, weight=weight, c=color, ha="center"
        )


def _nothing(ax: Axes, heading: str, why: str) -> None:
    style.title(ax, heading, why)
    ax.set(xticks=[], yticks=[])


def _rolling(ax: Axes, matches: "pl.DataFrame", ours: str, theirs: str) -> None:
    """Draw xG for and against, or goals where the source has no xG."""
    from xgstream.analysis.team_review import ROLLING_MATCHES

    column, name = ("xg", "xG") if matches["xg_for"].count() else ("goals", "goals")
    known, labels = matches.with_row_index("number", 1).drop_nulls(f"{column}_for"), Labels(ax)
    for way, colour in (("for", ours), ("against", theirs)):
        single, rolling = known[f"{column}_{way}"], known[f"rolling_{column}_{way}"]
        ax.plot(known["number"], single, "o", color=colour, ms=3, alpha=0.35, zorder=1.5, clip_on=False)
        ax.plot(known["number"], rolling, color=colour, linewidth=2)
        labels.end(LineEnd(rolling[-1], way.title(), f"{rolling[-1]:.2f}", colour))
    ax.set(xlim=(0.5, len(matches) + 0.5), ylim=(0, None))
    ax.set_xlabel("Match", loc="left")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    note = f"The mean of the last {ROLLING_MATCHES} matches; dots are single matches"
    style.title(ax, f"Rolling {name}", note)


def _rating(ax: Axes, ratings: "pl.DataFrame", ours: str, theirs: str) -> None:
    from xgstream.plots.league import time_axis

    if ratings.is_empty():
        _nothing(ax, "Rating", "None of these matches could be learned")
        return
    dated, labels = not ratings["date"].has_nulls(), Labels(ax)
    time = "date" if dated else "round"
    rows = ratings.filter(estimate="filtered").sort(time)
    for side, colour in (("attack", ours), ("defence", theirs)):
        band = rows[f"{side}_low"], rows[f"{side}_high"]
        ax.fill_between(rows[time], *band, color=colour, alpha=0.14, linewidth=0)
        ax.plot(rows[time], rows[side], color=colour, linewidth=2, marker="o" * (len(rows) == 1))
        labels.end(LineEnd(rows[side][-1], side.title(), f"{rows[side][-1]:+.2f}".replace("-", "−"), colour))
    ax.axhline(0, color=theme_of(ax).rule, linewidth=1, zorder=1)
    ax.margins(x=0)
    time_axis(ax, dated, ticks=7)
    style.title(
        ax, "Rating", "Log goal rate against the league's average, after each round; higher is better"
    )


def _shot_map(ax: Axes, shots: "pl.DataFrame", heading: str, colour: str) -> None:
    theme, located = theme_of(ax), shots.drop_nulls("x")
    shown = located.filter(located["x"] >= PITCH_LENGTH - _SHOWN_METRES).sort("xg", descending=True)
    for goal, face, edge in (
        (False, to_rgba(colour, 0.08), to_rgba(colour, 0.5)),
        (True, colour, theme.paper),
    ):
        some = shown.filter(goal=goal)
        area = _CERTAIN_AREA * some["xg"].to_numpy().clip(0.015)
        ax.scatter(some["y"], some["x"], area, facecolor=face, edgecolor=edge, linewidth=0.6, zorder=3 + goal)
    ax.set_ylim(bottom=PITCH_LENGTH - _SHOWN_METRES)
    ax.set_anchor("N")
    goals, hidden = int(shots["goal"].sum()), len(shots) - len(shown)
    totals = [
        captions.count(len(shots), "shot"),
        captions.count(goals, "goal"),
        f"{shots['xg'].sum():.1f} xG",
    ]
    if len(shots) and not shots["on_target"].has_nulls():
        totals.insert(1, f"{shots['on_target'].sum()} on target")
    unseen = f" {hidden} not in view." if hidden else ""
    style.title(ax, heading, f"{', '.join(totals)}. Area is xG, and goals are filled.{unseen}")


def _situations(ax: Axes, situations: "pl.DataFrame", ours: str, theirs: str) -> None:
    kinds = [kind for kind in _SITUATIONS if kind in situations["situation"]]
    for way, colour, offset in (("for", ours, -0.19), ("against", theirs, 0.19)):
        rows = situations.filter(way=way)
        _bars(ax, np.array([kinds.index(kind) for kind in rows["situation"]]) + offset, rows, colour, 0.34)
    ax.set_yticks(range(len(kinds)), [kind.capitalize() for kind in kinds])
    ax.set_ylim(max(len(kinds), 3) - 0.5, -0.5)
    style.key(ax, [Patch(color=ours, label="For"), Patch(color=theirs, label="Against"), _dot(ax, "Goals")])
    style.title(ax, "Set pieces and open play", "xG for and against")


def _players(ax: Axes, players: "pl.DataFrame", colour: str, heading: str, outcome: str, note: str) -> None:
    if players.is_empty():
        _nothing(ax, heading, "The source does not name them")
        return
    rows = players.head(_PLAYERS_SHOWN)
    _bars(ax, np.arange(len(rows)), rows, colour, 0.62)
    ax.set_yticks(range(len(rows)), [style.safe(captions.player(name, 20), 24) for name in rows["player"]])
    ax.set_ylim(_PLAYERS_SHOWN - 0.5, -0.5)
    style.key(ax, [_dot(ax, f"{outcome.title()}s")])
    style.title(ax, heading, note)


def _bars(ax: Axes, places: np.ndarray, rows: "pl.DataFrame", colour: str, height: float) -> None:
    """Draw xG as bars, and goals as dots on the same scale."""
    theme = theme_of(ax)
    ax.barh(places, rows["xg"], height, color=colour)
    ax.scatter(
        rows["goals"], places, 42, theme.paper, edgecolor=theme.ink, linewidth=1.2, zorder=3, clip_on=False
    )
    ax.tick_params(axis="y", pad=7)
    ax.grid(False)
    ax.grid(axis="x", color=theme.grid, linewidth=0.8)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))


def _dot(ax: Axes, label: str) -> Line2D:
    theme = theme_of(ax)
    return Line2D(
        [], [], ls="", marker="o", color=theme.paper, markeredgecolor=theme.ink, mew=1.2, label=label
    )
