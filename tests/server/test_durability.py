import itertools
import json
import random
import resource
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from filelock import FileLock

from tests.benchmarks.harness import XGSTREAM
from tests.server.feeds import Viewer, Writer, header, season, shot, take, tracked
from tests.server.rig import Redis, body, eventually, path_of


def progress(writers, events=1):
    """Wait until every writer has had more events acknowledged."""
    marks = [len(writer.acknowledged) + events for writer in writers]
    eventually(lambda: all(len(it.acknowledged) >= mark for it, mark in zip(writers, marks, strict=True)))


def check_against_track(servers, writers, viewer):
    """Every acknowledged event is in the journal, and all updates are those of each event taken once."""
    for writer in writers:
        writer.finish()
    once = list(dict.fromkeys(servers[0].read("/events").splitlines(keepends=True)))
    sent = [body(writer.acknowledged).splitlines(keepends=True) for writer in writers]
    assert len(once) == sum(map(len, sent))
    for lines, own in zip(sent, map(set, sent), strict=True):
        assert [line for line in once if line in own] == lines

    track = subprocess.run([*XGSTREAM, "track"], input=b"".join(once), capture_output=True, check=True)
    updates = track.stdout.splitlines()
    eventually(lambda: len(viewer.seen) >= len(updates))
    viewer.wanted = False
    assert viewer.seen == updates
    assert sum(b'"corrected":true' in update for update in updates) > 10
    final = {json.loads(update)["match"]: json.loads(update) for update in updates}
    for server in servers:
        assert {update["match"]: update for update in server.get("/matches").json()} == final
    for path in ("/matches", "/model", *(path_of(match, "timeline") for match in [*final][::5])):
        assert len({server.read(path) for server in servers}) == 1


def test_fifty_kills_under_load_lose_nothing_and_count_nothing_twice(serve):
    server, dice = serve("--checkpoint-every", 100), random.Random(0)
    writers, viewer = [Writer([server], seed) for seed in range(4)], Viewer([server])
    for _ in range(50):
        progress(writers)
        time.sleep(dice.uniform(0, 0.04))
        server.kill()
        server.start()
    check_against_track([server], writers, viewer)
    assert sum(writer.failures for writer in writers) >= 50


def test_two_replicas_agree_through_the_loss_of_one_and_a_restart_of_redis(serve, redis):
    servers = [serve("--store", redis.url, "--checkpoint-every", every) for every in (70, 110)]
    writers, viewer = [Writer(servers, seed) for seed in range(4)], Viewer(servers)
    for lost in (servers[0], redis, servers[1], redis):
        progress(writers, 25)
        lost.kill()
        if lost is redis:
            assert {server.get("/healthz").status_code for server in servers} == {503}
        else:
            progress(writers, 10)
        lost.start()
    progress(writers, 25)
    check_against_track(servers, writers, viewer)


def test_two_servers_on_one_sqlite_file_agree(serve):
    servers = [serve("--checkpoint-every", every) for every in (70, 110)]
    writers, viewer = [Writer(servers, seed) for seed in range(4)], Viewer(servers)
    progress(writers, 100)
    servers[0].kill()
    servers[0].start()
    progress(writers, 100)
    check_against_track(servers, writers, viewer)


def test_a_full_disk_gives_an_error_and_loses_nothing(serve):
    server, events = serve("--checkpoint-every", 20), season()
    unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (200_000, unlimited[1]))
    count = 0
    while (reply := server.post([events[count]])).status_code == 200:
        count += 1
    assert count and reply.status_code == 503 and "disk" in reply.json()["error"]
    assert server.read(path_of(events[count - 1].match)) == tracked(events[:count])[-1]
    assert server.read("/events") == body(events[:count])

    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
    server.send(events[count:])
    server.kill()
    updates = tracked(events)
    assert take(server.start().watch("/stream", 0), len(updates)) == updates


def test_a_full_redis_gives_an_error_and_loses_nothing(serve, redis):
    server = serve("--store", redis.url)
    server.send([header("m")])
    redis.client.config_set("maxmemory", 1)
    reply = server.post([shot("m")])
    assert reply.status_code == 503 and "memory" in reply.json()["error"]
    assert server.get("/matches/m").json()["home"]["shots"] == 0
    redis.client.config_set("maxmemory", 0)
    assert server.send([shot("m")])["updates"] == 1


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        (["--appendonly", "no"], "appendonly yes"),
        (["--appendfsync", "everysec"], "appendfsync always"),
        (["--maxmemory-policy", "allkeys-lru"], "noeviction"),
        (["--rename-command", "CONFIG", ""], "does not show its settings"),
    ],
)
def test_a_redis_not_known_to_be_durable_is_used_only_if_loss_is_accepted(serve, tmp_path, setting, cause):
    redis = Redis(tmp_path, *setting).start()
    try:
        server = serve("--store", redis.url)
        assert server.process.exitcode == 2 and cause in server.log and "--accept-loss" in server.log
        assert redis.client.keys() == []
        assert server.start("--accept-loss").send([header("m")])["updates"] == 1
    finally:
        redis.kill()


def test_a_redis_that_stops_being_durable_takes_no_more_events(serve, redis):
    server, ids = serve("--store", redis.url), map(str, itertools.count())
    redis.client.config_set("appendfsync", "no")
    eventually(lambda: server.post([header(next(ids))]).status_code == 503)
    redis.client.config_set("appendfsync", "always")
    server.send([header("m")])


def test_sqlite_is_written_only_by_the_server_whose_turn_it_is(serve, tmp_path):
    server = serve()
    with ThreadPoolExecutor() as pool:
        with FileLock(tmp_path / "xgstream.db.lock"):
            posting = pool.submit(server.send, [header("m")])
            assert wait([posting], timeout=0.5).not_done
        assert posting.result()["updates"] == 1


def test_a_redis_that_lost_events_is_not_built_on(serve, redis):
    redis.client.config_set("appendonly", "no")
    server = serve("--store", redis.url, "--accept-loss")
    server.send([header("m")])
    redis.kill()
    redis.start()
    serve("--store", redis.url).send([header("other")])  # so the journal is as long as it was
    eventually(lambda: "has lost events" in server.get("/healthz").text)
    assert server.post([shot("m")]).status_code == 503


def test_a_restart_replays_the_tail_which_holds_even_events_that_gave_no_update(serve):
    server = serve("--checkpoint-every", 2)
    server.send([header("m"), shot("m")])
    server.send([shot("m", "s2"), shot("m", "s3")])
    eventually(lambda: server.metric("xgstream_tail_events") == 0)
    assert server.send([{"type": "retract", "match": "m", "id": "late"}])["updates"] == 0
    server.kill()
    assert server.start().send([shot("m", "late")])["updates"] == 0
    assert server.get("/matches/m").json()["home"]["shots"] == 3


def test_a_stop_that_cuts_a_slow_request_short_is_quiet(serve):
    server = serve()
    with socket.create_connection(("127.0.0.1", server.port)) as slow:
        slow.sendall(b"POST /events HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
        server.read("/healthz")
        server.stop()
    assert server.log.splitlines()[-1].startswith("Serving")
