import csv
import json
import os
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

from tests.plots.matches import SHOOT_OUT, clock, end, feed, lines, play, shot
from tests.real_data import real
from tests.server.rig import Server
from xgstream.cli import main
from xgstream.timeline import DEMO

CORRECTED = (
    shot(1, 10, goal=True, player="Northbridge 9"),
    shot(1, 47, "away", goal=True),
    {"type": "retract", "id": "1-47"},
    shot(1, 10, goal=True, player="Northbridge 7"),
    play("own_goal", 2, 46, "home"),
    play("red_card", 2, 60, "away"),
    end(),
)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, events=None, status=0, **options):
    result = CliRunner().invoke(main, arguments, input=events and lines(events), **options)
    assert result.exit_code == status, (result.output, result.exception)
    return result


def rows(events):
    return [" ".join(line.split()) for line in run("replay", "-", events=events).stdout.splitlines()]


def test_the_demo_writes_its_plot_and_spares_another_file_of_that_name(tmp_path):
    (tmp_path / "xgstream-demo.png").write_text("mine")
    for _ in range(2):
        result = run("replay")
        assert "Full time" in result.stdout and "never seen" not in result.stdout
        assert "xgstream-demo-2.png" in result.stderr
    assert sorted(path.read_bytes()[:4] for path in tmp_path.iterdir()) == [b"mine", b"\x89PNG"]


def test_json_is_what_track_gives_corrections_included():
    events, track = feed(*CORRECTED), [sys.executable, "-m", "xgstream", "track"]
    tracked = subprocess.check_output(track, input=lines(events), text=True)
    assert run("replay", "-", "--json", events=events).stdout == tracked != ""


def test_json_draws_nothing_and_imports_nothing_to_draw_with(tmp_path):
    script = """
import sys
from xgstream.cli import main
main(["replay", "--json"], standalone_mode=False)
assert not {"matplotlib", "rich", "polars", "httpx"} & sys.modules.keys()
"""
    output = subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE).stdout
    assert json.loads(output.splitlines()[-1])["status"] == "finished"
    assert not list(tmp_path.iterdir())


def test_json_and_a_plot_go_together(tmp_path):
    result = run("replay", str(DEMO), "--json", "--plot", "out.svg")
    assert all(json.loads(line) for line in result.stdout.splitlines())
    assert b"<svg" in (tmp_path / "out.svg").read_bytes()


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_whole_match_is_plotted_though_the_reader_has_left(tmp_path, form):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "xgstream", "replay", "--plot", "out.svg", *form]
    subprocess.run(command, stdout=writer, check=True)
    os.close(writer)
    assert "Full time" in (tmp_path / "out.svg").read_text()


@pytest.mark.parametrize(("plot", "cause"), [("out.doc", ".mp4 or .html"), ("no/out.png", "no folder")])
def test_a_bad_plot_path_is_refused_before_the_files_are_read(plot, cause):
    result = run("replay", "absent.jsonl", "--plot", plot, status=2)
    assert cause in result.stderr and not result.stdout


def test_the_timeline_tells_the_match_and_its_corrections():
    told = iter(rows(feed(*CORRECTED)))
    for start in (
        "The model had never seen Northbridge or Eastvale",
        "10' Northbridge GOAL Northbridge 9",
        "45+2' Eastvale GOAL",
        "45+2' Eastvale Withdrawn: GOAL 1–0",
        "10' Northbridge Corrected: GOAL",
        "── Second half",
        "46' Northbridge OWN GOAL 2–0",
        "60' Eastvale Red card 2–0",
        "── Full time",
        "Goals 2 0",
    ):
        assert any(row.startswith(start) for row in told), start


def test_a_shoot_out_is_kept_out_of_the_score():
    told = rows(feed(*SHOOT_OUT))
    assert {"Goals 1 1", "Shoot-out 1 0"} <= set(told)
    assert any(row.startswith("pens Northbridge Scored 1–0") for row in told)


def test_a_match_in_play_ends_on_its_outlook():
    last = [row.split()[0] for row in rows(feed(shot(1, 10), clock(2, 60))) if row]
    assert {"Scores", "Result"} <= set(last)


def test_names_that_begin_alike_are_told_apart():
    told = rows(feed(shot(1, 1), shot(1, 2, "away"), home="Northbridge City", away="Northbridge United"))
    assert [row.split()[1] for row in told if " Shot 0." in row] == ["City", "United"]


def test_piped_output_is_plain_and_fits_80_columns_whatever_the_names():
    events = feed(shot(4, 131, player="\x1b[2J" * 30), home="[red]\x1b[31m" + "x" * 150, away="東京" * 60)
    output = run("replay", "-", events=events, env={"COLUMNS": "200"}).stdout
    assert "\x1b" not in output and "[red]" in output
    assert max(map(cell_len, output.splitlines())) <= 80


def test_a_terminal_gets_colour():
    assert "\x1b[" in run("replay", str(DEMO), env={"FORCE_COLOR": "1", "TERM": "xterm-256color"}).stdout


def test_earlier_matches_are_learned_and_later_ones_are_not():
    first = feed(shot(1, 5, goal=True), end(), match="a", kickoff="2030-01-01")
    second = feed(shot(1, 9), end(), match="b", kickoff="2030-01-08")
    for match, rated in (("a", False), ("b", True)):
        output = run("replay", "-", "--json", "--match", match, events=second + first).stdout
        assert {(it["match"], it["home"]["rated"]) for it in map(json.loads, output.splitlines())} == {
            (match, rated)
        }
    assert "--match" in run("replay", "-", events=first + second, status=2).stderr


def test_speed_scales_the_match_clock_and_changes_no_update(monkeypatch):
    waits, events = [], feed(shot(1, 10), shot(1, 30))
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(time, "monotonic", lambda: sum(waits))
    output = run("replay", "-", "--json", "--speed", "60", events=events).stdout
    assert sum(waits) == pytest.approx(30)
    assert output == run("replay", "-", "--json", events=events).stdout


@pytest.mark.parametrize("speed", ["0", "-1", "nan"])
def test_a_speed_must_be_above_zero(speed):
    assert "speed" in run("replay", "--speed", speed, status=2).stderr


@pytest.fixture
def server(tmp_path):
    started = Server(tmp_path, "server").start()
    yield started
    started.kill()


def test_a_server_that_is_sent_the_match_ends_on_the_same_update(server):
    arguments = "replay", "-", "--json", "--speed", "1e6", "--to", f"http://127.0.0.1:{server.port}"
    output = run(*arguments, events=feed(*CORRECTED)).stdout
    assert server.get("/matches/m").json() == json.loads(output.splitlines()[-1])


def test_a_match_that_the_server_has_is_offered_a_rehearsal(server):
    events = feed(shot(1, 10, goal=True), shot(2, 50, "away"), end(), kickoff="2030-01-01")
    arguments = "replay", "-", "--json", "--to", f"http://127.0.0.1:{server.port}"
    first, again = (run(*arguments, events=events) for _ in range(2))
    rehearsed = run(*arguments, "--as", "m-rehearsal-1", events=events)
    assert "already has" not in first.stderr + rehearsed.stderr
    assert "already has Northbridge v Eastvale" in again.stderr and "--as m-rehearsal-1" in again.stderr
    assert server.get("/matches/m-rehearsal-1").json()["home"]["goals"] == 1
    assert "--as m-rehearsal-2" in run(*arguments, events=events).stderr


def test_a_feed_of_goals_alone_has_unknown_shots_and_xg():
    goal, totals = shot(1, 10, goal=True, located=False), {"shots": {"home": 9, "away": 4}}
    assert {"Shots unknown unknown", "xG unknown unknown"} <= set(rows(feed(goal, end())))
    assert {"Shots 9 4", "xG unknown unknown"} <= set(rows(feed(goal, clock(2, 60) | totals)))


def test_penalties_odds_and_a_stated_score_have_their_own_lines():
    odds = {"type": "odds", "period": 1, "minute": 30, "odds": {"home": 2.5, "draw": 3.2, "away": 3}}
    stated = clock(2, 60) | {"score": {"home": 1, "away": 1}}
    penalties = shot(1, 5, situation="penalty"), shot(1, 9, "away", True, situation="penalty")
    told = "\n".join(rows(feed(*penalties, odds, stated)))
    for words in ("Missed (pen)", "GOAL (pen)", "30' Odds 2.5 3.2 3", "60' Stated score 1–1"):
        assert words in told


def test_a_tie_is_told_by_who_wins_it_and_has_no_chance_that_reads_as_another():
    told = rows(feed(*SHOOT_OUT, knockout=True))
    assert {"Wins the tie", "Wins the tie 100% 0%"} <= set(told)
    assert "%" not in next(row for row in told if row.startswith("Unconverted chances 0"))


@pytest.mark.parametrize(
    ("missing", "unsaid"), [("opponent", "0.00"), ("minutes", "10'"), ("outcomes", "Goals")]
)
def test_a_partial_table_is_told_without_what_it_lacks(missing, unsaid):
    told = "\n".join(rows(feed(shot(1, 10), end(), missing=[missing])))
    assert f"The source has no {missing}" in told and "xG 0." in told
    assert unsaid not in told and "home" not in told and "0–0 " not in told


@pytest.mark.parametrize("command", ["replay", "track"])
@pytest.mark.parametrize(("ours", "theirs"), [("home", "away"), ("away", "home")])
def test_what_one_sides_shots_cannot_tell_is_null(tmp_path, command, ours, theirs):
    events = feed(shot(1, 10, ours), end(), missing=["opponent"], knockout=True)
    (tmp_path / "sheet").write_text(lines(events))
    update = json.loads(run(command, "sheet", "--json", "--markets").stdout.splitlines()[1])
    assert update["missing"] == ["opponent"] and not {"qualify", "markets"} & update.keys()
    assert update["result"] is update[ours]["scores_again"] is update[theirs]["xg"] is None
    assert update[ours]["xg"]["mean"] > 0
    assert ("Shots 1 unknown" if ours == "home" else "Shots unknown 1") in rows(events)


def test_markets_follow_each_goal():
    output = run("replay", "-", "--markets", events=feed(shot(1, 10, goal=True), shot(1, 20), end())).stdout
    assert output.count("Next goal") == output.count("Correct score") == 2


def test_csv_is_the_corrected_match_and_safe_in_a_spreadsheet():
    events = feed(*CORRECTED, home="=cmd()", away="@Eastvale\x1b")
    table = list(csv.DictReader(run("replay", "-", "--csv", events=events).stdout.splitlines()))
    assert [row["player"] for row in table if row["type"] == "shot"] == ["Northbridge 7"]
    assert (table[-1]["home_team"], table[-1]["away_team"]) == ("'=cmd()", "'@Eastvale\ufffd")


def test_the_papers_match(tmp_path):
    season = str(real("understat/serie_a_16-17.csv.gz"))
    output = run("replay", season, "--match", "Genoa v Juventus", "--plot", "genoa.png").stdout
    assert (output.count("GOAL"), output.count("OWN GOAL")) == (4, 1)
    assert "never seen" not in output
    assert (tmp_path / "genoa.png").read_bytes().startswith(b"\x89PNG")
