import gzip
import itertools
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from tests.live.helpers import in_turn, mock
from xgstream.web import client as web
from xgstream.web.budget import Rate
from xgstream.web.client import Client
from xgstream.web.failures import BlockedError, FetchError


def test_it_says_who_it_is_unzips_and_retries_what_may_pass(monkeypatch):
    monkeypatch.setattr(web, "_FIRST_WAIT", 0.01)
    zipped = 200, {"Content-Encoding": "gzip"}, gzip.compress(b"goal" * 100_000)
    with mock(in_turn((503, {}, b""), None, zipped)) as (url, requests), Client() as client:
        assert client.get(url).body == b"goal" * 100_000
    assert [it.headers["User-Agent"].partition("/")[0] for it in requests] == ["xgstream"] * 3


def test_a_block_is_called_one_and_not_tried_again():
    with mock(in_turn((403, {}, b"no"))) as (url, requests), Client() as client:
        with pytest.raises(BlockedError, match="blocked") as refusal:
            client.get(f"{url}/feed?key=secret")
        assert len(requests) == 1 and "secret" not in str(refusal.value)


@pytest.mark.parametrize("layers", [1, 2])
def test_a_bomb_is_refused_in_little_memory(layers):
    body = bytes(40 << 20)
    for _ in range(layers):
        body = gzip.compress(body, 1)
    reply = 200, {"Content-Encoding": ", ".join(["gzip"] * layers)}, body
    with mock(in_turn(reply)) as (url, _), Client() as client:
        tracemalloc.start()
        with pytest.raises(FetchError, match=r"limit|encoded"):
            client.get(url, limit=1 << 20, attempts=1)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 5 << 20


def test_threads_share_one_budget():
    with mock(in_turn(b"")) as (url, _), Client(rate=Rate(3, 0.1)) as client, ThreadPoolExecutor(10) as pool:
        started = time.monotonic()
        list(pool.map(client.get, [url] * 10))
        assert time.monotonic() - started >= 3 * 0.1


@pytest.mark.parametrize(
    "headers",
    [
        {"X-RateLimit-Requests-Remaining": 0},
        {"X-Requests-Available-Minute": 0, "X-RequestCounter-Reset": 40},
        {"X-RequestsAvailable": 0, "X-RequestCounter-Reset": 40},
        {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 4_000_000_000},
    ],
)
@pytest.mark.filterwarnings("ignore:the day's allowance")
def test_a_spent_quota_holds_requests_back(headers):
    with mock(in_turn((200, headers, b""))) as (url, requests), Client() as client:
        client.get(url)
        threading.Timer(0.2, client.close).start()
        with pytest.raises(FetchError, match="closed"):
            client.get(url)
    assert len(requests) == 1


def test_requests_sent_together_keep_within_what_the_host_says_is_left():
    reply = 200, {"X-Requests-Available-Minute": 3, "X-RequestCounter-Reset": 40}, b""
    with mock(in_turn(reply)) as (url, requests), Client() as client, ThreadPoolExecutor(10) as pool:
        client.get(url)
        asked = [pool.submit(client.get, url) for _ in range(10)]
        list(itertools.islice(as_completed(asked), 3))
        client.close()
    assert len(requests) == 4


def test_an_expired_token_is_renewed():
    tokens, valid = iter("ab"), ["a"]
    with (
        mock(lambda it: b"ok" if it.headers["Token"] in valid else (401, {}, b"")) as (url, requests),
        Client(lambda: {"Token": next(tokens)}) as client,
    ):
        client.get(url)
        valid[0] = "b"
        assert client.get(url).body == client.get(url).body == b"ok"
    assert [it.headers["Token"] for it in requests] == [*"aabb"]
