"""`xgstream backtest`: the model against the bookmakers."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xgstream.cli.league import learning
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.plotting import plot_option, save_plot
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting, print_table, show

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions
    from xgstream.league import Backtest

_RULES = ("flat", "kelly", "portfolio", "min-variance")
_RULE = Column("rule", "Rule")
_SUMMARY = (
    _RULE,
    Column("staked", "Staked", ".1f"),
    Column("profit", "Profit", "+.1f"),
    Column("return", "Return", "+.1%"),
    Column("drawdown", "Drawdown", ".0%"),
)
_BETS = (
    _RULE,
    *(
        Column(name, name.title())
        for name in ("date", "home", "away", "pick", "probability", "odds", "stake")
    ),
    Column("profit", "Profit", "+.2f"),
)


@click.command("backtest")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--rule", "rules", multiple=True, type=click.Choice(_RULES), help="How to stake; default, all.")
@click.option("--at", type=click.Choice(["opening", "closing"]), help="The odds to bet at; opening if any.")
@click.option("--lead-days", type=float, help="How long before a match to bet: 14 at opening odds, else 0.")
@click.option("--since", metavar="DATE", help="Bet from this day on, and only learn from earlier matches.")
@click.option("--warm-up", default=5, show_default=True, help="Matches a team plays before bets on it.")
@click.option("--edge", default=0.0, show_default=True, help="The least expected return to bet on: 0.05.")
@click.option("--fraction", default=0.25, show_default=True, help="Of the Kelly and min-variance stakes.")
@click.option("--bankroll", default=100.0, show_default=True, help="At the start.")
@click.option("--learn-odds/--no-learn-odds", default=True, help="Whether past matches' odds inform ratings.")
@click.option("--seed", default=0, type=click.IntRange(0), help="Of the bootstrap.")
@click.option("--bets", is_flag=True, help="List every bet instead of the summary.")
@plot_option("the bankroll")
@formatting
@choosing_model
@reading
def command(
    files: tuple[str, ...],
    rules: Any,
    bets: bool,
    plot: Path | None,
    form: Form,
    choice: ModelChoice,
    options: "ReadOptions",
    **settings: Any,
) -> None:
    """Bet on past matches against bookmakers' odds, knowing only earlier days.

    The odds are the FILEs' own, or --odds. It starts from a blank model, or from --model, which then
    bets only on matches after those it has learned.

    \b
    Example:
      xgstream backtest E0.csv --since 2024-01-01 --edge 0.05 --plot bankroll.png
    """
    from xgstream import league

    model, records = dataclasses.replace(choice, blank=choice.blank or not choice.path).open_with(
        files, options
    )
    rules = list(dict.fromkeys(rules or _RULES))
    result = league.backtest(records, model, rules=rules, progress=learning, **settings)
    rows = [ledger.summary() for ledger in result.ledgers]
    if bets:
        show(result.bets.to_dicts(), _BETS, form)
    elif form == "table":
        _print(result, rows)
    else:
        dates = {"first": result.matches[0].kickoff, "last": result.matches[-1].kickoff}
        facts = {"matches": len(result.matches), **dates, "at": result.at, "rps": result.rps}
        show(rows, (), form, document={**facts, "rules": rows})
    if plot:
        from xgstream.plots.league import bankroll

        save_plot(bankroll(result), plot)


def _print(result: "Backtest", rows: list[dict[str, object]]) -> None:
    valued = any(ledger.closing_line_value for ledger in result.ledgers)
    rps, bets = result.rps, len(result.ledgers[0].stakes)
    print_table(
        rows,
        [*_SUMMARY, *[Column("closing_line_value", "Closing value", "+.1%", False)] * valued],
        title=f"{bets:,} bets on {len(result.matches):,} matches, at {result.at} odds",
        note="In brackets, the 95% bootstrap interval of the return on stakes.",
    )
    click.echo()
    for ledger in result.ledgers:
        click.echo(f"{ledger.rule}: {ledger.verdict}")
    click.echo(f"RPS, lower being better: the model {rps['model']:.4f}, the odds {rps['odds']:.4f}")
