"""XGClassifier, and frames of shots."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.optimize
from scipy.special import expit, log_expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from tests.benchmarks.estimator import for_trees, split_shots
from tests.engine.made_up import shot
from tests.real_data import real
from xgstream import InputError, Model
from xgstream.estimator import XGClassifier
from xgstream.shots import laplace
from xgstream.shots.posterior import IGNORED, Gaussian
from xgstream.shots.rows import Rows

BUNDLED = Model.bundled()


def simulated(count, seed=0):
    """Return shots with their true `xg`, in which `wind` adds 0.6 to the log-odds."""
    random = np.random.default_rng(seed)
    x, y, wind = 105 - random.uniform(2, 28, count), random.uniform(18, 50, count), random.normal(size=count)
    header = random.random(count) < 0.2
    xg = expit(1.2 - 0.2 * np.hypot(105 - x, y - 34) - header + 0.6 * wind)
    described = {"x": x, "y": y, "body": np.where(header, "head", "right_foot"), "wind": wind}
    return pl.DataFrame(described | {"xg": xg, "goal": random.random(count) < xg})


def test_it_passes_scikit_learns_own_checks():
    results = check_estimator(XGClassifier(), on_skip=None)

    assert {it["check_name"] for it in results if it["status"] != "passed"} <= {"check_array_api_input"}


@pytest.mark.parametrize("parts", [1, 40])
def test_laplace_finds_the_mode_and_its_curvature(parts):
    random = np.random.default_rng(0)
    design = random.normal(size=(400, 5)) * (random.random((400, 5)) < 0.7)
    goals = (random.random(400) < expit(design @ [2, -1, 0, 1, 0.5] - 1)).astype(float)
    goals[::7] = IGNORED
    prior, x, y = Gaussian(np.ones(5), np.eye(5) + 0.5), design[goals >= 0], goals[goals >= 0]
    precision = np.linalg.inv(prior.covariance)
    mode = scipy.optimize.minimize(
        lambda beta: (beta - 1) @ precision @ (beta - 1) / 2 - log_expit((x @ beta - 1) * (2 * y - 1)).sum(),
        prior.mean,
    ).x
    chances = expit(x @ mode - 1)
    sds = np.sqrt(np.linalg.inv(precision + x.T * chances * (1 - chances) @ x).diagonal())

    rows = [Rows.of(part, -1.0) for part in np.split(design, parts)]
    found = laplace.fit(prior, list(zip(rows, np.split(goals, parts), strict=True)))

    # Newton's method stops within a tenth of an sd.
    np.testing.assert_allclose((found.mean - mode) / sds, 0, atol=0.1)
    np.testing.assert_allclose(np.sqrt(found.covariance.diagonal()), sds, rtol=0.02)


def test_intervals_hold_the_true_xg():
    shots, later = simulated(6000), simulated(2000, seed=1)

    fitted = XGClassifier(features=["wind"]).fit(shots, shots["goal"])

    (low, high), (inner_low, inner_high) = (fitted.predict_interval(later, it).T for it in (0.95, 0.5))
    truth = later["xg"].to_numpy()
    assert ((low < truth) & (truth < high)).mean() > 0.92
    assert ((low < inner_low) & (inner_high < high)).all()
    assert fitted.predict_proba(later)[:, 1].sum() == pytest.approx(truth.sum(), rel=0.06)
    assert fitted.model_.posterior.mean[-1] == pytest.approx(0.6, abs=0.1)


def test_learning_in_parts_ends_near_learning_at_once():
    shots, gradual = simulated(6000), XGClassifier()
    for part in (shots[:1].with_columns(body=None), shots[1:3], *shots[3:].iter_slices(500)):
        gradual.partial_fit(part, part["goal"])

    at_once = XGClassifier().fit(shots, shots["goal"])

    assert abs(gradual.predict_proba(shots) - at_once.predict_proba(shots)).mean() < 0.005


def test_pandas_polars_and_providers_spellings_agree():
    shots = simulated(500).with_columns(situation=pl.Series(["corner", None] * 250), assisted=pl.lit(True))
    theirs = pd.DataFrame(shots.to_dict(as_series=False), index=np.arange(500)[::-1])
    theirs["body"] = theirs["body"].map({"head": "Head", "right_foot": "RightFoot"}).astype("category")
    theirs["situation"] = theirs["situation"].replace("corner", "FromCorner")
    labels = np.where(shots["goal"], "Goal", "Miss")

    ours = XGClassifier().fit(shots, shots["goal"]).predict_proba(shots)[:, 1]
    fitted = pickle.loads(pickle.dumps(XGClassifier().fit(theirs, labels)))

    assert fitted.classes_.tolist() == ["Goal", "Miss"]
    np.testing.assert_allclose(fitted.predict_proba(theirs)[:, 0], ours)


@pytest.mark.parametrize(("goal", "miss"), [("Goal", "Miss"), ("goal", "no goal"), (1, -1)])
def test_a_goal_is_known_by_its_label_even_where_goals_are_the_most(goal, miss):
    shots = simulated(500)
    shots = pl.concat([shots.filter("goal"), shots.head(20)])
    labels = np.where(shots["goal"], goal, miss)

    np.testing.assert_allclose(
        XGClassifier().fit(shots, labels).predict_interval(shots),
        XGClassifier().fit(shots, shots["goal"]).predict_interval(shots),
    )


def test_what_follows_a_shot_never_changes_its_xg():
    shots = simulated(500)
    told = shots.with_columns(on_target=pl.col("goal"), assister=pl.col("goal").cast(pl.String))
    plain, fuller = (
        XGClassifier().fit(it, shots["goal"]).predict_proba(it) for it in (shots["x", "y", "body"], told)
    )

    np.testing.assert_array_equal(plain, fuller)
    assert BUNDLED.xg(shot("s", 9, assister="Ada", on_target=True)) == BUNDLED.xg(
        shot("s", 9, on_target=False)
    )


def test_a_frames_xg_is_that_of_each_shot_alone():
    described = [
        {"x": 94.0, "y": 30.0, "body": "head", "assist": "cross", "first_time": True},
        {"x": 80.0, "y": 50.0, "situation": "free_kick", "technique": "normal", "assisted": False},
        {"x": None, "y": None},
    ]
    unknown = dict.fromkeys(("body", "situation", "assist", "assisted"))
    bands = [BUNDLED.xg(shot("s", 45, located=it["x"] is not None, **unknown | it)) for it in described]

    table = BUNDLED.xg(pl.DataFrame(described))

    np.testing.assert_allclose(table.to_numpy(), [(it.mean, it.low, it.high) for it in bands], atol=1e-12)
    assert BUNDLED.xg(pl.DataFrame(described).clear()).shape == (0, 3)


@pytest.mark.parametrize("prior", ["bundled", BUNDLED])
def test_a_few_shots_barely_move_a_learned_prior(prior):
    shots = simulated(50)

    xg = XGClassifier(prior).fit(shots, shots["goal"]).predict_proba(shots)[:, 1]

    np.testing.assert_allclose(xg, BUNDLED.xg(shots)["xg"], atol=0.01)


def test_without_a_situation_the_place_where_shots_pile_up_is_the_penalty_spot():
    spot = pl.DataFrame({"x": 92.9, "y": 34.0, "goal": [True, True, True, False] * 10})
    shots = pl.concat([simulated(2000)["x", "y", "goal"], spot])

    on, beside = (
        XGClassifier().fit(shots, shots["goal"]).predict_proba(pl.DataFrame({"x": [92.9, 93], "y": 34}))
    )

    assert on[1] > 0.7 > 0.3 > beside[1]


def test_it_can_be_tuned_by_cross_validation():
    shots = simulated(1500)
    search = GridSearchCV(XGClassifier(), {"features": [(), ("wind",)]}, scoring="neg_log_loss", cv=2)

    assert search.fit(shots, shots["goal"]).best_params_ == {"features": ("wind",)}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": [90, 110]}, "row 1: x is 110, but must be between 0 and 105 metres"),
        ({"x": [0.9, 0.8]}, "must be in metres"),
        ({"y": ["34", "left"]}, "row 1: y is 'left', but must be a number"),
        ({"body": ["head", "wing"]}, "row 1: body is 'wing', but must be one of right_foot"),
        ({"assisted": [0.5, 1.0]}, "row 0: assisted is 0.5, but must be true or false"),
        ({"y": None}, "has no column 'y'"),
    ],
)
def test_a_bad_frame_is_refused_with_its_place(columns, message):
    given = {name: values for name, values in ({"x": [90, 95], "y": [30, 34]} | columns).items() if values}

    with pytest.raises(InputError, match=message):
        XGClassifier().fit(pl.DataFrame(given), [0, 1])


@pytest.mark.parametrize(
    "columns", [["x", "y"], ["x", "y", "body", "situation", "assist", "assisted", "lead"]]
)
def test_it_beats_boosted_trees_on_real_shots(columns):
    train, test = split_shots(*(real(f"understat/epl_{season}.csv.gz") for season in ("17-18", "18-19")))
    shots, later = train.select(columns), test.select(columns)
    trees = HistGradientBoostingClassifier(max_depth=3, learning_rate=0.08, early_stopping=False)

    ours = XGClassifier().fit(shots, train["goal"]).predict_proba(later)
    theirs = trees.fit(for_trees(shots), train["goal"]).predict_proba(for_trees(later))

    assert log_loss(test["goal"], ours) < log_loss(test["goal"], theirs)


def test_a_long_frame_keeps_its_order_and_names_its_first_bad_row():
    shots = simulated(70_000).select("x", "y", "body")  # which threads share
    rows = [0, 32_767, 32_768, 69_999]

    assert BUNDLED.xg(shots)[rows].equals(BUNDLED.xg(shots[rows]))
    shots[69_000, "x"] = shots[40_000, "x"] = 140.0
    with pytest.raises(InputError, match="row 40000: x is 140"):
        BUNDLED.xg(shots)
