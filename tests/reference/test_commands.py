import csv
import json
import sys

import pytest
from click.testing import CliRunner

from tests.reference.leagues import TEAMS, simulated
from xgstream.cli import main


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    path = tmp_path_factory.mktemp("results") / "season.csv"
    lines = ["Home,Away,Home goals,Away goals,B365H,B365D,B365A"]
    lines += [f"{home},{away},{x},{y},2.2,3.4,3.2" for home, away, x, y, *_ in simulated(1)]
    path.write_text("\n".join(lines))
    return str(path)


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == status, result.output
    return result


def test_json_has_centred_bands_by_team(season):
    report = json.loads(run("fit", season, "--method", "glm", "--hold-out", "8", "--bet", "--json").stdout)
    assert report["home"]["low"] < report["home"]["mean"] < report["home"]["high"]
    for skill in ("attack", "defence"):
        assert list(report[skill]) == TEAMS
        assert sum(band["mean"] for band in report[skill].values()) == pytest.approx(0, abs=1e-9)
    assert (report["matches"], len(report["forecasts"])) == (48, 8)
    assert report["diagnostics"]["aic"] < report["diagnostics"]["bic"]
    assert {"portfolio", "min-variance"} < {row["rule"] for row in report["bets"]}


@pytest.mark.parametrize(
    ("table", "rows", "column"), [("teams", 8, "attack_low"), ("forecasts", 3, "result_draw")]
)
def test_csv_is_one_table(season, table, rows, column):
    output = run("fit", season, "--method", "glm", "--hold-out", "3", "--table", table, "--csv").stdout
    assert len([float(row[column]) for row in csv.DictReader(output.splitlines())]) == rows


def test_people_are_told_of_a_run_that_has_not_converged(season):
    result = run("fit", season, "--draws", "20", "--hold-out", "2")
    for word in ("Eastvale", "Expected", "Held-out matches", "DIC", "LOO", "R-hat", "NOT converged"):
        assert word in result.stdout
    assert "hierarchical: The run has NOT converged" in result.stderr


def test_compare_ranks_by_rps(season):
    rows = json.loads(run("compare", season, "--method", "glm", "--json").stdout)
    assert {row["method"] for row in rows} == {"glm", "live", "base rate", "bookmakers"}
    assert [row["rps"] for row in rows] == sorted(row["rps"] for row in rows)
    assert "Trained on 42 matches, scored on the next 14" in run("compare", season, "--method", "glm").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "--method", "elo"], "must be one of loglinear"),
        (["fit", "--baseline", "Eastval"], "Did you mean Eastvale"),
        (["fit", "--hold-out", "2026-01-01"], "no date"),
        (["fit", "--bet"], "give --hold-out"),
        (["fit", "--draws", "0"], "draws is 0"),
        (["fit", "--method", "glm", "--covariate", "saves"], "only the rue-salvesen method"),
        (["fit", "--method", "rue-salvesen", "--covariate", "saves"], "no statistic 'saves'"),
        (["compare", "--hold-out", "0"], "at least one held-out match"),
    ],
)
def test_bad_choices_name_their_cause(season, arguments, cause):
    assert cause in run(*arguments, season, status=2).stderr


def test_a_missing_extra_gives_its_install_command(season, monkeypatch):
    monkeypatch.delitem(sys.modules, "xgstream.reference.glm", raising=False)
    monkeypatch.setitem(sys.modules, "sklearn.linear_model", None)
    assert 'pip install "xgstream[papers]"' in run("fit", season, "--method", "glm", status=2).stderr
