"""`xgstream season`: the rest of a league, simulated."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from xgstream.cli.league import (
    competition_option,
    learning,
    new_option,
    read_fixtures,
)
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.plotting import plot_option, save_plot
from xgstream.cli.sources import reading
from xgstream.cli.tables import Column, Form, formatting, show

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions


def _deductions(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, int]:
    deductions: dict[str, int] = {}
    for team, _, points in (text.rpartition("=") for text in texts):
        if not (team.strip() and points.strip().isdecimal() and len(points) < 5):
            raise click.BadParameter("give a team and the points it loses, such as Everton=6")
        deductions[team.strip()] = deductions.get(team.strip(), 0) + int(points)
    return deductions


@click.command("season")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--date", metavar="DATE", help="Forecast from this day, knowing only the matches before it.")
@click.option("--since", metavar="DATE", help="When the season began, if the files leave that unclear.")
@competition_option
@click.option("--fixtures", metavar="FILE", help="The remaining matches, instead of a round robin's.")
@click.option(
    "--meetings", default=2, show_default=True, help="How often each pair meets in the round robin."
)
@new_option
@click.option("--win", default=3, show_default=True, help="Points for a win.")
@click.option("--draw", default=1, show_default=True, help="Points for a draw.")
@click.option(
    "--deduct", multiple=True, metavar="TEAM=POINTS", callback=_deductions, help="Take points away."
)
@click.option(
    "--tie-break",
    default="goal-difference,goals",
    show_default=True,
    metavar="RULE,...",
    help="In order, from goal-difference, goals, away-goals, wins, away-wins and head-to-head.",
)
@click.option("--top", default=4, type=click.IntRange(1), show_default=True, help="Places at the top.")
@click.option(
    "--relegated", default=3, type=click.IntRange(0), show_default=True, help="Places that go down."
)
@click.option("--level", default=0.9, show_default=True, help="Of the intervals of points and position.")
@click.option("--runs", default=10_000, show_default=True, help="Seasons to simulate.")
@click.option("--seed", default=0, type=click.IntRange(0), help="Of the simulation.")
@plot_option("the heat map of final positions")
@formatting
@choosing_model
@reading
def command(
    files: tuple[str, ...],
    fixtures: str | None,
    win: int,
    draw: int,
    deduct: dict[str, int],
    tie_break: str,
    top: int,
    relegated: int,
    level: float,
    plot: Path | None,
    form: Form,
    choice: ModelChoice,
    options: "ReadOptions",
    date: str | None,
    since: str | None,
    competition: str | None,
    meetings: int,
    new: tuple[str, ...],
    runs: int,
    seed: int,
) -> None:
    """Simulate the rest of a league: points, title, top places and relegation.

    The FILEs give the results so far, and may hold earlier seasons too. Matches in play count as they
    stand, and go on from there. With --model alone, the teams start on no points, unless --since says
    from when its own results count.

    \b
    Examples:
      xgstream season results.csv --plot positions.png
      xgstream season results.csv --date 2024-01-01 --deduct Everton=6 --tie-break head-to-head,goals
    """
    from xgstream import captions, league

    rules = league.Rules(win, draw, deduct, [name.strip() for name in tie_break.split(",") if name.strip()])
    model, records = choice.open_with(files, options)
    given = read_fixtures(fixtures, options) if fixtures else None
    outlook = league.season(
        records,
        model,
        date=date,
        since=since,
        competition=competition,
        fixtures=given,
        meetings=meetings,
        new=new,
        rules=rules,
        runs=runs,
        seed=seed,
        progress=learning,
    )
    rows = outlook.table(top, relegated, level)
    columns = [
        Column("team", "Team"),
        Column("played", "Played", "d"),
        Column("points_now", "Points", "d"),
        Column("points", "Final points", ".0f"),
        Column("title", "Title", ".1%", False),
        Column("top", f"Top {top}", ".1%", False),
        Column("relegation", "Relegation", ".1%", False),
    ]
    live = int(outlook.in_play.sum()) // 2
    played = int(outlook.played.sum()) // 2 - live
    facts = {"played": played, "in_play": live, "remaining": outlook.remaining, "runs": runs, "level": level}
    marked = [row | {"team": row["team"] + " *" * row["in_play"]} for row in rows]
    show(
        marked if form == "table" else rows,
        columns,
        form,
        title=f"{captions.count(played, 'match')} played, "
        + f"{live} in play (*, as it stands), " * bool(live)
        + f"{outlook.remaining} to come",
        note=f"From {runs:,} simulations. In brackets, the {level:.0%} interval of final points.",
        document={**facts, "top": top, "relegated": relegated, "teams": rows},
    )
    if plot:
        from xgstream.plots.league import positions

        save_plot(positions(outlook), plot)
