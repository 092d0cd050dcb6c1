"""Which rows of a provider's log are shots, goals and red cards, in made-up rows."""

import pandas as pd
import pytest

from tests.tables.samples import events, records, shots
from xgstream.errors import Notice
from xgstream.events import RedCard

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")


def wyscout_log(*rows):
    """Each row is a sub-event, its team, its tags and its x."""
    return pd.DataFrame(
        {
            "matchPeriod": "1H", "eventSec": 60.0 * at, "subEventName": kind, "teamId": team,
            "tags": [{"id": tag} for tag in tags], "positions": [{"y": 50, "x": x}],
        }
        for at, (kind, team, tags, x) in enumerate(rows)
    )  # fmt: skip


@pytest.mark.parametrize(("kind", "situation"), [("Corner", "corner"), ("Free kick cross", "set_piece")])
def test_a_restart_that_goes_straight_in_is_a_goal_in_wyscout_s_log(kind, situation):
    read = shots(wyscout_log((kind, 1, [], 99), (kind, 1, [101], 99), ("Shot", 2, [], 88)))
    assert [(it.goal, it.situation) for it in read] == [(True, situation), (False, None)]


def test_one_misplaced_shot_does_not_put_a_provider_s_direction_in_doubt():
    rows = [("Shot", 1 + at % 2, [], 84 + at) for at in range(11)]
    assert sum(it.x > 80 for it in shots(wyscout_log(*rows, ("Shot", 1, [], 12)))) == 11


def test_kloppy_s_frame_of_wyscout_repeats_a_card_on_its_foul_and_lacks_own_goals():
    header = (
        "event_type,period_id,timestamp,team_id,coordinates_x,coordinates_y,result,goalkeeper_type,card_type"
    )
    rows = (
        "SHOT,1,0 days 00:05:00,1,0.9,0.5,SAVED,,", "GOALKEEPER,1,0 days 00:05:01,2,0,0.5,,REFLEX,",
        "FOUL_COMMITTED,1,0 days 00:09:00,2,0.3,0.5,,,RED", "CARD,1,0 days 00:09:00,2,,,,,RED",
    )  # fmt: skip
    with pytest.warns(Notice, match="has no own goals"):
        [record] = records("\n".join([header, *rows]))
    assert sum(isinstance(it, RedCard) for it in record.events()) == 1


def test_a_keeper_s_save_does_not_make_mplsoccer_s_frame_sofascore_s():
    header = "type_name,team_name,minute,x,y,outcome_name,sub_type_name,body_part_name,shot_statsbomb_xg"
    rows = "Shot,North,5,102,18,Saved,Open Play,Head,0.03\nGoal Keeper,East,5,2,40,Success,Save,,"
    match, shot, _ = events(f"{header}\n{rows}")
    assert (match.source, shot.x, shot.y) == ("statsbomb", 88.5, 54.16)


def test_a_log_that_would_mark_a_penalty_has_none_unmarked():
    [from_the_spot] = shots(wyscout_log(("Shot", 1, [402], 90), ("Simple pass", 2, [], 50)))
    assert (from_the_spot.x, from_the_spot.y, from_the_spot.situation) == (94, 34, None)


def test_opta_s_log_may_have_a_column_of_red_cards():
    rows = "13,1,5,A,90,50,\n17,1,9,B,,,yes\n17,1,12,A,,,\n16,1,15,B,90,50,"
    read = events(f"typeId,periodId,timeMin,contestantId,x,y,red_card\n{rows}")
    assert [it.team for it in read if isinstance(it, RedCard)] == ["away"]
