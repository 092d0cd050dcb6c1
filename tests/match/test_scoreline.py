"""The headlines come from chains smaller than the grid, and must agree with it and with the exact answer."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import expm_multiply

from xgstream.match.chain import Outlook
from xgstream.match.scoreline import Forecast, score_effects
from xgstream.storage.settings import fitted_settings

SCORES = [(0, 0), (1, 0), (0, 2), (1, 1), (3, 0), (1, 6), (9, 0)]


def forecasts(score, covariance, count):
    random, effects = np.random.default_rng(score), score_effects(fitted_settings().play)
    for _ in range(count):
        left = random.uniform(0.01, 1)
        late = min(left, 0.24)
        yield Forecast(score, Outlook(*random.uniform(-0.8, 1.1, 2), covariance, left - late, late), effects)


def headlines_of(grid, score):
    home, away = np.indices(grid.shape)
    cells = home > away, home == away, home < away, home > score[0], away > score[1], home + away > 2
    return [grid[it].sum() for it in cells]


@pytest.mark.parametrize("score", SCORES)
def test_the_headlines_are_sums_over_the_grid(score):
    for forecast in forecasts(score, (0.07, -0.03, 0.07), 100):
        headlines, result = forecast.headlines(), forecast.result
        assert headlines == pytest.approx(headlines_of(forecast.grid, score), abs=2e-8)
        assert result == forecast.summary()[0]
        assert [result.home.mean, result.draw.mean, result.away.mean] == pytest.approx(
            forecast.probabilities(), abs=1e-14
        )


@pytest.mark.parametrize("score", SCORES)
def test_the_headlines_agree_with_the_matrix_exponential(score):
    side = 32
    home, away = np.indices((side, side)).reshape(2, -1)
    lead = np.clip(home - away, -2, 2)
    for forecast in forecasts(score, (0.0, 0.0, 0.0), 3):
        outlook, chances = forecast.outlook, 1.0 * ((home == score[0]) & (away == score[1]))
        for share, effects in zip((outlook.early, outlook.late), forecast.effects, strict=True):
            ours = np.exp(outlook.home) * effects[2 + lead] * (home < side - 1)
            theirs = np.exp(outlook.away) * effects[2 - lead] * (away < side - 1)
            generator = sparse.diags_array(
                [-ours - theirs, theirs[:-1], ours[:-side]], offsets=[0, -1, -side]
            )
            chances = expm_multiply(share * generator.tocsr(), chances)
        assert forecast.headlines() == pytest.approx(
            headlines_of(chances.reshape(side, side), score), abs=1e-4
        )
