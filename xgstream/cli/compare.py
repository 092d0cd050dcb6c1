"""`xgstream compare`: the papers' models beside the live one, on the same held-out matches."""

from typing import TYPE_CHECKING

import click

from xgstream.cli.console import progress
from xgstream.cli.fit import HOLD_OUT_HELP, fitting, inputs
from xgstream.cli.tables import Column, Form, show

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions

_COLUMNS = [
    Column("method", "Method"),
    Column("rps", "RPS", ".4f"),
    Column("rps_against_live", "RPS less live's (95%)", "+.4f"),
    Column("log_loss", "Log loss", ".4f"),
    Column("rmse", "RMSE", ".3f"),
    Column("mape", "MAPE", ".1%"),
    Column("seconds", "Seconds", ".1f"),
]


@click.command("compare")
@click.option(
    "--method", "methods", metavar="NAME", multiple=True, help="One of fit's; repeat it. [default: all]"
)
@click.option("--hold-out", metavar="WHICH", default="25%", show_default=True, help=HOLD_OUT_HELP)
@fitting
def command(
    files: tuple[str, ...],
    methods: tuple[str, ...],
    previous: str | None,
    covariates: tuple[str, ...],
    options: "ReadOptions",
    form: Form,
    hold_out: str,
    draws: int,
    seed: int,
) -> None:
    """Score the batch models and the live one on held-out matches.

    Every model learns from the earlier matches alone, and none sees odds.

    \b
        xgstream compare season.csv --hold-out 50%
    """
    from msgspec.structs import asdict

    from xgstream.reference import METHODS, compare

    given = inputs(files, previous, covariates, options)
    fitted, held_out = given["source"].split(hold_out)
    contenders = compare(
        methods=methods or tuple(METHODS),
        progress=lambda runs: progress(runs, "Fitting"),
        hold_out=hold_out,
        draws=draws,
        seed=seed,
        **given,
    )
    rows = [
        {"method": row.pop("method"), **asdict(row.pop("scores")), **row} for row in map(asdict, contenders)
    ]
    note = "Lower is better. RMSE and MAPE are of goals, MAPE only where a side scored."
    if unsettled := [each.method for each in contenders if each.converged is False]:
        note += f" NOT converged: {', '.join(unsettled)}."
    title = f"Trained on {len(fitted):,} matches, scored on the next {len(held_out):,}"
    show(rows, _COLUMNS, form, title=title, note=note)
