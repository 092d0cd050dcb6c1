import json

import numpy as np
import pytest
from click.testing import CliRunner

import xgstream
from tests.engine.made_up import header, shot
from xgstream import End, Model, analysis
from xgstream.cli import main
from xgstream.feeds.jsonl import encode


@pytest.fixture
def finishers(tmp_path):
    """Two players take the same 30 shots; one scores half of them and the other none."""
    events = []
    for number in range(30):
        id = str(number)
        sharp, blunt = (
            shot("a", 80, goal=number % 2 == 0, match=id, player="$harp"),
            shot("b", 9, match=id, player="Blunt"),
        )
        events += [header(id, kickoff=None), blunt, sharp, End(match=id)]
    (tmp_path / "shots.jsonl").write_bytes(b"".join(map(encode, events)))
    return tmp_path / "shots.jsonl"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_performance_finds_the_finisher_and_shrinks_the_claim(finishers):
    sharp, blunt = xgstream.performance(finishers).to_dicts()
    (team,) = xgstream.performance(finishers, by="team").to_dicts()

    assert (sharp["player"], sharp["shots"], sharp["goals"]) == ("$harp", 30, 15)
    assert blunt["xg"] == pytest.approx(30 * Model.bundled().xg(shot("b", 9)).mean, rel=0.01)
    assert sharp["surplus_low"] > 0
    assert 1 < sharp["finishing"] < sharp["goals"] / sharp["xg"]
    assert team["xg"] == pytest.approx(sharp["xg"] + blunt["xg"])


def test_the_surface_and_the_effects_agree_with_single_shots():
    surface, effects = analysis.xg_surface(body="head"), analysis.effects()
    point = surface.filter(x=97.5, y=30.5).row(0, named=True)
    band = Model.bundled().xg(shot("s", 45, x=97.5, y=30.5, body="head"))

    np.testing.assert_allclose(
        [point["xg"], point["xg_low"], point["xg_high"]], [band.mean, band.low, band.high]
    )
    assert effects.filter(effect="after a through ball")["odds_ratio_low"].item() > 1
    assert effects.filter(effect="header from a corner")["odds_ratio_high"].item() < 1


def test_the_commands_print_and_plot(finishers, tmp_path):
    table = run("performance", finishers, "--json", "--plot", tmp_path / "p.svg")
    learned = run("effects", "--csv", "--plot", tmp_path / "e.pdf")

    assert json.loads(table.stdout)[0]["surplus"].keys() == {"mean", "low", "high"}
    assert learned.stdout.startswith("effect,odds_ratio,odds_ratio_low")
    assert b"<svg" in (tmp_path / "p.svg").read_bytes()
    assert (tmp_path / "e.pdf").read_bytes().startswith(b"%PDF")


def test_shot_gives_a_band_or_says_what_is_wrong():
    band = json.loads(run("shot", "--x", 94, "--y", 34, "--json").stdout)
    off_the_pitch = run("shot", "--x", 120, "--y", 34)

    assert 0.05 < band["low"] < band["mean"] < band["high"] < 0.4
    assert (off_the_pitch.exit_code, "x=120" in off_the_pitch.stderr) == (2, True)
