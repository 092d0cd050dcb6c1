"""Small files of the kinds that people really have, each with its right value."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import xgstream
from tests.feeds.checks import goals, of_kind, shots
from tests.real_data import real
from xgstream.cli import main
from xgstream.events import Clock, End, Shot, Tally
from xgstream.feeds import load

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")


def case(number):
    return next(real("../cases/files").glob(f"{number}_*"))


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        ("02", [("Northbridge", (2, 1), (2, 2))]),
        ("04", [("Northbridge", (2, 0), (12, 11))]),
        ("05", [("Northbridge", (1, 1), (1, 2))]),
        ("06", [("Northbridge", (1, 0), (3, 1))]),
        ("06b", [("Northbridge", (0, 1), (2, 1))]),
        ("07", [("Northbridge", (1, 0), (1, 2))]),
        ("09", [("Northbridge", (2, 1), (2, 2))]),
        ("12", [("Home", (1, 0), (1, 2))]),
        ("14", [("Home", (1, 0), (2, 1))]),
        ("15", [("Northbridge", (1, 0), (1, 1)), ("Westmoor", (0, 1), (1, 1))]),
        ("16", [("11", (1, 0), (1, 1))]),
        ("22", [("Northbridge", (0, 1), (1, 1))]),
        ("23", [("Northbridge", (1, 0), (1, 0))]),
    ],
)
def test_the_home_team_goals_and_shots(number, expected):
    assert [(it.match.home, goals(it), shots(it)) for it in load(case(number))] == expected


@pytest.mark.parametrize(
    ("number", "scores"),
    [
        ("10", [(0, 0), (2, 1), (1, 2), (3, 0)]),
        ("13", [(2, 1), (0, 0)]),
        ("17", [(2, 1), (0, 0)]),
        ("19", [(2, 1), (0, 0)]),
    ],
)
def test_the_results(number, scores):
    assert [it.events()[-1].score for it in load(case(number))] == [Tally(*score) for score in scores]


def test_extra_time_has_its_periods():
    assert [shot.period for shot in of_kind(*load(case("06b")), Shot)] == [2, 3, 4]


def test_a_shot_just_past_the_goal_line_is_on_statsbomb_s_pitch():
    first, _, last = of_kind(*load(case("07b")), Shot)
    assert (first.x, last.x) == (pytest.approx(96, abs=0.1), 105)


def test_a_shot_s_type_comes_before_its_pattern_of_play():
    penalty, _, free_kick, _ = of_kind(*load(case("03")), Shot)
    assert (penalty.situation, penalty.provider_xg, free_kick.situation) == ("penalty", 0.78, "free_kick")
    assert xgstream.shots(case("03"))["xg"][0] == pytest.approx(0.76, abs=0.04)


@pytest.mark.parametrize(("number", "count"), [("11", 3), ("18", 2), ("21", 2)])
def test_a_partial_table_gives_xg_and_teaches_nothing(number, count):
    xg = xgstream.shots(case(number))["xg"]
    assert len(xg) == count
    assert ((xg > 0.01) & (xg < 0.7)).all()
    model = xgstream.Model.blank()
    model.learn(xgstream.read(case(number)))
    shot = Shot(match="m", minute=1, team="home", x=95, y=34, goal=False)
    assert (model.matches, model.xg(shot)) == (0, xgstream.Model.blank().xg(shot))


def test_matches_with_no_shot_map_teach_what_their_results_do():
    sources = sorted(real("../cases/files").glob("01_*"))
    feed, table = (
        json.loads(run("predict", "Northbridge", "Eastvale", it, "--json").stdout) for it in sources
    )
    for side in ("home", "away"):
        assert feed["expected_goals"][side] == pytest.approx(table["expected_goals"][side], abs=0.05)


def test_many_fixtures_do_not_stop_learning(tmp_path):
    path = tmp_path / "fixtures.csv"
    path.write_bytes(subprocess.run([sys.executable, case("08")], capture_output=True, check=True).stdout)
    assert [bool(it.events()) for it in load(path)].count(False) == 2160
    assert "120" in run("learn", path, "--model", tmp_path / "model.xgs").output


@pytest.mark.parametrize("command", [["replay"], ["convert"], ["performance", "--by", "team"], ["table"]])
def test_every_command_notes_goals_that_miss_the_stated_score(command):
    assert "the events add up to 2–1, so the stated score of 1–1 is used" in run(*command, case("20")).stderr


def test_opta_s_provisional_goal_counts_at_once():
    [record] = load(real("../cases/live/opta_temp_goal.xml"))
    assert (goals(record), of_kind(record, End)) == ((1, 0), [])
    assert record.events()[-1] == Clock(match="1", period=2, minute=88, score=Tally(1, 0))


def test_football_data_s_times_are_british():
    [record] = load(real("../cases/live/football_data_time.csv"))
    assert record.match.kickoff == "2025-08-15T19:00:00Z"
