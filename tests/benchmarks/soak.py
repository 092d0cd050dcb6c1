"""Five simulated years of a feed in which a tenth of the matches never end. Any refusal stops the run."""

import gc
import re
import time
import warnings
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import Row
from xgstream import End, Match, Model, Shot, Tracker, simulate

YEARS, LEAGUES, TEAMS, MATCHES_A_DAY = 5, 5, 20, 10
FIRST_DAY = datetime(2030, 1, 1, 15)


def day_of_play(day, random):
    """Return a day's events, interleaved. Of the ids that end, each is used again 60 days later."""
    league, teams = day % LEAGUES, random.permutation(TEAMS).reshape(-1, 2)[:MATCHES_A_DAY]
    headers, plays, ends = [], [], []
    for number, (home, away) in enumerate(teams):
        finishes = random.random() >= 0.1
        id = f"{day % 60}-{number}" if finishes else f"silent-{day}-{number}"
        names = {"home": f"Club {league}-{home}", "away": f"Club {league}-{away}"}
        kickoff = (FIRST_DAY + timedelta(day)).isoformat()
        headers.append(Match(match=id, **names, kickoff=kickoff, competition=f"League {league}"))
        plays += [it for it in simulate.play(id, (0.4, 0.2), random) if not isinstance(it, End)]
        ends += [End(match=id)] * finishes
    return [*headers, *sorted(plays, key=lambda it: (it.period, it.minute)), *ends]


def years(tracker):
    """Yield, for each year, the seconds that the tracker took and how many matches have ended so far."""
    random, ended = np.random.default_rng(0), 0
    for year in range(YEARS):
        seconds = 0.0
        for day in range(365 * year, 365 * (year + 1)):
            events, started = day_of_play(day, random), time.process_time()
            for event in events:
                tracker.apply(event)
            seconds += time.process_time() - started
            ended += sum(isinstance(event, End) for event in events)
        yield seconds, ended


def resident_megabytes():
    gc.collect()
    return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure():
    warnings.simplefilter("ignore")
    stale = []
    tracker = Tracker(Model.blank(), on_stale=lambda update: stale.append(update.match))
    times, ended, held, sizes = zip(
        *((*year, len(tracker.matches), resident_megabytes()) for year in years(tracker)), strict=True
    )
    assert tracker.model.matches == ended[-1]
    late = Shot(match=stale[0], minute=90, team="home", x=95, y=34, goal=True)
    assert tracker.update(late).status == "live"

    kilobytes = 1024 * (sizes[-1] - sizes[1]) / (ended[-1] - ended[1])
    note = (
        f"no refusal; {len(stale):,} went stale; {ended[-1]:,} learned; after each year, "
        f"{', '.join(map(str, held))} matches in memory and {', '.join(f'{it:.0f}' for it in sizes)} MB, "
        f"or {kilobytes:.1f} kB more for each match learned"
    )
    size = f"{365 * YEARS * MATCHES_A_DAY:,} matches"
    yield Row("A feed's fifth year", "API", size, times[-1], "its second", times[1], 1.25, sizes[-1], note)
