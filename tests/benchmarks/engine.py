"""The engine beside river, brute-force draws and penaltyblog."""

import sys
import tempfile

import numpy as np

from tests.benchmarks.harness import XGSTREAM, Row, best_time, run_process
from tests.engine import oracles
from tests.real_data import real
from xgstream import Model, Shot, Tracker, feeds
from xgstream.refit.shots import encoded

SEASON = "understat/serie_a_16-17.csv.gz"
_BAYESIAN_SAMPLE = 300  # shots; its cost a shot does not change along the season


def bulk_learning():
    from river import linear_model

    records, blank = feeds.load(real(SEASON)), Model.blank().shots
    matches = [(blank.rows(shots), outcomes) for shots, outcomes in encoded(records)]
    samples = [
        (
            dict(zip(rows.columns[start:stop].tolist(), rows.values[start:stop].tolist(), strict=True)),
            bool(goal),
        )
        for rows, outcomes in matches
        for start, stop, goal in zip(rows.starts, rows.starts[1:], outcomes, strict=False)
    ]

    def ours():
        model = blank
        for rows, outcomes in matches:
            model = model.drifted()
            model = model.learn(model.filter(rows, outcomes).factors)

    def theirs(model, some):
        for features, goal in some:
            model.learn_one(features, goal)

    bayesian = linear_model.BayesianLinearRegression()
    bayesian.learn_one(dict.fromkeys(range(len(blank.posterior.mean)), 0.0), 0.0)  # sizes its matrices once
    seconds, size = best_time(ours, 9), f"{len(samples):,} shots"
    logistic = best_time(lambda: theirs(linear_model.LogisticRegression(), samples), 9)
    linear = (
        best_time(lambda: theirs(bayesian, samples[:_BAYESIAN_SAMPLE]), 2) * len(samples) / _BAYESIAN_SAMPLE
    )
    yield Row("Learn shots from features", "API", size, seconds, "river LogisticRegression", logistic, 2)
    note = f"the peer's time is scaled from {_BAYESIAN_SAMPLE} shots"
    yield Row(
        "Learn shots from features",
        "API",
        size,
        seconds,
        "river BayesianLinearRegression",
        linear,
        0.1,
        note=note,
    )


def live_update():
    record = feeds.select(feeds.load(real(SEASON)), "Genoa v Juventus")
    events, model, random = [record.match, *record.events()[:-1]], Model.bundled(), np.random.default_rng(0)
    tracker, states = Tracker(model), []
    for event in events:
        tracker.apply(event)
        states += [tracker[event.match].fold()] * isinstance(event, Shot)

    def ours():
        tracker = Tracker(model)
        for event in events:
            tracker.update(event)

    def by_draws():
        for state in states:
            log_odds = oracles.draws_of(state.shot_xg.filtered.log_odds, 10_000, random)
            drawn = [*oracles.draws_of_chances(state, 10_000, random, steps=4, reach=6)]
            for side in (0, 1):
                drawn += oracles.xg_and_scoring(log_odds, state, side)
            for draws in drawn:
                oracles.band_of(draws)

    seconds, brute = best_time(ours, 30) / len(events), best_time(by_draws, 2) / len(states)
    yield Row(
        "Live update with all bands", "API", "one event", seconds, "10,000 vectorised draws", brute, 1 / 100
    )


def whole_evaluation():
    """Each is a whole process, and they take turns, the best of three."""
    folder, ours, theirs = real("understat"), [], []
    with tempfile.TemporaryDirectory() as out:
        for _ in range(3):
            ours.append(run_process([*XGSTREAM, "evaluate", folder, "--out", out]))
            theirs.append(run_process([sys.executable, "-m", "tests.benchmarks.dixon_coles", folder]))
    (seconds, peak), (peer, _) = min(ours), min(theirs)
    yield Row(
        "`evaluate`", "command", "all of Understat", seconds, "penaltyblog, weekly refits", peer, 1 / 3, peak
    )


def measure():
    yield from bulk_learning()
    yield from live_update()
    yield from whole_evaluation()
