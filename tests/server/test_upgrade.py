"""Stores of made-up matches that earlier releases wrote. They must go on opening whole: never remake them.

Each was started with --blank and killed with one match closed, one in play, and one past the checkpoint.
"""

import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from msgspec import msgpack
from msgspec.structs import replace

from tests.server.feeds import header, shot, take
from xgstream.model import Model
from xgstream.storage.settings import fitted_settings
from xgstream.tracking.tracker import Tracker

STORED = Path(__file__).with_name("stored")


@pytest.fixture(params=["sqlite", "redis"])
def version_1(request, tmp_path):
    data = lzma.decompress((STORED / f"{request.param}-1.xz").read_bytes())
    if request.param == "sqlite":
        (tmp_path / "old.db").write_bytes(data)
        return "old.db"
    redis = request.getfixturevalue("redis")
    for key, dump in msgpack.decode(data).items():
        redis.client.restore(key, 0, dump)
    return redis.url


def test_a_version_1_store_opens_whole_and_its_updates_stay_as_they_were_sent(serve, version_1):
    answers = json.loads((STORED / "answers-1.json").read_text())

    server = serve("--store", version_1, "--blank")

    assert {path: server.get(path).text for path in answers} == answers
    assert "damaged" not in server.log and "updates of 2 events" in server.log
    assert server.get("/matches/a/report").json()["match"]["home"] == "Northbridge"
    assert server.get("/matches/d").json()["home"]["goals"] == 1
    sent = take(server.watch("/stream", 0), 12)
    server.kill()
    assert take(server.start("--rebuild").watch("/stream", 0), 12) == sent
    server.send([shot("c", "2", minute=60, goal=True), {"type": "end", "match": "c"}])
    latest = server.get("/matches/c").json()
    assert (latest["home"]["goals"], latest["away"]["goals"], latest["status"]) == (1, 1, "finished")


@pytest.mark.parametrize("options", [(), ("--rebuild",)])
def test_a_release_that_would_give_other_numbers_leaves_acknowledged_updates_alone(serve, tmp_path, options):
    server = serve()
    server.send([header("m"), shot("m", goal=True)])
    sent = take(server.watch("/matches/m/stream"), 2)
    server.kill()
    settings = fitted_settings()
    other = replace(settings, play=replace(settings.play, day_sd=2 * settings.play.day_sd))
    with closing(sqlite3.connect(tmp_path / "xgstream.db")) as database, database:
        database.execute("UPDATE origin SET data = ?", [Tracker(Model.blank(settings=other)).to_bytes()])

    assert take(server.start(*options).watch("/matches/m/stream"), 2) == sent
    assert json.loads(server.read("/matches/m/timeline"))[-1] != json.loads(sent[-1])
