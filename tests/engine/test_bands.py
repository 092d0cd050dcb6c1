"""Bands against brute force, and against the truth in matches simulated from the model."""

import numpy as np
import pytest
from msgspec.structs import astuple, replace
from scipy.special import expit

from tests.engine import oracles
from tests.engine.made_up import follow, header, played, shot
from xgstream import Clock, Model, Shot, Tracker, simulate
from xgstream.match.clock import KICK_OFF, Moment, profile_of, remaining
from xgstream.match.cumulative import carried_on
from xgstream.match.rates import on_the_day
from xgstream.match.tally import shots_with_leads
from xgstream.storage.settings import fitted_settings


def young():
    """A model that has seen ten matches, whose posterior is wide and so the hard case."""
    return Model.blank().learn(
        event for seed in range(10, 20) for event in played(seed, str(seed), kickoff=None)
    )


@pytest.mark.parametrize("start", [Model.bundled, young])
def test_band_edges_match_draws(start):
    random, errors = np.random.default_rng(0), {"xg": [], "scoring": [], "result": [], "scores_again": []}
    for seed in range(3):
        tracker = Tracker(start())
        for at, event in enumerate(played(seed)[:-1]):
            update, state = tracker.update(event), tracker["m"].state
            if at % 3 == 1 and state.shot_xg.shots:
                log_odds = oracles.draws_of(state.shot_xg.filtered.log_odds, 100_000, random)
                for side, team in enumerate((update.home, update.away)):
                    xg, scoring = oracles.xg_and_scoring(log_odds, state, side)
                    errors["xg"].append(astuple(team.xg) - oracles.band_of(xg))
                    errors["scoring"].append(astuple(team.scoring) - oracles.band_of(scoring))
            if at == 9 * seed:
                chances = oracles.chances_given_strengths(state, 20_000, random, steps=8)
                bands = (*astuple(update.result), update.home.scores_again, update.away.scores_again)
                for index, (band, draws) in enumerate(zip(bands, chances, strict=True)):
                    errors["result" if index < 3 else "scores_again"].append(
                        astuple(band) - oracles.band_of(draws)
                    )

    for name, gaps in errors.items():
        means, edges = np.abs(gaps)[:, 0], np.abs(gaps)[:, 1:]
        print(f"{start.__name__} {name}: edges off by {edges.mean():.4f}, means by {means.mean():.4f}")
        assert edges.mean() <= 0.005
        assert means.mean() <= 0.002


def test_xg_and_scoring_bands_cover_the_truth():
    random, hits = np.random.default_rng(1), {"shot": [], "xg": [], "scoring": []}
    model = Model.blank().learn(
        [event for seed in range(3) for event in played(seed, str(seed), kickoff=None)]
    )
    truths = oracles.draws_of(model.shots.posterior, 1500, random)
    chances = [[event for event in played(seed) if isinstance(event, Shot)][:12] for seed in range(50)]
    for number, truth in enumerate(truths):
        shots, log_odds = [], []
        for chance in chances[number % 50]:
            rows = model.shots.rows(model.shots.encode(*shots_with_leads([*shots, chance]), None)[-1:])
            log_odds.append(rows.values @ truth[rows.columns])
            shots.append(replace(chance, goal=bool(random.random() < expit(log_odds[-1]))))
        tracker = Tracker(model)
        tracker.learn([header(), *shots[:-1]])
        update, state = tracker.update(shots[-1]), tracker["m"].state
        hits["shot"].append(update.shot.low <= expit(log_odds[-1]) <= update.shot.high)
        for side, team in enumerate((update.home, update.away)):
            true = oracles.xg_and_scoring(np.array([log_odds]), state, side)
            for name, band, value in zip(("xg", "scoring"), (team.xg, team.scoring), true, strict=True):
                hits[name] += [band.low <= value[0] <= band.high] * (band.low < band.high)

    for name, covered in hits.items():
        print(f"{name} covers {np.mean(covered):.3f}")
        assert 0.93 <= np.mean(covered) <= 0.97


def test_result_bands_cover_the_forecast_of_one_who_knows_the_strengths():
    random, model, hits = np.random.default_rng(2), Model.bundled(), []
    tracker = Tracker(model)
    tracker.apply(header())
    start = tracker["m"].rates
    vague = start.expectation
    home, both, away = vague.covariance
    for strengths in oracles.draws_of((vague.mean, [[home, both], [both, away]]), 2000, random):
        (log_rates,) = oracles.draws_of(on_the_day(strengths, np.zeros((2, 2)), start.settings), 1, random)
        events = simulate.play("m", log_rates, random)[:-2]
        tracker = Tracker(model)
        tracker.learn([header(), *events[: random.integers(len(events))]])
        state = tracker["m"].state
        informed = replace(
            start, expectation=replace(vague, mean=tuple(strengths), covariance=(0.0, 0.0, 0.0))
        )
        truths = replace(state, rates=informed).forecast().headlines()
        result, *scores_again = state.forecast().summary()
        hits.append(
            [
                band.low <= truth <= band.high if band.high - band.low > 1e-4 else np.nan
                for band, truth in zip((*astuple(result), *scores_again), truths, strict=False)
            ]
        )

    coverage = np.nanmean(hits, 0)
    print("result and scores_again cover", coverage.round(3))
    assert ((coverage >= 0.93) & (coverage <= 0.97)).all()


def test_the_papers_closed_form_is_a_lower_bound_and_gibbs_agrees_with_the_default():
    events = played(4)[:14]
    default, closed, sampled = (
        follow(events, Tracker(scoring=way))[-1] for way in ("quadrature", "closed_form", "gibbs")
    )

    for side in ("home", "away"):
        accurate = getattr(default, side).scoring
        assert getattr(closed, side).scoring.mean <= accurate.mean + 1e-9
        np.testing.assert_allclose(astuple(getattr(sampled, side).scoring), astuple(accurate), atol=0.01)
    assert max(closed.home.scoring.mean, closed.away.scoring.mean) > 0


def test_closed_form_is_exact_for_equal_shots():
    events = [header(), *(shot(str(number), 10.0 + number, body="head") for number in range(3))]
    default, closed = (
        follow(events, Tracker(scoring=way))[-1].home.scoring for way in ("quadrature", "closed_form")
    )

    np.testing.assert_allclose(astuple(closed), astuple(default), atol=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_every_update_is_coherent(seed):
    for update in follow(played(seed), Tracker(Model.blank() if seed % 2 else None)):
        assert sum(band.mean for band in astuple(update.result)) == pytest.approx(1, abs=1e-9)
        for team in (update.home, update.away):
            assert team.shifted.mean == team.goals + team.scoring.mean
            assert team.xg.low <= team.xg.mean <= team.xg.high
            for band in (
                team.scoring,
                team.scores_again,
                *astuple(update.result),
                *filter(None, [update.shot]),
            ):
                assert 0 <= band.low <= band.mean <= band.high <= 1


def test_the_grid_and_the_chance_of_scoring_by_each_minute_agree_with_the_update():
    tracker = Tracker()
    update = follow([header(), shot("s", 10, goal=True), Clock(match="m", minute=30)], tracker)[-1]
    state = tracker["m"].state
    grid, by_minute = state.forecast().grid, [state.scoring_by(minute)[1].mean for minute in range(20, 91, 5)]

    assert grid[0].sum() == 0
    assert np.tril(grid, -1).sum() == pytest.approx(update.result.home.mean)
    assert 1 - grid[:, 0].sum() == pytest.approx(update.away.scores_again.mean)
    assert by_minute[:3] == [0, 0, 0]
    assert by_minute == sorted(by_minute)
    assert by_minute[-1] == update.away.scores_again.mean


def test_time_only_runs_down_and_never_out_before_the_whistle():
    profile = profile_of(fitted_settings().play.tempo, stoppage=4.0)
    moments = [
        *(Moment(1, minute) for minute in range(51)),
        *(Moment(2, minute) for minute in range(45, 200)),
    ]
    left = np.array([sum(remaining(profile, *moment)) for moment in moments])

    assert sum(remaining(profile, *KICK_OFF)) == pytest.approx(1)
    assert (np.diff(left) <= 1e-12).all()
    assert left[-1] > 0


@pytest.mark.parametrize("start", [Model.bundled, young])
def test_the_fans_band_matches_draws(start):
    random, errors = np.random.default_rng(3), []
    for seed in range(4):
        tracker = Tracker(start())
        update = follow(played(seed)[: 5 + 4 * seed], tracker)[-1]
        state = tracker["m"].state
        log_odds = oracles.draws_of(state.shot_xg.filtered.log_odds, 5000, random)
        ahead = oracles.chances_given_strengths(state, 5000, random, steps=8)[3:]
        for side, team in enumerate((update.home, update.away)):
            drawn = 1 - (1 - oracles.xg_and_scoring(log_odds, state, side)[1]) * (1 - ahead[side])
            errors.append(astuple(carried_on(team, team.scores_again)) - oracles.band_of(team.goals + drawn))

    print(f"{start.__name__} fan: edges off by {np.abs(errors)[:, 1:].mean():.4f}")
    assert np.abs(errors)[:, 1:].mean() <= 0.005
