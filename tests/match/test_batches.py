"""Forecasts solved in batches."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from xgstream import Model
from xgstream.match.batches import COLUMNS, HeadlineBatches
from xgstream.match.chain import Outlook
from xgstream.match.scoreline import Forecast, score_effects

EFFECTS = score_effects(Model.blank().settings.play)


def solved(forecasts):
    with ThreadPoolExecutor(1) as beside:
        batches = HeadlineBatches(EFFECTS, beside)
        for forecast in forecasts:
            batches.add(forecast)
        return batches.gather()


def test_batches_give_each_forecasts_own_numbers_in_order():
    random, forecasts = np.random.default_rng(0), []
    for _ in range(2100):  # more than two batches
        rates, left = random.normal(0, 1, 2).tolist(), random.choice([0.0, 0.1, 0.5], 2).tolist()
        outlook = Outlook(*rates, (0.09, -0.02, 0.07), *left, (0.03, 0.01, 0.02), random.uniform(0, 0.3))
        forecasts.append(Forecast(tuple(random.integers(0, 4, 2).tolist()), outlook, EFFECTS))

    alone = [(*it.headlines(), it.result.home.low, it.result.home.high) for it in forecasts]

    np.testing.assert_allclose(solved(forecasts), alone, rtol=0, atol=1e-9)


def test_no_forecasts_give_no_rows():
    assert solved([]).shape == (0, len(COLUMNS))
