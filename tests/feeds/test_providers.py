"""What is particular to Opta, WhoScored, StatsBomb, openfootball and kloppy."""

import json
import tarfile
from importlib.resources import files

import pytest

from tests.feeds import made_up
from tests.feeds.checks import goals, of_kind, shots, snapshot
from tests.feeds.script import Act
from tests.real_data import real, unpacked
from xgstream.events import Clock, End, OwnGoal, Shot, Tally
from xgstream.feeds import load

KLOPPY = files("kloppy") / "tests/files"


def ma3(acts=(), details=None, info=None, events=()):
    feed = json.loads(*made_up.ma3(list(acts), False))
    feed["matchInfo"] |= info or {}
    feed["liveData"]["matchDetails"] |= details or {}
    feed["liveData"]["event"] += [
        {"id": 900 + at, "contestantId": "11", **it} for at, it in enumerate(events)
    ]
    return feed


def test_opta_s_clock_has_the_stated_score_and_the_added_time():
    board = {"typeId": 70, "periodId": 2, "timeMin": 90, "qualifier": [{"qualifierId": 277, "value": "7"}]}
    latest = {"typeId": 1, "periodId": 2, "timeMin": 92, "timeSec": 30}
    stated = {"scores": {"total": {"home": 1, "away": 2}}}
    clock = snapshot(ma3([Act("goal", 2, 60, "home")], stated, events=[board, latest])).events()[-1]
    assert (type(clock), clock.minute, clock.added, clock.score) == (Clock, 92.5, 7, Tally(1, 2))


@pytest.mark.parametrize(("x", "kind", "score"), [(90, Shot, (1, 0)), (3, OwnGoal, (0, 1))])
def test_opta_s_provisional_goal_counts_for_the_right_side(x, kind, score):
    record = snapshot(ma3(events=[{"typeId": 38, "periodId": 2, "timeMin": 87, "x": x, "y": 50}]))
    assert (len(of_kind(record, kind)), goals(record)) == (1, score)


@pytest.mark.parametrize("status", ["Fixture", "Postponed", "Awarded", "Cancelled"])
def test_opta_s_unplayed_matches_are_not_in_play(status):
    feed = ma3(details={"matchStatus": status})
    del feed["liveData"]["event"]
    record = snapshot(feed)
    endings = [(type(end), end.awarded, end.abandoned) for end in record.events()]
    assert endings == {"Awarded": [(End, True, False)], "Cancelled": [(End, False, True)]}.get(status, [])
    assert record.match.postponed == (status == "Postponed")


def test_opta_s_cup_ties():
    cup = {"competition": {"name": "Demo Cup"}}
    final = snapshot(ma3(info=cup | {"stage": {"name": "Final"}})).match
    scores = {"total": {"home": 1, "away": 0}, "aggregate": {"home": 2, "away": 3}}
    second = snapshot(
        ma3(details={"leg": 2, "scores": scores}, info=cup | {"stage": {"name": "Final"}})
    ).match
    assert (final.knockout, final.neutral) == (True, True)
    assert (second.knockout, second.neutral, second.first_leg) == (True, False, Tally(1, 3))


def test_ma3_reads_alike_as_xml_and_as_json():
    [xml], [as_json] = (load(KLOPPY / f"statsperform_event_ma3.{form}") for form in ("xml", "json"))
    assert (xml.match, xml.events()) == (as_json.match, as_json.events())
    assert (xml.match.country, xml.match.gender) == ("Germany", "men")


def test_whoscored_s_match_centre():
    [record] = load(real("match-day/whoscored/2015_empoli_chievo.json.gz"))
    assert (record.match.title, record.match.kickoff) == ("Empoli v Chievo", "2015-08-23T18:45:00Z")
    assert (goals(record), shots(record), record.events()[-1].score) == ((1, 3), (14, 12), Tally(1, 3))
    on_target = [shot.team for shot in of_kind(record, Shot) if shot.on_target]
    assert (on_target.count("home"), on_target.count("away")) == (4, 3)


def test_statsbomb_s_world_cup_final():
    folder = unpacked("statsbomb")
    [record] = load(folder / "matches/43", *folder.glob("*/8658.json"))
    assert (record.match.neutral, record.match.knockout, record.match.gender) == (True, True, "men")
    scorers = {(shot.player, shot.assister) for shot in of_kind(record, Shot) if shot.goal}
    assert ("Kylian Mbappé", "Lucas Hernandez") in scorers


def test_metrica_s_json():
    with pytest.warns(match="who is at home"):
        [record] = load(KLOPPY / "metrica_events.json")
    assert (goals(record), shots(record)) == ((0, 2), (9, 11))


def test_kloppy_s_metrica_dataset_whose_orientation_is_wrong():
    from kloppy import metrica

    [record] = load(metrica.load_event(KLOPPY / "metrica_events.json", KLOPPY / "epts_metrica_metadata.xml"))
    assert (goals(record), shots(record)) == ((0, 2), (9, 11))
    assert min(shot.x for shot in of_kind(record, Shot)) > 70


def test_kloppy_s_datafactory_own_goals_go_to_the_side_that_benefits():
    from kloppy import datafactory

    dataset = datafactory.load(KLOPPY / "datafactory_events.json")
    [record] = load(dataset)
    assert of_kind(record, OwnGoal)
    assert goals(record) == (dataset.metadata.score.home, dataset.metadata.score.away)


@pytest.mark.filterwarnings("error::xgstream.errors.Notice")
def test_a_season_of_openfootball_reads_with_no_note(tmp_path):
    with tarfile.open(real("openfootball/results.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
        archive.extractall(tmp_path)
    records = load(*(path for path in tmp_path.rglob("*") if "2023-24" in str(path) and path.is_file()))
    league = [it for it in records if it.match.competition == "English Premier League"]
    assert (len(league), league[0].match.country) == (380, "England")
    assert sum(it.events()[-1].score.home + it.events()[-1].score.away for it in league) == 1246
    [final] = [it.match for it in records if it.match.kickoff == "2024-06-01" and "Dortmund" in it.match.home]
    assert (final.neutral, final.knockout) == (True, True)


@pytest.mark.parametrize(("season", "kickoff"), [("2025/26", "2026-01-10"), ("2025", "2025-01-10")])
def test_openfootball_s_year_turns_in_a_season_that_spans_two(season, kickoff):
    entry = {"date": "2025-01-10", "team1": "Northbridge", "team2": "Eastvale", "score": {"ft": [1, 0]}}
    assert snapshot({"name": f"Demo League {season}", "matches": [entry]}).match.kickoff == kickoff


def test_openfootball_s_extra_time_is_told_from_normal_time(tmp_path):
    entry = {"date": "2026-05-16", "team1": "Northbridge", "team2": "Eastvale"}
    listed = snapshot({"name": "Demo Cup 2026", "matches": [entry | {"score": {"ft": [1, 1], "et": [3, 1]}}]})
    text = tmp_path / "cup.txt"
    text.write_text("= Demo Cup 2026\nMay/16 2026\nNorthbridge v Eastvale 3-1 a.e.t. (1-1, 0-1)\n")
    for record in (listed, *load(text)):
        stated = [(getattr(it, "period", None), it.score) for it in record.events()]
        assert stated == [(2, Tally(1, 1)), (4, None), (None, Tally(3, 1))]


@pytest.mark.parametrize(
    ("visitors", "expected"), [("Northbridge", (True, 2, Tally(2, 5))), ("Westford", (False, None, None))]
)
def test_openfootball_s_play_off_over_two_matchdays_is_a_tie_unless_it_is_a_league(
    visitors, expected, tmp_path
):
    text = tmp_path / "europe.txt"
    text.write_text(
        "= Demo Champions League 2025/26\n» Playoffs, Matchday 1\nFeb/17 2026\nNorthbridge v Eastvale 5-2\n"
        f"» Playoffs, Matchday 2\nFeb/25 2026\nEastvale v {visitors} 1-0\n"
    )
    second = load(text)[1].match
    assert (second.knockout, second.leg, second.first_leg) == expected
