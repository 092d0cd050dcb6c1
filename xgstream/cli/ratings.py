"""`xgstream ratings`: attack and defence, now and over time."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from xgstream.cli.league import competition_option, learning
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.plotting import plot_option, save_plot
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting, print_table, show
from xgstream.errors import InputError

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions
    from xgstream.league import Ratings

_TEAM = Column("team", "Team")
_RATINGS = [Column(name, name.title(), "+.2f") for name in ("attack", "defence")]
_LEAGUE_COLUMNS = (
    Column("league", "League"),
    Column("teams", "Teams", "d"),
    Column("level", "Level", "+.2f"),
    Column("scale", "Scale", "d"),
    Column("date", "Date"),
)
_LEAGUE_NOTE = (
    "The mean overall rating of a league's teams, with its 95% credible band. "
    "Only leagues on the same scale compare."
)
_NOTE = "Log goal rates against the table's average; higher is better. In brackets, 95% credible bands."


@click.command("ratings")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--date", metavar="DATE", help="Rate the teams on this day, from the matches before it.")
@click.option("--team", "teams", multiple=True, metavar="NAME", help="Show only this team.")
@competition_option
@click.option("--together", is_flag=True, help="Rank the teams of all linked leagues in one table.")
@click.option("--leagues", is_flag=True, help="Rank the leagues themselves.")
@click.option("--history", is_flag=True, help="List the ratings after every round, filtered and smoothed.")
@plot_option("the ratings: over time if there are FILEs or --history, or else as they stand")
@formatting
@choosing_model
@reading
def command(
    files: tuple[str, ...],
    date: str | None,
    teams: tuple[str, ...],
    competition: str | None,
    together: bool,
    leagues: bool,
    history: bool,
    plot: Path | None,
    form: Form,
    choice: ModelChoice,
    options: "ReadOptions",
) -> None:
    """Rate each team's attack and defence, now or over time.

    The ratings come from --model, from FILEs of results, or from both. With neither, the bundled are shown.

    \b
    Examples:
      xgstream ratings --competition Arsenal
      xgstream ratings --leagues
      xgstream ratings --model league.xgs
      xgstream ratings season.csv --team Arsenal --team Chelsea --plot form.png
    """
    from msgspec.structs import asdict

    from xgstream import league
    from xgstream.cli.frames import banded
    from xgstream.league import past

    if leagues and (teams or competition or together or history or plot):
        raise click.UsageError("--leagues lists every league, and takes none of the options about teams")
    if together and history:
        raise click.UsageError("--history rates each team against its own league, so drop --together")
    model, records = choice.open_with(files, options)
    past.learn(model, records, date, learning)
    if leagues:
        rows = [asdict(row) for row in league.league_ratings(model, date=date)]
        show(rows, _LEAGUE_COLUMNS, form, note=_LEAGUE_NOTE)
        return
    tables = league.ratings(model, competition=competition, teams=teams, date=date, together=together)
    over_time = history or (plot and records and not together)
    if over_time:
        frame = league.rating_history(None, model, competition=competition, teams=teams, date=date)
    names = [rating.team for table in tables for rating in table.teams]
    if plot and len(tables) > 1 and not (together or (over_time and teams)):
        raise InputError(f"there are {len(tables)} competitions: choose one to plot with --competition")

    if history:
        rows = banded(frame.filter(frame["team"].is_in(names) | (not teams)).cast({"date": str}))
        when = Column("round", "Round", "d"), Column("date", "Date"), Column("estimate", "Estimate")
        show(rows, [_TEAM, *when, *_RATINGS], form, note=_NOTE)
    elif form == "table":
        for table in tables:
            _print(table, first=table is tables[0])
    else:
        rows = [
            {"competition": it.competition, "date": it.date, **asdict(team)}
            for it in tables
            for team in it.teams
        ]
        competitions = [
            {name: value for name, value in asdict(it).items() if name != "teams"} for it in tables
        ]
        show(rows, (), form, document={"teams": rows, "competitions": competitions})
    if plot:
        from xgstream.plots.league import rating_panels, ratings_now

        played = [name for name in names if over_time and (teams or name in frame["team"])]
        save_plot(rating_panels(frame, played) if played else ratings_now(tables[0]), plot)


def _print(table: "Ratings", first: bool) -> None:
    from msgspec.structs import asdict

    heading = ", ".join(filter(None, (table.competition or "Ratings", table.date)))
    columns = [
        _TEAM,
        *[Column("league", "League")] * (len({team.league for team in table.teams}) > 1),
        Column("matches", "Matches", "d"),
        *_RATINGS,
        Column("overall", "Overall", "+.2f", False),
    ]
    print_table([asdict(team) for team in table.teams], columns, title=heading if first else f"\n{heading}")
    effects = [{"name": "Home advantage", "effect": table.home_advantage}]
    effects += [
        {"name": f"{name}, per sd of edge", "effect": band} for name, band in table.covariates.items()
    ]
    click.echo()
    print_table(effects, [Column("name", "Effect"), Column("effect", "On log goals", "+.3f")], note=_NOTE)
