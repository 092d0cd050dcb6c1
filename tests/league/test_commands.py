import csv
import json

import pytest
from click.testing import CliRunner

from tests.league.made_up import result, results
from xgstream import Model, feeds
from xgstream.cli import main
from xgstream.feeds.jsonl import encode

AWKWARD = "=$[red]1\x1b$"
COMMANDS = (
    "predict Eastvale Oakmere FILE", "predict Eastvale Oakmere --model MODEL --neutral --date 2031-01-01",
    "ratings FILE --team Oakmere", "ratings FILE --history", "ratings --model MODEL",
    "season FILE --runs 50", "season --model MODEL --runs 50",
    "backtest FILE", "backtest FILE --bets --edge 9",
)  # fmt: skip


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = results(("Eastvale", "Oakmere", "Ironford", "Redcliff", "Wolfden", AWKWARD))[:24]
    (tmp_path / "FILE").write_bytes(b"".join(map(encode, feeds.merge(records))))
    (tmp_path / "next.csv").write_text("home,away\nEastvale,Oakmere\nIronford,Redcliff\n")
    Model.blank().learn(feeds.merge(records)).save("MODEL")
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.mark.parametrize("line", COMMANDS)
def test_every_form_is_written_safely(run, line, tmp_path):
    table, as_json, as_csv = (run(f"{line} {form}") for form in ("--plot out.svg", "--json", "--csv"))
    assert (table.exit_code, as_json.exit_code, as_csv.exit_code) == (0, 0, 0), table.output
    assert "\x1b" not in table.stdout and (tmp_path / "out.svg").stat().st_size
    assert json.loads(as_json.stdout) is not None
    assert not any(cell.startswith("=") for row in csv.reader(as_csv.stdout.splitlines()) for cell in row)


def test_a_list_a_file_and_a_model_give_one_forecast(run):
    listed = json.loads(run("predict --model MODEL --fixtures next.csv --json").stdout)
    alone = json.loads(run("predict FILE Eastvale Oakmere --json").stdout)
    assert listed[0]["result"]["home"] == pytest.approx(alone["result"]["home"], abs=1e-4)
    assert "handicap_-0.25_push" in run("predict FILE --fixtures next.csv --csv").stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("predict Eastvael Oakmere FILE", "did you mean 'Eastvale'"),
        ("predict Eastvale Oakmere FILE --total 2.3", "multiple of 0.25"),
        ("predict Eastvale Oakmere FILE --date soon", "2026-08-15"),
        ("ratings --blank", "rated no teams"),
        ("season FILE --deduct Oakmer=3", "did you mean 'Oakmere'"),
        ("season FILE --tie-break luck", "goal-difference"),
        ("backtest next.csv", "--odds"),
    ],
)
def test_bad_input_is_refused_with_its_cause(run, line, cause):
    done = run(line)
    assert (done.exit_code, cause in done.stderr) == (2, True), done.output


def test_covariates_come_from_a_users_columns_or_from_statistics(run, tmp_path):
    rows = [
        (f"2030-08-{day:02}", "Eastvale", "Oakmere", day % 3, 1, 50 + day, 50 - day)
        for day in range(1, 20, 3)
    ]
    heading = ("Date", "Home", "Away", "Home goals", "Away goals", "Home tackles", "Away tackles")
    for name, width in (("all.csv", 7), ("bare.csv", 5)):
        (tmp_path / name).write_text("\n".join(",".join(map(str, row[:width])) for row in (heading, *rows)))
    own, joined = (
        run(f"ratings {files} --covariate tackles --json")
        for files in ("all.csv", "bare.csv --statistics all.csv")
    )
    assert own.stdout == joined.stdout
    assert json.loads(own.stdout)["competitions"][0]["covariates"]["tackles"]["mean"] != 0


@pytest.mark.parametrize("header", [{}, {"competition": "League", "season": "2020"}])
def test_a_result_mistyped_into_the_future_does_not_become_the_present(run, tmp_path, header):
    records = results(year=2020, **header)[:24]
    wrong = records[10].match
    records[10] = result(wrong.match, wrong.home, wrong.away, (1, 0), kickoff="2920-08-22", **header)
    (tmp_path / "FILE").write_bytes(b"".join(map(encode, feeds.merge(records))))
    today = records[-1].match.kickoff

    def answer(line):
        return json.loads(run(f"{line} FILE --json").stdout)

    assert answer(f"predict {wrong.home} {wrong.away}")["date"] == today
    assert [it["date"] for it in answer("ratings")["teams"]] == [today] * 6
    assert max(it["date"] for it in answer("ratings --history")) == today
    assert [answer("season --runs 50")[count] for count in ("played", "remaining")] == [24, 6]
    assert sum(it["played"] for it in answer("table")) == 48
    assert "dated 2920-08-22" in run("ratings FILE").stderr


def test_a_yearly_tie_in_years_to_come_counts_in_full(run, tmp_path):
    ties = [result(str(year), "Town", "City", (1, 0), kickoff=f"{year}-06-01") for year in range(2900, 2906)]
    (tmp_path / "FILE").write_bytes(b"".join(map(encode, feeds.merge(ties))))

    assert [it["matches"] for it in json.loads(run("ratings FILE --json").stdout)["teams"]] == [6, 6]
