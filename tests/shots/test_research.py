"""The researcher's path: named terms, one's own priors, and Gibbs draws beside the online posterior."""

import pickle

import numpy as np
import pytest
from scipy.special import expit

from tests.engine.made_up import header, played, shot
from tests.real_data import real
from xgstream import End, InputError, OwnGoal, analysis, plots
from xgstream.reference import fit_shots
from xgstream.shots.draws import Draws

PRIORS = {"intercept": (-2, 1), "distance": (-0.5, 1), "angle": (0.5, 1), "header": (0, 1), "penalty": (1, 1)}


def test_genoa_juventus_online_agrees_with_gibbs():
    study = fit_shots(real("understat/serie_a_16-17.csv.gz"), priors=PRIORS, draws=1000)
    summary, curves = study.summary(), study.scoring_curves("Genoa v Juventus")
    exact, online, bound = (curves.filter(method=it) for it in ("gibbs", "online", "closed_form"))

    assert summary["term"].to_list() == list(PRIORS)
    assert summary["r_hat"].max() < 1.05 and summary["ess"].min() > 100
    assert ((summary["online_mean"] - summary["gibbs_mean"]) / summary["gibbs_sd"]).abs().max() < 1
    assert dict(exact["team", "goals"].rows()) == {"Genoa": 3, "Juventus": 1}  # one is an own goal
    for edge in ("shifted", "low", "high"):
        np.testing.assert_allclose(online[edge], exact[edge], atol=0.03)
    assert (bound["shifted"] <= online["shifted"] + 1e-6).all()
    assert [ax.get_title("left") for ax in plots.posterior_report(study, "2771").axes] == [
        "Genoa",
        "Coefficients",
        "Juventus",
    ]


def test_the_curve_is_the_papers_formula_under_the_users_priors():
    shots = [shot(str(at), 10 * at, "home", extra={"wind": at}) for at in (1, 2, 4)]
    events = [header(), *shots[:2], OwnGoal(match="m", minute=30, team="home"), shots[2], End(match="m")]
    priors = {"wind": (0.5, 1e-6), "intercept": (-2, 1e-6)}

    study = fit_shots(events, priors=priors, extra=("wind",), draws=40)

    first, second, third = expit(-2 + 0.5 * np.array([1, 2, 4]))
    expected = [first, 1 - (1 - first) * (1 - second), 1, 1 + third]
    for method in ("gibbs", "online"):
        np.testing.assert_allclose(
            study.scoring_curves("m").filter(method=method)["shifted"], expected, atol=1e-4
        )


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"distanse": (0, 1)}, r"did you mean 'distance'\?"),
        ({"angle": (0, 0)}, "a mean and a positive sd"),
        ({"angle": 1}, "a mean and a positive sd"),
        ({"angle:lead:distance": (0, 1)}, "a product has two terms"),
        ({"wind": (0, 1)}, "no shot has a value of 'wind'"),
        ({}, "at least one term"),
    ],
)
def test_bad_priors_are_explained(priors, message):
    with pytest.raises(InputError, match=message):
        fit_shots(played(1), priors=priors, extra=("wind",))


def test_draws_are_an_array_with_names_and_chains():
    draws = pickle.loads(pickle.dumps(analysis.exact_posterior(played(1), draws=40, chains=2)))

    assert draws.shape == (40, len(draws.names)) and draws.by_chain().shape[:2] == (2, 20)
    np.testing.assert_array_equal(draws["intercept[1]"], draws[:, 0])
    assert type(draws.mean(0)) is type(draws[:3]) is np.ndarray
    assert draws.to_frame().row(20)[:3] == (1, 0, draws[20, 0])


def test_r_hat_and_ess_find_chains_that_have_not_met():
    by_chain = np.random.default_rng(0).normal(size=(4, 500, 2))
    by_chain[0, :, 1] += 3

    mixed, stuck = Draws(by_chain, ["mixed", "stuck"]).summary().to_dicts()

    assert mixed["r_hat"] < 1.01 and mixed["ess"] > 1500
    assert stuck["r_hat"] > 1.3 and stuck["ess"] < 50
