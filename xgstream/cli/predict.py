"""`xgstream predict`: the markets of one fixture, or of a list."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xgstream.cli.console import say
from xgstream.cli.league import competition_option, learning, new_option, read_fixtures
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.plotting import plot_option, save_plot
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting, print_table, show
from xgstream.errors import InputError
from xgstream.web.urls import is_url

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions
    from xgstream.league import Prediction

_LINES_SHOWN, _GOALS_SHOWN = 7, 6
_LIST = (
    Column("date", "Date"),
    Column("home", "Home"),
    Column("away", "Away"),
    Column("result.home", "Home win", ".0%"),
    Column("result.draw", "Draw", ".0%"),
    Column("result.away", "Away win", ".0%"),
    Column("expected_goals.home", "Goals", interval=False),
    Column("expected_goals.away", "", interval=False),
)
_RESULTS = "home", "draw", "away"
_AGAINST_THE_ODDS = (
    *_LIST[1:3],
    *(Column(f"odds.{bet}", f"{bet.title()} odds") for bet in _RESULTS),
    *(Column(f"edge.{bet}", f"{bet.title()} edge", "+.0%") for bet in _RESULTS),
)


@click.command("predict")
@click.argument("arguments", metavar="[HOME AWAY] [FILE]...", nargs=-1)
@click.option("--fixtures", metavar="FILE", help="Forecast every match in this file.")
@click.option("--date", metavar="DATE", help="The day of the match; FILEs are learned up to the day before.")
@click.option("--neutral", is_flag=True, help="Neither side is at home.")
@click.option("--total", "totals", type=float, multiple=True, metavar="LINE", help="A goal line: 2.75.")
@click.option(
    "--handicap", "handicaps", type=float, multiple=True, metavar="LINE", help="The home side's: -0.25."
)
@competition_option
@new_option
@plot_option("the score grid's heat map")
@formatting
@choosing_model
@reading
def command(
    arguments: tuple[str, ...],
    fixtures: str | None,
    date: str | None,
    neutral: bool,
    totals: Sequence[float],
    handicaps: Sequence[float],
    competition: str | None,
    new: tuple[str, ...],
    plot: Path | None,
    form: Form,
    choice: ModelChoice,
    options: "ReadOptions",
) -> None:
    """Forecast a fixture: result, goals, handicaps and fair odds.

    The ratings are the bundled ones or those of --model, and then learn any FILEs of results. Without HOME
    and AWAY, it forecasts --fixtures, or else the unplayed matches in the FILEs, beside any odds they have.

    \b
    Examples:
      xgstream predict Arsenal Chelsea --model league.xgs --plot grid.png
      xgstream predict results.csv --fixtures weekend.csv --csv
    """
    from msgspec.structs import replace

    from xgstream.events import Match
    from xgstream.league import past, predict_all
    from xgstream.match import markets

    teams, files = _teams_and_files(arguments)
    if bool(teams) == bool(fixtures) and (teams or not files):
        raise click.UsageError("name two teams, as HOME AWAY, or else give --fixtures FILE")
    model, records = choice.open_with(files, options)
    played = past.learn(model, records, date, learning)
    if teams:
        matches = [Match(match="fixture", home=teams[0], away=teams[1])]
    elif fixtures:
        matches = [record.match for record in read_fixtures(fixtures, options)]
    elif not (matches := [record.match for record in records if record.match.match not in played]):
        raise InputError(f"{files[0]}: every match is played; name two teams, or give --fixtures FILE")
    if plot and len(matches) > 1:
        raise click.UsageError("--plot draws one fixture: name its two teams")

    matches = [replace(match, neutral=match.neutral or neutral) for match in matches]
    lines = list(dict.fromkeys(totals or markets.TOTALS)), list(dict.fromkeys(handicaps or markets.HANDICAPS))
    refusals: list[InputError] = []
    keep = None if teams else refusals.append
    predictions = list(
        predict_all(model, matches, date=date, new=new, competition=competition, on_refusal=keep)
    )
    rows = [prediction.row(*lines) for prediction in predictions]
    if teams and form == "table":
        _print_sheet(predictions[0], rows[0], every_line=bool(handicaps))
    elif rows and form == "table":
        _print_list(rows)
    elif rows:
        show(
            list(map(_by_line, rows)) if form == "csv" else rows,
            (),
            form,
            document=rows[0] if teams else rows,
        )
    if refusals:  # after the rest, which they do not spoil
        for refusal in refusals[:-1]:
            say(str(refusal))
        raise refusals[-1]
    if plot:
        from xgstream.plots.league import score_grid

        save_plot(score_grid(predictions[0].forecast, matches[0].home, matches[0].away), plot)


def _teams_and_files(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Files may stand before or after the teams, and a folder may have a team's name."""
    teams = [it for it in arguments if not (it == "-" or is_url(it) or os.path.exists(it))]
    if len(teams) == 1 and teams[0] in arguments[:2] and any(map(os.path.isdir, arguments[:2])):
        teams = list(arguments[:2])
    if len(teams) not in (0, 2):
        raise InputError(
            f"give two teams and any files, but {' and '.join(map(repr, teams))} "
            f"{'is no file' if len(teams) == 1 else 'are no files'}; quote a name that has spaces"
        )
    return teams, [it for it in arguments if it not in teams]


def _by_line(row: dict[str, Any]) -> dict[str, Any]:
    """Name each line's columns after it, as in total_2.5_over."""
    from msgspec.structs import asdict

    del row["grid"], row["correct_score"]
    for market, style in (("total", "g"), ("handicap", "+g")):
        for line in map(asdict, row.pop(f"{market}s")):
            row[f"{market}_{line.pop('line'):{style}}"] = line
    return row


def _print_list(rows: Sequence[dict[str, Any]]) -> None:
    print_table(rows, _LIST, note="In brackets, 95% credible bands. For every market, use --csv or --json.")
    if priced := [row for row in rows if "odds" in row]:
        note = "An edge is the expected profit on a unit stake, if our forecast is right."
        print_table(priced, _AGAINST_THE_ODDS, title="\nAgainst the file's odds", note=note)


def _print_sheet(prediction: "Prediction", row: dict[str, Any], every_line: bool) -> None:
    from msgspec.structs import asdict

    home, away, both = row["home"], row["away"], row["both_score"]
    goals, result, odds = row["expected_goals"], row["result"], row["fair_odds"]
    outcomes = [
        {"bet": home, "chance": result.home, "odds": odds.home, "goals": goals.home},
        {"bet": "Draw", "chance": result.draw, "odds": odds.draw, "goals": ""},
        {"bet": away, "chance": result.away, "odds": odds.away, "goals": goals.away},
        {"bet": "Both score", "chance": both.yes, "odds": both.yes_odds, "goals": ""},
    ]
    heading = ", ".join(filter(None, (f"{home} v {away}", row["date"], row["neutral"] and "neutral venue")))
    columns = [Column("bet", ""), Column("chance", "Chance", ".1%"), Column("odds", "Fair odds")]
    print_table(outcomes, [*columns, Column("goals", "Expected goals")], title=heading)

    evenest = sorted(row["handicaps"], key=lambda line: abs(line.home.mean - line.away.mean))
    handicaps = sorted(evenest if every_line else evenest[:_LINES_SHOWN], key=lambda line: line.line)
    for title, lines, style, sides in (
        ("Total goals", row["totals"], "g", ("over", "under")),
        (f"Asian handicap, given to {home}", handicaps, "+g", ("home", "away")),
    ):
        first, second = (Column(side, side.title(), ".0%") for side in sides)
        prices = (Column(f"{side}_odds", f"{side.title()} odds", interval=False) for side in sides)
        columns = [
            Column("line", "Line", style),
            first,
            Column("push", "Push", ".0%", False),
            second,
            *prices,
        ]
        print_table([asdict(line) for line in lines], columns, title=f"\n{title}")

    grid = prediction.forecast.grid[:_GOALS_SHOWN, :_GOALS_SHOWN]
    print_table(
        [{"goals": str(scored), "against": list(chances)} for scored, chances in enumerate(grid)],
        [Column("goals", ""), *(Column(f"against.{at + 1}", str(at), ".1%") for at in range(grid.shape[1]))],
        title=f"\nScores: {home} down, {away} across",
        note="In brackets, 95% credible bands. On a quarter line the figures are shares of the stake.",
    )
