"""Faults that other tools have had, each tried on every provider that can show it."""

import json

import pytest
from msgspec.structs import replace

from tests.feeds import made_up
from tests.feeds.checks import goals, of_kind, shots, snapshot
from tests.feeds.made_up import LIVE, WRITERS
from tests.feeds.script import LEFT_CORNER_OF_BOX, SUBSTITUTE, Act
from xgstream.errors import InputError, Notice
from xgstream.events import Clock, End, OwnGoal, Play, RedCard, Shot, Tally
from xgstream.feeds import parse_snapshot

pytestmark = pytest.mark.filterwarnings("error::xgstream.errors.Notice")
every_provider = pytest.mark.parametrize("write", WRITERS)
live_providers = pytest.mark.parametrize("write", LIVE)
OPENER = Act("miss", 1, 3, "home")


def played(write, *acts, finished=True):
    return snapshot(*write(list(acts), finished))


@every_provider
def test_header_names_the_teams_and_the_source(write):
    match = played(write, OPENER).match
    assert match.title == "Northbridge v Eastvale"
    assert match.source == {"f24": "opta", "ma3": "opta"}.get(write.__name__, write.__name__.split("_")[0])
    assert match.kickoff == (None if write is made_up.statsbomb else "2026-08-15T14:00:00Z")


@every_provider
def test_own_goal_is_credited_once_to_the_side_that_benefits(write):
    record = played(write, OPENER, Act("own_goal", 1, 20, "home"))
    assert [goal.team for goal in of_kind(record, OwnGoal)] == ["away"]
    assert (goals(record), shots(record)) == ((0, 1), (1, 0))


@live_providers
def test_deleted_events_and_unknown_kinds_are_left_out(write):
    record = played(write, OPENER, Act("hologram", 1, 20, "home"), Act("goal", 2, 60, "away"))
    assert (goals(record), shots(record)) == ((0, 1), (1, 1))


@live_providers
def test_extra_time_counts_and_a_shoot_out_does_not(write):
    extra_time = Act("goal", 3, 95, "home"), Act("goal", 4, 121, "away", 7)
    record = played(write, *extra_time, Act("goal", 5, 123, "home"), Act("miss", 5, 124, "away"))
    kicks = [(3, True), (4, True), (5, True), (5, False)]
    assert [(shot.period, shot.goal) for shot in of_kind(record, Shot)] == kicks
    assert goals(record) == (1, 1)
    assert record.events()[-1].score in (Tally(1, 1), None)


@every_provider
def test_stoppage_time_comes_before_the_second_half(write):
    record = played(write, Act("miss", 1, 47, "home"), Act("miss", 2, 45, "away"), Act("miss", 2, 93, "home"))
    times = [(shot.period, int(shot.minute)) for shot in of_kind(record, Shot)]
    assert times == [(1, 47), (2, 45), (2, 93)]


@live_providers
def test_reds_and_second_yellows_both_dismiss(write):
    record = played(write, Act("red", 1, 30, "home"), Act("second_yellow", 2, 91, "away"))
    assert [(c.team, c.period, c.minute) for c in of_kind(record, RedCard)] == [
        ("home", 1, 30.5),
        ("away", 2, 91.5),
    ]


@pytest.mark.parametrize("write", [write for write in LIVE if "wyscout" not in write.__name__])
def test_a_red_card_on_the_bench_dismisses_nobody(write):
    assert not of_kind(played(write, OPENER, Act("red", 2, 70, "away", SUBSTITUTE)), RedCard)


@live_providers
def test_a_player_is_sent_off_only_once(write):
    record = played(write, Act("second_yellow", 2, 70, "away"), Act("red", 2, 70, "away"))
    assert len(of_kind(record, RedCard)) == 1


@every_provider
def test_a_shot_from_the_left_is_on_the_left_for_both_sides_in_both_halves(write):
    record = played(write, *(Act("miss", p, 40 * p, side) for p in (1, 2) for side in ("home", "away")))
    assert [(s.x, s.y) for s in of_kind(record, Shot)] == [pytest.approx(LEFT_CORNER_OF_BOX, abs=0.01)] * 4


@every_provider
def test_a_shot_reads_the_same_whatever_its_outcome(write):
    miss, goal = (of_kind(played(write, Act(kind, 1, 9, "home")), Shot) for kind in ("miss", "goal"))
    assert [replace(shot, goal=True, on_target=None) for shot in miss] == [
        replace(shot, on_target=None) for shot in goal
    ]


@live_providers
def test_a_match_without_shots_loads(write):
    record = played(write)
    assert not of_kind(record, Play)
    assert isinstance(record.events()[-1], End)


@every_provider
def test_one_side_without_shots_and_a_last_shot_by_nobody_load(write):
    record = played(write, OPENER, Act("goal", 2, 96, "home", None))
    assert (goals(record), shots(record)) == ((1, 0), (2, 0))


@live_providers
def test_a_match_in_play_has_no_end(write):
    record = played(write, Act("goal", 2, 60, "home"), finished=False)
    assert goals(record) == (1, 0)
    assert not of_kind(record, End)


@every_provider
@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_an_empty_or_cut_off_payload_is_an_error(write, kept):
    first, *rest = write([OPENER], True)
    with pytest.raises(InputError, match=r"^feed: "):
        snapshot(first[: int(kept * len(first))], *rest)


@pytest.mark.parametrize(
    "payload",
    [
        b"{}",
        b"[]",
        b'{"error":{"code":403}}',
        b"<!DOCTYPE html><html><body>Blocked</body></html>",
        b"Forbidden",
        b'{"general":{},"header":{}}',
        b'{"events":[]}',
        b'{"h":[],"a":[]}',
        b'{"heartbeat":{}}',
        b'{"shotmap":[]}',
    ],
)
def test_a_blocked_or_changed_source_is_never_an_empty_success(payload):
    with pytest.raises(InputError, match=r"^feed"):
        parse_snapshot([payload], "feed")


@pytest.mark.parametrize(
    ("write", "field"),
    [
        (made_up.statsbomb, "minute"),
        (made_up.wyscout_2, "eventSec"),
        (made_up.wyscout_3, "minute"),
        (made_up.ma3, "timeMin"),
        (made_up.fotmob, "min"),
        (made_up.sofascore, "time"),
        (made_up.sportradar, "match_time"),
    ],
)
def test_a_misshapen_item_is_reported_and_the_rest_is_kept(write, field):
    def spoil(item):
        return item | {field: {"new": "shape"}} if item.get(field) in (33, 34, 60 * 33 + 30) else item

    acts = [OPENER, Act("miss", 1, 33, "home"), Act("goal", 2, 60, "away")]
    with pytest.warns(Notice, match="feed: left out item"):
        record = snapshot(*(json.loads(payload, object_hook=spoil) for payload in write(acts, True)))
    assert (goals(record), shots(record)) == ((0, 1), (1, 1))


def test_a_field_renamed_throughout_is_an_error():
    [payload] = made_up.fotmob([OPENER, Act("miss", 1, 33, "home")], True)
    with pytest.raises(InputError, match="item 1: 'teamId' is missing"):
        snapshot(payload.replace(b"teamId", b"clubId"))


def test_the_stated_score_is_passed_on_where_the_events_fall_short():
    [payload] = made_up.ma3([Act("goal", 1, 9, "home")], True)
    record = snapshot(payload.replace(b'"home": 1', b'"home": 2'))
    assert (goals(record), record.events()[-1].score) == ((1, 0), Tally(2, 0))


def test_the_clock_is_that_of_the_feed():
    feed = json.loads(*made_up.sportradar([OPENER], False))
    feed["sport_event_status"] |= {"match_status": "2nd_half", "clock": {"played": "70:30"}}
    clock = snapshot(feed).events()[-1]
    assert clock == Clock(match="sr:sport_event:7", period=2, minute=70.5, score=Tally(0, 0))
