"""`xgstream performance`."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from xgstream.cli.frames import banded
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.plotting import plot_option, save_plot
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting, show

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions

_EACH_END = 10


@click.command("performance")
@click.argument("files", nargs=-1, required=True)
@click.option("--by", type=click.Choice(["player", "team"]), default="player", show_default=True)
@plot_option("the top and bottom ten")
@formatting
@choosing_model
@reading
def command(
    files: tuple[str, ...],
    by: Literal["player", "team"],
    plot: Path | None,
    form: Form,
    choice: ModelChoice,
    options: "ReadOptions",
) -> None:
    """Show who scored more or less than their xG.

    The table has the top and bottom ten; --csv and --json have everyone.

    \b
    Example:
      xgstream performance season.csv --by team
    """
    from xgstream.analysis import performance

    table = performance(*files, by=by, model=choice.open(), **dataclasses.asdict(options))
    if plot:
        from xgstream.plots import learned

        save_plot(learned.goals_above_xg(table), plot)
    rows = banded(table)
    if form == "table":
        del rows[_EACH_END:-_EACH_END]
    columns = [Column(name, name.capitalize(), "d") for name in dict.fromkeys((by, "team", "shots", "goals"))]
    columns += [
        Column("xg", "xG", ".1f", False),
        Column("surplus", "Goals − xG", "+.1f"),
        Column("finishing", "Finishing"),
    ]
    show(rows, columns, form, note="Intervals are 95%. Finishing is goals per xG, shrunk towards 1.")
