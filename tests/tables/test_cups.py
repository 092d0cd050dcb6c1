"""Extra time and shoot-outs in results tables."""

import pytest

from tests.tables.samples import events, records
from xgstream import Tracker
from xgstream.errors import InputError, Notice
from xgstream.events import End, Tally


def ends(table, **options):
    return [it for it in events(table, **options) if isinstance(it, End)]


def after_normal_time(table):
    tracker, found = Tracker(), []
    for event in events(table):
        tracker.apply(event)
        if isinstance(event, End):
            found.append(tracker[event.match].state.normal_time_goals)
    return found


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("headings", "longer", "usual"),
    [
        *(("score", f"4-1 {remark}", "2-1") for remark in ("aet", "(a.e.t.)", "n.V.", "ET", "d.t.s.")),
        ("score,status", "4-1,AET", "2-1,FT"),
        ("score,status", "4-1,After extra time", "2-1,Finished"),
        ("score,extra_time", "4-1,yes", "2-1,no"),
        ("score,score.duration", "4-1,EXTRA_TIME", "2-1,REGULAR"),
        ("score,homeScore.normaltime,awayScore.normaltime", "4-1,1,1", "2-1,2,1"),
        ("goals.home,goals.away,score.fulltime.home,score.fulltime.away", "4,1,1,1", "2,1,2,1"),
    ],
)
def test_a_win_in_extra_time_is_a_draw_in_normal_time(headings, longer, usual):
    table = f"home,away,{headings}\nNorth,East,{longer}\nSouth,West,{usual}"
    assert [end.score for end in ends(table)] == [Tally(4, 1), Tally(2, 1)]
    assert after_normal_time(table) == [(1, 1), (2, 1)]


def test_minutes_of_stoppage_time_are_no_extra_time():
    assert after_normal_time("home,away,score,extra_time\nNorth,East,4-1,1\nSouth,West,2-1,5") == [
        (4, 1),
        (2, 1),
    ]


def test_a_second_leg_goes_to_extra_time_from_a_level_aggregate():
    header, second = "round,home,away,score\n", "Final 2nd leg,East,North,3-0 aet"
    assert after_normal_time(f"{header}Final 1st leg,North,East,2-0\n{second}") == [(2, 0), (2, 0)]
    assert after_normal_time(header + second) == [(3, 0)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["7-6,6,5", "3-3,3,2"], [(1, 1), (0, 1)]),
        (["1-1,6,5", "3-3,3,2"], [(1, 1), (3, 3)]),
        (["3-3,3,2"], [(3, 3)]),
        (["1-1,6,5", "4-2,3,1"], [(1, 1), (4, 2)]),
    ],
)
def test_kicks_that_a_source_adds_to_the_goals_are_taken_off(written, meant):
    rows = "".join(f"North {at},East {at},{row}\n" for at, row in enumerate(written))
    assert [end.score for end in ends(f"home,away,score,home_shootout,away_shootout\n{rows}")] == [
        Tally(*it) for it in meant
    ]


def test_a_transfermarkt_tie_that_likely_holds_kicks_is_named():
    table = "round,home_club_name,away_club_name,home_club_goals,away_club_goals\n"
    table += "3. Matchday,North,East,5,4\nFinal,South,West,2,1\n"
    with pytest.warns(Notice, match="check any cup ties"):
        assert len(records(table)) == 2
    with pytest.raises(InputError, match=r"row 4.*shoot-out's kicks.*--skip-bad-rows"):
        records(table + "First Round,North,West,8,7")
    assert len(ends(table + "First Round,North,West,8,7", skip_bad_rows=True)) == 2
