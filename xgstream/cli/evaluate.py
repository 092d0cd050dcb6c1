"""`xgstream evaluate`."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xgstream.cli.console import progress, say
from xgstream.cli.frames import banded
from xgstream.cli.models import ModelChoice, designing_model
from xgstream.cli.sources import reading
from xgstream.cli.tables import FORMULA, Column, Form, formatting, print_table, show

if TYPE_CHECKING:
    import polars as pl

    from xgstream.evaluation import Evaluation
    from xgstream.feeds import ReadOptions


@click.command("evaluate")
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to."
)
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), help="Score only the matches from this date on.")
@formatting
@designing_model
@reading
def command(
    files: tuple[str, ...],
    out: Path,
    since: datetime | None,
    form: Form,
    choice: ModelChoice,
    options: "ReadOptions",
) -> None:
    """Forecast past matches before learning them, and score it.

    Starts from a blank model and goes by kick-off. Writes shots.csv, prematch.csv and inplay.csv with
    the forecasts, scores.csv by competition and season, and calibration.png.

    \b
    Example:
      xgstream evaluate seasons/ --odds odds.csv --out report
    """
    from xgstream.evaluation import Evaluation

    model, records = dataclasses.replace(choice, blank=True).open_with(files, options)
    out.mkdir(parents=True, exist_ok=True)
    walked = progress(records, "Forecasting", len(records))
    evaluation = Evaluation.of(walked, model, use_odds=options.odds is not None, since=since and since.date())
    with ThreadPoolExecutor(1) as beside:
        written = beside.submit(_write_tables, evaluation, out)
        _plot(evaluation, out / "calibration.png")
    written.result()
    if form == "table":
        _print_scores(evaluation.scores)
    else:
        show(banded(evaluation.scores), [], form)
    say(f"Wrote the forecasts, scores.csv and calibration.png to {out}")


def _plot(evaluation: "Evaluation", path: Path) -> None:
    from xgstream.plots import style
    from xgstream.plots.calibration import calibration_report

    style.save(calibration_report(evaluation), path)


def _write_tables(evaluation: "Evaluation", out: Path) -> None:
    import polars as pl

    shots, prematch, inplay = evaluation.forecasts
    tables = {
        "shots": shots.select("shot_id", "xg", *["match_id"] * shots["shot_id"].is_duplicated().any()),
        "prematch": prematch.select("match_id", "home", "draw", "away"),
        "inplay": inplay.select("match_id", "minute", "home", "draw", "away"),
        "scores": evaluation.scores,
    }
    for name, table in tables.items():
        table.with_columns(pl.col(pl.String).str.replace(FORMULA, "'$0")).write_csv(out / f"{name}.csv")


def _print_scores(scores: "pl.DataFrame") -> None:
    from xgstream.evaluation.forecasts import TITLES
    from xgstream.evaluation.scorecard import EVERY, OURS

    for (task,), rows in scores.group_by("task", maintain_order=True):
        main = Column("log_loss", "Log loss", ".5f") if task == "shots" else Column("rps", "RPS", ".5f")
        other = Column("brier", "Brier", ".4f"), Column("calibration_error", "Calib.", ".4f")
        overall = banded(rows.filter(competition=EVERY, season=EVERY))
        losses = () if task == "shots" else (Column("log_loss", "Log loss", ".4f"),)
        columns = [Column("forecaster", ""), Column("n", "n", ","), main, *losses, *other]
        print_table(overall, [*columns, Column("gap", f"{OURS} less this (95%)", "+.4f")], title=TITLES[task])
        click.echo()
        for by, pooled in (("competition", "season"), ("season", "competition")):
            wide = rows.filter(rows[pooled] == EVERY, rows[by] != EVERY).pivot(
                "forecaster", index=by, values=main.key
            )
            if len(wide) > 1:
                rivals = (Column(name, name, ".5f") for name in wide.columns[1:])
                print_table(wide.to_dicts(), [Column(by, f"{main.heading} by {by}"), *rivals])
                click.echo()
