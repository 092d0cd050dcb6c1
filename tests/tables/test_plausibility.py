"""Tables that could be read as something they do not say, in made-up rows."""

import pytest

from tests.tables.samples import events, goals, records, shots
from xgstream.errors import InputError, Notice
from xgstream.events import OwnGoal

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
METRES = {"pitch": (105, 68)}


def test_a_log_s_events_may_be_named_in_phrases():
    plays = "Goal - Header", "goal---free-kick", "Goal (penalty)", "shot-hit-woodwork", "Shot wide left"
    others = "Goal kick", "Blocked pass", "Goal disallowed", "High claim"
    rows = (f"home,{minute},95,30,{name}" for minute, name in enumerate([*plays, *others]))
    table = "\n".join(["team,minute,x,y,event", *rows])
    assert [it.goal for it in shots(table, **METRES)] == [True, True, True, False, False]
    assert "outcomes" not in records(table, **METRES)[0].match.missing


def test_a_phrase_may_hold_no_goal_or_an_own_goal():
    table = "team,minute,x,y,outcome\nhome,5,95,30,no-goal (header)\naway,9,95,30,Own goal (header)"
    _, miss, own_goal, _ = events(table, **METRES)
    assert (miss.goal, type(own_goal)) == (False, OwnGoal)


def test_a_goal_s_type_marks_penalties_and_own_goals():
    table = "team,minute,x,y,goal,goal_type\nhome,10,93,33,1,penalty\naway,20,100,33,1,own goal"
    _, penalty, own_goal, _ = events(table, **METRES)
    assert (penalty.situation, type(own_goal)) == ("penalty", OwnGoal)


def test_shots_at_both_ends_with_no_minutes_go_to_the_nearer_goal():
    table = "x,y,goal\n10,30,0\n12,30,0\n9,30,0\n35,30,0\n95,30,1\n92,30,0"
    assert [it.x for it in shots(table, direction="both", **METRES)] == [95, 93, 96, 70, 95, 92]


def test_a_good_chance_is_never_from_the_scorer_s_own_end():
    table = "team,minute,x,y,goal,xg\nhome,47,99,34,1,0.5\nhome,55,9,30,0,0.05\nhome,65,12,37,0,0.05"
    assert [it.x for it in shots(table, direction="both", **METRES)] == [99, 96, 93]
    with pytest.raises(InputError, match=r"row 2.*puts a goal at the scorer's own end"):
        records(table, direction="left", **METRES)
    assert goals(events(table.replace("0.5", "0.01"), direction="left", **METRES)) == (1, 0)


def test_penalties_far_from_the_spot_cast_doubt_on_the_pitch():
    with pytest.warns(Notice, match="row 2: has no penalty on the spot"):
        records("team,minute,x,y,goal,penalty\nhome,10,82,34,1,1\naway,20,90,30,0,0", **METRES)


def test_a_clock_with_hours_is_not_a_time_of_day():
    table = "team,time,x,y,goal\nhome,00:05:30,95,30,0\naway,1:10:00,92,30,1"
    assert [it.minute for it in shots(table, **METRES)] == [5.5, 70]
    assert "minutes" in records(table.replace("00:05:30", "1:10:00"), **METRES)[0].match.missing
