"""`xgstream table`: the league table, with xG and expected points."""

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from xgstream.cli.frames import show_frame
from xgstream.cli.league import learning
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions

COLUMNS = (
    Column("team", "Team"),
    Column("played", "P", "d"),
    Column("goals_for", "GF", "d"),
    Column("goals_against", "GA", "d"),
    Column("points", "Pts", "d"),
    Column("expected_points", "xPts", ".1f"),
    Column("xg_for", "xG", ".1f"),
    Column("xg_against", "xGA", ".1f"),
    Column("npxg_for", "npxG", ".1f", interval=False),
    Column("npxg_against", "npxGA", ".1f", interval=False),
)
NOTE = "xPts is expected points, from the shots taken. npxG leaves out penalties. Intervals are 95%."


def choosing_matches(command: Callable[..., Any]) -> Callable[..., Any]:
    for name in ("season", "competition"):
        click.option(f"--{name}", metavar="NAME", help=f"Count only this {name}'s matches.")(command)
    return command


@click.command("table")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@choosing_matches
@formatting
@choosing_model
@reading
def command(
    files: tuple[str, ...],
    competition: str | None,
    season: str | None,
    form: Form,
    choice: ModelChoice,
    options: "ReadOptions",
) -> None:
    """Show the league table, with xG and expected points.

    \b
    Example:
      xgstream table season.csv
    """
    from xgstream.analysis import table

    reading_options = dataclasses.asdict(options)
    frame = table(
        *files,
        competition=competition,
        season=season,
        model=choice.open(),
        progress=learning,
        **reading_options,
    )
    show_frame(frame, COLUMNS, form, note=NOTE)
