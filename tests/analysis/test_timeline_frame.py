import polars as pl
import pytest

from tests.plots.matches import SHOOT_OUT, clock, end, shot, timeline


def test_frames_concatenate_whatever_each_match_lacks():
    matches = (
        timeline(shot(1, 5, player="Pell"), end()),
        timeline(shot(1, 5)),
        timeline(),
        timeline(*SHOOT_OUT),
    )
    assert len(pl.concat(match.frame for match in matches)) == sum(map(len, matches))


def test_the_last_row_has_what_was_deserved():
    match = timeline(shot(1, 5), shot(1, 20, "away", x=85), end())
    last = match.frame.row(-1, named=True)

    assert last["deserved_home"] == match.deserved.home > match.deserved.away
    assert last["home_expected_points"] == pytest.approx(3 * last["deserved_home"] + last["deserved_draw"])


def test_a_thin_feed_has_null_xg_and_only_the_shots_that_it_states():
    totals = clock(2, 60) | {"shots": {"home": 9, "away": 4}}
    frame = timeline(shot(1, 10, goal=True, located=False), totals, end()).frame

    assert frame["home_shots"].to_list() == [None, None, 9, 9]
    assert frame.select("shot", "home_xg", "away_scoring", "deserved_home").count().row(0) == (0, 0, 0, 0)


def test_a_tie_and_odds_in_play_have_their_columns():
    odds = {"type": "odds", "period": 1, "minute": 10, "odds": {"home": 2.5, "draw": 3.2, "away": 3}}
    frame = timeline(odds, *SHOOT_OUT, knockout=True).frame

    assert frame.filter(type="odds")["odds_draw"].item() == 3.2
    assert frame.select("qualify_home", "shoot_out_home", "result_draw").row(-1) == pytest.approx((1, 1, 1))


@pytest.mark.parametrize(
    ("missing", "unknown"), [("opponent", "away_xg"), ("minutes", "minute"), ("outcomes", "home_goals")]
)
def test_a_partial_table_has_xg_and_no_forecast(missing, unknown):
    frame = timeline(shot(1, 10), end(), missing=[missing]).frame
    assert frame.select("shot", unknown, "result_home", "home_scores_again").count().row(0) == (1, 0, 0, 0)


def test_one_players_shots_may_be_for_the_away_side():
    frame = timeline(shot(1, 10, "away"), end(), missing=["opponent"]).frame
    assert frame.select("away_shots", "home_shots", "home_xg").row(-1) == (1, None, None)
