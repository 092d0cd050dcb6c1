"""What only one provider does."""

import json

import pytest

from tests.feeds import made_up
from tests.feeds.checks import goals, of_kind, shots, snapshot
from tests.feeds.script import Act
from xgstream.errors import InputError, Notice
from xgstream.events import Bystander, End, RedCard, Shot, Tally
from xgstream.feeds import load

GOAL = Act("goal", 1, 20, "home")


def documents(write, *acts, finished=True):
    return [json.loads(payload) for payload in write(list(acts), finished)]


@pytest.mark.parametrize(
    ("key_pass", "assist"),
    [
        ({"cross": True}, "cross"),
        ({"technique": {"name": "Through Ball"}}, "through_ball"),
        ({"height": {"name": "High Pass"}}, "chipped"),
        ({"goal_assist": True}, "pass"),
        ({"shot_assist": True}, "pass"),
    ],
)
def test_statsbomb_describes_a_shot_by_its_key_pass_and_freeze_frame(key_pass, assist):
    [events] = documents(made_up.statsbomb, Act("Pass", 1, 20, "home"), GOAL)
    events[2]["pass"] = key_pass
    keeper = {"location": [120, 36], "teammate": False, "position": {"name": "Goalkeeper"}}
    events[3]["shot"] |= {
        "key_pass_id": "e2",
        "first_time": True,
        "technique": {"name": "Lob"},
        "freeze_frame": [keeper],
    }
    [shot] = of_kind(snapshot(events), Shot)
    assert (shot.assist, shot.assisted, shot.first_time, shot.technique) == (assist, True, True, "lob")
    assert shot.freeze_frame == (Bystander(105, 37.66, keeper=True),)


def test_statsbomb_follows_substitutions_for_red_cards():
    cards = Act("red", 2, 70, "home", 9), Act("red", 2, 80, "home", 14)
    [events] = documents(made_up.statsbomb, Act("Substitution", 2, 60, "home"), *cards)
    events[3] |= {
        "player": {"name": "Northbridge 9"},
        "substitution": {"replacement": {"name": "Northbridge 14"}},
    }
    assert [card.player for card in of_kind(snapshot(events), RedCard)] == ["Northbridge 14"]


def test_statsbomb_takes_date_sides_and_stage_from_the_match_list(tmp_path):
    entry = {
        "match_id": 5001, "match_date": "2026-07-01", "kick_off": "20:00:00.000",
        "home_score": 0, "away_score": 1,
        "home_team": {"home_team_name": "Eastvale"}, "away_team": {"away_team_name": "Northbridge"},
        "competition": {"competition_name": "World Cup"}, "competition_stage": {"name": "Semi-finals"},
    }  # fmt: skip
    (tmp_path / "1.json").write_text(json.dumps([entry, entry | {"match_id": 5002}]))
    (tmp_path / "5001.json").write_bytes(*made_up.statsbomb([GOAL], True))
    [record] = load(tmp_path)
    assert (record.match.home, record.match.kickoff) == ("Eastvale", "2026-07-01T20:00:00Z")
    assert record.match.neutral and record.match.knockout
    assert (goals(record), record.events()[-1].score) == ((0, 1), Tally(0, 1))


@pytest.mark.parametrize(
    ("kind", "tag", "assist"), [(80, 301, "cross"), (80, 302, "cross"), (86, 901, "through_ball")]
)
def test_wyscout_assist_is_the_event_before(kind, tag, assist):
    [feed] = documents(made_up.wyscout_2, Act("pass", 1, 20, "home", 7), GOAL, Act("miss", 1, 30, "home"))
    feed["events"][0] |= {"subEventId": kind, "tags": [{"id": tag}]}
    assert [(s.assist, s.assisted) for s in of_kind(snapshot(feed), Shot)] == [
        (assist, True),
        ("none", False),
    ]


@pytest.mark.parametrize(("shot_is_there", "stated"), [(True, 1), (False, 1), (False, 0)])
def test_wyscout_keeper_s_copy_of_a_goal_counts_only_if_the_score_needs_it(shot_is_there, stated):
    [feed] = documents(made_up.wyscout_2, *[GOAL] * shot_is_there, Act("save", 1, 20, "away", 1))
    feed["events"][-1] |= {"subEventId": 90, "tags": [{"id": 101}]}
    feed["match"]["teamsData"]["11"]["score"] = stated
    assert goals(snapshot(feed)) == (stated, 0)


def test_wyscout_player_who_plays_on_was_not_sent_off():
    [feed] = documents(made_up.wyscout_2, Act("second_yellow", 1, 10, "home"), GOAL)
    assert not of_kind(snapshot(feed), RedCard)


def test_wyscout_without_its_match_says_that_home_is_unknown():
    [feed] = documents(made_up.wyscout_2, GOAL, Act("miss", 2, 50, "away"))
    with pytest.warns(Notice, match="who is at home"):
        record = snapshot(feed["events"])
    assert record.match.neutral and not of_kind(record, End)


def test_opta_coach_s_card_dismisses_nobody():
    [payload] = made_up.f24([Act("red", 1, 20, "home")], True)
    assert not of_kind(snapshot(payload.replace(b'qualifier_id="15"', b'qualifier_id="283"')), RedCard)


def test_fotmob_without_a_shot_map_still_has_its_goals():
    [feed] = documents(made_up.fotmob, GOAL, Act("own_goal", 2, 50, "home"))
    del feed["content"]["shotmap"]
    record = snapshot(feed)
    assert goals(record) == (1, 1)
    assert [shot.located for shot in of_kind(record, Shot)] == [False]


def test_a_goal_ruled_out_but_left_in_the_shot_map_does_not_count():
    later = Act("goal", 2, 70, "home")
    event, incidents, _ = documents(made_up.sofascore, later, finished=False)
    shotmap = documents(made_up.sofascore, GOAL, later)[2]
    assert [shot.minute for shot in of_kind(snapshot(event, incidents, shotmap), Shot)] == [70.5]


def test_sofascore_kicks_straight_after_normal_time_are_a_shoot_out():
    event, incidents, shotmap = documents(made_up.sofascore, GOAL, Act("goal", 5, 121, "away"))
    shotmap["shotmap"][0]["time"] = 92
    assert [shot.period for shot in of_kind(snapshot(event, incidents, shotmap), Shot)] == [1, 5]


@pytest.mark.parametrize("pattern", ["{id}_{part}.json", "{id}/{part}.json", "{name}-{part}.json"])
def test_sofascore_files_pair_by_id_or_by_stem(tmp_path, pattern):
    for id, name, acts in ((500001, "cup", [GOAL]), (500002, "league", [GOAL, GOAL._replace(minute=30)])):
        parts = documents(made_up.sofascore, *acts)
        parts[0]["event"] |= {"id": id, "startTimestamp": id * 3600 + len(acts) * 10**6}
        for part in parts:
            path = tmp_path / pattern.format(id=id, name=name, part=next(iter(part)))
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps(part))
    assert [shots(record) for record in load(tmp_path)] == [(1, 0), (2, 0)]


def test_sofascore_shotmap_of_another_match_is_refused(tmp_path):
    event, _, shotmap = made_up.sofascore([GOAL], True)
    (tmp_path / "7_event.json").write_bytes(event)
    (tmp_path / "500002_shotmap.json").write_bytes(shotmap)
    with pytest.raises(InputError, match=r"500002_shotmap\.json: does not say which match"):
        load(tmp_path)


@pytest.mark.parametrize(("outcome", "count"), [("goal", 1), ("saved", 2)])
def test_sportradar_extended_shot_and_its_goal_are_one(outcome, count):
    [feed] = documents(made_up.sportradar, Act("miss", 1, 20, "home"), GOAL)
    feed["timeline"][0] |= {
        "type": "shot_on_target",
        "additional_outcome": outcome,
        "xg_value": 0.3,
        "body_type": "head",
    }
    record = snapshot(feed)
    assert (goals(record), shots(record)) == ((1, 0), (count, 0))
    assert {(shot.provider_xg, shot.body) for shot in of_kind(record, Shot)} >= {(0.3, "head")}


def test_sportradar_goal_that_the_score_disowns_is_dropped():
    [feed] = documents(made_up.sportradar, GOAL, Act("goal", 2, 70, "home"))
    feed["timeline"][1]["home_score"] = feed["sport_event_status"]["home_score"] = 1
    assert [shot.minute for shot in of_kind(snapshot(feed), Shot)] == [70.5]


def test_sportradar_score_leaves_out_the_shoot_out():
    [feed] = documents(made_up.sportradar, GOAL)
    periods = [("regular_period", 1, 0), ("regular_period", 0, 0), ("penalties", 4, 2)]
    periods = [{"type": kind, "home_score": home, "away_score": away} for kind, home, away in periods]
    feed["sport_event_status"] |= {"home_score": 5, "away_score": 2, "period_scores": periods}
    assert snapshot(feed).events()[-1].score == Tally(1, 0)


def test_sportradar_push_adds_to_the_timeline_and_edits_it():
    [early], [late] = (
        documents(made_up.sportradar, *acts, finished=False)
        for acts in ([GOAL], [GOAL, GOAL._replace(minute=40)])
    )
    edit = late["timeline"][0] | {
        "x": 0,
        "y": 0,
        "updated": True,
        "updated_time": "2026-08-15T14:50:00+00:00",
    }
    messages = [{"heartbeat": {}}] + [
        {"payload": {"sport_event_status": late["sport_event_status"], "event": event},
         "metadata": {"sport_event_id": "sr:sport_event_id:7"}}
        for event in (late["timeline"][1], edit)
    ]  # fmt: skip
    record = snapshot(early, "".join(map(json.dumps, messages)).encode())
    assert [(shot.minute, shot.located) for shot in of_kind(record, Shot)] == [(20.5, False), (40.5, True)]
