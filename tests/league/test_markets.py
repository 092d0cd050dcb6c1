import json

import numpy as np
import pytest
from click.testing import CliRunner

from tests.league.made_up import result, results
from xgstream import InputError, Match, Model, Notice, Shot, Tracker, feeds, league
from xgstream.cli import main
from xgstream.match.chain import Outlook
from xgstream.match.scoreline import Forecast, draw_scores, score_effects
from xgstream.storage.settings import fitted_settings


@pytest.fixture(scope="module")
def model():
    return Model.blank().learn(feeds.merge(results()))


def in_play(model):
    tracker = Tracker(model.copy())
    tracker.update(Match(match="live", home="Eastvale", away="Oakmere"))
    tracker.update(Shot(match="live", minute=60, team="home", x=95, y=34, goal=True))
    return tracker["live"].state.forecast()


@pytest.mark.parametrize("live", [False, True])
def test_lines_agree_with_settling_every_score(model, live):
    forecast = in_play(model) if live else league.predict(model, "Eastvale", "Oakmere").forecast
    markets = league.price(forecast, totals=np.arange(1.25, 5, 0.25).tolist())
    home, away = np.indices(forecast.grid.shape)
    bets = [
        (home - away + it.line, it.line, it.home, it.push, it.away, it.home_odds) for it in markets.handicaps
    ]
    bets += [
        (home + away - it.line, it.line, it.over, it.push, it.under, it.over_odds) for it in markets.totals
    ]
    for margin, line, won, pushed, lost, odds in bets:
        halves = np.array([margin - 0.25, margin + 0.25] if line % 0.5 else [margin])
        shares = [
            (forecast.grid * side).sum() / len(halves) for side in (halves > 0, halves == 0, halves < 0)
        ]
        assert [won.mean, pushed.mean, lost.mean] == pytest.approx(shares, abs=1e-12)
        assert odds.mean * won.mean + pushed.mean == pytest.approx(1)
        assert all(band.low <= band.mean <= band.high for band in (won, pushed, lost, odds))
    both = forecast.chance(lambda home, away: (home > 0) & (away > 0))
    for ours, direct in ((markets.both_score.yes, both), (markets.result.draw, forecast.result.draw)):
        assert (ours.mean, ours.low, ours.high) == pytest.approx(
            (direct.mean, direct.low, direct.high), abs=1e-4
        )


def test_a_finished_match_has_no_odds_on_what_cannot_happen():
    markets = league.price(Forecast.certain((2, 1)), [3], [-1])
    assert (markets.fair_odds.home.mean, markets.fair_odds.away) == (pytest.approx(1), None)
    for line, odds in (
        (markets.totals[0], ("over_odds", "under_odds")),
        (markets.handicaps[0], ("home_odds", "away_odds")),
    ):
        assert line.push.mean == 1
        assert [getattr(line, name) for name in odds] == [None, None]


def test_drawn_scores_follow_the_grid():
    play, rates, left = fitted_settings().play, np.log([1.7, 1.1]), (0.8, 0.2)
    grid = Forecast((0, 0), Outlook(*rates, (0.0, 0.0, 0.0), *left), score_effects(play)).grid[:6, :6]
    drawn = draw_scores(np.tile(rates, (400_000, 1)), left, play, np.random.default_rng(0))
    seen = np.histogram2d(*drawn.T, bins=[np.arange(7) - 0.5] * 2)[0] / len(drawn)
    assert (abs(seen - grid) < 4.5 * np.sqrt(grid / len(drawn))).all()


def test_an_unknown_team_gets_a_suggestion_unless_it_is_declared_new(model):
    with pytest.raises(InputError, match="did you mean 'Eastvale'"):
        league.predict(model, "Eastval", "Oakmere")
    assert 0 < league.predict(model, "Newtown", "Oakmere", new=["Newtown"]).markets.result.home.mean < 1


def test_five_matches_and_a_team_that_never_scored_give_wide_valid_bands():
    few = [
        result(n, "Goalless", "ABCAB"[n] + "ton", (0, n % 3), kickoff=f"2030-08-0{n + 1}") for n in range(5)
    ]
    found = league.predict(Model.blank().learn(feeds.merge(few)), "Goalless", "Aton").markets.result
    assert found.home.mean + found.draw.mean + found.away.mean == pytest.approx(1)
    assert 0 < found.home.low < found.home.high - 0.25 < 0.75


def test_teams_of_two_leagues_are_not_compared_silently():
    two = results(competition="One") + results(("Aton", "Bton"), 2031, competition="Two")
    with pytest.warns(Notice, match="no chain of matches links"):
        league.predict(Model.blank().learn(feeds.merge(two)), "Aton", "Oakmere")


def test_a_list_of_fixtures_shows_its_odds_and_our_edge_and_outlives_a_bad_row(model, tmp_path):
    model.save(tmp_path / "model")
    rows = "Eastvale,Oakmere,2.1,3.4,3.6", "Nowhere,Oakmere,2,3,4", "Oakmere,Eastvale,,,"
    (tmp_path / "next.csv").write_text("\n".join(("HomeTeam,AwayTeam,B365H,B365D,B365A", *rows)))
    command = ["predict", "--model", str(tmp_path / "model"), "--fixtures", str(tmp_path / "next.csv")]

    done = CliRunner().invoke(main, [*command, "--json"])
    priced, unpriced = json.loads(done.stdout)

    assert done.exit_code and "Nowhere v Oakmere" in done.stderr
    assert (priced["odds"], "edge" in unpriced) == ({"home": 2.1, "draw": 3.4, "away": 3.6}, False)
    assert (
        priced["result"]["home"]["mean"]
        == league.predict(model, "Eastvale", "Oakmere").markets.result.home.mean
    )
    assert priced["edge"]["away"] == pytest.approx(
        {at: 3.6 * it - 1 for at, it in priced["result"]["away"].items()}
    )
    assert "Home edge" in CliRunner().invoke(main, command).stdout
