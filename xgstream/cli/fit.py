"""`xgstream fit`: one of the papers' batch models."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from xgstream.cli.console import terminal, write_json
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting, print_table, write_csv

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions
    from xgstream.reference import BatchModel
    from xgstream.reference.diagnostics import Diagnostics

HOLD_OUT_HELP = "The last matches, to forecast: a count (10), a share (25%) or all from a date (2026-01-01)."

_TABLES = {
    "effects": (
        "Effects on the log of the goal rate, with 95% intervals",
        [Column("effect", "Effect"), Column("estimate", "Estimate", "+.3f")],
    ),
    "teams": (
        "Teams (higher is better)",
        [
            Column("team", "Team"),
            Column("attack", "Attack", "+.2f"),
            Column("defence", "Defence", "+.2f"),
            Column("played", "Played", "d"),
            Column("points", "Points", "d"),
            Column("expected_points", "Expected", ".1f"),
        ],
    ),
    "forecasts": (
        "Held-out matches",
        [
            Column("home", "Home"),
            Column("away", "Away"),
            Column("score", "Score"),
            Column("home_goals", "Home goals", interval=False),
            Column("away_goals", "Away goals", interval=False),
            Column("result.home", "Home win", ".0%"),
            Column("result.draw", "Draw", ".0%"),
            Column("result.away", "Away win", ".0%"),
        ],
    ),
    "bets": (
        "Bets on the held-out matches, from a bankroll of 100",
        [
            Column("rule", "Rule"),
            Column("bets", "Bets", "d"),
            Column("staked", "Staked", ".1f"),
            Column("profit", "Profit", "+.1f"),
            Column("return", "Return", "+.1%"),
            Column("drawdown", "Drawdown", ".0%"),
        ],
    ),
}


def fitting(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add what `fit` and `compare` share."""
    for add in (
        formatting,
        reading,
        click.option("--seed", default=0, show_default=True, help="The same seed gives the same numbers."),
        click.option("--draws", default=1000, show_default=True, help="Draws from each of four chains."),
        click.option(
            "--covariate",
            "covariates",
            metavar="NAME",
            multiple=True,
            help="rue-salvesen: a match statistic to use; repeat it for more. With --statistics, "
            "the default is passing, aerial, contest, possession, attempts and saves.",
        ),
        click.option("--previous", metavar="FILE", help="glm: last season, for the first round's form."),
        click.argument("files", metavar="FILE...", nargs=-1, required=True),
    ):
        command = add(command)
    return command


def inputs(
    files: tuple[str, ...], previous: str | None, covariates: tuple[str, ...], options: "ReadOptions"
) -> dict[str, Any]:
    """Read the files, and return them as arguments of the API's `fit` or `compare`."""
    from xgstream.reference import THESIS_STATISTICS, load

    own = tuple(name for name in covariates if name not in THESIS_STATISTICS)
    results = load(files, replace(options, extra=own))
    if options.statistics and not covariates:
        known = tuple(name for name in THESIS_STATISTICS if name in results.statistics)
        covariates = known or THESIS_STATISTICS  # which is refused, with a list of those there are
    last_season = previous and load(previous, replace(options, odds=None, statistics=None))
    return {"source": results, "previous": last_season, "covariates": covariates}


@click.command("fit")
@click.option("--method", metavar="NAME", default="hierarchical", show_default=True, help="See above.")
@click.option("--hold-out", metavar="WHICH", default="0", help=HOLD_OUT_HELP)
@click.option("--bet", is_flag=True, help="Bet on the held-out matches by each staking rule.")
@click.option("--baseline", metavar="TEAM", help="Set this team's effects to zero, not the average's.")
@click.option("--table", type=click.Choice(list(_TABLES)), help="Write only this table. [CSV: teams]")
@fitting
def command(
    files: tuple[str, ...],
    previous: str | None,
    covariates: tuple[str, ...],
    options: "ReadOptions",
    bet: bool,
    baseline: str | None,
    table: str | None,
    form: Form,
    method: str,
    hold_out: str,
    draws: int,
    seed: int,
) -> None:
    """Fit one of the papers' batch models of team strength.

    \b
    loglinear     Bayesian Poisson model with vague priors (Cengiz et al.)
    hierarchical  the teams come from one population (Baio and Blangiardo)
    mixture       the teams come from three groups (Galea)
    glm           regressions of home and away goals, with form (Galea)
    mlp, rbf      neural networks on goal averages (Cengiz et al.)
    rue-salvesen  drifting strengths, with or without match statistics

    \b
        xgstream fit season.csv --method hierarchical --hold-out 10
    """
    from xgstream.reference import fit

    given = inputs(files, previous, covariates, options)
    bet = bet or table == "bets"
    held_out = given["source"].split(hold_out)[1]
    if not held_out and (bet or table == "forecasts"):
        raise click.UsageError("forecasts and bets are of held-out matches, so give --hold-out")
    if baseline is not None:
        given["source"].team(baseline)  # refuse a mistyped name before the long work
    with terminal(stderr=True).status("Fitting"):
        model = fit(**given, method=method, hold_out=hold_out, draws=draws, seed=seed)
        report = _report(model, baseline, bet)

    if form == "json":
        write_json(report if table is None else _rows(report)[table])
    elif form == "csv":
        write_csv(_rows(report)[table or "teams"])
    elif table:
        print_table(_rows(report)[table], _TABLES[table][1], title=_TABLES[table][0])
    else:
        _print(report)


def _report(model: "BatchModel", baseline: str | None, bet: bool) -> dict[str, Any]:
    from msgspec.structs import asdict

    from xgstream.league.staking import RULES

    played = zip(model.held_out.matches, model.held_out.scores.astype(int).tolist(), strict=True)
    return {
        "method": model.method,
        "matches": len(model.results),
        **asdict(model.effects(baseline)),
        "points": model.points(),
        "diagnostics": model.diagnostics,
        "forecasts": [
            {"kickoff": match.kickoff, **asdict(forecast), "score": {"home": home, "away": away}}
            for forecast, (match, (home, away)) in zip(model.forecasts(), played, strict=True)
        ],
        "scores": model.scores() if model.held_out else None,
        "bets": [model.bets(rule).summary() for rule in RULES if bet],
    }


def _rows(report: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    effects = {"intercept": report["intercept"], "home": report["home"], **report["terms"]}
    by_team = {"attack": report["attack"], "defence": report["defence"], **report["team_terms"]}
    return {
        "effects": [{"effect": name, "estimate": band} for name, band in effects.items()],
        "teams": [
            {"team": team}
            | {name: bands[team] for name, bands in by_team.items()}
            | {"played": points.played, "points": points.observed, "expected_points": points.expected}
            for team, points in report["points"].items()
        ],
        "forecasts": report["forecasts"],
        "bets": report["bets"],
    }


def _print(report: dict[str, Any]) -> None:
    console, tables = terminal(), _rows(report)
    tables["forecasts"] = [
        row | {"score": "{home}–{away}".format(**row["score"])} for row in tables["forecasts"]
    ]
    console.print(f"{report['method']}, fitted to {report['matches']:,} matches\n")
    for name, (title, columns) in _TABLES.items():
        if tables[name]:
            print_table(tables[name], columns, title=title)
            console.print()
    if scores := report["scores"]:
        mape = "" if scores.mape is None else f", MAPE {scores.mape:.1%}"
        console.print(
            f"Held out: RPS {scores.rps:.4f}, log loss {scores.log_loss:.4f}, RMSE {scores.rmse:.3f}{mape}"
        )
    for line in _describe(report["diagnostics"]):
        console.print(line)


def _describe(found: "Diagnostics | None") -> list[str]:
    from xgstream.reference.diagnostics import Regression

    if found is None:
        return []
    if isinstance(found, Regression):
        parts = {"Home goals": found.home_goals, "Away goals": found.away_goals}
        return [f"{name}: AIC {part.aic:.1f}, BIC {part.bic:.1f}" for name, part in parts.items()]
    loo = found.loo
    doubt = f", unreliable for {loo.unreliable_matches} of the matches" if loo.unreliable_matches else ""
    return [
        f"DIC {found.dic:.1f}, with {found.dic_parameters:.1f} effective parameters",
        f"LOO elpd {loo.elpd:.1f} ± {loo.se:.1f}{doubt}",
        f"R-hat at most {found.r_hat:.3f}, ESS at least {found.ess:,.0f}, {found.divergences} divergences",
        found.verdict,
    ]
