"""One scale: cup ties, promotion, and leagues that nothing links."""

import numpy as np
import pytest

from tests.teams.made_up import edge, expect, result, round_robin, sides, taught
from xgstream import InputError, Model, Notice, league

NORTH, SOUTH = sides("North"), sides("South")


@pytest.fixture(scope="module")
def apart():
    return taught(round_robin(NORTH, competition="North"), round_robin(SOUTH, seed=1, competition="South"))


@pytest.fixture(scope="module")
def linked(apart):
    """The North's best four beat the South's, home and away."""
    ties = [
        result(*(f"North {at}", f"South {at}")[::way], (3, 0)[::way], 102 + 2 * way, competition="Big Cup")
        for at in range(4)
        for way in (1, -1)
    ]
    return taught(ties, model=apart.copy())


def test_cup_ties_move_teams_that_did_not_play_in_them(apart, linked):
    assert edge(linked, "North 7", "South 7", 110) > edge(apart, "North 7", "South 7", 110) + 0.8
    assert edge(linked, "North 6", "North 7", 110) == pytest.approx(
        edge(apart, "North 6", "North 7", 110), abs=0.03
    )


def test_without_a_link_the_band_is_wide_and_says_why(apart, linked):
    unknown, known = (expect(model, "North 7", "South 7", 110) for model in (apart, linked))

    assert unknown.covariance[0] > 2 * known.covariance[0]
    assert not known.notes
    with pytest.warns(Notice, match="no chain of matches links North 7 to South 7"):
        league.predict(apart, "North 7", "South 7")


def test_teams_and_leagues_are_ranked_together_or_by_league(linked):
    (table,) = league.ratings(linked, together=True)
    north, south = league.league_ratings(linked)

    assert [(it.competition, len(it.teams)) for it in league.ratings(linked)] == [("North", 8), ("South", 8)]
    assert (len(table.teams), table.teams[0].league, table.teams[-1].league) == (16, "North", "South")
    assert north.level.mean == pytest.approx(
        np.mean([it.overall.mean for it in table.teams if it.league == "North"])
    )
    assert south.level.high < 0 < north.level.low


def test_unlinked_leagues_are_not_ranked_against_each_other(apart):
    with pytest.warns(Notice, match="scale of its own"):
        assert len(league.ratings(apart, together=True)) == 2
    with pytest.warns(Notice, match="scale of its own"):
        assert [it.level for it in league.league_ratings(apart)] == [None, None]


@pytest.mark.parametrize("name", ["North", None])
@pytest.mark.parametrize("cup", ["FA Cup", "Champions League"])
def test_a_cup_never_takes_over_a_leagues_name_or_table(name, cup):
    matches = round_robin(NORTH, competition=name)[:40]
    ties = [
        result("North 0", rival, (1, 0), day, competition=cup)
        for rival, day in (("North 1", 65), ("Minnows", 67))
    ]
    model = taught(matches, ties)

    (table,) = league.ratings(model, competition="North 0")
    outlook = league.season([event for it in (*matches, *ties) for event in it], Model.blank(), runs=10)

    assert (table.competition, {it.team for it in table.teams}) == (name, set(NORTH))
    assert (set(outlook.teams), outlook.played.sum()) == (set(NORTH), 80)


def test_a_promoted_side_brings_its_record():
    def after_promotion(lower):
        upper = dict(NORTH) | {"South 0": 0.0}
        del upper["North 7"]
        first = round_robin(NORTH, competition="Upper"), round_robin(lower, seed=1, competition="Lower")
        opening = [it for it in round_robin(upper, 300, competition="Upper") if it[0].kickoff < "2031-05-30"]
        return edge(taught(*first, opening), "South 0", "North 3", 305)

    assert after_promotion(SOUTH | {"South 0": 0.9}) > after_promotion(SOUTH) + 0.1


def test_base_rate_and_home_advantage_stay_with_the_competition():
    plain = round_robin(NORTH, competition="North")
    wild = [
        result(it.home, it.away, (4, 1), day, competition="South")
        for day, (it, _) in enumerate(round_robin(SOUTH))
    ]
    alone, both = taught(plain), taught(plain, wild)

    np.testing.assert_array_equal(
        expect(both, "North 1", "North 2").mean, expect(alone, "North 1", "North 2").mean
    )
    north, south = (it.home_advantage.mean for it in league.ratings(both))
    assert south > north + 0.2


def test_an_unknown_competition_is_refused_with_the_choices(linked):
    with pytest.raises(InputError, match="such as 'North'"):
        league.ratings(linked, competition="Nort")
