import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.server.feeds import header, shot, tracked
from tests.server.rig import eventually
from xgstream.server.highlights import Watcher


@pytest.fixture
def hook():
    """A webhook on loopback, which first gives the statuses in `faults` and answers only while `open`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            alert = json.loads(self.rfile.read(int(self.headers["content-length"])))
            server.tries += 1
            server.open.wait(60)
            status = server.faults.pop(0) if server.faults else 204
            server.taken += [alert] * (status == 204)
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.taken, server.faults, server.tries, server.open = [], [], 0, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/sesame"
        server.open.set()
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.open.set()
        server.shutdown()


def goal(id, **more):
    return shot("m", id, goal=True, **more)


def scores(hook, count):
    eventually(lambda: len(hook.taken) >= count)
    return [alert["update"]["home"]["goals"] for alert in hook.taken]


def test_goals_withdrawals_cards_and_swings_are_told_and_nothing_else():
    card = {"type": "red_card", "match": "m", "id": "c", "minute": 20, "team": "away"}
    retract = {"type": "retract", "match": "m", "id": "g"}
    late = {"type": "clock", "match": "m", "minute": 89}
    events = [header("m"), shot("m"), goal("g"), retract, card, late, {"type": "end", "match": "m"}]

    told = [*filter(None, map(Watcher().see, tracked(events)))]

    assert [it.kind for it in told] == ["goal", "goal_withdrawn", "red_card", "swing"]
    assert told[0].text.startswith("Goal for Northbridge: Northbridge 1–0 Eastvale, ")
    assert told[3].text.startswith("Northbridge down")


def test_a_bare_result_and_what_a_poller_finds_on_arrival_are_not_news():
    result = [header("m"), {"type": "end", "match": "m", "score": {"home": 2, "away": 1}}]
    clock = {"type": "clock", "match": "m", "minute": 70}
    found_late = [header("m"), goal("old", minute=5), clock, goal("new", minute=71)]

    assert not any(map(Watcher().see, tracked(result)))
    assert [bool(it) for it in map(Watcher(polled=True).see, tracked(found_late))] == [False] * 3 + [True]


def test_an_alert_is_retried_and_names_stay_text(serve, hook):
    hook.faults = [503, 429]
    server = serve(XGSTREAM_WEBHOOK=hook.url)
    server.send([header("m", home="<!channel> @everyone *A*"), goal("1")])

    assert scores(hook, 1) == [1]
    assert "&lt;!channel&gt;" in hook.taken[0]["text"]
    assert r"\@everyone \*A\*" in hook.taken[0]["content"]
    assert hook.taken[0]["allowed_mentions"] == {"parse": []}


def test_a_refused_alert_is_logged_without_the_url_and_the_next_is_sent(serve, hook):
    hook.faults = [404]
    server = serve("--webhook", hook.url)
    server.send([header("m"), goal("1"), goal("2")])

    assert scores(hook, 1) == [2]
    assert "(404)" in server.log and "sesame" not in server.log


def test_a_hung_webhook_slows_nothing_and_a_kill_neither_repeats_nor_loses(serve, hook, store):
    server = serve("--webhook", hook.url, "--store", store)
    server.send([header("m"), goal("1")])
    scores(hook, 1)
    hook.open.clear()
    server.send([goal("2")])
    eventually(lambda: hook.tries == 2)
    server.send([goal("3")])
    server.kill()
    hook.open.set()
    scores(hook, 2)
    server.start().send([goal("4")])

    assert scores(hook, 4) == [1, 2, 3, 4]


def test_two_servers_on_one_store_tell_each_goal_once(serve, hook, store):
    servers = [serve("--webhook", hook.url, "--store", store) for _ in range(2)]
    servers[0].send([header("m")])
    for number in range(6):
        servers[number % 2].send([goal(str(number))])

    assert sorted(scores(hook, 6)) == [1, 2, 3, 4, 5, 6]
