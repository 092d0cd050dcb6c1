from datetime import date, timedelta

import numpy as np
import pytest
import scipy.stats

from tests.engine.made_up import follow, header, learned
from xgstream import End, InputError, Model, Notice, Odds, Tracker, feeds, simulate
from xgstream.events import Tally
from xgstream.storage.settings import fitted_settings
from xgstream.teams import kalman
from xgstream.teams.dynamics import ATTACK, BREAK_DAYS, age_team
from xgstream.teams.stakes import stakes


def state(seed, size=21):
    random = np.random.default_rng(seed)
    root = random.normal(0, 0.1, (size, 2 * size))
    return random.normal(0, 0.2, size), root @ root.T, random.normal(size=(2, size))


def result(home, away, score, days, **more):
    id, kickoff = f"{home}-{away}-{days}", (date(2026, 8, 1) + timedelta(days=days)).isoformat()
    return [header(id, home, away, kickoff, **more), End(match=id, score=Tally(*score))]


def expect(model, home, away, days=400, **more):
    return model.strengths.expect(model.fixture(result(home, away, (0, 0), days, **more)[0]))


@pytest.fixture(scope="module")
def season():
    return Model.bundled().learn(feeds.merge(simulate.league(teams=simulate.TEAMS[:12])))


@pytest.mark.parametrize("seed", range(3))
def test_observing_is_gaussian_conditioning(seed):
    mean, covariance, design = state(seed)
    values, noise = np.array([0.3, -0.4]), np.array([[0.2, -0.05], [-0.05, 0.1]])
    precision = np.linalg.inv(covariance) + design.T @ np.linalg.solve(noise, design)
    exact = np.linalg.solve(
        precision, np.linalg.solve(covariance, mean) + design.T @ np.linalg.solve(noise, values)
    )

    kalman.observe(mean, covariance, design, tuple(values), (noise[0, 0], noise[0, 1], noise[1, 1]))

    np.testing.assert_allclose(mean, exact, atol=1e-9)
    np.testing.assert_allclose(covariance, np.linalg.inv(precision), atol=1e-9)


@pytest.mark.parametrize("goals", [0, 1, 3])
def test_a_count_moves_its_rate_as_the_exact_posterior_does(goals):
    mean, covariance, grid = np.array([0.3, 0.0]), 0.2**2 * np.eye(2), np.linspace(-2, 2, 2001)
    weights = scipy.stats.norm.pdf(grid, 0.3, 0.2) * scipy.stats.poisson.pmf(goals, np.exp(grid))

    kalman.observe_counts(mean, covariance, np.eye(2), (float(goals), 1.0), (1.0, 1.0), 1.0, 0.0, 0.0)

    # The update is linear in the count, which costs a small part of a move of up to 0.06.
    assert mean[0] == pytest.approx(np.average(grid, weights=weights), abs=0.003)


def test_drift_in_two_steps_is_drift_in_one():
    (mean, covariance, _), (twice_mean, twice, _) = state(0), state(0)

    age_team(mean, covariance, 1, 30.0, fitted_settings().teams.packed)
    for days in (10.0, 20.0):
        age_team(twice_mean, twice, 1, days, fitted_settings().teams.packed)

    np.testing.assert_allclose(twice_mean, mean, atol=1e-15)
    np.testing.assert_allclose(twice, covariance, atol=1e-15)


def test_a_break_adds_a_jump():
    short, long = np.zeros((2, 4, 4))
    for covariance, days in (short, BREAK_DAYS + 0.0), (long, BREAK_DAYS + 1.0):
        age_team(np.zeros(4), covariance, 0, days, fitted_settings().teams.packed)

    assert long[ATTACK, ATTACK] > 3 * short[ATTACK, ATTACK]


@pytest.mark.parametrize("home", ["Northbridge", "Newtown"])
def test_expecting_from_a_few_terms_is_ageing_the_whole_pool(season, home):
    fixture = season.fixture(header(home=home, kickoff="2027-06-01"))
    pool = season.strengths.prepare(fixture, set()).pools[0]
    design = pool.design(fixture.keys, False, season.settings.teams)

    expected = season.strengths.expect(fixture)

    np.testing.assert_allclose(expected.mean, design @ pool.mean, atol=1e-14)
    np.testing.assert_allclose(expected.covariance, design @ pool.covariance @ design.T, atol=1e-14)


def test_doubt_grows_with_time_and_predicting_changes_nothing(season):
    before = season.to_bytes()

    doubts = [
        expect(season, "Northbridge", "Eastvale", days).covariance[0, 0] for days in (0, 170, 200, 400, 900)
    ]

    assert doubts == sorted(doubts)
    assert doubts[0] < doubts[-1]
    assert season.to_bytes() == before


def test_a_promoted_team_starts_below_average_with_a_wide_band(season):
    rivals = [expect(season, "Newtown", team, 170, neutral=True) for team in season.teams]

    assert np.mean([home - away for home, away in (rival.mean for rival in rivals)]) < -0.3
    assert rivals[0].rated == (False, True)
    assert rivals[0].covariance[0, 0] > expect(season, *season.teams[:2], 170).covariance[0, 0]


def test_learning_in_several_calls_keeps_the_order(season):
    records, model = simulate.league(teams=simulate.TEAMS[:12]), Model.bundled()
    for start in range(0, len(records), 6):
        model.learn(feeds.merge(records[start : start + 6]))

    np.testing.assert_allclose(learned(model), learned(season), atol=1e-9)


def test_a_side_with_nothing_to_play_for_has_no_stakes():
    table = {str(place): (90 - 3 * place, 36) for place in range(20)}

    endangered, safe = stakes(table, ("17", "10"))

    assert endangered > 0.3 > 0.1 > safe
    assert stakes({team: (points // 4, 9) for team, (points, _) in table.items()}, ("17", "0")) == (0, 0)


def test_a_neutral_venue_favours_neither(season):
    one, other = (
        expect(season, *teams, neutral=True).mean for teams in (season.teams[:2], season.teams[1::-1])
    )

    np.testing.assert_allclose(one, other[::-1])


def test_strengths_are_recovered_from_goals_alone():
    random, names = np.random.default_rng(0), simulate.TEAMS[:10]
    truth, model = np.linspace(-0.4, 0.4, 10), Model.blank()
    for number in range(400):
        home, away = random.choice(10, 2, replace=False)
        gap = truth[home] - truth[away]
        model.learn(
            result(names[home], names[away], random.poisson(np.exp([0.4 + gap, 0.1 - gap])).tolist(), number)
        )

    edges = [np.subtract(*expect(model, name, names[0], neutral=True).mean) for name in names[1:]]
    assert np.corrcoef(edges, truth[1:])[0, 1] > 0.9


def test_teams_linked_by_fixtures_share_one_pool_as_if_it_were_named():
    fixtures = [
        ("A", "B", (3, 0)),
        ("C", "D", (1, 1)),
        ("E", "F", (0, 2)),
        ("B", "C", (2, 2)),
        ("F", "A", (1, 0)),
    ]
    linked, named = (
        Model.blank().learn(event for fixture in fixtures for event in result(*fixture, 0, **more))
        for more in ({}, {"competition": "League"})
    )

    assert len(linked.strengths.pools) == 1
    # Only the points at which the counts were linearised differ.
    np.testing.assert_allclose(expect(linked, "D", "E").mean, expect(named, "D", "E").mean, atol=0.02)
    np.testing.assert_allclose(
        expect(linked, "D", "E").covariance, expect(named, "D", "E").covariance, atol=0.003
    )


def test_named_competitions_stay_apart_but_lend_a_first_rating():
    model = Model.blank().learn(
        e for days in range(8) for e in result("A", "B", (4, 0), days, competition="League")
    )
    league = expect(model, "A", "B", competition="League").mean

    assert np.subtract(*expect(model, "B", "A", competition="Cup").mean) < -0.3
    model.learn(result("A", "B", (0, 9), 9, competition="Cup"))
    np.testing.assert_array_equal(expect(model, "A", "B", competition="League").mean, league)


def test_a_huge_competition_keeps_its_matrix_small_and_forgets_no_team():
    model = Model.blank()
    model.learn(
        e for n in range(150) for e in result(f"H{n}", f"A{n}", (5 * (n == 0), 0), 0, competition="Cup")
    )

    assert len(model.strengths.pools[0].mean) < 200
    assert len(model.teams) == 300
    assert np.subtract(*expect(model, "H0", "A0", 1, neutral=True).mean) > 0.3


def test_past_odds_inform_strengths():
    model = Model.blank().learn(result("A", "B", (0, 0), 0, odds=Odds(1.2, 7.0, 15.0)))

    assert model.predict(header(home="A", away="B", kickoff="2026-08-08")).probabilities()[0] > 0.65


def test_a_near_name_gets_a_suggestion_and_an_alias_joins_them(season):
    with pytest.warns(Notice, match="'Northbrige'.*'Northbridge'"):
        assert not follow([header(home="Northbrige")], Tracker(season.copy()))[0].home.rated
    with pytest.raises(InputError, match="did you mean 'Northbridge'"):
        season.require_team("Northbrige")

    model = season.copy()
    model.add_aliases({"The Bridge": "Northbridge"})
    home = follow([header(home="The Bridge")], Tracker(model))[0].home
    assert (home.team, home.rated) == ("The Bridge", True)


def test_learning_when_needed_gives_the_bytes_of_learning_at_once():
    random, names = np.random.default_rng(0), simulate.TEAMS[:8]
    matches = [result(*random.choice(names, 2, False).tolist(), (n % 3, n % 2), n) for n in range(300)]
    lazy, eager = Tracker(Model.blank()), Tracker(Model.blank())

    lazy.learn(event for events in matches for event in events)
    follow([event for events in matches for event in events], eager)  # each update needs the strengths

    assert lazy.to_bytes() == eager.to_bytes()
