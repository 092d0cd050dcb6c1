"""`xgstream shots`: a row a shot, with its xG."""

import dataclasses
from typing import TYPE_CHECKING

import click

from xgstream.cli.frames import show_frame
from xgstream.cli.league import learning
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions

_ROWS_SHOWN = 60
_COLUMNS = (
    Column("match", "Match"),
    Column("clock", "Min"),
    Column("team", "Team"),
    Column("player", "Player"),
    Column("x", "x", ".1f"),
    Column("y", "y", ".1f"),
    Column("outcome", "Outcome"),
    Column("xg", "xG"),
)


@click.command("shots")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@formatting
@choosing_model
@reading
def command(files: tuple[str, ...], form: Form, choice: ModelChoice, options: "ReadOptions") -> None:
    """List every shot with its xG and credible band.

    A table of one team's shots, or one without minutes or outcomes, will do.

    \b
    Example:
      xgstream shots season.csv --csv > shots.csv
    """
    import polars as pl

    from xgstream.analysis import shots

    frame = shots(*files, model=choice.open(), progress=learning, **dataclasses.asdict(options))
    note = "Positions are in metres, with the goal at (105, 34). Intervals are 95%."
    if form == "table":
        if len(frame) > _ROWS_SHOWN:
            note += (
                f" These are the first {_ROWS_SHOWN} of {len(frame):,} shots: --csv and --json have them all."
            )
        outcome = pl.when("goal").then(pl.lit("goal")).when(~pl.col("goal")).then(pl.lit("miss"))
        penalty = pl.when(situation="penalty").then(pl.lit(" (pen)")).otherwise(pl.lit(""))
        frame = frame.head(_ROWS_SHOWN).with_columns(outcome=outcome + penalty)
    show_frame(frame, _COLUMNS, form, note=note)
