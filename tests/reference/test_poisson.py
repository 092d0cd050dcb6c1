import jax.numpy as jnp
import numpy as np
import pytest
from scipy.stats import poisson

from tests.reference.leagues import results_of
from xgstream.reference.dynamic import PSYCHOLOGY, _goals
from xgstream.reference.model import BatchModel
from xgstream.reference.poisson import Estimate, Goals, Strengths

SCORES = np.array([[0, 0], [2, 1], [5, 0], [1, 9], [6, 7]])
RATES = np.random.default_rng(0).uniform(0.05, 6, (3, *SCORES.shape))
AVERAGE = np.array([1.5, 1.1])


@pytest.mark.parametrize("xp", [np, jnp])
def test_the_capped_mixture_agrees_with_scipy(xp):
    def chance(rates):
        return np.where(SCORES >= 5, poisson.sf(4, rates), poisson.pmf(SCORES, rates)).prod(-1)

    average = np.broadcast_to(AVERAGE, RATES.shape)
    goals = Goals(xp.log(xp.asarray(RATES)), xp.log(xp.asarray(average)), upset=0.2, cap=5)

    expected = np.log(0.8 * chance(RATES) + 0.2 * chance(average))
    assert np.asarray(goals.log_likelihood(SCORES)) == pytest.approx(expected, abs=1e-4)  # single precision


def test_the_stronger_team_underrates_the_weaker():
    """Equation 4.5, with Δ = (0.4 + 0.2 − (−0.1) − 0.1) / 2."""
    skills = np.array([[[0.4, -0.1]], [[0.2, 0.1]]])
    goals = _goals(np.array(0.0), np.array(0.3), np.array([[1, 0]]), skills)
    shift = PSYCHOLOGY * 0.3
    assert goals.log_rates[0] == pytest.approx([0.3 + 0.4 - 0.1 - shift, -0.1 - 0.2 + shift])


def test_forecasts_points_and_scores_agree_with_a_summed_grid():
    fitted, held_out = results_of([("Ashby", "Brook", 1, 1), ("Ashby", "Brook", 2, 0)]).split(1)
    one_draw = Strengths(np.array([0.1]), np.array([0.3]), np.array([[0.5, 0.1]]), np.array([[0.2, -0.1]]))
    model = BatchModel("known", Estimate(one_draw, one_draw.goals(fitted), one_draw.goals), fitted, held_out)

    rates = np.exp([0.1 + 0.3 + 0.5 + 0.1, 0.1 + 0.1 - 0.2])
    grid = np.outer(*poisson.pmf(np.arange(40), rates[:, None]))
    win, draw, loss = np.tril(grid, -1).sum(), grid.trace(), np.triu(grid, 1).sum()

    result, points, scores = model.predict("Ashby", "Brook").result, model.points()["Ashby"], model.scores()
    assert [result.home.mean, result.draw.mean, result.away.mean] == pytest.approx([win, draw, loss])
    assert (points.played, points.observed) == (2, 4)
    assert points.expected.mean == pytest.approx(2 * (3 * win + draw))
    assert scores.log_loss == pytest.approx(-np.log(win))
    assert scores.rps == pytest.approx(((1 - win) ** 2 + loss**2) / 2)
    assert scores.rmse == pytest.approx(np.sqrt(np.mean((rates - [2, 0]) ** 2)))
    assert scores.mape == pytest.approx(abs(rates[0] - 2) / 2)
    assert model.effects().intercept.mean == pytest.approx(0.1 + 0.3 - 0.05)
