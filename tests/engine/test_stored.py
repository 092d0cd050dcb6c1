"""Files of made-up matches that earlier releases wrote. They must go on opening whole: never remake them."""

import gzip
from pathlib import Path

import pytest

from xgstream import End, Model, Tracker


def stored(name, folder):
    path = folder / name
    path.write_bytes(gzip.decompress((Path(__file__).with_name("stored") / f"{name}.gz").read_bytes()))
    return path


def test_a_version_1_model_opens(tmp_path):
    model = Model.load(stored("model-1", tmp_path))

    assert (model.teams, model.matches, model.last_date) == (["Eastvale", "Northbridge"], 1, "2026-08-15")
    assert model.shots.posterior.mean.shape == Model.blank().shots.posterior.mean.shape
    assert model.shots.posterior.mean[0] == pytest.approx(-1.708140830415168)
    assert model.strengths.pools[0].mean[1] == pytest.approx(0.2625890089132312)


def test_a_version_1_checkpoint_resumes(tmp_path):
    tracker = Tracker.load(stored("checkpoint-1", tmp_path))

    update = tracker.update(End(match="b"))

    assert (update.away.team, update.away.goals, tracker.model.matches) == ("Northbridge", 1, 2)
