import gzip
import io
import re
import signal
import subprocess
import time

import httpx
import pytest
from msgspec.structs import replace
from rich.console import Console

from tests.feeds import made_up
from tests.feeds.script import Act
from tests.live.helpers import (
    END,
    HEADER,
    PATIENCE,
    clock,
    command,
    in_turn,
    lines,
    mock,
    numbers,
    said,
    shot,
    track,
    tracking,
    updates,
)
from xgstream.cli import scoreboard
from xgstream.events import Retract
from xgstream.feeds import ReadOptions, read
from xgstream.feeds.live.lines import events_of
from xgstream.feeds.live.sources import Feed
from xgstream.model import Model
from xgstream.tracking.tracker import Tracker

A, GOAL, C = shot("a", 5), shot("g", 30, True), shot("c", 60)
FEED = [HEADER, A, GOAL, replace(A, x=99.0), Retract(match="m", id="g"), C, END]


def test_bad_lines_are_reported_and_skipped():
    bad = b'not json\n\n{"type":"end","match":"other"}\n'
    status, written, messages = track(stdin=bad + lines(*FEED) + b'{"type":"sh')
    assert (status, written) == (2, updates(FEED))
    assert re.findall(r"standard input: line (\d+)", messages) == ["1", "3", "11"]


def test_markets_are_added_to_every_update_when_asked_for():
    _, written, _ = track("--markets", stdin=lines(*FEED[:3]))
    for update, plain in zip(written, updates(FEED[:3]), strict=True):
        assert sum(band["mean"] for band in update.pop("markets")["next_goal"].values()) == pytest.approx(1)
        assert update == plain


def test_a_token_that_expires_in_mid_match_is_renewed(tmp_path):
    (token := tmp_path / "token").write_text("Authorization: Bearer first")

    def answer(request):
        if request.headers["Authorization"] == "Bearer second":
            return lines(HEADER, A, END)
        is_first = len(requests) == 1
        token.write_text("Authorization: Bearer second")
        return lines(HEADER, A) if is_first else (401, {}, b"")

    with mock(answer) as (url, requests):
        done = track(url, "--poll", 0.01, "--linger", 0, "--headers-command", f"cat {token}")
    assert done == (0, updates([HEADER, A, END]), "") and len(requests) == 3


def test_a_providers_file_can_be_piped_in(tmp_path):
    (path := tmp_path / "match.json").write_bytes(*made_up.fotmob([Act("goal", 1, 30, "home")], True))
    assert track(stdin=gzip.compress(path.read_bytes())) == (0, updates(read(path)), "")


@pytest.mark.parametrize("write", made_up.WRITERS)
def test_any_format_is_read_as_by_other_commands(write, tmp_path):
    for number, payload in enumerate(write([Act("goal", 1, 30, "home")], True)):
        (tmp_path / f"match.{number}").write_bytes(payload)
    paths = sorted(map(str, tmp_path.iterdir()))
    assert list(events_of(Feed(paths, ReadOptions()).once())) == list(read(*paths))


@pytest.mark.parametrize("saved", [gzip.compress, lambda text: text.decode().encode("utf-16"), bytes])
def test_our_own_lines_are_read_however_they_were_saved(saved, tmp_path):
    (path := tmp_path / "feed").write_bytes(saved(lines(*FEED)))
    assert list(events_of(Feed([str(path)], ReadOptions()).once())) == FEED


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_updates_come_at_once_and_a_signal_saves_the_run(stop, tmp_path):
    expected, state = updates(FEED), tmp_path / "state"
    with tracking("--state", state) as (process, next_update):
        for event, update in zip(FEED[:3], expected, strict=False):
            process.stdin.write(lines(event))
            assert next_update() == update
        process.send_signal(stop)
        assert (process.wait(PATIENCE), said(process.stderr.read())) == (0, "")
    assert list(map(Tracker.load(state).update, FEED[3:]))[-1].home.shots == 2
    assert track("--state", state, stdin=lines(*FEED[3:])) == (0, expected[3:], "")


def test_the_state_of_a_pipe_survives_a_kill(tmp_path):
    with tracking("--state", state := tmp_path / "state") as (process, next_update):
        for minute in range(1, 80):
            process.stdin.write(lines(HEADER, shot(f"s{minute}", minute)))
            while next_update()["type"] != "shot":
                pass
            if "m" in Tracker.load(state):
                break
            time.sleep(0.1)
    assert Tracker.load(state).update(END).home.shots >= 1


def test_a_resumed_file_goes_on_where_it_was_left(tmp_path):
    path, state = tmp_path / "feed.jsonl", tmp_path / "state"
    path.write_bytes(lines(*FEED[:4]))
    _, first, _ = track(path, "--state", state)
    path.write_bytes(lines(*FEED) + b"oops\n")
    _, second, messages = track(path, "--state", state)
    assert first + second == updates(FEED) and "line 8" in messages


def test_a_closed_pipe_ends_even_a_quiet_feed(tmp_path):
    (path := tmp_path / "feed.jsonl").write_bytes(lines(HEADER))
    arguments = command("track", path, "--follow")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            process.stdout.close()
            assert (process.wait(PATIENCE), said(process.stderr.read())) == (0, "")
        finally:
            process.kill()


def test_a_polled_feed_reaches_the_server_and_is_put_right_after_a_restart(tmp_path):
    pytest.importorskip("starlette")
    arguments = command("serve", "--port", 0, "--blank", "--store", tmp_path / "store.db")
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            server = next(
                found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line))
            )
            with mock(in_turn(lines(HEADER, A, GOAL, clock(31)))) as (url, _):
                with tracking(url, "--poll", 0.01, "--to", server) as (_, next_update):
                    next_update()  # which is the server's, so it has the events
                assert httpx.get(f"{server}/matches/m").json()["home"]["goals"] == 1
            final = [HEADER, replace(A, id="renamed"), C, END]
            with mock(in_turn(lines(*final))) as (url, _):
                status, written, messages = track(
                    url, "--poll", 0.01, "--linger", 0, "--to", server, "--markets"
                )
            held = httpx.get(f"{server}/matches/m").json()
            assert status == 0 and numbers(held) == numbers(written[-1])
            assert numbers(held) == numbers(updates(final, Model.blank())[-1]) != numbers(updates(final)[-1])
            assert "markets" in written[-1] and "already has Northbridge v Eastvale" in messages
        finally:
            process.terminate()


def drawn(events, later=0):
    console, tracker = Console(file=io.StringIO(), width=80, height=24), Tracker()
    board = scoreboard.Scoreboard(console)
    for event in events:
        board.show(event, tracker.update(event))
    with pytest.MonkeyPatch.context() as patch:
        now = scoreboard.time.monotonic()
        patch.setattr(scoreboard.time, "monotonic", lambda: now + later)
        console.print(board)
    return console.file.getvalue()


def test_the_scoreboard_shows_corrections_the_feeds_age_and_names_as_text():
    text = drawn([replace(HEADER, home="[red]North\x1b[2J"), *FEED[1:5]], later=400)
    assert all(part in text for part in ("[red]North", "0–0", "Withdrawn: GOAL", "6 min ago"))
    assert "\x1b" not in text


def test_the_scoreboard_fits_many_matches_in_the_window():
    text = drawn(replace(HEADER, match=str(n), home=f"Club {n} " + "long " * 9) for n in range(40))
    assert len(text.splitlines()) < 24 and "and 22 more" in text
