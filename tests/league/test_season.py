import datetime
from collections import Counter

import numpy as np
import pytest
from msgspec.structs import astuple

from tests.league.made_up import results
from tests.real_data import real
from xgstream import InputError, Model, Notice, feeds, league
from xgstream.league.schedule import Season
from xgstream.league.simulation import simulate
from xgstream.match import clock
from xgstream.match.rates import on_the_day
from xgstream.match.scoreline import draw_scores
from xgstream.simulate import TEAMS


def test_one_fixture_left_is_played_as_it_is_forecast():
    model, records = Model.blank(), results()
    model.learn(feeds.merge(records[:-3]))
    (prediction,) = league.predict_all(model, [match := records[-1].match])
    outlook = simulate(model, Season([], [], [model.ratings.fixture(match)]), league.Rules(), {}, 200_000)
    points = outlook.points[:, outlook.teams.index(match.home)]
    seen = [(points == value).mean() for value in (3, 1, 0)]
    assert seen == pytest.approx(prediction.forecast.probabilities(), abs=0.005)  # 4.5 standard errors


@pytest.mark.parametrize("dated", [True, False])
def test_the_current_season_and_its_remaining_fixtures_are_found(dated):
    header = {} if dated else {"kickoff": None}
    records = results(**header) + results((*TEAMS[:5], "Promoted"), 2031, **header)[:12]
    outlook = league.season(records, Model.blank(), runs=500)
    assert (outlook.remaining, set(outlook.played), "Promoted" in outlook.teams) == (18, {4}, True)
    assert outlook.position_chances.sum(0) == pytest.approx(1)


def test_a_cut_off_hides_later_results_and_a_seed_repeats():
    records, other = results(), results(seed=1)
    one, two = (
        league.season(it, Model.blank(), date="2030-09-05", runs=300)
        for it in (records, records[:15] + other[15:])
    )
    assert one.table() == two.table()
    with pytest.raises(InputError, match="cannot go back"):
        league.season(records, Model.blank().learn(feeds.merge(records)), date="2030-09-05")


@pytest.mark.parametrize(
    ("played", "given", "left"),
    [(12, results()[12:15], 3), (12, results(), 18), (30, results(year=2031), 30)],
)
def test_given_fixtures_are_played_once(played, given, left):
    outlook = league.season(results()[:played], Model.blank(), fixtures=given, runs=10)
    assert (outlook.remaining, outlook.played.sum()) == (left, 2 * played % 60)


def test_a_finished_season_is_its_table_under_the_rules():
    points = Counter({"Eastvale": -7})
    for record in results():
        score = record.events()[0].score
        points[record.match.home] += 1 + np.sign(score.home - score.away)
        points[record.match.away] += 1 - np.sign(score.home - score.away)
    with pytest.warns(Notice, match="season is over"):
        outlook = league.season(results(), Model.blank(), rules=league.Rules(2, 1, {"eastvale": 7}), runs=5)
    assert {row["team"]: row["points"].mean for row in outlook.table()} == points


def test_head_to_head_agrees_with_sorting_by_mini_league():
    random = np.random.default_rng(0)
    teams = np.array([(home, away) for home in range(5) for away in range(5) if home != away])
    scores, lots = random.poisson(0.8, (300, len(teams), 2)), random.random((300, 5))
    _, positions = league.Rules(tie_breaks=["head-to-head", "goals"]).rank(teams, scores, np.zeros(5), lots)
    for season, luck, found in zip(scores, lots, positions, strict=True):

        def tally(team, among, season=season):
            games = [
                s[:: 1 if t[0] == team else -1]
                for t, s in zip(teams, season, strict=True)
                if team in t and set(t) <= among
            ]
            return (
                sum(3 * (a > b) + (a == b) for a, b in games),
                sum(a - b for a, b in games),
                sum(a for a, _ in games),
            )

        whole = [tally(team, set(range(5))) for team in range(5)]
        level = [{other for other in range(5) if whole[other][0] == own[0]} for own in whole]
        keys = [
            (whole[team][0], *tally(team, level[team])[:2], whole[team][2], luck[team]) for team in range(5)
        ]
        assert list(found) == [sum(other > key for other in keys) for key in keys]


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
def test_mid_season_intervals_hold_the_final_points():
    held = []
    for name in ("bundesliga", "epl", "la_liga", "ligue_1", "rfpl", "serie_a"):
        model = Model.blank()
        for path in sorted(real("understat").glob(f"{name}_*")):
            records, final = feeds.load(path), Counter()
            for record in records:
                score = record.events()[-1].score
                final[record.match.home] += 3 * (score.home > score.away) + (score.home == score.away)
                final[record.match.away] += 3 * (score.home < score.away) + (score.home == score.away)
            half = len(records) // 2
            middle = records[half].match.starts.date() + datetime.timedelta(1)
            # Some files lack a match or end early, so what remains is what they hold.
            later = [record for record in records if record.match.starts.date() >= middle]
            outlook = league.season(records, model, date=middle, fixtures=later, runs=2000)
            assert outlook.remaining == len(later)
            held += [row["points"].low <= final[row["team"]] <= row["points"].high for row in outlook.table()]
            model.learn(feeds.merge(later))
    print(f"90% intervals held {np.mean(held):.1%} of {len(held)} teams' points")
    assert 0.85 <= np.mean(held) <= 0.95


def test_the_bands_of_a_seasons_chances_match_seasons_played_with_known_strengths():
    teams, rules, random = TEAMS[:12], league.Rules(), np.random.default_rng(0)
    records = results(teams, odds=None)
    model = Model.blank().learn(feeds.merge(records[:66]))
    fixtures = [model.ratings.fixture(it.match) for it in records]
    scores = np.array([astuple(it.events()[0].score) for it in records[:66]])
    played = list(zip(fixtures, map(tuple, scores), strict=False))
    outlook = simulate(model, Season(played, [], fixtures[66:]), rules, {}, 20_000)

    play, (mean, of_strengths, stoppage) = (
        model.settings.play,
        model.ratings.view().joint_rates(fixtures[66:]),
    )
    shares = clock.remaining(clock.profile_of(play.tempo, stoppage), *clock.KICK_OFF)
    shift, of_form = on_the_day(np.zeros(2), np.zeros((2, 2)), play)
    sides = np.array([[outlook.teams.index(name) for name in it.names] for it in fixtures])
    chances = []
    for known in random.multivariate_normal(mean, of_strengths, 300, method="eigh"):
        rates = np.tile(known, 400).reshape(-1, 2) + random.multivariate_normal(shift, of_form, 400 * 66)
        drawn = draw_scores(rates, shares, play, random).reshape(400, -1, 2)
        seasons = np.concatenate([np.tile(scores, (400, 1, 1)), drawn], axis=1)
        _, places = rules.rank(sides, seasons, np.zeros(12), random.random((400, 12)))
        chances.append([(places < 1).mean(0), (places < 4).mean(0), (places >= 9).mean(0)])

    ours = [[(it.low, it.high) for it in outlook.chance(*span)] for span in ((1, 1), (1, 4), (10, 12))]
    errors = abs(np.moveaxis(np.quantile(chances, (0.025, 0.975), axis=0), 0, -1) - ours)
    print(f"edges off by {errors.mean():.3f} on average and {errors.max():.3f} at worst")
    assert errors.mean() < 0.015  # the draws' own error is about half of that


@pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
@pytest.mark.parametrize("competition", [None, "Premier League"])
def test_the_promoted_are_in_a_season_whose_file_names_no_league(competition):
    outlook = league.season(
        real("match-day/understat/league_EPL_2026.json"), competition=competition, runs=50
    )
    assert (len(outlook.table()), outlook.played.sum() // 2, outlook.remaining) == (20, 6, 374)


@pytest.mark.parametrize("played", [1, 2, 4])
def test_a_league_with_no_name_is_forecast_from_its_first_matches(played):
    records = results()
    unplayed = [feeds.Record(it.match, list) for it in records[played:]]
    table = league.season([*records[:played], *unplayed], Model.blank(), runs=200).table()
    assert len(table) == 6 and all(0.02 < row["title"].mean < 0.5 for row in table)
