"""Results with a row for each team, in made-up rows."""

import pytest

from tests.tables.samples import records
from xgstream.errors import InputError, Notice
from xgstream.events import Tally, XgTotals

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
PAIRS = "match_id,team,home_away,{}\n1,North,home,2\n2,North,away,3\n1,East,away,1\n2,West,home,0"
HISTORIES = """\
title,h_a,xG,xGA,scored,missed,result,date
North,h,1.4,0.7,2,1,w,2026-08-15 14:00:00
West,a,0.2,0.9,1,2,l,2026-08-15 14:00:00
East,a,0.7,1.4,1,2,l,2026-08-15 14:00:00
South,h,0.9,0.2,2,1,w,2026-08-15 14:00:00
"""


def results(table, **options):
    return {record.match.title: record.events()[-1].score for record in records(table, **options)}


@pytest.mark.parametrize("heading", ["goals", "score", "goals_for"])
def test_rows_are_paired_by_their_match(heading):
    assert results(PAIRS.format(heading)) == {"North v East": Tally(2, 1), "West v North": Tally(0, 3)}


def test_paired_goals_under_an_unknown_heading_are_asked_for():
    with pytest.raises(InputError, match=r"--columns goals_for=Mal$"):
        records(PAIRS.format("Mal"))


def test_a_row_with_no_twin_is_named():
    table = PAIRS.format("goals") + "\n3,South,home,1"
    with pytest.raises(InputError, match=r"row 6.*needs one other row"):
        records(table)
    assert len(records(table, skip_bad_rows=True)) == 2


def test_understats_histories_are_paired_by_date_and_xg():
    assert results(HISTORIES) == {"North v East": Tally(2, 1), "South v West": Tally(2, 1)}
    assert records(HISTORIES)[0].events()[-1].xg == XgTotals(1.4, 0.7)
    with pytest.raises(InputError, match="does not name the opponents"):
        records("h_a,xG,xGA,scored,missed,date\nh,1.4,0.7,2,1,2026-08-15")


def test_a_sheet_with_no_home_side_is_neutral():
    with pytest.warns(Notice, match="the team's own goals first"):
        [record] = records("rival,cancha,resultado\nEast,The Park,2-1")
    assert (record.match.title, record.match.neutral) == ("East v sheet", True)
    assert record.events()[-1].score == Tally(1, 2)
