"""Odds before a match and in play: the forecast agrees with them, or they are refused."""

import math

import numpy as np
import pytest
from msgspec.structs import astuple

from tests.engine.made_up import follow, header, played, shot
from xgstream import Clock, End, Model, Notice, Odds, Tracker
from xgstream.events import LiveOdds
from xgstream.match.odds import market_rates
from xgstream.storage.settings import fitted_settings
from xgstream.teams.odds import remove_margin

GOAL = shot("g", 20, goal=True)


def means(update):
    return [band.mean for band in astuple(update.result)]


def live(minute, *prices, **more):
    return LiveOdds(match="m", minute=minute, odds=Odds(*prices), **more)


def last(*events):
    return follow([header(), *events])[-1]


def test_the_margin_is_removed_by_one_power():
    prices = 1.3, 5.5, 9.0
    fair = remove_margin(prices)
    powers = [math.log(chance) / math.log(1 / price) for chance, price in zip(fair, prices, strict=True)]

    assert sum(fair) == pytest.approx(1)
    assert powers == pytest.approx([powers[0]] * 3)


@pytest.mark.parametrize("prices", [(1.3, 5.5, 9.0), (2.6, 3.1, 2.9), (15.0, 7.5, 1.15)])
def test_a_matchs_own_odds_set_its_starting_point(prices):
    forecast = Model.bundled().predict(header(odds=Odds(*prices)))
    with_goal_line = Model.bundled().predict(header(odds=Odds(*prices, over=1.9, under=1.9)))

    assert forecast.probabilities() == pytest.approx(remove_margin(prices), abs=0.003)
    assert with_goal_line.chance(lambda home, away: home + away > 2).mean == pytest.approx(0.5, abs=0.005)


def test_any_prices_are_matched_or_refused():
    random, model, refused = np.random.default_rng(0), Model.blank(), 0
    books = [(1.02, 100, 100), (1.001, 1000, 1000), (1000, 1.001, 1000), (1e300, 1e300, 1.01)]
    books += [1 / (0.95 * random.dirichlet((1, 1, 1)) + 0.02) for _ in range(150)]
    for prices in books:
        odds = Odds(*map(float, prices))
        if market_rates(odds, model.settings.play) is None:
            refused += 1
        else:
            chances = model.predict(header(odds=odds)).probabilities()
            assert chances == pytest.approx(remove_margin(prices), abs=0.03)

    assert model.predict(header(odds=Odds(1.02, 100, 100))).probabilities()[0] == pytest.approx(
        0.98, abs=0.01
    )
    assert 0 < refused < len(books) / 3


@pytest.mark.parametrize("prices", [(1.01, 1.01, 1.01), (50, 50, 50), (2.0, 200, 2.0)])
def test_refused_odds_leave_the_forecast_to_the_ratings(prices):
    assert market_rates(Odds(*prices), fitted_settings().play) is None
    with pytest.warns(Notice, match="no forecast agrees with its odds"):
        assert follow([header(odds=Odds(*prices))])[0].result == last().result


@pytest.mark.parametrize("seed", range(12))
def test_the_forecast_meets_a_market_that_rates_the_teams_quite_differently(seed):
    """The market is the same match as seen from other pre-match odds, with a margin."""
    random, events = np.random.default_rng(seed), played(seed)[1:-2]
    opinion = Odds(1.2, 7.0, 14.0) if seed % 2 else Odds(14.0, 7.0, 1.2)
    events = events[: random.integers(1, len(events) + 1)]
    market = np.array(means(follow([header(odds=opinion), *events])[-1]))
    prices = (1 / (market * 1.04 + 0.002)).clip(1.001).tolist()

    update = last(*events, live(events[-1].minute, *prices, period=events[-1].period))

    assert means(update) == pytest.approx(remove_margin(prices), abs=0.015)


def test_later_events_move_on_from_the_odds():
    odds = live(60, 2.5, 3.0, 3.75)
    then = last(GOAL, odds)
    soon, late = (last(GOAL, odds, Clock(match="m", minute=it)) for it in (60.1, 85))
    levelled = last(GOAL, odds, shot("e", 61, "away", True))

    assert means(soon) == pytest.approx(means(then), abs=0.005)
    assert late.result.home.mean > then.result.home.mean + 0.2
    assert levelled.result.away.mean > last(GOAL, shot("e", 61, "away", True)).result.away.mean + 0.2


def test_the_models_own_forecast_sent_back_on_a_header_changes_nothing():
    events = GOAL, Clock(match="m", minute=50)
    own = means(last(*events))

    assert means(last(*events, header(odds=Odds(*(1 / it for it in own))))) == pytest.approx(own, abs=0.003)


def test_a_goal_that_the_market_had_seen_is_not_counted_again_when_it_arrives():
    odds = live(21, 1.4, 5.0, 11.0)

    assert last(odds, GOAL).result == last(GOAL, odds).result


def test_odds_in_play_never_reach_the_ratings():
    def learned(*events):
        return (
            Model.blank().learn([header(), GOAL, *events, End(match="m")]).predict("Northbridge", "Eastvale")
        )

    assert learned(live(30, 1.01, 30, 90)).result == learned().result


def test_odds_that_no_forecast_meets_are_left_out_with_a_notice():
    with pytest.warns(Notice, match="no forecast agrees with its latest odds"):
        update = last(GOAL, live(89, 30, 20, 1.05))

    assert update.result == last(GOAL, Clock(match="m", minute=89)).result


def test_a_suspended_market_leaves_the_last_odds_standing():
    odds = live(30, 2.5, 3.0, 3.75)

    assert last(odds, live(31, 1.01, 1.01, 1.01)).result == last(odds, Clock(match="m", minute=31)).result


def test_markets_in_play_agree_with_the_update():
    tracker, odds = Tracker(), live(60, 1.45, 4.4, 8.0)
    tracker.learn([header(), GOAL, odds])
    state = tracker["m"].state
    update = state.update(odds, markets=True)
    markets, grid = update.markets, np.array(update.markets.grid)

    assert (markets, markets.result) == (state.markets(), update.result)
    assert sum(band.mean for band in astuple(markets.next_goal)) == pytest.approx(1)
    assert markets.next_goal.none.mean == pytest.approx(grid[1, 0], abs=1e-4)
    assert markets.both_score.yes.mean == pytest.approx(update.away.scores_again.mean)
    assert markets.correct_score[0].chance.mean == pytest.approx(grid.max())
