"""Columns and cells that look like something else, in made-up rows."""

import shlex

import pytest

from tests.tables.samples import events, goals, records, shots
from xgstream.errors import InputError, Notice
from xgstream.events import RedCard, Tally

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
METRES = {"pitch": (105, 68)}


@pytest.mark.parametrize(
    ("when", "kickoff"),
    [
        ("2026-06-11,20:00 UTC-6", "2026-06-12T02:00:00Z"),
        ("2026-06-11,8:00 pm GMT+5:30", "2026-06-11T14:30:00Z"),
        ("2026-06-11,20:00:00+02:00", "2026-06-11T18:00:00Z"),
        ("11 June 2026 20:00 UTC-6,", "2026-06-12T02:00:00Z"),
        ("2026-06-11,20:00-22:00", "2026-06-11T20:00:00Z"),
    ],
)
def test_a_kickoff_keeps_its_offset(when, kickoff):
    assert events(f"date,time,home,away\n{when},Northbridge,Eastvale")[0].kickoff == kickoff


@pytest.mark.parametrize(
    "header",
    [
        "clubA,clubB,goalsA,goalsB",
        "equipo_a,equipo_b,goles_a,goles_b",
        "Heimverein,Gastverein,Heimtore,Gasttore",
    ],
)
def test_the_first_of_two_sides_is_at_home(header):
    match, end = events(f"{header}\nNorthbridge,Eastvale,2,1")
    assert (match.home, match.away, end.score) == ("Northbridge", "Eastvale", Tally(2, 1))


def test_a_shoot_out_on_neutral_ground():
    header = "home,away,score,home_penalty_goals,away_penalty_goals,locality"
    match, end = events(f"{header}\nNorthbridge,Eastvale,0-0,4,2,Neutral")
    assert match.neutral
    assert end.shoot_out == Tally(4, 2)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1.800,950", (1800, 950)),
        ("1 800,2\u202f050", (1800, 2050)),
        ("1.800.000,950.000.000", (1_800_000, 950_000_000)),
        ("５５．５％,４４．５％", (55.5, 44.5)),
        ("1.800,2.350", (1.8, 2.35)),
        ("1.800,120.5", (1.8, 120.5)),
    ],
)
def test_statistics_with_their_thousands_parted(cells, values):
    _, end = events(f"home,away,score,home_runs,away_runs\nNorthbridge,Eastvale,1-0,{cells}")
    assert (end.statistics.home["runs"], end.statistics.away["runs"]) == values


def test_a_row_of_data_is_not_taken_for_the_header():
    with pytest.raises(InputError, match="row 1 holds data"):
        records("1;NOR;EAS;4;1;7\n2;WES;NOR;0;0;7")
    with pytest.raises(InputError, match="home=Thuis"):
        records("Thuis,Uit,1,X,2\nNorth,East,2.1,3.2,3.6\nEast,North,2.1,3.2,3.6")


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ("Thuis,Uit,bild1,bild2\nNorth,East,https://a.test/n,https://a.test/e", "home=Thuis,away=Uit"),
        ("melhor_jogador,pais,data\nAna Lima,Brasil,2026-06-11", "home=HEADING,away=HEADING"),
        ("team,goal,wait\nNorth,1,12.5\nEast,0,3.5", "x=HEADING,y=HEADING"),
        ("home,away,event,minute,half,note\nNorth,East,Goal,9,1,NA", "team=HEADING"),
    ],
)
def test_advice_names_no_column_that_holds_something_else(table, advice):
    with pytest.raises(InputError, match=advice):
        records(table)


def test_flags_are_not_offered_as_minutes():
    with pytest.warns(Notice) as notes:
        records("x,y,goal,big\n" + "90,30,0,0\n95,35,1,1\n" * 3, **METRES)
    assert not any("minute=" in str(note.message) for note in notes)


def test_a_note_quotes_the_heading_it_offers():
    with pytest.warns(Notice, match="has no dates") as notes:
        records("home,away,Played on\nNorthbridge,Eastvale,2026-06-11")
    assert shlex.split(str(notes[0].message).partition("Try ")[2]) == ["--columns", "date=Played on"]


@pytest.mark.parametrize(
    ("times", "minutes"),
    [
        (("02:30", "09:12", "21:45"), [2.5, 9.2, 21.75]),
        (("12:30", "15:00", "20:45"), None),
        (("19:03", "19:48", "20:41"), None),
    ],
    ids=["match clock", "kick-offs", "times of day"],
)
def test_a_match_clock_that_stays_under_24_minutes(times, minutes):
    rows = (f"{team},{time},90,30,0" for team, time in zip(("home", "away", "home"), times, strict=True))
    match, *taken, _ = events("\n".join(["team,time,x,y,goal", *rows]), **METRES)
    assert ("minutes" in match.missing) if minutes is None else [it.minute for it in taken] == minutes


def test_stoppage_time_before_extra_time_stays_in_its_period():
    rows = (
        f"{('North', 'East')[n % 2]},{it},100,40,Off T" for n, it in enumerate((80, 93, 91, 107, 106, 118))
    )
    taken = shots("\n".join(["team,minute,x,y,outcome", *rows]))
    assert [(it.period, int(it.minute)) for it in taken] == [
        (2, 80),
        (2, 93),
        (3, 91),
        (3, 107),
        (4, 106),
        (4, 118),
    ]


def test_a_second_clock_is_no_team_and_a_score_no_outcome():
    table = "team,minute,time2,result,x,y,type\nNorth,5,301.5,1x0,90,30,goal\nEast,9,542.1,1x0,88,30,shot"
    assert [it.goal for it in shots(table, **METRES)] == [True, False]


def test_flags_that_start_with_is():
    [shot] = shots("x,y,goal,is_volley,is_free_kick\n85,30,0,1,1", **METRES)
    assert (shot.technique, shot.situation) == ("volley", "free_kick")


def test_rows_flagged_as_no_shot_are_passed_over():
    rows = "home,5,90,30,1,0,0\naway,9,60,10,0,0,0\naway,20,92,30,1,1,0\nhome,30,,,0,0,1"
    read = events(f"team,minute,x,y,is_shot,goal,red_card\n{rows}", **METRES)
    assert [it.minute for it in read[1:-1]] == [5, 20, 30]


def test_a_detail_says_what_kind_of_goal():
    rows = "home,5,Goal,Normal Goal\naway,9,Goal,Missed Penalty\nhome,20,Goal,Penalty\naway,30,Card,Red Card"
    read = events(f"team,minute,type,detail\n{rows}")
    assert goals(read) == (2, 0)
    assert [it.situation for it in read[2:4]] == ["penalty", "penalty"]
    assert isinstance(read[4], RedCard)


def test_a_log_timed_in_seconds_needs_no_positions():
    taken = shots("team,event,match_time_seconds\nhome,goal,90\naway,shot,600")
    assert [it.minute for it in taken] == [1.5, 10]


def test_a_possession_ends_in_its_shot():
    table = "team_shortname,x_start,y_start,x_end,y_end,goal\nNorth,5,20,40.5,2,1"
    [shot] = shots(table, origin="centre", **METRES)
    assert (shot.x, shot.y) == (93, 36)
