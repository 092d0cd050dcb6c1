"""Forecasts solved in batches, on a thread or in a second process."""

import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace

from xgstream import LiveOdds, Match, Model, Odds, RedCard, Shot, Tracker
from xgstream.evaluation.batches import HeadlineBatches
from xgstream.evaluation.beside import beside_learning
from xgstream.match.clock import Moment

SETTINGS = Model.blank().settings.play
MANY_MATCHES = 100_000


def situations(count):
    tracker = Tracker(Model.blank())
    tracker.learn(
        [
            Match(match="m", home="Northbridge", away="Eastvale"),
            Shot(match="m", minute=10, team="home", x=95, y=30, goal=False),
            RedCard(match="m", minute=30, team="away"),
            Shot(match="m", minute=50, team="away", x=99, y=36, goal=True),
            LiveOdds(match="m", minute=60, odds=Odds(3.4, 3.0, 2.4)),
        ]
    )
    state, random = tracker["m"].fold(), np.random.default_rng(0)
    for minute in random.uniform(0, 95, count).tolist():
        situation = state.situation_at(Moment(1 + (minute > 45), minute))
        rates = tuple(random.normal(0, 0.5, 2).tolist())
        yield replace(situation, expectation=replace(situation.expectation, mean=rates))


def solved(situations, matches):
    with beside_learning(matches) as beside:
        batches = HeadlineBatches(SETTINGS, beside, banded=True)
        for situation in situations:
            batches.add([situation])
        return batches.gather()


@pytest.mark.parametrize("matches", [1, MANY_MATCHES])
def test_batches_give_each_forecasts_own_numbers_in_order(matches):
    asked = list(situations(4200))  # more than two batches
    forecasts = [it.forecast(SETTINGS) for it in asked]
    alone = [
        (situation.now[1], *it.score, *it.headlines(), it.result.home.low, it.result.home.high)
        for situation, it in zip(asked, forecasts, strict=True)
    ]

    np.testing.assert_allclose(solved(asked, matches), alone, rtol=0, atol=1e-12)


def test_no_forecasts_give_no_rows():
    assert solved([], 0).shape == (0, 11)


@pytest.mark.parametrize("ending", ["", "os.kill(os.getpid(), 9)"])
def test_a_script_runs_once_and_leaves_no_process_behind_however_it_ends(tmp_path, ending):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\n"
        "from xgstream.evaluation.beside import beside_learning\n"
        "print('started', flush=True)\n"
        f"with beside_learning({MANY_MATCHES}) as beside:\n"
        "    print(beside(os.getppid).result() == os.getpid(), flush=True)\n"
        f"    beside(bytes, 10**6); {ending}\n"
    )

    # The second process shares standard error, so this returns only once that has ended too.
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)

    assert (ran.stdout, ran.stderr) == ("started\nTrue\n", "")
