import random

import pytest

from tests.tables.samples import SHOTS, events, goals, records, shots
from xgstream.errors import InputError, Notice
from xgstream.events import End, RedCard, Shot

METRES = {"pitch": (105, 68)}


def log(*rows, header="team,minute,x,y,goal"):
    return "\n".join([header, *rows])


def test_a_logged_match_is_read_in_full():
    match, first, *_, end = events(SHOTS)
    assert (match.title, match.kickoff, match.neutral) == ("Northbridge v Eastvale", "2026-08-15", False)
    assert first == Shot(
        match=match.match, id="s1", period=1, minute=3, team="home", player="Northbridge 9", x=97.5, y=36.5,
        goal=False, body="head", situation="corner",
    )  # fmt: skip
    assert end == End(match=match.match)
    assert [(shot.period, shot.minute) for shot in shots(SHOTS)[2:]] == [(1, 47), (2, 46), (2, 91)]


@pytest.mark.parametrize("skipped_columns", [0, 3])
def test_the_order_of_rows_does_not_matter(skipped_columns):
    header, *rows = (line.split(",", skipped_columns)[-1] for line in SHOTS.splitlines())
    shuffled = random.Random(1).sample(rows, len(rows))
    assert events(log(*shuffled, header=header)) == events(log(*rows, header=header))


def test_without_a_home_side_the_venue_is_neutral_and_the_user_is_told():
    with pytest.warns(Notice, match="who is at home"):
        (record,) = records(log("Northbridge,5,94,34,1", "Eastvale,9,90,30,0"), **METRES)
    assert record.match.neutral
    assert (record.match.title, goals(record.events())) == ("Eastvale v Northbridge", (0, 1))


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("match,team", "North-bridge v Eastvale,North-bridge", "North-bridge v Eastvale,Eastvale"),
        ("game,team", "North-bridge-Eastvale,North-bridge", "North-bridge-Eastvale,Eastvale"),
        ("team,H/A", "North-bridge,H", "Eastvale,A"),
        ("team,is_home", "North-bridge,TRUE", "Eastvale,FALSE"),
        ("team,opponent,venue", "North-bridge,Eastvale,Home", "Eastvale,North-bridge,Away"),
        ("home,away,team", "North-bridge,Eastvale,home", "North-bridge,Eastvale,away"),
        ("match,home,away,side", "1,North-bridge,Eastvale,NORTH-BRIDGE FC", "1,,,eastvale"),
    ],
)
def test_the_ways_to_say_who_is_at_home(header, first, second):
    sheet = log(f"{second},5,94,34,0", f"{first},9,94,34,1", header=f"{header},minute,x,y,goal")
    read = events(sheet, **METRES)
    assert (read[0].title, read[0].neutral, goals(read)) == ("North-bridge v Eastvale", False, (1, 0))


def test_a_mistyped_team_is_refused():
    with pytest.raises(InputError, match=r"row 4: a match needs two teams.*Eastval'"):
        events(log("Northbridge,5,94,34,0", "Eastvale,6,94,34,0", "Eastval,7,94,34,0"), **METRES)


@pytest.mark.parametrize(
    ("yes", "no"),
    [("1", "0"), ("1.0", "0.0"), ("TRUE", "FALSE"), ("Y", "N"), ("x", ""), ("Goal!", "Saved"), ("✓", "-")],
)
def test_spellings_of_a_goal(yes, no):
    assert goals(events(log(f"home,5,94,34,{yes}", f"away,6,94,34,{no}"), **METRES)) == (1, 0)


@pytest.mark.parametrize("cell", ["maybe", "", "2"])
def test_an_unclear_goal_cell_is_refused(cell):
    with pytest.raises(InputError, match="row 3, column 'goal'"):
        events(log("home,5,94,34,no", f"away,6,94,34,{cell}"), **METRES)


@pytest.mark.parametrize(
    ("cell", "period", "minute"),
    [
        ("23'", 1, 23),
        ("67:30", 2, 67.5),
        ("45 + 2’", 1, 47),
        ("93", 2, 93),
        ("105+1", 3, 106),
        ("118", 4, 118),
    ],
)
def test_spellings_of_a_minute(cell, period, minute):
    (shot,) = shots(log(f"home,{cell},94,34,0"), **METRES)
    assert (shot.period, shot.minute) == (period, minute)


def test_minute_45_comes_before_its_stoppage_time():
    read = shots(log("home,46,94,34,0", "home,45+1,94,34,0", "home,45,94,34,0"), **METRES)
    assert [(shot.period, shot.minute) for shot in read] == [(1, 45), (1, 46), (2, 46)]


def test_a_clock_that_restarts_each_half_and_a_shoot_out():
    sheet = log(
        "1st,home,47,94,34,0", "2nd,home,2,94,34,1", "pens,away,1,94,34,1", header="half,team,min,x,y,goal"
    )
    assert [(shot.period, shot.minute) for shot in shots(sheet, **METRES)] == [(1, 47), (2, 47), (5, 1)]
    assert goals(events(sheet, **METRES)) == (1, 0)


@pytest.mark.parametrize(
    ("row", "score"),
    [
        ("home,9,,,own goal for", (1, 0)),
        ("home,9,,,own goal against", (0, 1)),
        ("home,9,,,OG", (1, 0)),
        ("home,9,4,30,own goal", (0, 1)),
        ("home,9,101,30,own goal", (1, 0)),
    ],
)
def test_an_own_goal_counts_once_and_is_no_shot(row, score):
    sheet = log("home,5,94,34,no", row)
    assert (goals(events(sheet, **METRES)), len(shots(sheet, **METRES))) == (score, 1)


def test_a_match_log_keeps_shots_goals_and_red_cards():
    sheet = log(
        "Shot,home,5,90,30,", "Corner,home,6,,,", "Yellow card,away,7,,,", "Penalty,away,8,94,34,scored",
        "Goal,home,9,,,", "Second yellow,away,60,,,", header="event,team,minute,x,y,outcome",
    )  # fmt: skip
    _, miss, penalty, goal, card, _ = events(sheet, **METRES)
    assert (miss.goal, penalty.goal, penalty.situation, goal.goal) == (False, True, "penalty", True)
    assert (goal.located, type(card), card.team) == (False, RedCard, "away")


def test_other_headings_and_the_users_own_columns():
    sheet = log(
        "home,5,94,34,ja,2,volley", "away,6,90,30,nein,,", header="Wer,Wann,Lang,Quer,Tor,Wind,technique"
    )
    columns = {"team": "Wer", "minute": "Wann", "x": "Lang", "y": "Quer", "goal": "Tor"}
    first, second = shots(sheet, columns=columns, extra=("Wind",), **METRES)
    assert (first.goal, first.extra, first.technique, second.extra) == (True, {"Wind": 2}, "volley", None)
    with pytest.raises(InputError, match="--columns"):
        events(sheet)
    with pytest.raises(InputError, match="Did you mean minute"):
        events(sheet, columns={"minutes": "Wann"})


def test_a_running_score_is_not_taken_for_the_final_one():
    sheet = log(
        "home,5,94,34,0,0,0", "home,9,94,34,1,0,0", header="team,minute,x,y,goal,home_score,away_score"
    )
    assert events(sheet, **METRES)[-1].score is None


@pytest.mark.parametrize(
    ("position", "options"),
    [
        ("88.5,13.84", {"pitch": (105, 68)}),
        ("102,62", {"pitch": (120, 80), "origin": "top-left"}),
        ("83,21.1", {"pitch": (100, 100)}),
        ("36,-20.16", {"pitch": (105, 68), "origin": "centre"}),
        ("16.5,54.16", {"pitch": (105, 68), "direction": "left"}),
        ("16.5,54.16", {"pitch": (105, 68), "direction": "both"}),
        ("177,27.68", {"pitch": (210, 136)}),
    ],
)
def test_the_corner_of_the_box_on_the_shooters_right(position, options):
    (shot,) = shots(log(f"home,5,{position},0"), **options)
    assert (shot.x, shot.y) == (88.5, 13.84)


def test_teams_may_change_ends_and_shoot_from_their_own_half():
    sheet = log("home,5,94,34,0", "home,6,90,34,0", "home,7,50,34,0", "away,8,11,34,0", "home,50,11,34,0")
    assert [shot.x for shot in shots(sheet, direction="both", **METRES)] == [94, 90, 50, 94, 94]
    with pytest.raises(InputError, match="--direction"):
        events(sheet, **METRES)


@pytest.mark.parametrize("pitch", [(105, 68), (100, 100), (120, 80), (1, 1)])
def test_an_evident_pitch_is_named(pitch):
    chance = random.Random(2)
    spots = [(chance.uniform(0.72, 0.98) * pitch[0], chance.uniform(0.3, 0.7) * pitch[1]) for _ in range(25)]
    with pytest.warns(Notice, match=f"--pitch {pitch[0]}x{pitch[1]}"):
        records(log(*(f"home,5,{x},{y},0" for x, y in spots)))


@pytest.mark.parametrize(
    "positions", [["90,45"], ["640,210", "700,260"], ["40,-3", "45,6"], ["34,94", "30,90"]]
)
def test_a_pitch_that_cannot_be_told_is_asked_for(positions):
    with pytest.raises(InputError, match="--pitch"):
        events(log(*(f"home,5,{position},0" for position in positions)))
