"""The league tools beside penaltyblog, and beside drawing the goals alone."""

from dataclasses import replace
from functools import partial
from timeit import repeat, timeit

import numpy as np
import penaltyblog

from tests.benchmarks.harness import Row, best_time
from tests.real_data import real
from xgstream import End, Match, Model, Tracker, feeds, league
from xgstream.league.schedule import Season
from xgstream.league.simulation import simulate
from xgstream.match.markets import HANDICAPS, TOTALS

DAYS_FITTED, DAILY_DECAY = 1300, 0.0018  # as for its forecasts in the accuracy tables
WEEK, HALF, RUNS = 10, 190, 10_000


def measure():
    loaded = feeds.load(*sorted(real("understat").glob("epl_1[5-8]*")))
    records = [feeds.Record(record.match, record.events().copy) for record in loaded]
    results = [feeds.Record(it.match, [End(match=it.match.match, score=score(it))].copy) for it in records]
    yield replace(weekly(results, "results"), at_most=1 / 25, note="ours with bands")
    yield replace(weekly(records, "with every shot"), note="ours also learns xG from some 250 shots")
    yield from pricing(records)
    yield half_seasons(records)


def score(record):
    return record.events()[-1].score


def refit(records):
    """Return a function that fits Dixon-Coles, with its inputs ready."""
    ages = np.array([(records[-1].match.starts - record.match.starts).days for record in records])
    rows = [(score(it).home, score(it).away, it.match.home, it.match.away) for it in records]
    columns = list(zip(*rows[(ages > DAYS_FITTED).sum() :], strict=True))

    def fit():
        model = penaltyblog.models.DixonColesGoalModel(
            *columns, np.exp(-DAILY_DECAY * ages[ages <= DAYS_FITTED])
        )
        model.fit()
        return model

    return fit


def weekly(records, kind, weeks=38):
    """Average over a season's weeks, as the refit's time varies; each is the best of three."""
    first = len(records) - WEEK * (weeks + 1)
    trackers, ours, theirs = [Tracker() for _ in range(3)], [], []
    for tracker in trackers:
        take_in(tracker, feeds.merge(records[:first]), [it.match for it in records[first : first + WEEK]])
    for start in range(first, len(records) - WEEK, WEEK):
        events, fit = list(feeds.merge(records[start : start + WEEK])), refit(records[: start + WEEK])
        coming = [record.match for record in records[start + WEEK : start + 2 * WEEK]]
        ours.append(min(timeit(partial(take_in, it, events, coming), number=1) for it in trackers))
        theirs.append(min(repeat(partial(start_again, fit, coming), number=1, repeat=3)))
    size, peer = f"10 matches, {kind}", "penaltyblog's Dixon-Coles refit"
    return Row("Learn a week, forecast the next", "API", size, np.mean(ours), peer, np.mean(theirs))


def take_in(tracker, events, coming):
    tracker.learn(events)
    return [tracker.model.predict(match).result for match in coming]


def start_again(fit, coming):
    model = fit()
    rated = [match for match in coming if {match.home, match.away} <= set(model.teams)]
    return [model.predict(match.home, match.away).home_draw_away for match in rated]


def pricing(records):
    model, peer = Model.bundled().learn(feeds.merge(records)), refit(records)()
    pairs = [(record.match.home, record.match.away) for record in records[-380:]]
    fixtures = [Match(match="next", home=home, away=away) for home, away in pairs]

    def their_markets():
        return [
            (
                grid.home_draw_away,
                grid.btts_yes,
                [grid.totals(line) for line in TOTALS],
                [grid.asian_handicap_probs("home", line) for line in HANDICAPS],
            )
            for grid in (peer.predict(*pair) for pair in pairs)
        ]

    ours = best_time(lambda: [it.markets for it in league.predict_all(model, fixtures)])
    size, note = "380 fixtures, 29 markets", "ours with bands and fair odds"
    yield Row(
        "Price a fixture list", "API", size, ours, "penaltyblog", best_time(their_markets), 1 / 2, note=note
    )
    ours = best_time(lambda: [it.forecast.probabilities() for it in league.predict_all(model, fixtures)])
    theirs = best_time(lambda: [peer.predict(*pair).home_draw_away for pair in pairs])
    note = "ours averages 16 grids over the uncertain rates"
    yield Row(
        "Price a fixture list", "API", "380 fixtures, result only", ours, "penaltyblog", theirs, 1, note=note
    )


def half_seasons(records):
    model = Model.bundled().learn(feeds.merge(records[:-HALF]))
    played = [
        (model.ratings.fixture(it.match), (score(it).home, score(it).away))
        for it in records[-2 * HALF : -HALF]
    ]
    remaining, random = [model.ratings.fixture(it.match) for it in records[-HALF:]], np.random.default_rng(0)
    ours = best_time(lambda: simulate(model, Season(played, (), remaining), league.Rules(), {}, RUNS).table())
    floor = best_time(lambda: random.poisson(1.4, (RUNS, HALF, 2)))
    return Row("Simulate a season", "API", "10,000 half seasons", ours, "numpy drawing the goals", floor, 5)
