import json
from collections import Counter

import polars as pl
import pytest

from tests.real_data import real, unpacked
from tests.tables.samples import goals
from xgstream.errors import Notice
from xgstream.events import Shot, Tally
from xgstream.feeds import ReadOptions, load
from xgstream.teams.names import lookalike, team_key

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
SPREADSHEETS = ("spreadsheets/soccerdata-shot-events.csv", "spreadsheets/understatapi-player-shots.csv")


@pytest.fixture(scope="module")
def understat():
    return load(real("understat"), options=ReadOptions(odds=real("odds")))


def teams(records):
    return {team for record in records for team in (record.match.home, record.match.away)}


def test_understats_goals_add_up_but_for_the_rows_it_lacks(understat):
    gaps = sum(
        Tally(*goals(events)) != events[-1].score for events in (record.events() for record in understat)
    )
    assert len(understat) == 12_287
    assert gaps <= 20  # own goals on the wrong side would make it about 900


def test_every_row_of_odds_finds_its_match(understat):
    priced = [record for record in understat if record.match.odds and record.match.opening_odds]
    assert len(priced) == len(pl.read_csv(real("odds/understat-matches.csv")))


def test_the_two_spreadsheets_agree_on_each_teams_shots_and_goals():
    def tally(name):
        return Counter(
            (getattr(record.match, event.team), event.goal)
            for record in load(real(name))
            for event in record.events()
            if isinstance(event, Shot)
        )

    one, other = map(tally, SPREADSHEETS)
    assert one == other
    assert one.total() == len(pl.read_csv(real(SPREADSHEETS[0])))


def test_a_season_that_has_lost_its_own_goals_is_noted():
    with pytest.warns(Notice, match="lack any own goals"):
        load(real(SPREADSHEETS[0]))


def test_results_files_hold_their_whole_seasons():
    for path in real("results").iterdir():
        records = load(path)
        size = len(teams(records))
        assert sum(bool(record.events()) for record in records) == size * (size - 1)


def test_team_statistics_agree_with_the_results_under_other_names():
    results = load(
        real("results/premier-league-2011-12.csv"), options=ReadOptions(statistics=real("team-stats"))
    )

    def by_teams(records):
        return {(team_key(r.match.home), team_key(r.match.away)): r.events()[-1] for r in records}

    attached, alone = by_teams(results), by_teams(load(real("team-stats")))
    assert len(attached) == 380
    assert {key: end.score for key, end in attached.items()} == {key: end.score for key, end in alone.items()}
    for end in [*attached.values(), *alone.values()]:
        for side in (end.statistics.home, end.statistics.away):
            assert side.keys() >= {"passing", "aerial", "contest", "possession", "attempts", "saves"}


def test_no_two_of_understats_clubs_merge_or_look_alike(understat):
    names = teams(understat) - {"Parma Calcio 1913"}
    assert len(set(map(team_key, names))) == len(names)
    assert not [name for name in names if lookalike(name, names)]


def test_other_providers_clubs_are_understats(understat):
    wyscout = json.loads((unpacked("wyscout") / "teams.json").read_text())
    names = {
        team["name"]
        for team in wyscout
        if team["type"] == "club" and team["area"]["name"] in ("England", "Italy")
    }
    for match in json.loads(next((unpacked("statsbomb") / "matches" / "2").iterdir()).read_text()):
        names.add(match["home_team"]["home_team_name"])
    assert len(names) > 40
    assert set(map(team_key, names)) <= set(map(team_key, teams(understat)))
