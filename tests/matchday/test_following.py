import itertools
import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.live.helpers import mock
from tests.matchday.helpers import LEAGUE, final, following, playback, server_in, totals
from xgstream.errors import InputError, Notice
from xgstream.feeds.documents import Document
from xgstream.matchday import providers
from xgstream.matchday.catch_up import catch_up
from xgstream.matchday.day import Day
from xgstream.matchday.stand_in import Faults, StandIn
from xgstream.server.highlights import Watcher

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")

DAY = 86_400


def test_every_match_ends_right_whatever_goes_wrong_on_the_way(server):
    matches = [playback(number, starts_in=number - 2.0, false_goal=True) for number in range(4)]
    with StandIn(matches, Faults(0.2)) as site:
        updates = list(following(server, site.url, linger=0.3))
    assert [final(updates, match) for match in matches] == list(map(totals, range(4)))


def test_a_match_that_always_fails_holds_up_no_other_and_still_gets_its_result(server):
    failing, healthy = playback(0, -10), playback(1)
    with (
        StandIn([failing, healthy], Faults(1, ["error"], [failing.id])) as site,
        pytest.warns(Notice, match="503"),
    ):
        updates = list(following(server, site.url))
    assert final(updates, healthy) == totals(1)
    assert [goals for goals, _ in final(updates, failing)] == [goals for goals, _ in totals(0)]


def test_a_block_is_reported_as_one_and_not_pressed(server):
    with StandIn([playback(0, -10)], Faults(1, ["block"])) as site, pytest.warns(Notice, match="blocked"):
        list(following(server, site.url, linger=1))
    assert sum("summary" in it.path for it in site.requests) == 1


def test_an_unknown_league_spoils_only_itself(server):
    with StandIn([match := playback(0, -1e-3, seconds=1e-3)]) as site:
        with pytest.warns(Notice, match=r"no league enng\.1.*Premier League"):
            assert final(list(following(server, site.url, ["enng.1", LEAGUE])), match) == totals(0)
        with pytest.raises(InputError, match="no league"):
            list(following(server, site.url, ["enng.1"]))


def test_with_no_match_today_it_says_when_the_next_is(server):
    with StandIn([playback(0, -4 * DAY), match := playback(1, 3 * DAY)]) as site:
        assert not list(following(server, site.url, said=(said := [])))
    when = datetime.fromtimestamp(match.starts).astimezone()
    assert said == [f"{LEAGUE}: no match today; the next is on {when:%A %Y-%m-%d at %H:%M %Z}"]


def test_a_match_left_in_play_on_an_earlier_day_is_finished(server):
    with StandIn([playback(0, -1800, seconds=6600)]) as site:
        run = following(server, site.url)
        assert any(update["status"] == "live" for update in run)
        run.close()
    with StandIn([match := playback(0, -4 * DAY), playback(1, 3 * DAY)]) as site:
        assert final(list(following(server, site.url)), match) == totals(0)


def test_the_seasons_results_are_caught_up_once(server):
    matches, asked = [playback(number, (number - 5) * DAY) for number in (0, 1, 9)], []
    site = StandIn(matches)

    def ask(path):
        asked.append(path)
        return Document.of(site.answer(path)[1], path)

    for _ in range(2):
        catch_up(server, providers.named("espn"), ask, LEAGUE, ())
    for number in (0, 1):
        update = json.loads(server.latest(matches[number].id))
        assert [update[side]["goals"] for side in ("home", "away")] == [goals for goals, _ in totals(number)]
    assert server.latest(matches[2].id) is None and sum("dates=" in path for path in asked) == 2


def test_a_match_in_play_at_the_first_start_has_the_ratings_of_the_seasons_results(server):
    earlier = [playback(number, (number - 12) * DAY) for number in range(10)]
    with StandIn([*earlier, playback(10, -600, seconds=6600)]) as site:
        run = following(server, site.url, ["enng.1", LEAGUE], catches_up=True, poll=10)
        update = next(it for it in run if it["status"] == "live")
        run.close()
    assert update["home"]["rated"] and update["away"]["rated"]


def test_goals_are_alerted_but_not_those_of_a_match_that_was_over_before_the_start(tmp_path):
    number = next(number for number in range(1, 12) if totals(number)[0][0])
    with mock(lambda _: b"") as (hook, alerts), server_in(tmp_path, webhook=hook, polled=True) as server:
        over, playing = playback(0, -1e-3, seconds=1e-3), playback(number, 2, seconds=1e-3)
        with StandIn([over, playing]) as site:
            list(following(server, site.url, has_alerts=True))
        goals, deadline = sum(goals for goals, _ in totals(number)), time.monotonic() + 20
        while sum(b'"kind":"goal"' in it.body for it in alerts) < goals:
            assert time.monotonic() < deadline
            time.sleep(0.01)
    assert {json.loads(it.body)["update"]["match"] for it in alerts} == {playing.id}


def stages(*each):
    return itertools.chain(each, itertools.repeat(each[-1]))


def test_football_datas_matches_share_one_request(server):
    kickoff, states = datetime.now(UTC).isoformat(), stages("TIMED", "IN_PLAY", "IN_PLAY", "FINISHED")

    def answer(_request):
        about = {"utcDate": kickoff, "status": next(states), "score": {"fullTime": {"home": 2, "away": 1}}}
        teams = (
            {"id": id, "homeTeam": {"name": f"{id} Town"}, "awayTeam": {"name": f"{id} City"}} for id in "AB"
        )
        return json.dumps({"filters": {}, "matches": [about | it for it in teams]}).encode()

    with mock(answer) as (url, requests):
        updates = list(following(server, url, ["PL"], "football-data"))
    ends = {it["match"]: (it["home"]["goals"], it["shots_known"]) for it in updates if it["type"] == "end"}
    assert ends == {"A": (2, False), "B": (2, False)}
    assert all(it.path.startswith("/v4/matches?competitions=PL&dateFrom=") for it in requests)


def test_api_footballs_other_leagues_are_passed_over(server):
    def fixture(id, league, state):
        return {
            "fixture": {
                "id": id,
                "date": datetime.now(UTC).date().isoformat(),
                "status": {"short": state, "elapsed": 80},
            },
            "league": {"id": league, "name": f"League {league}"},
            "teams": {"home": {"id": 1, "name": f"Town {id}"}, "away": {"id": 2, "name": f"City {id}"}},
            "goals": {"home": 0, "away": 1},
        }

    def answer(request):
        listed = [fixture(1, 39, "2H"), fixture(2, 140, "2H")]
        found = [fixture(1, 39, "FT")] if request.path == "/fixtures?id=1" else listed
        return json.dumps({"errors": [], "response": found}).encode()

    with mock(answer) as (url, _):
        updates = list(following(server, url, ["39"], "api-football"))
    assert {it["match"] for it in updates} == {"1"}
    assert (updates[-1]["status"], updates[-1]["away"]["goals"]) == ("finished", 1)


def test_api_footballs_refusal_in_the_body_is_reported_at_once(server):
    refusal = b'{"errors": {"token": "Missing application key"}, "response": []}'
    with (
        mock(lambda _: refusal) as (url, requests),
        pytest.raises(InputError, match="Missing application key"),
    ):
        list(following(server, url, ["39"], "api-football", linger=None))
    assert len(requests) == 1


def test_api_footballs_rate_limit_is_waited_out_and_its_refusal_of_the_next_match_is_told(server):
    refusals = {"rateLimit": "Too many requests"}, {"plan": "Not on this plan"}
    limit, plan = (json.dumps({"errors": it, "response": []}).encode() for it in refusals)
    lists, said = stages(limit, b'{"errors": [], "response": []}'), []
    with (
        mock(lambda request: plan if "next=" in request.path else next(lists)) as (url, _),
        pytest.warns(Notice, match="Too many requests|answering again"),
    ):
        list(following(server, url, ["39"], "api-football", said))
    assert "no match today, and the next could not be found" in said[0] and "Not on this plan" in said[0]


def test_api_footballs_free_plan_still_tells_of_a_match_tomorrow():
    day = Day(datetime(2026, 8, 14, 12, tzinfo=UTC))
    fixture = {
        "fixture": {"id": 1, "date": "2026-08-15T14:00:00+00:00", "status": {"short": "NS"}},
        "league": {"id": 39},
        "teams": {"home": {"id": 1, "name": "North"}, "away": {"id": 2, "name": "South"}},
        "goals": {"home": None, "away": None},
    }

    def ask(path):
        is_allowed = path == "/fixtures?date=2026-08-15"
        reply = {"response": [fixture]} if is_allowed else {"errors": {"plan": "Not on this plan"}}
        return Document.of(json.dumps(reply).encode(), path)

    assert providers.named("api-football").next_match(ask, "39", day) == datetime(2026, 8, 15, 14, tzinfo=UTC)


def test_a_past_result_after_extra_time_is_a_draw_in_normal_time_and_no_news(tmp_path):
    def match(id, kickoff):
        teams = {"homeTeam": {"name": f"{id} Town"}, "awayTeam": {"name": f"{id} City"}}
        score = {"fullTime": {"home": 2, "away": 1}, "regularTime": {"home": 1, "away": 1}}
        about = {"id": id, "utcDate": kickoff.isoformat(), "status": "FINISHED"}
        return about | teams | {"score": score | {"duration": "EXTRA_TIME"}}

    today, earlier = match("A", datetime.now(UTC)), match("B", datetime.now(UTC) - timedelta(days=9))
    lists = {True: {"matches": [today]}, False: {"matches": [earlier]}}
    with (
        mock(lambda it: json.dumps(lists["dateFrom" in it.path]).encode()) as (url, _),
        server_in(tmp_path) as server,
    ):
        updates = list(following(server, url, ["CL"], "football-data", has_alerts=True))
        provider = providers.named("football-data")
        catch_up(server, provider, lambda _: Document.of(json.dumps(lists[False]).encode(), "list"), "CL", ())
        for update in (json.loads(server.latest(id)) for id in "AB"):
            assert (update["status"], update["home"]["goals"]) == ("finished", 2)
            assert update["result"]["draw"]["mean"] == 1
    watcher = Watcher(polled=True)
    assert not any(watcher.see(json.dumps(it).encode()) for it in updates)
