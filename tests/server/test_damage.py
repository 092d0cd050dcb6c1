"""Damage anywhere in a store is named. What follows from the journal is rebuilt; the journal is not."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.server.feeds import header, season, shot, take, tracked
from tests.server.rig import Server, eventually, path_of

EVENTS = season()
FIRST = EVENTS[0].match
PATHS = ["/matches", "/model", "/events", path_of(FIRST), path_of(FIRST, "report")]


def change(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(statement)


def fill(server):
    for start in range(0, len(EVENTS), 60):
        server.send(EVENTS[start : start + 60])
    answers = [*map(server.read, PATHS)]
    server.stop()
    return answers


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return folder / "xgstream.db", fill(Server(folder, "whole", "--checkpoint-every", 100).start())


@pytest.fixture
def database(whole, tmp_path):
    return shutil.copy(whole[0], tmp_path)


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ("UPDATE checkpoint SET data = substr(data, 1, 999)", "checkpoint"),
        ("""UPDATE updates SET data = replace(data, '"goals":0', '"goals":7') WHERE id = 2""", "update 2"),
        ("DELETE FROM updates WHERE id = 2", "list of saved updates"),
        ("UPDATE updates SET id = 99999 WHERE id = 2", "update 99999"),
        ("UPDATE updates SET match = 'other' WHERE id = 2", "index of match"),
        (f"UPDATE matches SET latest = 1 WHERE match = '{FIRST}'", "index of match"),
        ("DELETE FROM matches", "index of match"),
        ("UPDATE closed SET data = x'00'", "report of match"),
        (f"DELETE FROM closed WHERE match = '{FIRST}'", "report of match"),
        ("UPDATE closed SET data = (SELECT max(data) FROM closed)", "report of match"),
        ("DELETE FROM checkpoint; DELETE FROM updates; DELETE FROM matches; DELETE FROM closed", ""),
    ],
)
def test_all_that_was_saved_comes_back_from_the_journal(serve, whole, database, damage, named):
    change(database, damage)

    server = serve()

    assert [*map(server.read, PATHS)] == whole[1]
    assert take(server.watch("/stream", 0), 5) == tracked(EVENTS[:5])
    assert named in server.log


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ("UPDATE journal SET data = substr(data, 1, 90) WHERE id = 2", "entry 2"),
        ("UPDATE journal SET data = (SELECT data FROM journal WHERE id = 1) WHERE id = 2", "entry 2"),
        ("DELETE FROM journal WHERE id = 2", "gap"),
        ("DELETE FROM journal WHERE id > 2", "lost events"),
        ("UPDATE origin SET data = substr(data, 1, 90)", "starting model"),
    ],
)
def test_a_damaged_journal_is_refused_even_before_the_checkpoint(serve, database, damage, named):
    change(database, damage)

    server = serve()

    assert server.process.exitcode == 2 and named in server.log


def test_damage_done_while_it_runs_is_not_served(serve, tmp_path):
    server = serve("--checkpoint-every", 1)
    server.send([header("m"), shot("m")])
    eventually(lambda: server.metric("xgstream_tail_events") == 0)
    change(tmp_path / "xgstream.db", """UPDATE updates SET data = replace(data, '"goals":0', '"goals":7')""")
    change(tmp_path / "xgstream.db", "UPDATE journal SET data = 'x'")

    for path in ("/matches", "/matches/m", "/matches/m/report", "/events"):
        reply = server.get(path)
        assert reply.status_code == 503 and "damaged" in reply.json()["error"]
    assert "damaged" in server.get("/stream?after=0").text


@pytest.mark.parametrize(
    "damage",
    [
        ("HSET", "xgstream:closed", FIRST, "damaged"),
        ("HDEL", "xgstream:updates", 2),
        ("ZREM", "xgstream:ids", 2),
        ("DEL", f"xgstream:ids:{FIRST}"),
    ],
)
def test_redis_is_rebuilt_from_its_journal_too(serve, redis, damage):
    server = serve("--store", redis.url)
    before = fill(server)
    redis.client.execute_command(*damage)

    assert [*map(server.start().read, PATHS)] == before and "is damaged" in server.log
    server.stop()
    assert [*map(server.start().read, PATHS)] == before and "is damaged" not in server.log
