"""Who a team is: sides that share a name stay apart, and spellings of one side join."""

import numpy as np
import pytest

from tests.real_data import real
from tests.teams.made_up import edge, expect, result, round_robin, sides, taught
from xgstream import InputError, feeds, league
from xgstream.teams.names import team_key

TEAMS = sides("Town", 10)
REVERSED = dict(zip(TEAMS, reversed(TEAMS.values()), strict=True))
MEN = round_robin(TEAMS, competition="Top League")


@pytest.mark.parametrize(
    "other",
    [
        {"competition": "Women's Super League"},
        {"competition": "Super League", "gender": "women"},
        {"competition": "Frauen-Bundesliga"},
        {"competition": "Top League (W)"},
        {"competition": "Academy League"},
        {"competition": "U21 League"},
        {"competition": "Reserves League"},
    ],
)
def test_a_clubs_other_sides_leave_its_first_team_alone(other):
    model = taught(MEN, round_robin(REVERSED, 2, **other))

    first, second = (
        league.predict(model, "Town 0", "Town 9", competition=it) for it in (None, other["competition"])
    )

    assert first.forecast.result == league.predict(taught(MEN), "Town 0", "Town 9").forecast.result
    assert second.forecast.result.home.mean < 0.35 < 0.6 < first.forecast.result.home.mean


@pytest.mark.parametrize("countries", [("Norway", "Peru"), (None, None)])
def test_namesakes_are_told_apart_by_country_or_by_playing_at_once(countries):
    ours = round_robin(TEAMS, competition="Top League", country=countries[0])
    abroad = {"Town 0": -0.4, "Town 1": 0.4, **sides("Villa", 8, 0.1)}
    model = taught(ours, round_robin(abroad, 1, competition="Primera", country=countries[1]))

    np.testing.assert_allclose(
        expect(model, "Town 0", "Town 9").mean, expect(taught(ours), "Town 0", "Town 9").mean
    )
    assert league.predict(model, "Town 0", "Villa 0").forecast.result.home.mean < 0.35
    with pytest.raises(InputError, match=r"2 teams are called 'Town 0'.*'Top League' or 'Primera'"):
        league.predict(model, "Town 0", "Town 1")
    assert league.predict(model, "Town 0", "Town 1", competition="Primera").forecast.result.home.mean < 0.25


@pytest.mark.parametrize("competition", [None, "Primera"])
def test_namesakes_are_told_apart_by_who_plays_whom_in_any_order(competition):
    ours = round_robin(TEAMS, competition=competition)
    abroad = round_robin({"Town 0": -0.4, **sides("Villa", 9, 0.1)}, 1, competition=competition)
    matches = [*ours, *abroad]
    model, shuffled = taught(ours, abroad), taught()
    for at in np.random.default_rng(0).permutation(len(matches)):
        shuffled.learn(matches[at]).ratings.view()

    at_home, away = (league.predict(model, "Town 0", it).forecast.result for it in ("Town 9", "Villa 4"))

    assert away.home.mean < 0.35 < 0.6 < at_home.home.mean
    assert league.predict(shuffled, "Town 0", "Town 9").forecast.result == at_home


def test_a_team_that_plays_on_consecutive_days_is_still_one():
    extra = [
        result("Town 0", f"Town {it}", (1, 0), 1 + 7 * it, competition="Top League") for it in range(1, 8)
    ]

    assert taught(MEN, extra).ratings.view().teams_called("Town 0") == ["town 0"]


def test_two_countries_leagues_of_one_name_stay_apart():
    model = taught(*(round_robin(sides(it), competition="Primera", country=it) for it in ("Peru", "Chile")))

    (table,) = league.ratings(model, competition="Chile Primera")

    assert {it.team for it in table.teams} == set(sides("Chile"))


@pytest.mark.parametrize("rounds", [3, 6])
def test_sides_that_change_division_are_listed_there_though_no_competition_is_named(rounds):
    upper, lower = list(sides("Town", 12)), list(sides("Villa", 12))
    last_season = [round_robin(dict.fromkeys(it, 0.0)) for it in (upper, lower)]
    divisions = upper[:10] + lower[:2], upper[10:] + lower[2:]
    this_season = [round_robin(dict.fromkeys(it, 0.0), 365)[: 6 * rounds] for it in divisions]

    tables = league.ratings(taught(*last_season, *this_season))

    assert sorted(sorted(it.team for it in table.teams) for table in tables) == sorted(map(sorted, divisions))


def test_a_womens_side_is_one_team_however_it_is_marked():
    model = taught(
        [result("Town Women", "City Women", (5, 0), 0)], [result("Town", "City", (5, 0), 7, gender="women")]
    )

    assert [it.matches for it in league.ratings(model)[0].teams] == [2, 2]
    assert edge(model, "Town Ladies", "City W") > 0.5


@pytest.mark.parametrize(
    ("source", "competition"),
    [
        ("understat/la_liga_19-20.csv.gz", "Spanish Primera Division"),
        ("understat/rfpl_19-20.csv.gz", "Russian"),
    ],
)
def test_spellings_join_across_the_real_sources(source, competition):
    import polars as pl

    clubs = pl.read_csv(real("world/clubs.csv.gz")).filter(pl.col("competition").str.starts_with(competition))

    assert {team_key(it.match.home) for it in feeds.load(real(source))} <= set(map(team_key, clubs["home"]))
