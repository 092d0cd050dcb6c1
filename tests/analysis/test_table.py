import csv
import itertools
import json

import numpy as np
import pytest
from scipy.stats import skellam

from tests.analysis.seasons import match, run, shot
from xgstream import InputError, Notice, analysis, plots
from xgstream.analysis.totals import points_interval, xg_interval
from xgstream.feeds.jsonl import encode
from xgstream.plots.style import render

SEASON = [
    *match(1, "Ash", "Birch", shot(goal=True, player="Pell", assister="Rusk"), shot("away", x=85)),
    *match(8, "Birch", "Cedar", shot(situation="penalty"), shot("away", situation="corner")),
    *match(15, "Cedar", "Ash", shot(goal=True, x=101), shot("away", player="Pell", situation="corner")),
]


def test_the_table_adds_up_the_results_and_the_shots():
    table, shots = analysis.table(SEASON), analysis.shots(SEASON)

    assert table.select("team", "won", "drawn", "lost", "points").rows() == [
        ("Cedar", 1, 1, 0, 4),
        ("Ash", 1, 0, 1, 3),
        ("Birch", 0, 1, 1, 1),
    ]
    for row in table.to_dicts():
        taken, faced = shots.filter(team=row["team"]), shots.filter(opponent=row["team"])
        assert (row["xg_for"], row["xg_against"]) == pytest.approx((taken["xg"].sum(), faced["xg"].sum()))
        assert row["npxg_for"] == pytest.approx(row["xg_for"] - taken.filter(situation="penalty")["xg"].sum())
        assert 0 < row["xg_for_low"] < row["xg_for"] < row["xg_for_high"]


def test_expected_points_give_a_chance_and_its_rebound_one_goal_between_them():
    events = match(1, "A", "B", shot(minute=10, x=102), shot(minute=10.1, x=102), shot("away", minute=30))
    first, rebound, theirs = analysis.shots(events)["xg"]
    ours = 1 - (1 - first) * (1 - rebound)

    expected = 3 * ours * (1 - theirs) + ours * theirs + (1 - ours) * (1 - theirs)
    assert analysis.table(events).filter(team="A")["expected_points"].item() == pytest.approx(expected)


def test_stated_totals_count_and_a_bare_result_leaves_xg_unknown():
    score = {"score": {"home": 1, "away": 0}}
    events = [
        *match(1, "A", "B", end=score | {"xg": {"home": 1.5, "away": 0.7}}),
        *match(1, "C", "D", end=score),
    ]
    with pytest.warns(Notice, match="unknown for 1 of 2"):
        rows = {row["team"]: row for row in analysis.table(events).to_dicts()}

    lead = skellam(1.5, 0.7)
    assert rows["A"]["expected_points"] == pytest.approx(3 * lead.sf(0) + lead.pmf(0))
    assert (rows["A"]["xg_for"], rows["A"]["npxg_for"]) == (1.5, None)
    assert (rows["C"]["points"], rows["C"]["xg_for"], rows["C"]["expected_points_low"]) == (3, None, None)


def test_unfinished_and_abandoned_matches_are_left_out():
    more = [
        *match(20, "Ash", "Cedar", shot(), end={"abandoned": True}),
        *match(25, "Ash", "Birch", shot())[:-1],
    ]
    with pytest.warns(Notice, match="left out 2 matches"):
        assert analysis.table([*SEASON, *more]).equals(analysis.table(SEASON))


def test_a_competition_is_chosen_by_name():
    events = [
        *match(1, "A", "B", shot(), competition="League"),
        *match(8, "A", "C", shot(), competition="Cup"),
    ]
    assert set(analysis.table(events, competition="cup")["team"]) == {"A", "C"}
    with pytest.raises(InputError, match="did you mean 'League'"):
        analysis.table(events, competition="Leage")


def test_the_range_of_points_is_that_of_every_way_the_matches_could_go():
    chances = np.random.default_rng(0).dirichlet((2, 2, 2), 7)  # of a win, a draw and a defeat
    points = np.zeros(22)
    for outcomes in itertools.product(range(3), repeat=7):
        points[sum((3, 1, 0)[it] for it in outcomes)] += chances[range(7), outcomes].prod()

    assert points_interval(chances[:, 0], chances[:, 1]) == tuple(
        np.searchsorted(points.cumsum(), (0.025, 0.975))
    )


def test_the_interval_of_xg_covers_the_underlying_level():
    random = np.random.default_rng(0)
    seasons = [random.beta(0.6, 4.8, count) for count in random.poisson(450, 2000)]
    low, high = xg_interval(*(np.array([(xg**power).sum() for xg in seasons]) for power in (1, 2)))

    assert np.mean((low < 50) & (high > 50)) == pytest.approx(0.95, abs=0.015)  # 3 standard errors


def test_a_review_agrees_with_the_table_and_names_shooters_and_creators():
    review = analysis.review("ash", SEASON)

    assert review.totals.equals(analysis.table(SEASON).filter(team="Ash"))
    assert review.matches["rolling_xg_for"][-1] == pytest.approx(review.totals["xg_for"].item() / 2)
    assert review.shooters.select("player", "shots", "goals").rows() == [("Pell", 2, 1)]
    assert review.creators.select("player", "shots", "goals").rows() == [("Rusk", 1, 1)]
    assert "set piece" in review.situations.filter(way="for")["situation"]
    assert set(review.ratings["team"]) == {"Ash"}
    with pytest.raises(InputError, match="did you mean 'Cedar'"):
        analysis.review("Ceder", SEASON)


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
def test_a_review_of_results_alone_draws_goals_in_place_of_xg():
    events = match(1, r"$\A$", "B", end={"score": {"home": 2, "away": 0}})
    figure = plots.team_review(analysis.review(r"$\A$", events), theme="dark")

    assert [ax.get_title("left") for ax in figure.axes] == ["Rolling goals", "Rating"]
    assert render(figure, dpi=20).startswith(b"\x89PNG")


def test_the_commands_write_tables_and_the_page(tmp_path):
    path = tmp_path / "season.jsonl"
    path.write_bytes(b"".join(map(encode, SEASON)))

    heading = next(csv.reader(run("table", path, "--csv").stdout.splitlines()))
    assert {"team", "points", "xg_for", "xg_against", "expected_points"} <= set(heading)
    assert "Rusk" in run("review", "Ash", path, "--plot", tmp_path / "ash.svg").stdout
    assert "Creators" in (tmp_path / "ash.svg").read_text()
    assert len(json.loads(run("review", "Ash", path, "--json").stdout)["matches"]) == 2


def test_cup_ties_give_no_league_points():
    score = {"score": {"home": 1, "away": 0}, "xg": {"home": 1, "away": 1}}
    events = [
        *match(1, "Ash", "Birch", end=score),
        *match(4, "Ash", "Cedar", end=score, competition="FA Cup"),
    ]
    with pytest.warns(Notice, match="left out 1 cup tie"):
        assert analysis.table(events).select("team", "points").rows() == [("Ash", 3), ("Birch", 0)]
    assert analysis.table(events, competition="FA Cup")["team"].to_list() == ["Ash", "Cedar"]
