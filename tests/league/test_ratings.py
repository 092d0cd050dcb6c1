import numpy as np
import pytest

from tests.league.made_up import result, results
from tests.real_data import real
from xgstream import InputError, Match, Model, feeds, league
from xgstream.events import Statistics
from xgstream.league import past
from xgstream.simulate import TEAMS
from xgstream.teams.history import smooth
from xgstream.teams.views import Terms


def test_ratings_are_centred_and_give_the_forecast_rates():
    model = Model.blank(covariates=["passes"]).learn(feeds.merge(results()))
    (table,) = league.ratings(model)
    assert sum(team.attack.mean for team in table.teams) == pytest.approx(0, abs=1e-12)
    one, other = table.teams[0], table.teams[-1]
    match = Match(match="m", home=one.team, away=other.team, kickoff=table.date)
    gap = np.subtract(*model.ratings.expect(model.ratings.fixture(match)).mean)
    assert gap == pytest.approx(one.overall.mean - other.overall.mean + table.home_advantage.mean)


def test_smoothing_is_conditioning_on_every_round():
    """A random walk is read once a round. The batch posterior is the oracle."""
    random, count, drift, noise = np.random.default_rng(0), 12, 0.01, 0.05
    readings, mean, variance, filtered = random.normal(0, 0.3, count), 0.0, 0.1, []
    for reading in readings:
        gain = (variance + drift) / (variance + drift + noise)
        mean, variance = mean + gain * (reading - mean), (variance + drift) * (1 - gain)
        filtered.append(Terms(np.array([mean]), np.array([variance])))
    prior = 0.1 + drift * (1 + np.minimum.outer(range(count), range(count)))
    posterior = np.linalg.inv(np.linalg.inv(prior) + np.eye(count) / noise)

    smoothed = filtered[-1]
    for earlier in filtered[-2::-1]:
        smoothed = smooth(earlier, Terms(np.ones(1), np.full(1, drift)), smoothed)

    assert np.ravel(smoothed) == pytest.approx(((posterior @ readings / noise)[0], posterior[0, 0]))


def test_hindsight_brings_early_ratings_nearer_the_truth():
    history = league.rating_history(results(TEAMS[:12], odds=None), Model.blank()).filter(round=2)
    truth = dict(zip(TEAMS[:12], np.linspace(11 / 12, -11 / 12, 12), strict=True))
    filtered, smoothed = (
        np.mean([abs(row["overall"] - truth[row["team"]]) for row in rows.iter_rows(named=True)])
        for rows in (history.filter(estimate=it) for it in ("filtered", "smoothed"))
    )
    assert smoothed < 0.7 * filtered


def test_a_saved_model_keeps_its_history_and_its_past():
    records = results()
    model = Model.from_bytes(Model.blank().learn(feeds.merge(records)).to_bytes())
    assert league.rating_history(model=model).equals(league.rating_history(records, Model.blank()))
    early = Model.blank().learn(feeds.merge(records[:15]))
    assert league.ratings(model, date="2030-09-05") == league.ratings(early, date="2030-09-05")


def test_filtered_ratings_know_nothing_later():
    whole, half = (league.rating_history(it, Model.blank()) for it in (results(), results()[:15]))
    assert whole.filter(estimate="filtered", round=5).equals(half.filter(estimate="filtered", round=5))


def test_only_earlier_matches_statistics_count():
    def forecasts(records):
        model = Model.blank(covariates=["passes"])
        return {it.header.match: tuple(it.rates.expectation.mean) for it in past.finished(model, records)}

    records = results()
    changed, old = records.copy(), records[15]
    score, odd = old.events()[0].score, Statistics({"passes": 50.0}, {"passes": 0.0})
    events = result(old.match.match, "a", "b", (score.home, score.away), odd).events
    changed[15] = feeds.Record(old.match, events)
    before, after = forecasts(records), forecasts(changed)
    assert [before[it.match.match] == after[it.match.match] for it in records] == [True] * 18 + [False] * 12


def test_a_covariate_that_no_match_has_is_refused():
    with pytest.raises(InputError, match="did you mean passes"):
        past.learn(Model.blank(covariates=["pases"]), results())


def test_the_thesis_statistics_are_learned_on_its_season():
    names = ["passing", "aerial", "contest", "possession", "attempts", "saves"]
    model, options = Model.blank(covariates=names), feeds.ReadOptions(statistics=real("team-stats"))
    past.learn(model, feeds.load(real("results/premier-league-2011-12.csv"), options=options))
    (table,) = league.ratings(model)
    assert list(table.covariates) == names
    assert all(band.low < band.mean < band.high and band.mean for band in table.covariates.values())
