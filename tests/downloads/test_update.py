"""`update` against a stand-in for its three providers."""

import json

import pytest
from click.testing import CliRunner

from xgstream import Model, Notice
from xgstream.cli import main
from xgstream.updating import update

LEAGUE = "/openfootball/football.json/master/2030-31/en.1.json"
CUP = "/openfootball/champions-league/master/2030-31/cl.txt"
NATIONS = "/martj42/international_results/master/results.csv"
PRICED = "/mmz4281/3031/E0.csv"
FIXTURES = [
    ("2030-08-17", "Arsenal FC", "Chelsea FC", [0, 4]),
    ("2030-08-17", "Northbridge Rovers", "Everton FC", [1, 1]),
    ("2030-08-24", "Chelsea FC", "Northbridge Rovers", None),
    ("2030-12-26", "Everton FC", "Arsenal FC", None),
]


def league(fixtures=FIXTURES):
    matches = [
        {"date": day, "team1": home, "team2": away, "score": {"ft": score} if score else {}}
        for day, home, away, score in fixtures
    ]
    return json.dumps({"name": "English Premier League 2030/31", "matches": matches}).encode()


@pytest.fixture
def pages():
    return {
        LEAGUE: league(),
        CUP: b"= UEFA Champions League 2030/31\n\n  Tue Sep/17 2030\n"
        b"    21.00  Arsenal FC (ENG) v FC Porto (POR)  2-0\n",
        NATIONS: b"date,home_team,away_team,home_score,away_score,tournament,city,country,neutral\n"
        b"1990-06-10,Brazil,Sweden,2,1,FIFA World Cup,Turin,Italy,TRUE\n"
        b"2030-09-05,Japan,Brazil,5,0,Friendly,Tokyo,Japan,FALSE\n"
        b"2030-11-15,Spain,Japan,NA,NA,Friendly,Madrid,Spain,FALSE\n",
        PRICED: b"Div,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,AvgCH,AvgCD,AvgCA\n"
        b"E0,17/08/2030,15:00,Arsenal,Chelsea,0,4,2.9,3.4,2.4\n"
        b"E0,17/08/2030,15:00,N'bridge,Everton,1,1,3.1,3.3,2.3\n"
        b"E0,24/08/2030,15:00,Chelsea,N'bridge,3,0,1.3,5.5,9.0\n",
    }


def test_the_command_learns_each_new_result_once(site, pages, tmp_path):
    url, requests = site(pages)
    command = ["update", "--model", str(tmp_path / "world.xgs"), "--base-url", url]

    first = CliRunner().invoke(main, command)
    saved, asked = (tmp_path / "world.xgs").read_bytes(), len(requests)
    again = CliRunner().invoke(main, command)

    assert "Learned 5 new matches" in first.stderr and "up to 2030-09-17" in first.stderr
    assert "Learned 0 new matches" in again.stderr
    assert {it.path for it in requests[asked:] if it.headers["If-None-Match"]} == set(pages)
    model = Model.from_bytes(saved)
    assert "Northbridge Rovers" in model.teams and "N'bridge" not in model.teams
    assert Model.load(tmp_path / "world.xgs").predict("Chelsea", "Arsenal") == model.predict(
        "Chelsea", "Arsenal"
    )


def test_new_results_move_the_bundled_ratings_under_either_providers_names(site, pages):
    url, _ = site({path: pages[path] for path in (NATIONS, PRICED)})

    model, bundled = update(base_url=url), Model.bundled()

    for winner, loser in (("Chelsea FC", "Arsenal FC"), ("Japan", "Brazil")):
        assert model.predict(winner, loser).result.home.mean > bundled.predict(winner, loser).result.home.mean
    assert model.matches == 4  # not the match of 1990, which is in the bundled ratings


def test_a_corrected_score_replaces_the_wrong_one(site, pages):
    url, _ = site(pages := {LEAGUE: league([(*FIXTURES[0][:3], [4, 0])])})
    corrected = update(base_url=url)
    pages[LEAGUE] = league(FIXTURES[:1])

    with pytest.warns(Notice, match="0–4 replaces the 4–0"):
        update(corrected, base_url=url)

    assert corrected.matches == 1
    assert corrected.predict("Arsenal", "Chelsea") == update(base_url=url).predict("Arsenal", "Chelsea")


@pytest.mark.parametrize("fault", [500, 403, b"<html>Just a moment</html>", b'{"name": "English', b""])
def test_one_bad_file_spoils_only_itself(site, pages, fault):
    url, _ = site(pages | {CUP: fault})

    with pytest.warns(Notice, match=r"cl\.txt.*left out"):
        assert update(base_url=url).matches == 4


def test_a_provider_that_keeps_refusing_is_left_alone(site, pages):
    url, requests = site({NATIONS: pages[NATIONS]}, otherwise=403)

    with pytest.warns(Notice) as told:
        assert update(base_url=url).matches == 1

    assert len(requests) == 1 + 3 + 3
    assert any("blocked" in str(it.message) and "rest of openfootball" in str(it.message) for it in told)


def test_the_cached_copy_serves_while_a_provider_is_down(site, pages):
    url, _ = site(pages)
    update(base_url=url)
    pages[NATIONS] = 503

    with pytest.warns(Notice, match="copy fetched earlier"):
        assert update(base_url=url).matches == 5


def test_with_nothing_fetched_no_model_is_written(site, tmp_path):
    url, _ = site({})

    done = CliRunner().invoke(main, ["update", "--model", str(tmp_path / "m.xgs"), "--base-url", url])

    assert done.exit_code == 2 and "no results could be fetched" in done.stderr
    assert not (tmp_path / "m.xgs").exists()


def test_a_model_that_started_blank_gets_the_last_year(site, pages):
    url, _ = site(pages)

    assert update(Model.blank(), base_url=url).matches == 5
