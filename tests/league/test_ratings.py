import numpy as np
import pytest

from tests.league.made_up import result, results
from tests.real_data import real
from xgstream import InputError, Match, Model, feeds, league
from xgstream.events import Statistics
from xgstream.league import past, rating


def test_ratings_are_centred_and_give_the_forecast_rates():
    model = Model.blank(covariates=["passes"]).learn(feeds.merge(results()))
    (table,) = league.ratings(model)
    assert sum(team.attack.mean for team in table.teams) == pytest.approx(0, abs=1e-12)
    one, other = table.teams[0], table.teams[-1]
    match = Match(match="m", home=one.team, away=other.team, kickoff=table.date)
    gap = np.subtract(*model.rates(match).expectation.mean)
    assert gap == pytest.approx(one.overall.mean - other.overall.mean + table.home_advantage.mean)


def test_smoothing_equals_carrying_the_early_state_through_the_filter():
    records, model = results(competition="League"), Model.blank()
    states = list(past.finished(model, records))
    evidence = [
        it.evidence(model.fixture(it.header)) for it in sorted(states, key=lambda it: it.header.kickoff)
    ]
    strengths = Model.blank().strengths
    for number, each in enumerate(evidence):
        if number == 9:  # after round 3, add one rating to the state as a term that never drifts
            pool = strengths.pools[0]
            row = rating.rows(pool, ["eastvale"], list(pool.teams), strengths.settings_of(pool))[0, 0]
            widen = np.vstack([np.eye(len(row)), row])
            pool.mean, pool.covariance = widen @ pool.mean, widen @ pool.covariance @ widen.T
        strengths = strengths.learn(each)
    mean, sd = strengths.pools[0].mean[-1], np.sqrt(strengths.pools[0].covariance[-1, -1])
    found = league.rating_history(records, Model.blank()).filter(
        team="Eastvale", round=3, estimate="smoothed"
    )
    assert found.select("attack", "attack_high").row(0) == pytest.approx((mean, mean + 1.96 * sd), abs=1e-4)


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
