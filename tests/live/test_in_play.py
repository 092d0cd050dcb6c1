"""What providers say of a match in play, or of one that is not played."""

import json
import threading
import time

import pytest

from tests.live.helpers import in_turn, mock, tracking, updates
from xgstream.events import End
from xgstream.feeds import merge, parse_snapshot
from xgstream.feeds.live import poll, push
from xgstream.tracking.tracker import Tracker

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")

TEAMS = {"homeTeam": {"id": 1, "name": "North"}, "awayTeam": {"id": 2, "name": "South"}}
GOAL = {
    "id": 7,
    "type": "score_change",
    "match_time": 10,
    "competitor": "home",
    "home_score": 1,
    "away_score": 0,
}
EQUALISER = GOAL | {"id": 8, "match_time": 60, "competitor": "away", "away_score": 1}
OPTA = b"""<Games>
<Game id="1" home_team_id="1" home_team_name="North" away_team_id="2" away_team_name="South">
<Event id="2" type_id="38" period_id="2" min="87" sec="0" team_id="1" player_id="5" x="90" y="50"/>
<Event id="3" type_id="1" period_id="2" min="87" sec="30" team_id="2" player_id="6" x="50" y="50"/>
</Game></Games>"""


def fotmob(home=1, **status):
    clock = {"short": "88’", "long": "87:30", "maxTime": 90}
    facts = [{"type": "Goal", "time": 10, "isHome": True, "eventId": 7}, {"type": "Half", "time": 45}]
    return {
        "general": {"matchId": "1", **TEAMS},
        "header": {
            "teams": [{"score": home}, {"score": 0}],
            "status": {"started": True, "liveTime": clock} | status,
        },
        "content": {"matchFacts": {"events": {"events": facts}}},
    }


def status(away=0, **changes):
    live = {"status": "live", "match_status": "2nd_half", "clock": {"played": "87:30"}}
    return {"sport_event_status": live | {"home_score": 1, "away_score": away} | changes}


def timeline(events=(GOAL,), **changes):
    teams = [{"qualifier": "home", "name": "North"}, {"qualifier": "away", "name": "South"}]
    return {
        "sport_event": {"id": "sr:sport_event:1", "competitors": teams},
        "timeline": events,
        **status(**changes),
    }


def pushed(event, **changes):
    return {
        "payload": {"event": event, **status(**changes)},
        "metadata": {"sport_event_id": "sr:sport_event_id:1"},
    }


def encoded(*payloads):
    return b"".join(it if isinstance(it, bytes) else json.dumps(it).encode() for it in payloads)


def last(payload):
    return updates(merge(parse_snapshot([encoded(payload)], "feed")))[-1]


def shown(update):
    return update["status"], round(update["minute"], 1), update["home"]["goals"], update["away"]["goals"]


@pytest.mark.parametrize(
    "payload",
    [
        timeline(),
        {"sport_event_timelines": [{"id": "sr:sport_event:1", "timeline": [GOAL], **status()}]},
        fotmob(),
        {"pageProps": fotmob()},
        OPTA,
    ],
)
def test_a_late_lead_is_shown_at_the_feeds_clock(payload):
    update = last(payload)
    assert shown(update) == ("live", 87.5, 1, 0) and update["result"]["home"]["mean"] > 0.88


def espn(name, period, shown, away):
    teams = [
        {"homeAway": side, "score": goals, "team": {"id": side, "displayName": side.title()}}
        for side, goals in (("home", "1"), ("away", away))
    ]
    kind = {"name": f"STATUS_END_OF_{name}", "state": "in"}
    state = {"type": kind, "period": period, "displayClock": shown}
    return {"leagues": [], "events": [{"id": "1", "competitions": [{"competitors": teams, "status": state}]}]}


def api_football(code, elapsed, goals=(1, 1), league="Champions League", stage="Semi-finals", **more):
    fixture = {
        "fixture": {"id": 1, "status": {"short": code, "elapsed": elapsed}},
        "league": {"name": league, "round": stage},
        "teams": {"home": TEAMS["homeTeam"], "away": TEAMS["awayTeam"]},
        "goals": pair(*goals),
    }
    return {"get": "fixtures", "errors": [], "response": [fixture | more]}


def sofascore(code):
    level = {"homeScore": {"current": 1}, "awayScore": {"current": 1}}
    return {"event": {"id": 1, **TEAMS, **level, "status": {"code": code, "type": "inprogress"}}}


def pair(home, away):
    return {"home": home, "away": away}


@pytest.mark.parametrize(
    ("payload", "period"),
    [
        (api_football("BT", 90), 3),
        (api_football("BT", None), 3),
        (api_football("P", None), 5),
        (sofascore(32), 3),
        (sofascore(34), 5),
        (fotmob(liveTime={"short": "ET"}), 3),
        (fotmob(liveTime={"short": "Pen"}), 5),
        (timeline(away=1, match_status="awaiting_extra_time"), 3),
        (espn("REGULATION", 2, "90'+8'", away="1"), 3),
        (espn("REGULATION", 2, "90'+8'", away="0"), 2),
        (espn("EXTRATIME", 4, "120'+2'", away="1"), 5),
        (espn("EXTRATIME", 4, "120'+2'", away="0"), 4),
    ],
)
def test_a_level_match_waits_in_the_period_that_comes_next(payload, period):
    update = last(payload)
    assert update["period"] == period and update["minute"] >= (120 if period == 5 else 90)


@pytest.mark.parametrize(
    ("league", "stage", "settles"),
    [
        ("FA Cup", "3rd Round", True),
        ("DFB Pokal", "Quarter-finals", True),
        ("World Cup", "THIRD_PLACE", True),
        ("World Cup", "LAST_16", True),
        ("League Cup", "Semi-finals", False),
        ("Champions League", "Quarter-finals", False),
        ("Premier League", "Regular Season - 3", False),
    ],
)
def test_a_cup_round_of_one_match_has_a_chance_of_going_through(league, stage, settles):
    assert bool(last(api_football("2H", 60, league=league, stage=stage)).get("qualify")) == settles


@pytest.mark.parametrize(("normal_time", "result"), [((1, 1), "draw"), ((2, 1), "home")])
def test_a_bare_score_after_extra_time_keeps_that_of_normal_time(normal_time, result):
    score = {"duration": "EXTRA_TIME", "fullTime": pair(3, 1), "regularTime": pair(*normal_time)}
    match = {"id": 1, "utcDate": "2026-08-15T14:00:00Z", "status": "FINISHED", "score": score, **TEAMS}
    undrawn = match | {"id": 2, "status": "TIMED", "homeTeam": {"name": None}, "awayTeam": {"name": None}}
    for payload in (
        {"matches": [match, undrawn, undrawn]},
        api_football("AET", 120, (3, 1), score={"fulltime": pair(*normal_time)}),
    ):
        update = last(payload)
        assert shown(update) == ("finished", 120, 3, 1)
        assert update["result"][result]["mean"] == update["qualify"]["home"]["mean"] == 1


def test_a_bare_list_of_football_data_s_matches_is_known():
    match = {"id": 1, "utcDate": "2026-08-15T14:00:00Z", "status": "IN_PLAY", "minute": 88, **TEAMS}
    match["score"] = {"fullTime": {"home": 1, "away": 0}}
    assert shown(last({"matches": [match]})) == ("live", 87.5, 1, 0)


def test_sofascores_clock_runs_when_it_is_polled():
    event = {"id": 1, **TEAMS, "status": {"code": 7, "type": "inprogress"}, "homeScore": {"current": 1}}
    event |= {"awayScore": {"current": 0}, "time": {"currentPeriodStartTimestamp": time.time() - 60 * 30}}
    with mock(in_turn(encoded({"event": event}))) as (url, _):
        clock = next(it for it in poll(url) if hasattr(it, "score"))
    assert 75 <= clock.minute < 77 and clock.score.home == 1


def test_announced_added_time_is_passed_on():
    clock = {"played": "90:00", "stoppage_time_played": "1:30", "stoppage_time_announced": "7:00"}
    for payload in timeline(clock=clock), fotmob(liveTime={"long": "91:30", "maxTime": 90, "addedTime": 7}):
        assert (last(payload)["minute"], last(payload)["added"]) == (91.5, 7)


def test_a_stated_score_counts_and_its_goal_counts_once_when_it_comes():
    replies = (
        timeline(away=2),
        timeline([GOAL, EQUALISER], away=2),
        timeline([GOAL, EQUALISER], away=2, status="closed"),
    )
    with mock(in_turn(*map(encoded, replies))) as (url, _):
        goals = [update["away"]["goals"] for update in updates(poll(url, every=0.01, linger=0))]
    assert goals[goals.index(2) :] == [2] * (len(goals) - goals.index(2)) and len(goals) > 4


def test_a_postponed_match_is_not_live_and_ends_the_polling():
    with mock(in_turn(encoded(timeline([], status="postponed")))) as (url, _):
        assert [it["status"] for it in updates(poll(url, every=0.01, linger=0))] == ["postponed"]


def test_an_awarded_match_is_not_learned():
    tracker, awarded = Tracker(), fotmob(3, finished=True, awarded=True)
    *_, update = map(tracker.update, merge(parse_snapshot([encoded(awarded)], "feed")))
    *_, again = map(
        tracker.update, merge(parse_snapshot([encoded(timeline([], status="not_started"))], "feed"))
    )
    assert update.awarded and update.home.goals == 3 and not again.home.rated


def test_a_push_message_on_an_open_pipe_gives_an_update_at_once():
    with tracking() as (process, next_update):
        process.stdin.write(encoded({"heartbeat": {"interval": 5}}, pushed(GOAL)))
        assert [shown(next_update()) for _ in range(3)][-1] == ("live", 87.5, 1, 0)


def test_a_push_stream_catches_up_on_what_it_missed_while_reconnecting(monkeypatch):
    monkeypatch.setattr(push, "_RECONNECT_SECONDS", 0.01)
    connections = []

    def answer(request):
        if "subscribe" in request.path:
            connections.append(request)
            message = pushed(GOAL) if len(connections) == 1 else {"heartbeat": {}}
            return 200, {"Content-Length": None}, encoded(message)
        missed = timeline([GOAL, EQUALISER], away=1, status="closed")
        return encoded(missed if len(connections) > 2 else timeline())

    with mock(answer) as (url, requests):
        tracker, events = Tracker(), poll(f"{url}/soccer/trial/v4/stream/events/subscribe?api_key=k")
        update = next(it for it in map(tracker.update, events) if it and it.status == "finished")
        events.close()
    assert (update.home.team, update.home.goals, update.away.goals) == ("North", 1, 1)
    assert "/soccer/trial/v4/en/sport_events/sr:sport_event:1/timeline.json?api_key=k" in [
        it.path for it in requests
    ]


def test_a_damaged_push_message_spoils_only_itself():
    chunks = [encoded(pushed(GOAL)), b'{"payload": {"ev', encoded(pushed(EQUALISER, away=1))]
    first, [(_, error)], second = push.piped("pipe", chunks)
    assert str(error) == "a push message is damaged"
    assert [len(reading.matches[0].plays) for reading in (first, second)] == [1, 2]


def test_a_pushed_match_whose_timeline_cannot_be_had_is_followed_without_names():
    def answer(request):
        is_stream = "subscribe" in request.path
        return (200, {"Content-Length": None}, encoded(pushed(GOAL))) if is_stream else (404, {}, b"")

    with mock(answer) as (url, _):
        events = poll(f"{url}/stream/events/subscribe")
        header, goal = next(events), next(events)
        events.close()
    assert (header.home, goal.goal) == ("Home 1", True)


def finished(number):
    whole = timeline(status="closed")
    return encoded(whole | {"sport_event": whole["sport_event"] | {"id": f"sr:sport_event:{number}"}})


def test_a_url_that_fails_or_hangs_holds_up_no_other():
    released = threading.Event()

    def answer(request):
        if request.path == "/hangs":
            released.wait()
        return finished(1) if request.path == "/works" else (500, {}, b"")

    with mock(answer) as (url, _):
        events = poll(f"{url}/hangs", f"{url}/fails", f"{url}/works", every=0.01)
        assert next(it for it in events if isinstance(it, End)).score.home == 1
        released.set()
        events.close()


def test_two_urls_share_a_limit_of_one_request_a_second():
    accepted = []

    def answer(request):
        if accepted and time.monotonic() < accepted[-1] + 1:
            return 429, {}, b""
        accepted.append(time.monotonic())
        return finished(request.path[1:])

    with mock(answer) as (url, _):
        events = list(poll(f"{url}/1", f"{url}/2", every=0.5, linger=0))
    assert len({it.match for it in events if isinstance(it, End)}) == 2


def test_a_shoot_out_is_followed_kick_by_kick_without_a_shot_map():
    kicks = [(True, True), (False, False), (True, True), (False, False)]  # at home, and scored
    theirs = fotmob(liveTime={"short": "Pen"})
    theirs["content"]["matchFacts"]["events"]["penaltyShootoutEvents"] = [
        {"isHome": is_home, "type": "Goal" if scored else "MissedPenalty"} for is_home, scored in kicks
    ]
    kick = {"incidentType": "penaltyShootout"}
    incidents = [kick | {"isHome": it, "incidentClass": "scored" if goal else "missed"} for it, goal in kicks]
    for payload in theirs, sofascore(50) | {"incidents": incidents[::-1]}:
        update = last(payload)
        assert update["home"]["goals"] == 1 and 0.9 < update["qualify"]["home"]["mean"] < 1


def test_a_bare_list_of_api_footballs_fixtures_is_read():
    assert shown(last(api_football("2H", 88)["response"])) == ("live", 87.5, 1, 1)


@pytest.mark.parametrize(
    ("code", "gender"),
    [
        *((code, "women") for code in ("eng.w.1", "fifa.friendly.w", "fifa.wworldq.uefa", "usa.nwsl.cup")),
        *((code, "women") for code in ("esp.copa_de_la_reina", "conmebol.america.femenina", "uefa.weuro")),
        *((code, None) for code in ("eng.1", "fifa.world", "fifa.worldq.uefa", "wal.1")),
    ],
)
def test_espns_code_for_a_competition_says_whether_it_is_womens(code, gender):
    board = espn("REGULATION", 2, "90'", "1") | {"leagues": [{"slug": code}]}
    assert parse_snapshot([encoded(board)], "feed")[0].match.gender == gender
