"""What a provider's log, flattened to a table, says about a shot besides the shot itself."""

import json
import random

import pandas as pd
import pytest

from tests.feeds.checks import of_kind
from tests.tables import flattened
from tests.tables.samples import events, shots
from xgstream.events import Bystander, RedCard, Shot
from xgstream.feeds import load

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
FRAME = [
    {"location": [114.0, 40.0], "position": {"id": 1, "name": "Goalkeeper"}, "teammate": False},
    {"location": [102, 18], "position": {"id": 23, "name": "Center Forward"}, "teammate": True},
]
IN_METRES = Bystander(99.5, 34, keeper=True), Bystander(88.5, 54.16, teammate=True)


def action(second, kind="Pass", team="North", player="Ada Pell", **more):
    clock = {"period": 1, "minute": second // 60, "second": second % 60}
    return {"match_id": 1, **clock, "type": kind, "team": team, "player": player, **more}


def shot(second, **more):
    about = {"location": [108.0, 40.0], "shot_outcome": "Off T", "shot_statsbomb_xg": 0.1}
    return action(second, "Shot", player="Bo Reed", **about | more)


def log(*rows):
    """Return statsbombpy's frame of these rows, after some idle passes."""
    idle = [action(at, team=("North", "East")[at % 2], pass_height="Ground Pass") for at in range(40)]
    return pd.DataFrame([*idle, *rows]).rename_axis("index").reset_index()


def assists(table):
    return [it.assist for it in shots(table)]


@pytest.mark.parametrize(
    ("before", "assist"),
    [
        (action(598), "pass"),
        (action(598, pass_cross=True, pass_height="High Pass"), "cross"),
        (action(598, pass_type="Corner", pass_height="High Pass"), "cross"),
        (action(598, pass_technique="Through Ball"), "through_ball"),
        (action(598, pass_height="High Pass"), "chipped"),
        (action(598, "Dribble", player="Bo Reed"), "take_on"),
        (action(598, team="East"), "none"),
        (action(580), "none"),
        (action(598, period=2, minute=49), "none"),
        (action(598, match_id=2), "none"),
        (shot(598), "rebound"),
    ],
)
def test_a_shot_s_last_action_comes_from_the_rows_before_it(before, assist):
    assert assists(log(before, shot(600)))[-1] == assist


def test_later_rows_tell_nothing():
    assert assists(log(shot(600), action(600, pass_cross=True), action(601, "Dribble"))) == ["none"]


@pytest.mark.parametrize("seed", range(3))
def test_the_rows_may_be_in_any_order(seed):
    table = log(action(598), action(600, pass_cross=True), shot(600), action(600, "Dribble"), shot(602))
    order = random.Random(seed).sample(range(len(table)), len(table))
    assert assists(table.iloc[order]) == ["cross", "take_on"]


def test_a_table_of_shots_alone_leaves_the_last_action_unknown():
    assert assists(pd.DataFrame([shot(590), shot(600, team="East")])) == [None, None]


@pytest.mark.parametrize("column", ["pass_height", "player", "second"])
def test_a_log_without_a_needed_column_leaves_the_last_action_unknown(column):
    assert assists(log(action(598, pass_cross=True), shot(600)).drop(columns=column)) == [None]


@pytest.mark.parametrize("in_extra", [False, True], ids=["read_json", "socceraction"])
def test_statsbomb_s_details_in_nested_cells(in_extra):
    def named(name):
        return {"id": 9, "name": name}

    def row(second, kind, key, details):
        about = {"play_pattern": named("Regular Play"), "location": [108, 40]}
        return action(second, kind, **about | ({"extra": {key: details}} if in_extra else {key: details}))

    passes = [row(at, "Pass", "pass", {"height": named("Ground Pass")}) for at in range(30)]
    struck = {"statsbomb_xg": 0.3, "outcome": named("Goal"), "key_pass_id": "k", "freeze_frame": FRAME}
    rows = [
        row(598, "Pass", "pass", {"height": named("High Pass"), "cross": True, "type": named("Recovery")}),
        row(600, "Shot", "shot", struck | {"end_location": [120, 40], "body_part": named("Head")}),
        row(700, "Foul Committed", "foul_committed", {"card": named("Red Card")}) | {"team": "East"},
    ]  # fmt: skip
    _, goal, card, _ = events(pd.DataFrame([*passes, *rows]).to_csv())
    assert (goal.goal, goal.body, goal.assist, goal.assisted) == (True, "head", "cross", True)
    assert (goal.freeze_frame, type(card)) == (IN_METRES, RedCard)


def test_spaces_after_the_separators():
    table = log(action(598, pass_cross=True), shot(600, location=None, x=108, y=40)).to_csv()
    assert assists(table.replace(",", ", ")) == ["cross"]


def test_a_pass_with_no_time_spoils_nothing():
    assert assists(log(action(597, pass_cross=True), action(598, minute="?"), shot(600))) == ["cross"]


@pytest.mark.parametrize("write", [list, str, json.dumps, lambda it: json.dumps(it, sort_keys=True)])
def test_a_freeze_frame(write):
    read = shots(log(shot(500), shot(600, shot_freeze_frame=write(FRAME))))
    assert [it.freeze_frame for it in read] == [None, IN_METRES]


def test_a_freeze_frame_that_is_cut_short_is_unknown():
    read = shots(log(shot(500, shot_freeze_frame=str(FRAME)[:-25]), shot(600, shot_freeze_frame=FRAME)))
    assert [it.freeze_frame for it in read] == [None, IN_METRES]


def test_a_freeze_frame_is_dropped_if_the_shot_was_mirrored_without_it():
    for y, frame in ((30, IN_METRES), (50, None)):
        [read] = shots(log(shot(600, location=[108, 30], x=108, y=y, shot_freeze_frame=FRAME)))
        assert read.freeze_frame == frame


def test_socceraction_s_numbered_qualifiers():
    def row(second, kind, qualifiers, team="North"):
        place = {"player_id": second, "start_x": 90, "start_y": 50, "qualifiers": qualifiers}
        return {"period_id": 1, "minute": 0, "second": second, "team_id": team, "type_id": 1, **place} | {
            "type_name": kind
        }

    passes = [row(second, "pass", {2: True}, ("East", "North")[second % 2]) for second in range(12)]
    [read] = shots(pd.DataFrame([*passes, row(13, "attempt saved", {15: True, 25: True, 29: True})]))
    assert (read.body, read.situation, read.assisted, read.assist) == ("head", "corner", True, "cross")


def _both_ways(flatten, fields):
    table, paths = flatten()
    read = (sorted(of_kind(*load(source), Shot), key=lambda it: it.id) for source in (table, paths))
    return ([[getattr(it, field) for field in fields.split()] for it in taken] for taken in read)


@pytest.mark.parametrize(
    "flatten", [flattened.whoscored, flattened.opta, flattened.wyscout_2, flattened.wyscout_3]
)
def test_a_real_log_describes_its_shots_as_its_feed_does(flatten):
    flat, whole = _both_ways(flatten, "situation assist assisted technique on_target")
    assert flat == whole


@pytest.mark.parametrize("flatten", [flattened.statsbombpy, flattened.statsbombr])
def test_statsbomb_s_real_log_keeps_its_freeze_frames_and_key_passes(flatten):
    flat, whole = _both_ways(flatten, "freeze_frame assist")
    assert [frame for frame, _ in flat] == [frame for frame, _ in whole]
    differing = {(ours, theirs) for (_, ours), (_, theirs) in zip(flat, whole, strict=True) if ours != theirs}
    assert differing <= {("recovery", "rebound")}
