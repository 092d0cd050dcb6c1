"""Five simulated years of a feed in which a tenth of the matches never end. Any refusal stops the run."""

import gc
import time
import tracemalloc
import warnings
from datetime import datetime, timedelta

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


def traced_megabytes():
    gc.collect()
    return tracemalloc.get_traced_memory()[0] / 2**20


def measure():
    warnings.simplefilter("ignore")
    stale = []
    tracker = Tracker(Model.blank(), on_stale=lambda update: stale.append(update.match))
    times = [seconds for seconds, _ in years(tracker)]
    late = Shot(match=stale[0], minute=90, team="home", x=95, y=34, goal=True)
    assert tracker.update(late).status == "live"

    tracker = Tracker(Model.blank())
    tracemalloc.start()
    sizes = [(traced_megabytes(), ended) for _, ended in years(tracker)]
    tracemalloc.stop()
    (second, ended_then), (last, ended) = sizes[1], sizes[-1]
    assert tracker.model.matches == ended
    note = (
        f"no refusal; {len(stale):,} went stale; {ended:,} learned; "
        f"MB held after each year: {', '.join(f'{size:.0f}' for size, _ in sizes)}, "
        f"or {1024 * (last - second) / (ended - ended_then):.1f} kB more for each match learned"
    )
    size = f"{365 * YEARS * MATCHES_A_DAY:,} matches"
    yield Row("A feed's fifth year", "API", size, times[-1], "its second", times[1], 1.25, last, note)
