import json
import random
import socket

import pytest
from msgspec.structs import replace

from tests.live.helpers import END, HEADER, clock, in_turn, mock, shot
from xgstream.errors import InputError, Notice
from xgstream.events import End, Retract, Tally
from xgstream.feeds.jsonl import parse_line
from xgstream.feeds.live.forward import Forwarder
from xgstream.feeds.live.snapshots import Snapshot
from xgstream.feeds.live.versions import Versioner
from xgstream.match.log import MatchLog


def messy_feed(seed):
    choose = random.Random(seed).choice
    events = [HEADER]
    for _ in range(12):
        id, version = choose("ab"), choose([None, None, 0, 1, 2, 3, 2 * 10**18])
        play = shot(id, choose([1, 2, 3]), choose([True, False]))
        others = [Retract(match="m", id=id), End(match="m", score=Tally(choose([0, 1]), 0))]
        events.append(replace(choose([play, play, *others]), version=version))
    return events


def standing(events):
    log = MatchLog(events[0])
    for event in events:
        log.apply(event)
    return [replace(event, version=None) for event in (*log.plays(), log.end) if event]


@pytest.mark.parametrize("seed", range(0, 1000, 200))
def test_versions_keep_a_feeds_meaning_through_retries_and_restarts(seed):
    for feed in map(messy_feed, range(seed, seed + 200)):
        sent = list(map(Versioner().versioned, feed))
        assert all(event.version is not None for event in sent)
        retries = random.Random(seed).sample(sent, len(sent))
        assert standing(sent) == standing(sent + retries) == standing(feed)
        assert standing([*sent, *map(Versioner().versioned, feed)]) == standing(feed)


def test_a_snapshot_applies_the_same_rules_as_the_tracker():
    for feed in map(messy_feed, range(500)):
        snapshot = Snapshot.of(feed)
        assert {replace(it, version=None) for it in (*snapshot.plays, snapshot.end) if it} == {
            *standing(feed)
        }


def test_a_correction_made_before_a_restart_wins():
    before = [HEADER, shot("a", 1), shot("a", 2), shot("a", 3, True)]
    sent = [*map(Versioner().versioned, before), *map(Versioner().versioned, [HEADER, shot("a", 4)])]
    assert standing(sent) == [shot("a", 4)]


def test_a_versioned_correction_beats_what_an_earlier_run_stamped():
    sent = list(map(Versioner().versioned, [HEADER, shot("a", 1), shot("b", 2, version=5)]))
    later = [shot("a", 3, version=2), shot("a", 4, version=1), shot("b", 9, version=4)]
    sent += list(map(Versioner(lambda _match: sent).versioned, later))
    assert standing(sent) == [shot("b", 2), shot("a", 3)]


def test_the_feeds_own_versions_go_out_as_they_are():
    feed = [shot("a", 1, version=2), shot("a", 2, version=1), Retract(match="m", id="a", version=7)]
    assert list(map(Versioner().versioned, feed)) == feed


@pytest.mark.parametrize(
    ("given", "path"), [("", "/events?"), ("/events/", "/events?"), ("/xg?key=1", "/xg/events?key=1&")]
)
def test_it_posts_to_events_with_the_token(given, path, monkeypatch):
    monkeypatch.setenv("XGSTREAM_TOKEN", "sesame\n")
    with mock(in_turn(b"{}")) as (url, requests), Forwarder(url + given) as server:
        server.send([HEADER, clock(3)])
        server.send([])
    assert [(it.path, it.headers["Authorization"]) for it in requests] == [
        (f"{path}results=1", "Bearer sesame")
    ]


def test_a_failed_post_is_sent_again_unchanged(monkeypatch):
    monkeypatch.setattr("time.sleep", (waits := []).append)
    answer = in_turn(None, (500, {}, b""), (429, {"Retry-After": 40}, b""), b"{}")
    with mock(answer) as (url, requests), Forwarder(url) as server, pytest.warns(Notice):
        server.send([HEADER, shot("a", 1)])
    assert len(requests) == 4 and len({request.body for request in requests}) == 1
    assert waits[0] < waits[1] < waits[2] == 40


def test_a_refusal_loses_only_the_bad_event():
    kept = []

    def answer(request):
        if b'"s4"' in request.body:
            return 400, {}, json.dumps({"error": "line 1: no good"}).encode()
        kept.extend(replace(parse_line(line), version=None) for line in request.body.splitlines())
        return b"{}"

    events = [HEADER, *(shot(f"s{minute}", minute) for minute in range(10)), END]
    with mock(answer) as (url, _), Forwarder(url) as server, pytest.warns(Notice, match="s4 .*: no good"):
        server.send(events)
    assert kept == events[:5] + events[6:] and server.refused == 1


@pytest.mark.parametrize(("status", "message"), [(401, "XGSTREAM_TOKEN"), (404, "address"), (302, "address")])
def test_a_fault_that_is_not_the_events_stops_the_run(status, message):
    answer = in_turn((status, {}, b""))
    with mock(answer) as (url, requests), Forwarder(url) as server, pytest.raises(InputError, match=message):
        server.send([HEADER, END])
    assert len(requests) == 1


def test_an_address_that_never_answers_is_given_up():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://me:secret@127.0.0.1:{silent.getsockname()[1]}?key=secret"
        with Forwarder(url, patience=0) as server, pytest.raises(InputError, match="running") as refusal:
            server.send([HEADER])
    assert "secret" not in str(refusal.value)
