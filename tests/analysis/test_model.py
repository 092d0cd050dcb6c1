"""What the shot model knows, as tables and commands."""

import json

import numpy as np

from tests.analysis.seasons import run
from tests.engine.made_up import shot
from xgstream import Model, analysis


def test_the_surface_and_the_effects_agree_with_single_shots():
    surface, effects = analysis.xg_surface(body="head"), analysis.effects()
    point = surface.filter(x=97.5, y=30.5).row(0, named=True)
    band = Model.bundled().xg(shot("s", 45, x=97.5, y=30.5, body="head"))

    np.testing.assert_allclose(
        [point["xg"], point["xg_low"], point["xg_high"]], [band.mean, band.low, band.high]
    )
    assert effects.filter(effect="after a through ball")["odds_ratio_low"].item() > 1
    assert effects.filter(effect="header from a corner")["odds_ratio_high"].item() < 1


def test_effects_prints_and_plots(tmp_path):
    learned = run("effects", "--csv", "--plot", tmp_path / "e.pdf")

    assert learned.stdout.startswith("effect,odds_ratio,odds_ratio_low")
    assert (tmp_path / "e.pdf").read_bytes().startswith(b"%PDF")


def test_shot_gives_a_band_or_says_what_is_wrong():
    band = json.loads(run("shot", "--x", 94, "--y", 34, "--json").stdout)
    off_the_pitch = run("shot", "--x", 120, "--y", 34, status=2)

    assert 0.05 < band["low"] < band["mean"] < band["high"] < 0.4
    assert "x=120" in off_the_pitch.stderr
