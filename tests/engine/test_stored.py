"""Files of made-up matches that earlier releases wrote. They must go on opening whole: never remake them.

`expected-1-leagues.json` holds the events behind the `leagues` files, and what that release made of them.
"""

import gzip
import json
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

from xgstream import End, Model, Notice, Shot, Tracker
from xgstream.cli import main


def stored(name):
    return gzip.decompress((Path(__file__).with_name("stored") / f"{name}.gz").read_bytes())


EXPECTED = json.loads(stored("expected-1-leagues.json"))
# Today's forecasts come from the stored ratings by today's method, which is not quite that release's.
FORECAST_TOLERANCE = 0.02


def check_knows(model, expected):
    assert (model.teams, model.matches) == (expected["teams"], expected["matches"])
    assert model.last_date == expected["last_date"]
    for case in expected["xg"]:
        band = model.xg(msgspec.convert(case["shot"], Shot))
        assert msgspec.to_builtins(band) == pytest.approx(case["band"], abs=1e-9)
    for case in expected["results"]:
        means = [band["mean"] for band in case["result"].values()]
        forecast = model.predict(case["home"], case["away"])
        assert forecast.probabilities() == pytest.approx(means, abs=FORECAST_TOLERANCE)


def test_a_version_1_model_opens():
    model = Model.from_bytes(stored("model-1"))

    assert (model.teams, model.matches, model.last_date) == (["Eastvale", "Northbridge"], 1, "2026-08-15")
    assert model.shots.posterior.mean[0] == pytest.approx(-1.708140830415168)


def test_a_version_1_model_of_several_leagues_knows_all_it_knew_even_once_saved_again():
    model = Model.from_bytes(stored("model-1-leagues"))

    check_knows(model, EXPECTED["model"])
    check_knows(Model.from_bytes(model.to_bytes()), EXPECTED["model"])
    assert (model.shots.options.features, model.ratings.covariates) == (("wind",), ("passes",))


def test_a_version_1_model_learns_only_what_is_new():
    model = Model.from_bytes(stored("model-1-leagues"))

    with pytest.warns(Notice, match="version 1 model kept no score"):
        model.learn(EXPECTED["past"])
    check_knows(model, EXPECTED["model"])
    assert model.learn(EXPECTED["live"]).matches == EXPECTED["checkpoint"]["matches"]


def test_a_version_1_model_refuses_an_older_season_whole_with_the_reason(tmp_path):
    (path := tmp_path / "model").write_bytes(stored("model-1"))
    rows = "2025-08-15,Northbridge,Eastvale,1,0\n2025-08-16,Oakmere,Ironford,2,2\n"
    (tmp_path / "old.csv").write_text("date,home,away,home_goals,away_goals\n" + rows)

    done = CliRunner().invoke(main, ["learn", str(tmp_path / "old.csv"), "--model", str(path)])

    assert done.exit_code and "lacks the matches behind them" in done.output
    assert path.read_bytes() == stored("model-1")


def test_a_version_1_checkpoint_resumes():
    tracker = Tracker.from_bytes(stored("checkpoint-1"))

    update = tracker.update(End(match="b"))

    assert (update.away.team, update.away.goals, tracker.model.matches) == ("Northbridge", 1, 2)


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_version_1_checkpoint_goes_on_with_open_finished_and_closed_matches(saved_again):
    tracker = Tracker.from_bytes(stored("checkpoint-1-leagues"))
    tracker = Tracker.from_bytes(tracker.to_bytes()) if saved_again else tracker
    check_knows(tracker.model, EXPECTED["checkpoint"])
    assert list(tracker.matches) == EXPECTED["in_memory"]

    for event, expected in zip(EXPECTED["later"], EXPECTED["updates"], strict=True):
        update = msgspec.to_builtins(tracker.update(event))
        assert (update and update["status"]) == (expected and expected["status"])
        for side in ("home", "away") if update else ():
            for field in "team", "goals", "shots", "red_cards":
                assert update[side][field] == expected[side][field]
            assert update[side]["xg"] == pytest.approx(expected[side]["xg"], abs=1e-6)
    assert tracker.model.matches == EXPECTED["checkpoint"]["matches"] + 1
