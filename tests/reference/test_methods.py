"""One set of checks for every method."""

from functools import cache

import numpy as np
import pytest
from msgspec.structs import astuple
from scipy.optimize import minimize
from scipy.stats import poisson

from tests.reference.leagues import ATTACK, DEFENCE, FIVE_MATCHES, HOME, TEAMS, results_of, simulated
from xgstream.errors import InputError, Notice
from xgstream.events import Match, Odds
from xgstream.feeds import merge
from xgstream.model import Model
from xgstream.reference import METHODS, compare, fit

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")  # short runs do not converge
every_method = pytest.mark.parametrize("method", METHODS)
HELD_OUT = 20


def quick_fit(rows, method, **options):
    return fit(results_of(rows), method, draws=200, **options)


@cache
def league_fit(method):
    covariates = ["possession"] if method == "rue-salvesen" else []
    return quick_fit(simulated(), method, hold_out=HELD_OUT, covariates=covariates)


def means(bands):
    return np.array([bands[team].mean for team in TEAMS])


def assert_valid(forecast):
    chances = astuple(forecast.result)
    assert sum(chance.mean for chance in chances) == pytest.approx(1)
    assert all(0 <= chance.low < chance.mean < chance.high <= 1 for chance in chances)
    assert 0 < forecast.home_goals.mean < 6


@every_method
def test_known_strengths_are_found_centred_and_higher_is_better(method):
    effects = league_fit(method).effects()
    for bands, truth in ((effects.attack, ATTACK), (effects.defence, DEFENCE)):
        assert means(bands).sum() == pytest.approx(0, abs=1e-5)
        assert np.corrcoef(means(bands), truth)[0, 1] > 0.7  # some 37 matches a team leave noise of 0.15
    assert effects.home.low < HOME < effects.home.high


@pytest.mark.parametrize("method", [*METHODS, "live"])
def test_every_model_predicts_a_match_or_two_teams(method):
    results = league_fit("glm").results
    model = Model.blank().learn(merge(results.records)) if method == "live" else league_fit(method)
    # By name, the live model takes the end of its last day, so as to follow all that day's matches.
    kickoff = results.matches[-1].kickoff + ("T23:59:59" if method == "live" else "")
    match = Match(match="next", home="Dale", away="Holt", neutral=True, kickoff=kickoff)

    result = model.predict("Dale", "Holt", neutral=True).result

    assert model.predict(match).result == result
    assert sum(chance.mean for chance in astuple(result)) == pytest.approx(1)
    with pytest.raises(InputError, match="Holt"):
        model.predict("Dale", "Hollt")


@every_method
def test_forecasts_are_valid_and_repeatable(method):
    model = league_fit(method)
    assert len(model.forecasts()) == HELD_OUT
    for forecast in model.forecasts():
        assert_valid(forecast)
    assert model.predict("Ashby", "Holt") == model.predict("ashby", "Holt")
    at_home, neutral = (model.predict("Dale", "Eastvale", neutral=flag) for flag in (False, True))
    assert at_home.result.home.mean > neutral.result.home.mean


@every_method
def test_expected_points_add_up_as_the_observed_do(method):
    table = league_fit(method).points().values()
    assert sum(row.expected.mean for row in table) == pytest.approx(
        sum(row.observed for row in table), rel=0.03
    )


@every_method
def test_five_matches_and_a_team_that_never_scored_give_valid_wide_bands(method):
    model = quick_fit(FIVE_MATCHES, method)
    forecast = model.predict("Glen", "Ashby")
    assert_valid(forecast)
    assert forecast.result.home.high - forecast.result.home.low > 0.4
    attack = model.effects().attack["Glen"]
    assert -6 < attack.low < attack.high - 0.5


@pytest.mark.parametrize("method", ["loglinear", "glm", "mlp", "rbf"])
def test_a_season_without_a_goal_leaves_a_small_but_real_chance(method):
    rows = [(home, away, x * (home != "Holt"), y * (away != "Holt")) for home, away, x, y, *_ in simulated(1)]
    forecast = quick_fit(rows, method).predict("Holt", "Dale")
    assert_valid(forecast)
    assert 0.02 < forecast.home_goals.mean < 0.5
    assert forecast.home_goals.high > 5 * forecast.home_goals.low


@pytest.mark.parametrize("method", ["glm", "mlp", "rue-salvesen"])  # those with covariates
def test_held_out_scores_and_statistics_never_reach_a_forecast(method):
    rows = simulated()
    rows[-HELD_OUT:] = [
        (home, away, 9, 0, second, first) for home, away, _, _, first, second in rows[-HELD_OUT:]
    ]
    covariates = ["possession"] if method == "rue-salvesen" else []
    changed = quick_fit(rows, method, hold_out=HELD_OUT, covariates=covariates)
    assert changed.forecasts() == league_fit(method).forecasts()


def test_a_telling_statistic_gets_a_positive_weight():
    assert league_fit("rue-salvesen").effects().terms["possession"].low > 0


def test_the_glm_is_two_dummy_coded_regressions_at_their_maximum():
    model = league_fit("glm")
    results, terms = model.results, model.effects().terms
    won = results.points
    form = [
        [won[:match][results.sides[:match] == team][-6:].sum() for team in teams]
        for match, teams in enumerate(results.sides)
    ]
    dummies = np.eye(len(TEAMS))[results.sides]
    design = np.c_[np.array(form) @ [0.1, -0.1], dummies[:, 0], dummies[:, 1, 1:]]

    for side, name in enumerate(["home_goals", "away_goals"]):
        goals = results.scores[:, side]
        best = minimize(lambda b, y=goals: -poisson.logpmf(y, np.exp(design @ b)).sum(), np.zeros(16))
        assert terms[f"form_on_{name}"].mean == pytest.approx(best.x[0] / 10, abs=1e-4)
        assert getattr(model.diagnostics, name).aic == pytest.approx(2 * best.fun + 2 * 16, abs=0.01)


def test_dic_and_loo_count_a_flat_models_parameters():
    """With priors this weak, both tend to AIC, whose count is the intercept, home and 2 × 7 effects."""
    sampling = league_fit("loglinear").diagnostics
    assert sampling.dic_parameters == pytest.approx(16, abs=2)
    assert sampling.loo.parameters == pytest.approx(16, abs=3)
    assert -2 * sampling.loo.elpd == pytest.approx(sampling.dic, abs=4)


def test_a_run_that_is_too_short_says_so():
    with pytest.warns(Notice, match="NOT converged.*effective sample size"):
        assert not fit(results_of(FIVE_MATCHES), "loglinear", draws=20).diagnostics.converged


def test_a_baseline_team_is_the_corner_constraint():
    centred, cornered = (league_fit("glm").effects(baseline) for baseline in (None, "Dale"))
    assert astuple(cornered.attack["Dale"]) == (0, 0, 0)
    assert means(cornered.defence) == pytest.approx(means(centred.defence) - centred.defence["Dale"].mean)


def test_an_unknown_team_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean Eastvale"):
        league_fit("glm").predict("Eastval", "Dale")


def test_compare_scores_everything_on_the_same_matches():
    contenders = {
        each.method: each for each in compare(results_of(simulated()), ["glm"], hold_out=HELD_OUT, draws=200)
    }
    live, glm = contenders["live"], contenders["glm"]
    assert set(contenders) == {"live", "base rate", "glm"}
    assert glm.scores == league_fit("glm").scores()
    assert glm.rps_against_live.mean == pytest.approx(glm.scores.rps - live.scores.rps)
    assert live.scores.rps < contenders["base rate"].scores.rps


def test_the_live_model_is_given_no_odds():
    plain, priced = (
        {each.method: each.scores for each in compare(results_of(simulated(1), odds=odds), [])}
        for odds in (None, Odds(1.2, 6, 15))
    )
    assert priced["live"] == plain["live"]
    assert set(priced) - set(plain) == {"bookmakers"}
