"""Matches and seasons by name, from a stand-in that serves real payloads."""

import gzip
import json
import os

import pytest
from click.testing import CliRunner

import xgstream
from tests.real_data import real, unpacked
from xgstream import InputError, Match, Model, Shot
from xgstream.cli import main
from xgstream.downloads import cache

ESPN, OPEN_DATA = "/apis/site/v2/sports/soccer", "/statsbomb/open-data/master/data"
SUMMARIES = {"736803": "summary_2025_goals_ruled_out", "736787": "summary_2025_own_goal"}


def as_json(value):
    return json.dumps(value).encode()


def espn_pages(league="ita.1"):
    def board(*ids):
        calendar = ["2025-08-24T07:00Z", "2025-08-29T07:00Z"]
        events = [{"id": id, "status": {"type": {"completed": id != "1"}}} for id in ids]
        return as_json({"leagues": [{"season": {"year": 2025}, "calendar": calendar}], "events": events})

    boards = {"20251001": board(), "20250824": board("736787", "1"), "20250829": board("736803")}
    return {f"{ESPN}/{league}/scoreboard?dates={day}": page for day, page in boards.items()} | {
        f"{ESPN}/{league}/summary?event={id}": gzip.decompress(
            real(f"match-day/espn/{name}.json.gz").read_bytes()
        )
        for id, name in SUMMARIES.items()
    }


def headers(*sources, **options):
    return [event for event in xgstream.read(*sources, **options) if isinstance(event, Match)]


def test_replay_by_name_is_replay_of_the_file_and_asks_once(site):
    url, requests = site(espn_pages("all"))
    saved = str(real(f"match-day/espn/{SUMMARIES['736803']}.json.gz"))

    from_file = CliRunner().invoke(main, ["replay", saved, "--json"])
    by_name = [CliRunner().invoke(main, ["replay", "espn:736803", "--base-url", url, "--json"]) for _ in "12"]

    assert from_file.exit_code == 0
    assert [it.stdout for it in by_name] == [from_file.stdout] * 2
    assert len(requests) == 1


@pytest.mark.parametrize("name", ["espn:ita.1/2025", "ESPN:ITA.1/2025-26"])
def test_learn_takes_a_season_and_later_fetches_what_failed(site, tmp_path, name):
    pages, failing = espn_pages(), f"{ESPN}/ita.1/summary?event=736787"
    url, _ = site(served := pages | {failing: 500})
    command = ["learn", name, "--model", str(tmp_path / "m.xgs"), "--base-url", url]

    first = CliRunner().invoke(main, command)
    served |= pages
    CliRunner().invoke(main, command)

    assert "event=736787: answered 500" in first.stderr and "left out; run this again" in first.stderr
    assert "Learned 1 match" in first.stderr
    assert Model.load(tmp_path / "m.xgs").matches == 2


@pytest.mark.parametrize("command", ["shots", "table", "performance", "convert", "ratings"])
def test_other_commands_take_names(site, command):
    url, requests = site(espn_pages())

    done = CliRunner().invoke(main, [command, "espn:ita.1/2025", "--base-url", url])

    assert done.exit_code == 0, done.output
    assert sum("summary" in it.path for it in requests) == 2


def test_a_match_in_play_is_asked_for_again(site):
    live = gzip.decompress(real("match-day/espn/summary_2026_wc_live_45plus6.json.gz").read_bytes())
    url, requests = site({f"{ESPN}/all/summary?event=7": live})

    assert headers("espn:7", base_url=url) == headers("espn:7", base_url=url)
    assert [bool(it.headers["If-None-Match"]) for it in requests] == [False, True]


@pytest.mark.parametrize("name", ["statsbomb:8658", "statsbomb:fifa world cup/2018", "statsbomb:43/3"])
def test_statsbombs_matches_come_with_their_dates_and_usual_names(site, name):
    folder = unpacked("statsbomb")
    listed = json.loads(next(folder.rglob("43/3.json")).read_bytes())
    url, _ = site(
        {
            f"{OPEN_DATA}/competitions.json": real("match-day/statsbomb/competitions.json").read_bytes(),
            f"{OPEN_DATA}/matches/43/3.json": as_json([it for it in listed if it["match_id"] == 8658]),
            f"{OPEN_DATA}/events/8658.json": next(folder.rglob("events/8658.json")).read_bytes(),
            f"{OPEN_DATA}/lineups/8658.json": next(folder.rglob("lineups/8658.json")).read_bytes(),
        }
    )

    assert [(it.title, it.kickoff[:10]) for it in headers(name, base_url=url)] == [
        ("France v Croatia", "2018-07-15")
    ]
    assert "Kylian Mbappé" in xgstream.shots(name, base_url=url)["player"]


def test_understats_season_gives_its_matches_a_league(site):
    sides = {"h": {"title": "Northbridge"}, "a": {"title": "Eastvale"}}
    played = {"id": "5", "isResult": True, "datetime": "2025-08-16 14:00:00", "goals": {"h": "1", "a": "0"}}
    shot = {"id": "1", "minute": "9", "result": "Goal", "X": "0.9", "Y": "0.5", "xG": "0.3", "h_a": "h"}
    shot |= {"match_id": "5", "h_team": "Northbridge", "a_team": "Eastvale", "date": played["datetime"]}
    shot |= {"h_goals": "1", "a_goals": "0", "situation": "OpenPlay", "shotType": "Head", "season": "2025"}
    fixtures = [sides | played, sides | played | {"id": "6", "isResult": False}]
    url, requests = site(
        {
            "/getLeagueData/EPL/2025": as_json({"dates": fixtures}),
            "/getMatchData/5": as_json({"shots": {"h": [shot], "a": []}, "rosters": {"h": {}, "a": {}}}),
        }
    )

    (header,) = headers("understat:premier league/2025", base_url=url)
    shots = [it for it in xgstream.read("understat:5", base_url=url) if isinstance(it, Shot)]

    assert (header.title, header.competition) == ("Northbridge v Eastvale", "EPL")
    assert [(it.goal, it.body) for it in shots] == [(True, "head")]
    assert [it.headers["X-Requested-With"] for it in requests] == ["XMLHttpRequest"] * 2


@pytest.mark.parametrize(
    ("name", "answer", "message"),
    [
        ("espn:latest", 404, "name a match or a season, such as espn:736803"),
        ("espn:ita.1/25", 404, "'25' is not a season"),
        ("understat:Bundesleague/2025", 404, r"did you mean Bundesliga\?"),
        ("espn:404", 404, "espn:404: .*404 Not Found"),
        ("understat:5", 403, "has blocked this client"),
        ("understat:5", b"<html>Just a moment</html>", "may have changed, or blocked us"),
    ],
)
def test_a_bad_name_or_answer_is_explained(site, name, answer, message):
    url, _ = site({}, otherwise=answer)

    with pytest.raises(InputError, match=message):
        headers(name, base_url=url)


def test_a_damaged_copy_is_fetched_again(site):
    url, _ = site(espn_pages("all"))
    whole = headers("espn:736803", base_url=url)
    (copy,) = cache.cache_folder().glob("*.gz")
    copy.write_bytes(copy.read_bytes()[:100])

    assert headers("espn:736803", base_url=url) == whole


def test_the_files_used_longest_ago_make_room(site, monkeypatch):
    url, requests = site(espn_pages("all"))
    headers("espn:736803", base_url=url)
    os.utime(next(cache.cache_folder().glob("*.gz")), (0, 0))
    headers("espn:736787", base_url=url)
    monkeypatch.setattr(
        cache, "MAX_CACHE_BYTES", sum(it.stat().st_size for it in cache.cache_folder().glob("*.gz")) - 1
    )

    headers("espn:736787", "espn:736803", base_url=url)

    assert [it.path[-6:] for it in requests] == ["736803", "736787", "736803"]
