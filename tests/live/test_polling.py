import gzip
import itertools
import logging
import threading
from types import SimpleNamespace

import pytest

from tests.feeds import made_up
from tests.feeds.script import Act
from tests.live.helpers import END, HEADER, in_turn, lines, mock, shot, updates
from xgstream.errors import InputError, Notice
from xgstream.events import Shot
from xgstream.feeds.live import poll, polling
from xgstream.web import budget, client

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")

PLAYING, OVER = lines(HEADER, shot("a", 5, True)), lines(HEADER, shot("a", 5, True), END)
NOON, LATER = "Sat, 15 Aug 2026 12:00:00 GMT", "Sat, 15 Aug 2026 12:02:00 GMT"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The waits between requests, which take no real time."""
    waits = []

    class Closed(threading.Event):
        def wait(self, timeout):
            waits.append(timeout)
            return self.is_set()

    monkeypatch.setattr(client, "threading", SimpleNamespace(Event=Closed, Lock=threading.Lock))
    for module in (polling, budget):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: sum(waits)))
    return waits


def kinds(events):
    return [event.__struct_config__.tag for event in events]


def test_failures_back_off_retract_nothing_and_honour_retry_after(waits):
    failures = [
        (500, {}, b""),
        (200, {"Content-Length": 9999}, lines(HEADER)),
        b"",
        b"<html>Blocked</html>",
        None,
        (429, {"Retry-After": 300}, b""),
        (503, {"Retry-After": LATER, "Date": NOON}, b""),
        (429, {"Retry-After": "nan"}, b""),
    ]
    answer, times = in_turn(PLAYING, *failures, PLAYING, OVER), []
    with mock(lambda request: times.append(sum(waits)) or answer(request)) as (url, _):
        assert kinds(poll(url, every=1, linger=0)) == ["match", "shot", "end"]
    gaps = [after - before for before, after in itertools.pairwise(times)]
    for wait, least in zip(gaps, [1, 1, 2, 4, 8, 16, 300, 120, 60, 1], strict=True):
        assert least - 1e-9 <= wait <= 1.25 * least


def test_it_lingers_for_corrections_and_then_stops(waits):
    corrected = lines(HEADER, shot("a", 5), END)
    with mock(in_turn(OVER, OVER, corrected)) as (url, requests):
        assert updates(poll(url, every=10, linger=60))[-1]["home"]["goals"] == 0
    assert len(requests) == 7


def test_requests_are_conditional_but_not_on_a_date_that_could_hide_a_change():
    replies = [
        (200, {"ETag": '"1"', "Last-Modified": NOON, "Date": NOON}, PLAYING),
        (304, {}, b""),
        (200, {"Last-Modified": NOON, "Date": LATER}, PLAYING),
        (200, {"Last-Modified": "Sat, 15 Aug 2026 11:00:00 GMT", "Date": LATER}, lines(HEADER, END)),
        OVER,
    ]
    with mock(in_turn(*replies)) as (url, requests):
        assert kinds(poll(url, every=1, linger=0)) == ["match", "shot", "end"]
    asked = [(it.headers["If-None-Match"], it.headers["If-Modified-Since"]) for it in requests]
    assert asked == [(None, None), ('"1"', None), ('"1"', None), (None, NOON), (None, NOON)]


def test_an_unreadable_reply_is_fetched_again_in_full():
    with mock(in_turn((200, {"ETag": '"1"'}, b'{"general": '), OVER)) as (url, requests):
        assert kinds(poll(url, every=1, linger=0))[-1] == "end"
    assert "If-None-Match" not in requests[1].headers


def test_keys_reach_their_own_host_alone_and_no_message(monkeypatch, caplog):
    monkeypatch.setenv("XGSTREAM_HEADERS", "X-Key: secret\nAuthorization: Bearer secret")
    caplog.set_level(logging.DEBUG)
    with mock(in_turn((500, {}, b""), OVER)) as (elsewhere, forwarded):

        def answer(request):
            return 302, {"Location": elsewhere if request.path == "/moved" else "/moved"}, b""

        with mock(answer) as (url, requests), pytest.warns(Notice) as notices:
            assert len(list(poll(f"{url}/feed?key=secret", every=1, linger=0))) == 3
    assert [request.headers["X-Key"] for request in requests] == ["secret"] * 4
    assert "/feed" in caplog.text
    assert "secret" not in caplog.text + str(
        [*(it.message for it in notices), *(str(it.headers) for it in forwarded)]
    )


@pytest.mark.parametrize("headers", ["secret", "X-Key: sécret", "X Key: secret"])
def test_a_bad_header_is_refused_without_being_shown(headers, monkeypatch):
    monkeypatch.setenv("XGSTREAM_HEADERS", headers)
    with mock(in_turn(OVER)) as (url, _), pytest.raises(InputError, match="line 1 of XGSTREAM_H") as refusal:
        next(poll(url))
    assert "cret" not in str(refusal.value)


def test_a_key_refused_from_the_start_stops_the_run():
    with mock(in_turn((401, {}, b""))) as (url, _), pytest.raises(InputError, match="401"):
        next(poll(url))


def test_a_huge_or_slow_reply_is_a_failed_poll(monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_BYTES", 1 << 20)
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.5)
    replies = iter([(200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(1 << 22))), "slow"])

    def answer(_request):
        reply = next(replies, OVER)
        return (threading.Event().wait(1) or None) if reply == "slow" else reply

    with mock(answer) as (url, _), pytest.warns(Notice) as notices:
        assert len(list(poll(url, every=1, linger=0))) == 3
    assert "limit of 1 MB" in str(notices[0].message) and "timed out" in str(notices[1].message)


def test_several_urls_make_one_match_though_one_is_absent_at_first():
    acts = [Act("miss", 1, 10, "away"), Act("goal", 1, 30, "home")]
    stages = itertools.chain([([], False), (acts, False), (acts, False)], itertools.repeat((acts, True)))
    now = SimpleNamespace(polls=0)

    def answer(request):
        if request.path == "/event":
            now.parts, now.polls = made_up.sofascore(*next(stages)), now.polls + 1
        if request.path == "/shotmap" and now.polls in (1, 3):
            return 404, {}, b""
        return next(part for part in now.parts if request.path[1:].encode() in part[:20])

    with mock(answer) as (url, _):
        events = list(poll(f"{url}/event", f"{url}/incidents", f"{url}/shotmap", every=1, linger=0))
    assert set(kinds(events)) - {"clock"} == {"match", "shot", "end"}
    assert len({event.id for event in events if isinstance(event, Shot) and event.located}) == 2
    assert max(update["home"]["shots"] + update["away"]["shots"] for update in updates(events)) == 2


@pytest.mark.parametrize("options", [{"every": 0}, {"every": float("nan")}, {"linger": -1}])
def test_times_are_checked(options):
    with mock(in_turn(OVER)) as (url, _), pytest.raises(InputError, match="seconds"):
        poll(url, **options)
