import socket
import sqlite3
from contextlib import closing

import pytest

from tests.server.feeds import header, own_goals, shot
from tests.server.rig import Redis, body, free_port
from xgstream.match.log import MAX_PLAYS
from xgstream.server.guard import is_loopback
from xgstream.server.intake import MAX_LINES
from xgstream.server.posting import MAX_BODY_BYTES

GOOD = body([shot("kept", "s2")])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (GOOD.replace(b"95", b"NaN"), "JSON"),
        (GOOD.replace(b"95", b"Infinity"), "JSON"),
        (GOOD.replace(b"95", b"1e999"), "range"),
        (GOOD.replace(b"95", b'"nan"'), "off the"),
        (GOOD.replace(b"95", b"106"), "off the"),
        (GOOD[:30], "cut off"),
        (b"[" * 5000, ""),
        (b"\xff\xfe", ""),
        (body([shot("never announced")]), "unknown"),
    ],
)
def test_one_bad_line_is_named_and_nothing_of_its_body_is_kept(server, line, cause):
    server.send([header("kept"), shot("kept")])
    before = [server.read(path) for path in ("/events", "/matches", "/model", "/matches/kept/timeline")]
    reply = server.post(GOOD + body([{"type": "end", "match": "kept"}, header("new")]) + b"\n" + line)
    assert reply.status_code in (400, 413)
    assert reply.json()["error"].startswith("line 5: ") and cause in reply.json()["error"]
    assert [
        server.read(path) for path in ("/events", "/matches", "/model", "/matches/kept/timeline")
    ] == before


def test_a_body_past_the_limit_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(
            b"POST /events HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % (MAX_BODY_BYTES + 1)
        )
        assert client.recv(12) == b"HTTP/1.1 413"


def test_the_other_limits_are_named(serve):
    server = serve()
    for content, cause in (
        (iter([b" " * MAX_BODY_BYTES, b" "]), "MiB"),  # of no stated length
        (b"{}\n" * (MAX_LINES + 1), "lines"),
        ([header("m"), *own_goals("m", MAX_PLAYS + 1)], f"line {MAX_PLAYS + 2}"),
    ):
        reply = server.post(content)
        assert reply.status_code == 413 and cause in reply.json()["error"]
    assert server.get("/matches").json() == []


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://elsewhere.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"host": "elsewhere.example", "origin": "http://elsewhere.example"},
        {"host": "localhost.elsewhere.example"},
    ],
)
def test_the_page_of_another_site_cannot_post(server, headers):
    assert server.post([header("forged")], headers=headers).status_code == 403
    assert server.get("/matches/forged").status_code == 404


def test_its_own_page_can_post_but_another_name_cannot_even_read(server):
    assert server.post([header("own")], headers={"origin": f"http://127.0.0.1:{server.port}"}).is_success
    assert server.get("/matches", headers={"host": f"[::1]:{server.port}"}).is_success
    assert server.get("/matches", headers={"host": "elsewhere.example"}).status_code == 403


def test_every_reply_forbids_foreign_and_inline_code(server):
    for path in ("/", "/matches", "/matches/<script>"):
        headers = server.get(path).headers
        assert "default-src 'none'; script-src 'self';" in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("option", [("--host", "0.0.0.0"), ("--host", ""), ("--allow-host", "xg.example")])
def test_it_will_not_be_reached_from_elsewhere_without_a_token(serve, tmp_path, option):
    server = serve(*option, XGSTREAM_TOKEN=" ")
    assert server.process.exitcode == 2 and "XGSTREAM_TOKEN" in server.log
    assert not [*tmp_path.glob("*.db")]


def test_what_counts_as_loopback():
    assert all(map(is_loopback, ["localhost", "127.0.0.1", "127.8.0.1", "::1", "[::1]"]))
    assert not any(map(is_loopback, ["", "::", "0.0.0.0", "192.0.2.1", "127.0.0.1.example"]))


def test_a_token_guards_writes_and_exports_but_not_viewing(serve):
    server = serve("--allow-host", "XG.example", XGSTREAM_TOKEN="open sesame")
    for wrong in ({}, {"authorization": "Bearer open"}, {"authorization": "Basic open sesame"}):
        assert server.post([header("m")], headers=wrong).status_code == 401
        for path in ("/model", "/events", "/%6dodel"):
            assert server.get(path, headers=wrong).status_code == 401
    right = {"authorization": "Bearer open sesame", "host": "xg.example"}
    assert server.post([header("m")], headers=right).is_success
    assert server.get("/model", headers=right).is_success and server.get("/matches/m").is_success
    assert "sesame" not in server.log


def test_a_redis_password_is_never_shown(serve, tmp_path):
    redis = Redis(tmp_path, "--requirepass", "sesame/1").start()
    place = f"127.0.0.1:{redis.port}"
    try:
        server = serve(XGSTREAM_STORE=f"redis://:sesame%2F1@{place}")
        server.send([header("m")])
        refused = [
            serve("--store", url)
            for url in (
                f"redis://:sesame2@{place}",
                f"redis://:sesame/1@{place}",
                f"redis://{place}?password=sesame2",
                f"reddis://:sesame@{place}",
                f"redis:/:sesame@{place}",
                f"redis://:sesame@127.0.0.1:{free_port()}",
            )
        ]
    finally:
        redis.kill()
    reply = server.post([shot("m")])
    assert reply.status_code == 503 and {other.process.exitcode for other in refused} == {2}
    assert "sesame" not in "".join([reply.text, server.log, *(other.log for other in refused)])


def test_a_file_that_is_no_store_of_ours_is_refused_untouched(serve, tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, though long enough to be one " * 20)
    serve("--store", "newer.db").stop()
    for name, statement in (
        ("theirs.db", "CREATE TABLE theirs (x)"),
        ("newer.db", "PRAGMA user_version = 3"),
    ):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute(statement)
    for name, cause in (
        ("notes.txt", "not a database"),
        ("theirs.db", "not an xgstream"),
        ("newer.db", "newer"),
    ):
        before = (tmp_path / name).read_bytes()
        server = serve("--store", name)
        assert server.process.exitcode == 2 and f"{name}: " in server.log and cause in server.log
        assert (tmp_path / name).read_bytes() == before


def test_a_port_in_use_is_named(serve, server):
    second = serve("--port", server.port)
    assert second.process.exitcode == 2 and f"port {server.port}" in second.log
