"""The page while the server or the link to it fails. The link also shows that a path prefix works."""

import os
import signal

import pytest

from tests.dashboard.browsers import SIZES
from tests.dashboard.rig import Link
from tests.plots.matches import clock, feed, shot

SLOW = "Server slow: may be out of date"
FIRST = feed(shot(1, 5, goal=True, player="Ada Reed"), shot(1, 9))
SECOND = feed(shot(1, 7, "away", player="Bo Lind"), match="second", home="Oakmere", away="Ironford")


@pytest.fixture
def link(empty):
    empty.send([*FIRST, *SECOND])
    with Link(empty).open() as link:
        yield link


def pick(page, team):
    page.search(team)
    page.press("Enter")


def shows_only_the_second_match(page):
    page.shows("h1", "Oakmere0–0Ironford")
    assert "Northbridge" not in page.run("() => main.innerText")
    assert not page.boxes("#circles circle, .chart")


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("fault", ["refused", "held"])
def test_a_failing_report_brings_a_warning_and_never_another_matchs_shots(visit, link, fault):
    page = visit(link.url + "/#match=m")
    page.says("#latest", "Ada Reed")
    setattr(link, fault, "/report")
    pick(page, "Oakmere")
    shows_only_the_second_match(page)
    page.shows("#connection", SLOW)
    assert page.in_view("#connection")
    link.release()
    page.says("#events", "Bo Lind")
    page.shows("#connection", "Connected")


def test_a_late_report_of_the_last_match_is_dropped(visit, link):
    link.held = "/report?id=m"
    page = visit(link.url + "/#match=m")
    page.shows("#score", "1–0")
    pick(page, "Oakmere")
    page.says("#events", "Bo Lind")
    link.release()
    page.run("() => fetch('matches/-/report?id=m').then((reply) => reply.text())")
    page.shows("#events li > span:first-of-type", "Shot for Ironford, by Bo Lind")
    page.shows("#connection", "Connected")


def test_a_stream_that_falls_behind_on_a_slow_link_is_not_called_connected(visit, empty, link):
    page = visit(link.url + "/#match=m")
    page.says("#latest", "Ada Reed")
    link.slow = True
    for second in range(200):  # a minute's worth for this link, and never a silence
        empty.send([{"match": "second", **clock(1, 10 + second / 60)}])
    empty.send([{"match": "m", **shot(1, 20, goal=True)}])
    page.until(lambda: page.texts("#score, #connection") != ["Connected", "1–0"])
    link.release()
    page.shows("#score, #connection", "Connected", "2–0")


def test_a_server_that_hangs_brings_a_warning(visit, empty):
    empty.send([*FIRST, *SECOND])
    page = visit(empty.url + "/#match=m")
    page.says("#latest", "Ada Reed")
    page.says("nav .row", "Northbridge")
    os.kill(empty.process.pid, signal.SIGSTOP)
    page.shows("#connection", "Reconnecting…")
    pick(page, "Oakmere")
    shows_only_the_second_match(page)
    os.kill(empty.process.pid, signal.SIGCONT)
    page.says("#events", "Bo Lind")
    page.shows("#connection", "Connected")


def test_the_page_catches_up_on_what_it_missed_over_a_restart(visit, empty, link):
    page = visit(link.url + "/#match=m")
    page.shows("#score, #connection", "Connected", "1–0")
    link.refused = "/"
    empty.kill()
    page.shows("#connection", "Reconnecting…")
    empty.start("--port", empty.port)
    empty.send([{"match": "m", **shot(1, 20, goal=True)}])
    link.release()
    page.shows("#score, #connection", "Connected", "2–0")
    page.shows("nav [aria-current] b", "2", "0")
    page.says("#latest", "20′ Goal")
