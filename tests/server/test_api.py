import json
import re

import pytest
from msgspec import json as typed

from tests.server.feeds import header, of_match, season, shot, take, tracked
from tests.server.rig import body, eventually, path_of
from xgstream import End, simulate
from xgstream.feeds import merge
from xgstream.model import Model
from xgstream.server.reports import Report
from xgstream.tracking.tracker import Tracker


@pytest.mark.parametrize("restart", [False, True])
def test_every_match_reads_as_the_tracker_has_it_even_once_closed(serve, store, restart):
    events, closed = season(), []
    tracker = Tracker(on_close=closed.append)
    updates = tracked(events, tracker)
    server = serve("--store", store, "--checkpoint-every", 40)
    for start in range(0, len(events), 25):
        server.send(events[start : start + 25])
    if restart:
        server.stop()
        server.start()

    assert len(closed) >= 6
    eventually(lambda: server.metric("xgstream_matches_in_memory") <= len(tracker.matches) + 2)
    for match in [*closed, *tracker.matches.values()]:
        id = match.header.match
        sent = of_match(updates, id)
        assert server.read(path_of(id)) == sent[-1]
        assert take(server.watch(path_of(id, "stream")), len(sent)) == sent
        assert server.read(path_of(id, "timeline")) == typed.encode([it.update for it in match.steps()])
        report = typed.decode(server.read(path_of(id, "report")), type=Report)
        assert report.match == match.header
        assert [(step.event, step.update) for step in report.steps] == match.steps()
        assert [*map(typed.encode, report.corrections)] == [
            it for it in sent if "corrected" in json.loads(it)
        ]
        assert (report.age is None) == (match in closed)
    assert server.read("/model") == tracker.model.to_bytes()
    assert server.read("/events") == body(events)
    assert server.send(events[:2])["updates"] == 0  # repeats, for a match that is closed
    late = server.post([shot(events[0].match, "late")])
    assert late.status_code == 400 and "closed" in late.json()["error"]


def test_the_list_is_newest_first_and_pages_through_saved_and_unsaved_matches(serve, store):
    server = serve("--store", store, "--checkpoint-every", 6)
    server.send([header(f"m{number}") for number in range(7)])
    eventually(lambda: server.metric("xgstream_tail_events") == 0)
    server.send([shot("m2"), header("m7"), shot("m5")])

    assert pages(server, "/matches", "?limit=3") == [["m5", "m7", "m2"], ["m6", "m4", "m3"], ["m1", "m0"]]
    assert server.get("/matches").json()[0] == server.get("/matches/m5").json()


@pytest.mark.parametrize("path", ["/matches", "/headers"])
def test_every_page_of_unfinished_matches_leaves_out_those_that_have_ended(serve, path):
    server = serve()
    server.send([header("m0"), header("over"), End(match="over"), header("m1"), header("m2")])
    assert pages(server, path, "?unfinished&limit=2") == [["m2", "m1"], ["m0"]]


def pages(server, path, link):
    found = []
    while link:
        reply = server.get(path + link)
        found.append([it["match"] for it in reply.json()])
        link = reply.links.get("next", {}).get("url")
    return found


@pytest.mark.parametrize(
    "id",
    ["a/b", "a/timeline", "stream", "/", "50% é?#", "two\nlines", "nul\0", "%2F", "<script>", "a\u2028b"],
)
def test_an_id_may_hold_any_characters(server, id):
    server.send([header(id), shot(id)])
    assert server.get(path_of(id)).json()["match"] == id
    assert [update["match"] for update in server.get(path_of(id, "timeline")).json()] == [id, id]
    assert json.loads(take(server.watch(path_of(id, "stream")), 1)[0])["match"] == id


def test_an_id_that_no_path_can_hold_goes_in_the_query(server):
    server.send([header("..")])
    assert server.get("/matches/-/report?id=..").json()["match"]["match"] == ".."


def test_an_id_that_comes_round_again_shows_only_the_new_match(server):
    server.send([header("7"), shot("7"), shot("7", x=90), {"type": "end", "match": "7"}])
    server.send([header("7", home="Oakmere", away="Ironford", kickoff="2026-09-01")])
    assert json.loads(take(server.watch("/matches/7/stream"), 1)[0])["home"]["team"] == "Oakmere"
    assert server.get("/matches/7/report").json()["corrections"] == []


def test_the_fan_runs_from_now_to_the_chance_of_scoring_again(server):
    server.send([header("fan"), shot("fan", minute=61)])
    report, latest = server.get("/matches/fan/report").json(), server.get("/matches/fan").json()
    chances = [point["home"]["mean"] for point in report["fan"]]
    assert report["fan"][0]["minute"] > 61 and chances == sorted(chances)
    assert report["fan"][-1]["away"] == latest["away"]["scores_again"]
    assert 0 <= report["age"] < 60
    server.send([{"type": "end", "match": "fan"}])
    assert server.get("/matches/fan/report").json()["fan"] == []


def test_a_report_stays_small_under_a_clock_that_ticks_every_second(server):
    clocks = [{"type": "clock", "match": "ticks", "minute": second / 60} for second in range(1, 611)]
    server.send([header("ticks"), *clocks, shot("ticks", minute=5.01)])
    timeline = server.get("/matches/ticks/timeline").json()
    reported = [step["update"] for step in server.get("/matches/ticks/report").json()["steps"]]
    assert len(timeline) == 612
    assert reported == [*(it for it in timeline if it["minute"] % 0.5 == 0 or it["shot"]), timeline[-1]]


def test_a_repeat_is_accepted_and_gives_no_update(server):
    events = [header("twice"), shot("twice")]
    assert server.send(events) == {"accepted": 2, "updates": 2}
    assert server.send(events) == {"accepted": 2, "updates": 0}
    assert server.send([]) == {"accepted": 0, "updates": 0}


def test_a_body_may_be_as_windows_saves_it(server):
    text = b"\xef\xbb\xbf\r\n" + body([header("crlf"), shot("crlf")]).replace(b"\n", b"\r\n\r\n")
    assert server.send(text)["updates"] == 2


@pytest.mark.parametrize(
    ("path", "status"),
    [
        *((f"/matches/nobody{view}", 404) for view in ("", "/timeline", "/report", "/stream")),
        ("/matches/%ff", 404),
        ("/nothing", 404),
        ("/static/%2e%2e/app.py", 404),
        ("/matches?limit=0", 400),
        ("/matches?before=99999999999999999999999", 400),
        ("/stream?after=-1", 400),
    ],
)
def test_a_bad_request_gets_its_cause_as_json(server, path, status):
    reply = server.get(path)
    assert reply.status_code == status and reply.json()["error"]


def test_the_schema_is_whole_and_all_that_it_lists_answers(server):
    server.send([header("schema", competition="Schema League")])
    text = server.get("/openapi.json").text
    schema = json.loads(text)
    assert set(re.findall(r'"#/components/schemas/(\w+)"', text)) == set(schema["components"]["schemas"])
    for path, operations in schema["paths"].items():
        if not path.endswith("stream"):
            kind = server.get(path.format(id="schema")).raise_for_status().headers["content-type"]
            assert kind.split(";")[0] in operations["get"]["responses"]["200"]["content"]


def test_metrics_count_events_and_viewers(server):
    before = server.metric("xgstream_events_total")
    server.send([header("counted"), shot("counted")])
    assert server.metric("xgstream_events_total") == before + 2
    viewer = server.watch("/matches/counted/stream")
    next(viewer)
    eventually(lambda: server.metric("xgstream_viewers") == 1)
    viewer.close()
    eventually(lambda: server.metric("xgstream_viewers") == 0)


def test_a_store_keeps_its_starting_model_and_refuses_another(serve, store, tmp_path):
    Model.blank().save(tmp_path / "mine.xgs")
    events = [header("m"), shot("m")]
    server = serve("--store", store)
    server.kill()
    assert server.start("--blank").process.exitcode == 2 and "another model" in server.log

    server = serve("--store", "other.db", "--model", "mine.xgs")
    server.send(events)
    server.kill()
    assert server.start().get("/healthz").status_code == 200
    server.kill()
    (tmp_path / "mine.xgs").unlink()
    latest = serve("--store", "other.db", "--rebuild").read("/matches/m")
    assert latest == tracked(events, Tracker(Model.blank()))[-1]


def test_the_demo_plays_on_and_leaves_nothing_behind(serve, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    server = serve("--demo", TMPDIR=str(scratch), XGSTREAM_STORE="real.db")
    assert {update["status"] for update in server.get("/matches").json()} == {"live", "finished"}
    viewer = server.watch("/stream")
    assert take(viewer, 1)
    server.stop()
    list(viewer)  # it is ended in good order
    assert not [*tmp_path.rglob("*.db*")]
    assert "drop --store" in server.start("--store", "real.db").log


def test_a_silent_match_is_shown_as_stale_and_comes_back_whole(serve, store):
    server = serve("--store", store, "--checkpoint-every", 10)
    server.send([header("quiet", kickoff="2026-08-01"), shot("quiet", goal=True)])
    for day in range(10, 30):
        id, kickoff = f"day {day}", f"2026-08-{day}"
        later = header(id, home="Oakmere", away="Ironford", kickoff=kickoff)
        server.send([later, shot(id), {"type": "end", "match": id}])
    assert server.get("/matches/quiet").json()["status"] == "stale"
    server.kill()

    server.start().send([shot("quiet", "s2", minute=80, goal=True)])

    sent = [json.loads(it) for it in take(server.watch("/matches/quiet/stream"), 4)]
    assert [(it["status"], it["home"]["goals"]) for it in sent] == [
        ("scheduled", 0), ("live", 1), ("stale", 1), ("live", 2),
    ]  # fmt: skip
    before = server.read("/matches")
    server.kill()
    assert server.start("--rebuild").read("/matches") == before


def test_a_post_can_ask_for_its_updates_and_a_match_gives_its_header_and_events(server):
    events = [header("asked", competition="Made-up League"), shot("asked"), shot("asked", x=90)]

    receipt = server.post(events, params={"results": 1}).json()

    assert [it["type"] for it in receipt["results"]] == ["match", "shot", "shot"]
    assert receipt["results"][-1] == server.get("/matches/asked").json()
    assert server.get("/headers?id=asked&id=nobody").json() == [events[0]]
    standing = [json.loads(line) for line in server.get("/matches/asked/events").text.splitlines()]
    assert [it.get("x") for it in standing] == [None, 90]


def test_markets_are_those_of_a_tracker_that_prices_them(serve):
    server, events = serve(), [header("m"), shot("m", minute=70, goal=True)]
    server.send(events)

    priced = json.loads(tracked(events, Tracker(markets=True))[-1])

    assert server.get("/matches/m/markets").json() == priced["markets"]


def test_the_table_counts_the_scores_in_play_and_a_cup_has_none(serve):
    server, records = serve(), list(simulate.league(1, simulate.TEAMS[:6]))
    server.send(list(merge(records[:15])))
    last = records[15].match
    server.send([last, shot(last.match), header("tie", competition="Cup", knockout=True)])

    def home_row(query=""):
        rows = server.get(path_of(last.match, "table") + query).json()["teams"]
        return next(row for row in rows if row["team"] == last.home)

    level = home_row()
    server.send([shot(last.match, "s2", minute=89, goal=True)])
    ahead = home_row()

    assert level["in_play"] and ahead["points"] == level["points"] + 2
    assert ahead["top"]["mean"] > level["top"]["mean"]
    assert home_row("?top=6")["top"]["mean"] == pytest.approx(1)
    assert server.get("/matches/tie/table").status_code == 404
