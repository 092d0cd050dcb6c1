"""`xgstream review`: one team's season."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xgstream.cli import table
from xgstream.cli.console import write_json
from xgstream.cli.frames import banded, show_frame, write_csv
from xgstream.cli.league import learning
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.plotting import plot_option, save_plot, theme_option
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting

if TYPE_CHECKING:
    from xgstream.analysis import Review
    from xgstream.feeds import ReadOptions
    from xgstream.plots import ThemeName

_PLAYERS_SHOWN = 8
_SHOTS, _XG = Column("shots", "Shots", "d"), Column("xg", "xG", ".1f", interval=False)
_GOALS = Column("goals", "Goals", "d")


@click.command("review")
@click.argument("team")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@table.choosing_matches
@plot_option("the season on one page")
@theme_option
@formatting
@choosing_model
@reading
def command(
    team: str,
    files: tuple[str, ...],
    competition: str | None,
    season: str | None,
    plot: Path | None,
    theme: "ThemeName | None",
    form: Form,
    choice: ModelChoice,
    options: "ReadOptions",
) -> None:
    """Review one team's season: form, rating, shots and players.

    --csv writes a row for each of its matches, and --json everything.

    \b
    Example:
      xgstream review Genoa season.csv --plot genoa.png
    """
    from xgstream import analysis

    review = analysis.review(
        team,
        *files,
        competition=competition,
        season=season,
        model=choice.open(),
        progress=learning,
        **dataclasses.asdict(options),
    )
    if plot:
        from xgstream.plots import team_review

        save_plot(team_review(review, theme=theme or "light"), plot)
    if form == "csv":
        write_csv(review.matches)
    elif form == "json":
        frames = {name: banded(it) for name, it in review._asdict().items() if name != "team"}
        write_json({"team": review.team, **frames})
    else:
        _print(review)


def _print(review: "Review") -> None:
    show_frame(review.totals, table.COLUMNS, "table", note=table.NOTE)
    parts = (
        (review.situations, [Column("situation", "From"), Column("way", ""), _SHOTS, _GOALS, _XG]),
        (review.shooters, [Column("player", "Shooter"), _SHOTS, _GOALS, _XG]),
        (review.creators, [Column("player", "Creator"), _SHOTS, Column("goals", "Assists", "d"), _XG]),
    )
    for frame, columns in parts:
        if len(frame):
            click.echo()
            show_frame(frame.head(_PLAYERS_SHOWN), columns, "table")
