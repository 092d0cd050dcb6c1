"""`xgstream effects`."""

from pathlib import Path

import click

from xgstream.cli.frames import banded
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.plotting import plot_option, save_plot
from xgstream.cli.tables import Column, Form, formatting, show


@click.command("effects")
@plot_option("the effects and the xG map")
@formatting
@choosing_model
def command(plot: Path | None, form: Form, choice: ModelChoice) -> None:
    """Show what the shot model has learned.

    \b
    Example:
      xgstream effects --plot model.png
    """
    from xgstream.analysis.learned import BASELINE, effects

    model = choice.open()
    if plot:
        from xgstream.plots import learned

        save_plot(learned.model_report(model), plot)
    columns = [Column("effect", "Change"), Column("odds_ratio", "Odds ×"), Column("xg", "xG", ".3f")]
    show(banded(effects(model)), columns, form, note=f"The baseline is {BASELINE}.")
