import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from tests.engine.made_up import header, learned, played, shot
from xgstream import End, InputError, Model, Odds, Tracker, feeds, simulate
from xgstream.cli import main
from xgstream.events import Statistics, XgTotals
from xgstream.feeds.jsonl import encode
from xgstream.storage.settings import fitted_settings


@pytest.fixture
def saved(tmp_path):
    Model.blank().learn(played(1)).save(tmp_path / "model.xgs")
    return tmp_path / "model.xgs"


def test_a_model_round_trips(saved):
    original, loaded = Model.blank().learn(played(1)), Model.load(saved)

    np.testing.assert_array_equal(learned(loaded), learned(original))
    assert (loaded.teams, loaded.matches, loaded.last_date) == (["Eastvale", "Northbridge"], 1, "2026-08-15")


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_model_is_refused_by_name(saved, seed):
    data = bytearray(saved.read_bytes())
    at = random.Random(seed).randrange(60 if seed < 4 else len(data))
    data[at] ^= 0x10
    saved.write_bytes(data[:at] if seed % 2 else data)

    with pytest.raises(InputError, match=r"model\.xgs"):
        Model.load(saved)


def test_a_later_format_is_refused(saved):
    saved.write_bytes(saved.read_bytes().replace(b"model 2\n", b"model 99\n", 1))

    with pytest.raises(InputError, match="version 99"):
        Model.load(saved)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)

    with pytest.raises(OSError, match=r"No space.*model\.xgs"):
        Model.blank().save(saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


def test_the_bundled_model_has_learned_no_match_of_the_users():
    model = Model.bundled()

    assert model.matches == 0
    assert model.last_date > "2020"


def test_a_model_and_a_checkpoint_keep_their_settings():
    fitted = fitted_settings()
    settings = replace(fitted, shots=replace(fitted.shots, drift=2 * fitted.shots.drift))
    model = Model.blank(settings=settings).learn(played(1))

    assert Model.from_bytes(model.to_bytes()).settings == settings != fitted
    assert Tracker.from_bytes(Tracker(model).to_bytes()).model.settings == settings


def test_xg_takes_a_shot_or_a_frame_of_them():
    model, one = Model.bundled(), shot("s", 45)

    assert model.xg(pl.DataFrame({"x": [one.x], "y": [one.y]}))["xg"][0] == pytest.approx(model.xg(one).mean)
    with pytest.raises(InputError, match="not a list"):
        model.xg([one])


@pytest.fixture
def halves(tmp_path):
    records = simulate.league(teams=simulate.TEAMS[:10])
    for name, part in (("first", records[:70]), ("second", records[70:])):
        (tmp_path / f"{name}.jsonl").write_bytes(b"".join(map(encode, feeds.merge(part))))
    return str(tmp_path / "first.jsonl"), str(tmp_path / "second.jsonl")


def test_learning_in_parts_and_again_equals_learning_at_once(halves, tmp_path):
    def learn(*arguments, name):
        done = CliRunner().invoke(main, ["learn", *arguments, "--blank", "--model", str(tmp_path / name)])
        assert done.exit_code == 0, done.output
        return done.stderr

    learn(*halves, name="once")
    for part in halves:
        learn(part, name="parts")

    assert "Learned 0 matches (70 held already" in learn(halves[0], name="parts")
    np.testing.assert_allclose(
        learned(Model.load(tmp_path / "parts")), learned(Model.load(tmp_path / "once")), atol=1e-9
    )


def test_two_learners_at_once_lose_nothing(halves, tmp_path):
    runs = [
        subprocess.Popen(
            [sys.executable, "-m", "xgstream", "learn", it, "--model", tmp_path / "m"],
            env=os.environ | {"TMPDIR": tempfile.mkdtemp(dir=tmp_path)},
        )
        for it in halves
    ]

    assert [run.wait() for run in runs] == [0, 0]
    assert Model.load(tmp_path / "m").matches == 90


def test_learn_never_overwrites_a_file_that_is_no_model(halves):
    before = Path(halves[1]).read_bytes()

    done = CliRunner().invoke(main, ["learn", halves[0], "--model", halves[1]])

    assert (done.exit_code, "not an xgstream model" in done.stderr) == (2, True)
    assert Path(halves[1]).read_bytes() == before


def test_the_same_events_give_the_same_model_with_or_without_a_checkpoint():
    """Python's callers write whole numbers where JSON's readers get floats, and in any order."""
    totals = {"shots": {"home": 9, "away": 4}, "xg": XgTotals(2, 1)}
    end = End(match="m", statistics=Statistics({"b": 1, "a": 2}, {"a": 3, "b": 4}), **totals)
    events = [header(odds=Odds(2, 4, 4)), shot("s", 5, goal=True, x=95), end, *played(1, "b", away="Oakmere")]
    straight, resumed = Tracker(), Tracker()
    straight.learn(events)
    for cut in events[:2], events[2:5], events[5:]:
        resumed.learn(cut)
        resumed = Tracker.from_bytes(resumed.to_bytes())

    assert resumed.model.to_bytes() == straight.model.to_bytes()
