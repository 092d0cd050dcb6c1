"""`xgstream performance`: goals against xG, and finishing."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from xgstream.cli.frames import show_frame
from xgstream.cli.league import learning
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.plotting import plot_option, save_plot, theme_option
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions
    from xgstream.plots import ThemeName

_EACH_END = 10


@click.command("performance")
@click.argument("files", nargs=-1, required=True)
@click.option("--by", type=click.Choice(["player", "team"]), default="player", show_default=True)
@click.option("--team", metavar="NAME", help="Show all of this team's rows, and no others.")
@click.option(
    "--player", "players", metavar="NAME", multiple=True, help="Compare these; give it once for each."
)
@plot_option("the top and bottom ten")
@theme_option
@formatting
@choosing_model
@reading
def command(
    files: tuple[str, ...],
    by: Literal["player", "team"],
    team: str | None,
    players: tuple[str, ...],
    plot: Path | None,
    theme: "ThemeName | None",
    form: Form,
    choice: ModelChoice,
    options: "ReadOptions",
) -> None:
    """Show who scored more or less than their xG, and whether it is skill.

    The table has the top and bottom ten; --csv and --json have everyone.

    \b
    Examples:
      xgstream performance season.csv --by team
      xgstream performance season.csv --player Higuain --player Dzeko
    """
    from xgstream.analysis import performance

    table = performance(
        *files,
        by=by,
        team=team,
        players=players,
        model=choice.open(),
        progress=learning,
        **dataclasses.asdict(options),
    )
    each_end = len(table) if team or players else _EACH_END
    if plot:
        from xgstream.plots import learned

        save_plot(learned.goals_above_xg(table, each_end=each_end, theme=theme or "light"), plot)
    note = "Finishing is true goals per xG, allowing for luck, with its 95% credible interval."
    if form == "table" and len(table) > 2 * each_end:
        note += f" These are the top and bottom {_EACH_END} of {len(table):,}: --csv and --json have all."
        table = table.head(_EACH_END).vstack(table.tail(_EACH_END))
    columns = [Column(name, name.capitalize(), "d") for name in dict.fromkeys((by, "team", "shots", "goals"))]
    columns += [
        Column("xg", "xG", ".1f", interval=False),
        Column("surplus", "Goals − xG", "+.1f", interval=False),
        Column("finishing", "Finishing"),
        Column("above_average", "Above 1", "%"),
        *[Column("best", "Best of these", "%")] * (len(players) > 1),
    ]
    show_frame(table, columns, form, note=note)
