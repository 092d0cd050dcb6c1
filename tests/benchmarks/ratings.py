"""Ratings at scale: forty competitions beside penaltyblog, and ten times as many teams."""

import sys
import tempfile
import time
import warnings
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from tests.benchmarks.harness import XGSTREAM, Row, run_process
from tests.real_data import real

WEEKS_SAMPLED = 20  # the peer is timed on every twentieth week's refit, as all take many minutes
MATCHES_A_TEAM, LEAGUE_SIZE = 6, 20


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        clubs = real("world/clubs.csv.gz")
        seconds, peak = run_process([*XGSTREAM, "evaluate", clubs, "--out", scratch])
        peer, note = "penaltyblog, weekly refits", f"theirs from every {WEEKS_SAMPLED}th refit"
        yield Row(
            "`evaluate`", "command", "40 competitions", seconds, peer, refits(clubs), 1 / 10, peak, note
        )

        (few, _), (many, peak) = (cost_a_match(teams, Path(scratch)) for teams in (1000, 10_000))
        yield Row("Learn a match", "API", "10,000 teams", many, "with 1,000 teams", few, 3, peak)


def refits(path):
    """Return the time of fitting each competition before each of its weeks, on the last 1,300 days."""
    import penaltyblog

    warnings.simplefilter("ignore")
    results = pl.read_csv(path, try_parse_dates=True).with_columns(week=pl.col("date").dt.truncate("1w"))
    weeks = results.select("competition", "week").unique().sort("competition", "week")
    seconds = 0.0
    for competition, monday in weeks.gather_every(WEEKS_SAMPLED).rows():
        past = results.filter(competition=competition).with_columns(
            age=(monday - pl.col("date")).dt.total_days()
        )
        past = past.filter(pl.col("age").is_between(1, 1300))
        if len(past) >= 50:
            columns = [past[name].to_numpy().copy() for name in ("home_goals", "away_goals", "home", "away")]
            started = time.perf_counter()
            try:
                penaltyblog.models.DixonColesGoalModel(
                    *columns, np.exp(-0.0018 * past["age"].to_numpy())
                ).fit()
            except ValueError:  # it sometimes fails on a few weeks' data
                continue
            seconds += time.perf_counter() - started
    return seconds * WEEKS_SAMPLED


def cost_a_match(teams, scratch):
    """Return the seconds a match and the peak memory, in a process of their own."""
    answer = scratch / "seconds"
    _, peak = run_process([sys.executable, "-m", "tests.benchmarks.ratings", teams, answer])
    return float(answer.read_text()), peak


def pyramid(teams):
    """Yield weekly rounds in leagues of twenty, with a cup among all the teams every third week."""
    from xgstream import End, Match, Tally

    random = np.random.default_rng(0)
    syllables = [first + second for first in "bcdfghklmnprstvw" for second in ("ar", "en", "il", "or", "um")]
    names = ["".join(random.choice(syllables, 4)).title() for _ in range(teams)]
    for week in range(MATCHES_A_TEAM):
        is_cup, kickoff = week % 3 == 2, str(date(2030, 8, 3) + timedelta(weeks=week))
        order = np.arange(teams).reshape(1 if is_cup else -1, teams if is_cup else LEAGUE_SIZE)
        for home, away in random.permuted(order, axis=1).reshape(-1, 2).tolist():
            id, competition = f"{week}-{home}", "Cup" if is_cup else f"League {home // LEAGUE_SIZE}"
            yield Match(
                match=id, home=names[home], away=names[away], competition=competition, kickoff=kickoff
            )
            yield End(match=id, score=Tally(*random.poisson((1.5, 1.2)).tolist()))


if __name__ == "__main__":
    from xgstream import Model

    warnings.simplefilter("ignore")
    Model.blank().learn(pyramid(40)).ratings.view()  # loads the compiled code
    events = list(pyramid(int(sys.argv[1])))
    started = time.process_time()
    Model.blank().learn(events).ratings.view()
    Path(sys.argv[2]).write_text(str((time.process_time() - started) / (len(events) / 2)))
