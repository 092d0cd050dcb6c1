import csv
import io
import json

import polars as pl
import pytest

import xgstream
from tests.analysis.seasons import match, run, shot
from xgstream import InputError, Shot, Tracker, analysis, simulate
from xgstream.feeds.jsonl import encode


def test_each_shot_has_the_band_that_a_live_user_saw():
    records = simulate.league(teams=simulate.TEAMS[:4])
    events, tracker = list(xgstream.feeds.merge(records)), Tracker()
    updates = [(event, tracker.update(event)) for event in events]
    seen = {(event.match, event.id): update.shot for event, update in updates if isinstance(event, Shot)}

    rows = analysis.shots(events).to_dicts()

    assert len(rows) == len(seen)
    for row in rows:
        band = seen[row["match"], row["id"]]
        assert (row["xg"], row["xg_low"], row["xg_high"]) == pytest.approx((band.mean, band.low, band.high))


def test_the_assister_and_the_target_are_kept_and_change_no_xg():
    plain = analysis.shots(match(1, "A", "B", shot(), shot("away")))
    full = analysis.shots(match(1, "A", "B", shot(assister="Pell", on_target=True), shot("away")))

    assert full.select("team", "opponent", "assister", "on_target").rows() == [
        ("A", "B", "Pell", True),
        ("B", "A", None, None),
    ]
    assert full["xg"].equals(plain["xg"])


@pytest.mark.parametrize(
    ("missing", "unknown"),
    [("opponent", {"opponent", "side"}), ("minutes", {"period", "minute", "clock"}), ("outcomes", {"goal"})],
)
def test_what_a_partial_table_lacks_is_null(missing, unknown):
    whole, partial = (
        analysis.shots(match(1, "A", "Opponent", shot(), missing=it)).row(0, named=True)
        for it in ((), (missing,))
    )
    assert {name for name in whole if whole[name] != partial[name]} == unknown | {"lead"}
    assert {partial[name] for name in unknown} == {None}


def test_a_bare_goal_has_no_xg_and_a_bare_result_no_shots():
    goal = shot(goal=True, x=None, y=None, located=False)
    assert analysis.shots(match(1, "A", "B", goal)).select("goal", "xg").rows() == [(True, None)]
    with pytest.raises(InputError, match="no shots"):
        analysis.shots(match(1, "A", "B", end={"score": {"home": 1, "away": 0}}))


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
def test_a_frame_of_polars_or_pandas_gives_a_frame():
    pandas = pytest.importorskip("pandas")
    columns = {"team": ["A", "A"], "minute": [5, 50], "x": [99.0, 80.0], "y": [34.0, 20.0], "goal": [1, 0]}
    ours, theirs = (
        analysis.shots(kind(columns), pitch=(105, 68)) for kind in (pl.DataFrame, pandas.DataFrame)
    )

    assert ours["xg"].equals(theirs["xg"])
    assert ours["xg"][0] > 0.2 > ours["xg"][1]


def test_the_command_writes_every_shot_and_nothing_that_a_spreadsheet_would_run(tmp_path):
    path = tmp_path / "shots.jsonl"
    path.write_bytes(b"".join(map(encode, match(1, "+A", "B", *[shot(player="=1+1")] * 70))))

    rows = list(csv.DictReader(io.StringIO(run("shots", path, "--csv").stdout)))

    assert {*"match,team,player,minute,x,y,goal,xg,xg_low,xg_high".split(",")} <= rows[0].keys()  # noqa: SIM905
    assert [(row["team"], row["player"]) for row in rows] == [("'+A", "'=1+1")] * 70
    assert [row["player"] for row in json.loads(run("shots", path, "--json").stdout)] == ["=1+1"] * 70
    assert "the first 60 of 70 shots" in " ".join(run("shots", path).stdout.split())
