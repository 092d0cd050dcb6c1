import io

import msgspec
import pandas as pd
import polars as pl
import pytest

from tests.tables.samples import SHOTS, events, goals, records, shots, understat
from xgstream.errors import InputError, Notice
from xgstream.events import OwnGoal, RedCard, Tally


def test_understats_fields():
    match, shot, own_goal, end = events(
        understat(
            {"lastAction": None, "shotType": "Head", "situation": "FromCorner", "Y": 0.211},
            {"result": "OwnGoal", "h_a": "a", "X": 0.02, "minute": 30},
        )
    )
    assert (match.match, match.season, match.source, match.competition) == ("7", "2026", "understat", None)
    assert (shot.id, shot.x, shot.y, shot.body, shot.situation) == ("100", 94, 13.84, "head", "corner")
    assert (shot.assist, shot.assisted, shot.provider_xg) == ("none", False, 0.1)
    assert (type(own_goal), own_goal.team, end.score) == (OwnGoal, "home", Tally(1, 0))


def test_the_second_half_starts_where_understats_clock_falls_back():
    read = shots(understat(*({"minute": minute} for minute in (44, 45, 47, 46, 80, 78))))
    expected = [(1, 44.5), (1, 45.5), (1, 47.5), (2, 46.5), (2, 78.5), (2, 80.5)]
    assert [(shot.period, shot.minute) for shot in read] == expected


def test_a_file_cut_short_gives_the_same_earlier_shots():
    rows = [{"minute": minute, "h_a": "ha"[minute % 2]} for minute in (3, 20, 44, 50, 71, 93)]
    for kept in range(1, len(rows)):
        assert shots(understat(*rows[:kept])) == shots(understat(*rows))[:kept]


def test_one_players_shots_are_not_whole_matches():
    with pytest.warns(Notice, match="no opponent's shots"):
        read = records(understat({"match_id": 1}, {"match_id": 2, "a_team": "Westmoor"}))
    assert [record.match.missing for record in read] == [("opponent",)] * 2


def test_overlapping_exports_count_a_shot_once():
    assert len(shots(understat({"id": 1}, {"id": 2}, {"id": 1}))) == 2
    with pytest.raises(InputError, match="row 3, column 'id'"):
        events(understat({"id": 1}, {"id": 1, "minute": 60}))


def test_soccerdatas_frame_with_its_index():
    frame = pd.DataFrame(
        {
            "league": "Demo", "season": "2627", "game": "2026-08-15 North-bridge-Eastvale",
            "team": ["Eastvale", "North-bridge"], "player": ["Eastvale 9", "Northbridge 9"], "game_id": 7,
            "date": pd.Timestamp("2026-08-15 14:00"), "shot_id": [2, 1], "xg": [0.76, 0.1],
            "location_x": [0.885, 0.9], "location_y": 0.5, "minute": [50, 10],
            "body_part": ["Left Foot", None], "situation": [None, "Open Play"],
            "result": ["Goal", "Missed Shot"],
        }
    ).convert_dtypes()  # fmt: skip
    match, header, penalty, _ = events(frame.set_index(["league", "season", "game", "team", "player"]))
    assert (match.title, match.kickoff) == ("North-bridge v Eastvale", "2026-08-15T14:00:00Z")
    assert (header.body, penalty.situation, penalty.team, penalty.x) == ("head", "penalty", "away", 94)


def test_spadl_actions():
    columns = "action_id period_id time_seconds team_id start_x start_y type_id result_id bodypart_id"
    actions = [
        (0, 1, 0, 20, 52, 34, 0, 1, 0),  # a pass
        (1, 1, 2820, 20, 90, 20, 11, 1, 1),  # a headed goal for the team that plays left to right
        (2, 2, 60, 10, 11, 30, 12, 0, 5),  # a missed penalty at the other end
        (3, 2, 600, 10, 100, 30, 19, 3, 0),  # an own goal
        (4, 2, 900, 10, 50, 30, 8, 5, 0),  # a red card
    ]
    read = events(pd.DataFrame(actions, columns=columns.split()).assign(game_id=7))
    match, header, penalty, _, card, _ = read
    assert (match.title, match.neutral, goals(read)) == ("20 v 10", False, (2, 0))
    assert (header.period, header.minute, header.body, header.y) == (1, 47, "head", 20)
    assert (penalty.minute, penalty.situation, penalty.x, penalty.y) == (46, "penalty", 94, 38)
    assert (type(card), card.team, card.minute) == (RedCard, "away", 60)


def test_a_table_of_our_own_events_reads_back():
    original = events(SHOTS)
    frame = pl.read_ndjson(io.BytesIO(msgspec.json.Encoder().encode_lines(original)))
    assert events(frame) == events(frame.write_csv()) == original


@pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
def test_365scores_positions_are_side_and_line():
    read = shots(
        "key,competitorNum,time,line,side,type,subType,xg,bodyPart,y,id,shot_outcome,x\n"
        "11,1,8',78.9,83,0,4,0.03,Cabeza,38.4,3,Bloqueado,86\n"
        "12,2,45 + 2',50,88.5,0,9,0.79,Pie derecho,52,3,Gol,100"
    )
    assert [(it.team, it.period, it.x, it.goal) for it in read] == [
        ("home", 1, 88.5, False),
        ("away", 1, 94, True),
    ]
    assert (read[0].body, read[1].situation) == ("head", "penalty")


@pytest.mark.parametrize("places", [("0.23,0.5", "0.34,0.211"), ("88.5,50", "83,78.9")], ids=["old", "new"])
def test_espns_plays_in_either_frame(places):
    read = shots(
        "type,team,minute,text,fieldPositionX,fieldPositionY\n"
        "penalty---scored,home,5',North 9 right footed shot,{}\n"
        "shot-off-target,away,9',East 9 header,{}".format(*places)
    )
    assert [(it.x, it.y, it.body) for it in read] == [(94, 34, "right_foot"), (88.5, 54.16, "head")]
