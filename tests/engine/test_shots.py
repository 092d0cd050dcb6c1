import numpy as np
import pytest
import scipy.integrate
import scipy.stats
from msgspec.structs import replace
from scipy.special import expit

from tests.engine.made_up import follow, header, played, shot
from tests.real_data import real, unpacked
from xgstream import End, Model, Notice, Shot, analysis, feeds
from xgstream.analysis.learned import encoded_shots
from xgstream.events import Bystander
from xgstream.feeds.jsonl import encode
from xgstream.refit.shots import is_held_out
from xgstream.shots import gibbs
from xgstream.shots.blocks import OWN_BLOCKS, column_ranges
from xgstream.shots.posterior import Factors, Gaussian, apply_factors, filter_shots
from xgstream.shots.rows import Rows


def problem(seed, shots=11, columns=None):
    columns = columns or (7, 32, 37)[seed]
    random = np.random.default_rng(seed)
    root = random.normal(0, 0.25, (columns, columns)) * min(7 / columns, 1)
    design = random.normal(size=(shots, columns)) * (random.random((shots, columns)) < 0.6)
    design[:, 0] = 1
    prior = Gaussian(random.normal(0, 0.5, columns), root @ root.T + 0.01 * np.eye(columns))
    return prior, design, random.normal(-1, 0.3, shots), (random.random(shots) < 0.3).astype(float)


@pytest.mark.parametrize("goal", [0.0, 1.0])
@pytest.mark.parametrize(("mean", "sd"), [(-2.0, 0.1), (-3.0, 1.0), (1.0, 0.7)])
def test_moment_matching_gives_the_exact_moments(mean, sd, goal):
    def moment(power):
        def density(eta):
            return eta**power * scipy.stats.norm.pdf(eta, mean, sd) * expit(eta if goal else -eta)

        return scipy.integrate.quad(density, mean - 10 * sd, mean + 10 * sd)[0]

    exact_mean = moment(1) / moment(0)
    filtered = filter_shots(
        Gaussian(np.array([mean]), np.array([[sd**2]])), Rows.of(np.ones((1, 1))), np.array([goal])
    )

    # Sixteen nodes leave about this much on a smooth integrand.
    assert filtered.log_odds.mean[0] == pytest.approx(exact_mean, abs=1e-6)
    assert filtered.log_odds.covariance[0, 0] == pytest.approx(
        moment(2) / moment(0) - exact_mean**2, abs=1e-6
    )
    assert filtered.xg[0] == pytest.approx(moment(0) if goal else 1 - moment(0), abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_quadratic_update_is_a_newton_step_a_shot(seed):
    prior, design, offsets, goals = problem(seed)
    mean, precision = prior.mean, np.linalg.inv(prior.covariance)
    for x, offset, goal in zip(design, offsets, goals, strict=True):
        chance = expit(offset + x @ mean)
        precision = precision + chance * (1 - chance) * np.outer(x, x)
        mean = mean + np.linalg.solve(precision, x * (goal - chance))

    posterior = apply_factors(
        prior, filter_shots(prior, Rows.of(design, offsets), goals, "quadratic").factors
    )

    np.testing.assert_allclose(posterior.mean, mean, atol=1e-12)
    np.testing.assert_allclose(posterior.covariance, np.linalg.inv(precision), atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_a_match_at_once_equals_its_shots_one_by_one_and_can_be_undone(seed):
    prior, design, offsets, goals = problem(seed)
    stepped = prior
    for at in range(len(goals)):
        stepped = apply_factors(
            stepped, filter_shots(stepped, Rows.of(design[[at]], offsets[at]), goals[[at]]).factors
        )

    filtered = filter_shots(prior, Rows.of(design, offsets), goals)
    posterior = apply_factors(prior, filtered.factors)

    np.testing.assert_allclose(posterior.mean, stepped.mean, atol=1e-12)
    np.testing.assert_allclose(posterior.covariance, stepped.covariance, atol=1e-12)
    np.testing.assert_allclose(filtered.log_odds.mean, offsets + design @ posterior.mean, atol=1e-12)
    np.testing.assert_allclose(
        apply_factors(posterior, filtered.factors.inverse()).covariance, prior.covariance, atol=1e-12
    )


def test_gibbs_sampler_agrees_with_a_grid():
    prior, design, offsets, goals = problem(5, shots=40, columns=2)
    grid = np.mgrid[-4:4:0.02, -4:4:0.02].reshape(2, -1).T
    weights = scipy.stats.multivariate_normal(*prior).pdf(grid)
    weights *= expit((offsets + grid @ design.T) * (2 * goals - 1)).prod(1)
    mean, sds = np.average(grid, 0, weights), np.sqrt(np.cov(grid.T, aweights=weights).diagonal())

    draws = gibbs.sample(prior, Rows.of(design, offsets), goals, draws=6000)[0]

    # Some 3,000 effective draws give errors near 0.02 sd.
    np.testing.assert_allclose((draws.mean(0) - mean) / sds, 0, atol=0.07)
    np.testing.assert_allclose(draws.std(0) / sds, 1, atol=0.05)


def test_online_posterior_is_close_to_gibbs_on_a_real_season():
    model = Model.blank()
    shots, goals = encoded_shots(feeds.load(real("understat/serie_a_16-17.csv.gz")))
    blocks = (
        "intercept",
        "penalty",
        "distance_and_angle",
        "distance_curve",
        "body",
        "foot",
        "situation",
        "assist",
    )
    columns = np.r_[*(column_ranges(OWN_BLOCKS)[name] for name in (*blocks, "follow_up", "game_state"))]
    mean, covariance = model.shots.posterior
    design = model.shots.rows(shots).dense(len(mean))[:, columns]
    online = prior = Gaussian(mean[columns], covariance[np.ix_(columns, columns)])
    for start in range(0, len(goals), 25):
        online = apply_factors(
            online,
            filter_shots(online, Rows.of(design[start : start + 25]), goals[start : start + 25]).factors,
        )

    draws = gibbs.sample(prior, Rows.of(design), goals, draws=2000)[0]

    gaps, ratios = (
        abs(online.mean - draws.mean(0)) / draws.std(0),
        np.sqrt(online.covariance.diagonal()) / draws.std(0),
    )
    print(len(columns), "features; gaps", gaps.mean(), gaps.max(), "sd ratios", ratios.min(), ratios.max())
    assert 45 <= len(columns) <= 55
    assert gaps.mean() <= 0.10
    assert gaps.max() <= 0.30
    np.testing.assert_allclose(ratios, 1, atol=0.15)


def test_users_can_draw_from_the_exact_posterior(tmp_path):
    events = played(1)
    (tmp_path / "m.jsonl").write_bytes(b"".join(map(encode, events)))
    online = Model.blank().learn(events).shots.posterior

    draws = analysis.exact_posterior(tmp_path / "m.jsonl", draws=300)

    assert abs(draws[:, 0].mean() - online.mean[0]) < 0.4 * np.sqrt(online.covariance[0, 0])


@pytest.mark.parametrize("seed", range(3))
def test_a_shots_xg_does_not_depend_on_its_outcome(seed):
    events = played(seed)
    for at, event in enumerate(events):
        if isinstance(event, Shot) and at % 4 == 0:
            flipped = replace(event, goal=not event.goal)
            assert follow([*events[:at], flipped])[-1].shot == follow(events[: at + 1])[-1].shot


def total_xg(records, model, **hidden):
    def hiding(record):
        return lambda: [replace(it, **hidden) if isinstance(it, Shot) else it for it in record.events()]

    shots, goals = encoded_shots([feeds.Record(it.match, hiding(it)) for it in records])
    chances = expit(model.shots.rows(shots[goals >= 0]).log_odds(model.shots.posterior.mean))
    return chances.sum(), (goals == 1).sum(), np.sqrt((chances * (1 - chances)).sum())


@pytest.mark.parametrize("fields", ["body", "situation", "assist assisted", "body situation assist assisted"])
def test_missing_fields_leave_xg_calibrated(fields):
    records, model = feeds.load(real("understat/epl_19-20.csv.gz")), Model.bundled()

    hidden = total_xg(records, model, **dict.fromkeys(fields.split()))[0]

    assert hidden == pytest.approx(total_xg(records, model)[0], rel=0.04)


@pytest.mark.parametrize("provider", ["statsbomb", "wyscout"])
def test_bundled_model_is_calibrated_on_held_out_matches(provider):
    records = list(filter(is_held_out, feeds.load(unpacked(provider))))
    for hidden in ({}, {"freeze_frame": None}):
        xg, goals, standard_error = total_xg(records, Model.bundled(), **hidden)
        print(f"{provider} {hidden}: {xg:.1f} xG for {goals} goals, standard error {standard_error:.1f}")
        assert abs(xg - goals) <= max(0.05 * goals, 2 * standard_error)


def test_xg_follows_football_sense():
    model = Model.bundled()

    def xg(**described):
        return model.xg(shot("s", 30, **({"body": "foot", "situation": "open_play"} | described))).mean

    by_distance = [xg(x=x, y=34.0) for x in (103, 99, 94, 88, 80, 70)]
    by_width = [xg(x=95, y=y) for y in (34, 26, 18, 10)]
    keeper, wall = (
        Bystander(104, 33.5, keeper=True),
        [Bystander(95 + step, 30.7 + step / 3) for step in range(3)],
    )
    assert by_distance == sorted(by_distance, reverse=True)
    assert by_width == sorted(by_width, reverse=True)
    assert xg(body="head") < xg(body=None) < xg(body="foot")
    assert xg(freeze_frame=(keeper, *wall)) < xg(freeze_frame=(keeper,))
    assert xg(y=25.0) == pytest.approx(xg(y=43.0), rel=0.05)
    assert 0.72 < xg(situation="penalty") < 0.8


def test_provider_xg_counts_only_when_asked_for():
    low, high = (shot("s", 30, provider_xg=xg) for xg in (0.05, 0.6))
    plain, informed = Model.bundled(), Model.bundled(provider_xg=True)

    assert plain.xg(low) == plain.xg(high)
    assert informed.xg(low).mean < 0.1 < 0.4 < informed.xg(high).mean
    assert informed.xg(shot("s", 30)).mean == pytest.approx(plain.xg(low).mean)


@pytest.mark.parametrize(("x", "y"), [(None, None), (94.0, None), (None, 34.0)])
def test_shots_without_a_position_teach_nothing(x, y):
    model = Model.bundled()
    before = model.shots.posterior.mean.copy()

    shots = [shot(str(goal), 10, goal=goal, x=x, y=y, located=False) for goal in (False, True)]

    model.learn([header(), *shots, End(match="m")])

    np.testing.assert_array_equal(model.shots.posterior.mean, before)


def test_a_feature_of_ones_own_is_learned():
    random, model = np.random.default_rng(0), Model.bundled(features=["wind"])
    base = np.log(1 / (1 / model.xg(shot("s", 45)).mean - 1))
    for number in range(60):
        id, winds = str(number), random.normal(size=30)
        goals = random.random(30) < expit(base + 0.8 * winds)
        shots = [
            shot(str(at), 3.0 * at, ("home", "away")[at % 2], bool(goals[at]), id, extra={"wind": winds[at]})
            for at in range(30)
        ]
        model.learn([header(id, kickoff=None), *shots, End(match=id)])

    wind = analysis.effects(model).row(-1, named=True)
    assert wind["effect"] == "wind + 1"
    assert 1 < wind["odds_ratio_low"] < np.exp(0.8) < wind["odds_ratio_high"]


def test_a_feature_that_no_shot_has_is_reported():
    events = [header(), shot("s", 10, extra={"wind": 1.0}), End(match="m")]

    with pytest.warns(Notice, match="'wnid' is missing") as told:
        Model.bundled(features=["wind", "wnid"]).learn(events)

    assert len(told) == 1


@pytest.mark.parametrize("size", [1, 2, 33, 70])
def test_factors_add_to_the_precision_whatever_the_number_of_columns(size):
    random = np.random.default_rng(size)
    design, precisions = random.normal(size=(7, size)) * (np.arange(size) % 3 != 1), random.random(7)
    prior = Gaussian(np.zeros(size), np.eye(size))

    _, covariance = apply_factors(prior, Factors(Rows.of(design), precisions, np.zeros(7)))

    np.testing.assert_array_equal(covariance, covariance.T)
    expected = np.linalg.inv(np.eye(size) + design.T * precisions @ design)
    np.testing.assert_allclose(covariance, expected, atol=1e-12)
