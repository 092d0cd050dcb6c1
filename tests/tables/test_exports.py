"""The common tools' exports, with no options."""

import json
import shlex
from itertools import pairwise

import polars as pl
import pytest
from click.testing import CliRunner

from tests.feeds.checks import goals, of_kind, shots
from tests.feeds.script import LEFT_CORNER_OF_BOX, Act
from tests.tables import exports, flattened, samples
from tests.tables.exports import LOGS, RESULTS, SHOT_MAPS
from xgstream.cli.convert import command as convert
from xgstream.errors import InputError, Notice
from xgstream.events import RedCard, Shot, Tally, XgTotals
from xgstream.feeds import load

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
every_export = pytest.mark.parametrize("export", [*LOGS, *SHOT_MAPS])
MATCH = [
    Act("pass", 1, 0, "home"),
    Act("miss", 1, 3, "home"),
    Act("goal", 1, 46, "away"),
    Act("miss", 2, 45, "away"),
    Act("goal", 2, 60, "home"),
    Act("goal", 2, 92, "home"),
]


def one_match(export, acts):
    [record] = samples.records(exports.as_csv(export, acts))
    return record


def by_name(record, counts):
    """Return Northbridge's count first, as not every export says who is at home."""
    return counts[::-1] if record.match.home == "Eastvale" else counts


@every_export
def test_shots_have_their_team_time_place_and_outcome(export):
    record = one_match(export, MATCH)
    assert (by_name(record, goals(record)), by_name(record, shots(record))) == ((2, 1), (3, 2))
    taken = of_kind(record, Shot)
    assert [(it.period, it.minute) for it in taken] == [(act.period, act.minute + 0.5) for act in MATCH[1:]]
    assert {it.body for it in taken} == {"head"}
    place = (None, None) if export is exports.fbref else pytest.approx(LEFT_CORNER_OF_BOX, abs=0.01)
    assert [(it.x, it.y) for it in taken] == [place] * 5
    assert not record.match.missing


@pytest.mark.parametrize("export", [*LOGS, exports.fotmob, exports.sofascore])
def test_an_own_goal_counts_once_and_a_shoot_out_not_at_all(export):
    kicks = [Act("goal", 5, 121, "home"), Act("goal", 5, 122, "away")]
    record = one_match(export, [*MATCH, Act("own_goal", 3, 99, "home"), Act("miss", 4, 115, "away"), *kicks])
    assert (goals(record), by_name(record, shots(record))) == ((2, 2), (3, 3))


@pytest.mark.parametrize("export", LOGS)
def test_a_log_s_red_card_is_kept(export):
    record = one_match(export, [*MATCH, Act("red", 2, 93, "away")])
    [card] = of_kind(record, RedCard)
    assert by_name(record, (card.team == "home", card.team == "away")) == (False, True)


@every_export
def test_a_frame_reads_as_its_csv_does(export):
    assert samples.events(exports.frame(export, MATCH)) == samples.events(exports.as_csv(export, MATCH))


@pytest.mark.parametrize("export", [exports.statsbombpy, exports.fotmob, exports.sofascore])
def test_json_and_a_nested_polars_frame_read_alike(export, tmp_path):
    (tmp_path / "rows.json").write_bytes(exports.as_json(export, MATCH))
    for source in (tmp_path / "rows.json", pl.read_json(tmp_path / "rows.json")):
        [record] = load(source)
        assert (by_name(record, goals(record)), by_name(record, shots(record))) == ((2, 1), (3, 2))


def test_a_keeper_s_saves_are_not_shots_in_socceraction_s_events():
    record = one_match(exports.socceraction, MATCH)
    assert (by_name(record, goals(record)), by_name(record, shots(record))) == ((2, 1), (3, 2))


def test_fotmob_s_team_colours_are_kept():
    match = one_match(exports.fotmob, MATCH).match
    assert (match.home_colour, match.away_colour) == ("#0000ff", "#ff0000")


@pytest.mark.parametrize("name", RESULTS)
def test_results_have_their_teams_date_and_score(name):
    match, end = samples.events(exports.results(name))
    assert (match.title, match.kickoff[:10], end.score) == ("Town 0 v Town 10", "2026-08-15", Tally(2, 1))
    assert end.xg == (XgTotals(0.97, 0.63) if "0.97" in RESULTS[name][1] else None)


def test_gender_and_country_are_passed_on_but_not_a_venue_s_country():
    women, nations = (samples.events(exports.results(name))[0] for name in ("worldfootballR", "martj42"))
    assert (women.gender, women.country, nations.country) == ("women", "England", None)


@pytest.mark.parametrize(
    "date", ["15 de agosto de 2026", "sam. 15 août 2026", "Sa. 15.08.2026", "15. August 2026", "15 ago 2026"]
)
def test_dates_in_other_languages(date):
    assert samples.events(f"date,home,away,score\n{date},A,B,1-0")[0].kickoff == "2026-08-15"


def test_a_cup_s_legs_shoot_out_and_neutral_final():
    first, _, second, end, final, _ = samples.events(
        "Round,Date,Home,Score,Away,Venue,Match Report,Notes\n"
        "Semi-finals,2026-04-09,Northbridge es,2–1,eng Eastvale,The Bridge,Match Report,Leg 1 of 2\n"
        "Semi-finals,2026-04-17,Eastvale eng,(3) 1–0 (4),es Northbridge,The Vale,Match Report,Leg 2 of 2\n"
        "Final,2026-06-01,Westmoor de,0–2,es Northbridge,The Bowl (Neutral Site),Match Report,\n"
    )
    assert (first.leg, second.title, second.first_leg) == (1, "Eastvale v Northbridge", Tally(1, 2))
    assert (end.score, end.shoot_out) == (Tally(1, 0), Tally(3, 4))
    assert (first.neutral, final.neutral, final.knockout) == (False, True, True)


def test_fbref_s_shots_under_two_rows_of_headings():
    penalty, free_kick = samples.shots(
        ",,,,,,,,,SCA 1,SCA 1,SCA 2,SCA 2\n"
        "Minute,Player,Squad,xG,PSxG,Outcome,Distance,Body Part,Notes,Player,Event,Player,Event\n"
        "45+2,Ada Pell (pen),Northbridge,0.79,0.5,Saved,12,Right Foot,,Cy Tarn,Fouled,,\n"
        "60,Bo Rusk,Eastvale,0.05,,Goal,25,Left Foot,Free kick,Di Vane,Fouled,,\n"
    )
    assert (penalty.player, penalty.situation, penalty.x) == ("Ada Pell", "penalty", 94)
    assert (free_kick.situation, free_kick.goal, free_kick.located) == ("free_kick", True, False)


def test_shots_described_in_another_language():
    read = samples.shots(
        "Equipo;Minuto;Coordenada X;Coordenada Y;Parte del cuerpo;Resultado\n"
        "Norte;10;96,5;33;Pie derecho;Gol\nEste;20;88;25;Cabeza;Parada\n"
        "Este;70;90;40;Pie izquierdo;Tiro fuera",
        pitch=(105, 68),
    )
    assert [(it.body, it.goal) for it in read] == [
        ("right_foot", True),
        ("head", False),
        ("left_foot", False),
    ]


def test_a_phrase_with_a_goal_in_it_is_never_guessed():
    with pytest.raises(InputError, match="row 3, column 'result': 'Goal disallowed'"):
        samples.shots("team,minute,x,y,result\nA,5,90,30,Missed wide left\nB,9,95,30,Goal disallowed")


def test_an_upright_pitch_is_turned():
    places = [(51, 85), (35, 92), (44, 102), (28, 96), (50, 105), (22, 108)]
    with pytest.warns(Notice, match="across the pitch"):
        [record] = samples.records("x,y,goal\n" + "\n".join(f"{x},{y},0" for x, y in places))
    assert of_kind(record, Shot)[-1].x == 94


def test_goals_beyond_a_stated_score_do_not_hide_it():
    rows = "".join(f"\nA,B,A,{minute},96,33,yes,1,1" for minute in (10, 20))
    assert samples.events(f"home,away,team,minute,x,y,goal,home_score,away_score{rows}", pitch=(105, 68))[
        -1
    ].score == Tally(1, 1)


def test_shots_without_minutes_are_too_far_apart_to_be_rebounds():
    minutes = [it.minute for it in samples.shots("x,y,goal" + "\n95,30,0" * 300, pitch=(105, 68))[:250]]
    assert min(later - earlier for earlier, later in pairwise(minutes)) > 1 / 3


def test_one_message_gives_a_whole_command_that_works(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(
        "Day played,Who,When,Along,Across,Went in\n01/02/2026,Ab,5,90,45,no\n01/02/2026,Cd,9,85,40,yes"
    )
    with pytest.raises(InputError) as refusal:
        load(path)
    result = CliRunner().invoke(convert, shlex.split(str(refusal.value).partition("xgstream convert ")[2]))
    taken = [json.loads(line) for line in result.stdout.splitlines() if '"shot"' in line]
    assert [(shot["minute"], shot["goal"]) for shot in taken] == [(5, False), (9, True)]


def test_a_bad_row_is_named_and_can_be_left_out():
    table = samples.RESULTS.replace(",0,0,", ",nil,0,")
    with pytest.raises(InputError, match=r"row 3, column 'Home Goals'.*--skip-bad-rows"):
        samples.records(table)
    with pytest.warns(Notice, match="left out sheet.csv, row 3"):
        assert len(samples.records(table, skip_bad_rows=True)) == 2


@pytest.mark.parametrize("flatten", [*flattened.LOGS, *flattened.SHOT_MAPS])
def test_a_real_feed_agrees_with_its_flattened_table(flatten):
    def by_team(record):
        taken = sorted(of_kind(record, Shot), key=lambda shot: shot.id)
        facts = [(it.id, it.period, it.goal, it.body, it.team == taken[0].team) for it in taken]
        return sorted(goals(record)), len(of_kind(record, RedCard)), facts, [(it.x, it.y) for it in taken]

    table, paths = flatten()
    [flat], [whole] = samples.records(table.to_csv()), load(*paths)
    (score, cards, facts, places), expected = by_team(flat), by_team(whole)
    assert (score, facts) == (expected[0], expected[2])
    assert cards == (expected[1] if flatten in flattened.LOGS else 0)
    # kloppy draws its own pitch, which moves long shots a little.
    assert places == [pytest.approx(it, abs=2 if flatten is flattened.kloppy else 0.01) for it in expected[3]]


def test_a_log_s_key_passes_name_the_assisters():
    table, paths = flattened.statsbombpy()
    flat, whole = ([it.assister for it in of_kind(*load(source), Shot)] for source in (table, paths))
    assert flat == whole
    assert "Luka Modrić" in flat
