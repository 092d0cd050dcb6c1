"""Tables that could be read as something they do not say, in made-up rows."""

import pytest

from tests.tables.samples import events, goals, records, shots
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


def test_no_goal_in_a_phrase_is_no_goal():
    table = "team,minute,x,y,outcome\nhome,5,95,30,no-goal (header)\naway,9,95,30,Own goal (header)"
    assert goals(events(table, skip_bad_rows=True, **METRES)) == (0, 0)


def test_a_goal_s_type_marks_penalties_and_own_goals():
    table = "team,minute,x,y,goal,goal_type\nhome,10,93,33,1,penalty\naway,20,100,33,1,own goal"
    _, penalty, own_goal, _ = events(table, **METRES)
    assert (penalty.situation, type(own_goal)) == ("penalty", OwnGoal)
