"""`xgstream evaluate`."""

import dataclasses
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xgstream.cli.console import progress, say
from xgstream.cli.frames import banded, inert
from xgstream.cli.models import ModelChoice, designing_model
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting, print_table, show

if TYPE_CHECKING:
    import polars as pl

    from xgstream.evaluation import Evaluation
    from xgstream.evaluation.scorecard import Calibration
    from xgstream.feeds import ReadOptions

_OTHER_SCORES = Column("brier", "Brier", ".4f"), Column("calibration_error", "Calib.", ".4f")
_SCORES = {  # by a task's main one
    "log_loss": (Column("log_loss", "Log loss", ".5f"), *_OTHER_SCORES),
    "rps": (Column("rps", "RPS", ".5f"), Column("log_loss", "Log loss", ".4f"), *_OTHER_SCORES),
}


@click.command("evaluate")
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to."
)
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), help="Score only the matches from this date on.")
@click.option("--learn-odds/--no-learn-odds", default=True, help="Use --odds as evidence, not just a peer.")
@formatting
@designing_model
@reading
def command(
    files: tuple[str, ...],
    out: Path,
    since: datetime | None,
    learn_odds: bool,
    form: Form,
    choice: ModelChoice,
    options: "ReadOptions",
) -> None:
    """Forecast past matches before learning them, and score it.

    Starts from a blank model and goes by kick-off. Writes the forecasts to shots.csv, prematch.csv,
    totals.csv and inplay.csv, and their scores to scores.csv, scores_again.csv and calibration.png.

    \b
    Example:
      xgstream evaluate seasons/ --odds odds.csv --out report
    """
    from xgstream.evaluation import Evaluation
    from xgstream.evaluation.beside import beside_learning
    from xgstream.evaluation.forecasts import forecast_everything
    from xgstream.evaluation.scorecard import calibrations
    from xgstream.storage.files import write_atomically

    model, records = dataclasses.replace(choice, blank=True).open_with(files, options)
    out.mkdir(parents=True, exist_ok=True)
    use_odds = learn_odds and options.odds is not None
    with beside_learning(len(records), imports=["xgstream.plots.calibration"]) as beside:
        forecasts = forecast_everything(model, progress(records, "Forecasting"), beside, use_odds=use_odds)
        scored = forecasts.to_score(since and since.date())
        picture = beside(_draw, calibrations(scored))
        evaluation = Evaluation.scoring(forecasts, scored)
        _write_tables(evaluation, out)
        write_atomically(out / "calibration.png", picture.result())
    if form == "table":
        _print_scores(evaluation.scores)
        _print_scoring(evaluation.scores_again)
    else:
        show(banded(evaluation.scores), [], form)
    say(f"Wrote the forecasts, their scores and calibration.png to {out}")


def _draw(calibrations: list["Calibration"]) -> bytes:
    from xgstream.plots import style
    from xgstream.plots.calibration import calibration_report

    return style.render(calibration_report(calibrations))


def _write_tables(evaluation: "Evaluation", out: Path) -> None:
    shots, prematch, inplay, totals, *_ = evaluation.forecasts
    tables = {
        "shots": shots.select("shot_id", "xg", *["match_id"] * shots["shot_id"].is_duplicated().any()),
        "prematch": prematch.select("match_id", "home", "draw", "away"),
        "inplay": inplay.select("match_id", "minute", "home", "draw", "away"),
        "totals": totals.select("match_id", "over"),
        "scores": evaluation.scores,
        "scores_again": evaluation.scores_again,
    }
    for name, table in tables.items():
        inert(table).write_csv(out / f"{name}.csv")


def _print_scores(scores: "pl.DataFrame") -> None:
    from xgstream.evaluation.scorecard import EVERY, OURS, TASKS

    for (task,), rows in scores.group_by("task", maintain_order=True):
        main, *others = _SCORES[TASKS[task].main_score]
        overall = banded(rows.filter(competition=EVERY, season=EVERY))
        gap = Column("gap", f"{OURS} less this (95%)", "+.4f")
        columns = [Column("forecaster", ""), Column("n", "n", ","), main, *others, gap]
        print_table(overall, columns, title=TASKS[task].title, note=_band_note(overall[0]))
        click.echo()
        for by, pooled in (("competition", "season"), ("season", "competition")):
            wide = rows.filter(rows[pooled] == EVERY, rows[by] != EVERY).pivot(
                "forecaster", index=by, values=main.key
            )
            if len(wide) > 1:
                rivals = (Column(name, name, ".5f") for name in wide.columns[1:])
                print_table(wide.to_dicts(), [Column(by, f"{main.heading} by {by}"), *rivals])
                click.echo()


def _band_note(ours: dict[str, Any]) -> str:
    width, holds = ours["band_width"], ours["band_holds_odds"]
    if width is None:
        return ""
    held = "" if holds is None else f", and holds the closing odds {holds:.1%} of the time"
    return f"At kick-off, the home win's band is {width:.3f} wide on average{held}."


def _print_scoring(scores_again: "pl.DataFrame") -> None:
    if len(scores_again):
        chances = (Column(name, name.title(), ".3f") for name in ("forecast", "happened"))
        columns = [Column("when", ""), Column("n", "n", ","), *chances]
        print_table(scores_again.to_dicts(), columns, title="A side scores again")
