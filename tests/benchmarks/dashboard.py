"""How soon Chromium shows a goal with 300 matches in play, and how soon it warns of a hung server."""

import itertools
import os
import signal
import statistics
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks.harness import Row
from tests.dashboard.browsers import SIZES, chromium
from tests.dashboard.rig import serving
from tests.server.load import simultaneous
from xgstream.events import Clock, Shot
from xgstream.feeds.jsonl import parse_line

MATCHES, GOALS, MINUTE = 300, 15, 60
GOAL_SECONDS, WARNING_SECONDS = 0.3, 5.0
PAGES = {
    "the dashboard's score": ("/#match=m0", "#score"),
    "the dashboard's events and charts": ("/#match=m1", "#latest"),
    "the overlay": ("/overlay?match=m2", ".score"),
    "a wall of all of them": ("/wall", "[href$='=m3'] .score"),
}

# Notes the time of the first frame that is drawn after the element's text has changed.
_WATCH = """(selector) => {
  const node = document.querySelector(selector), was = node.textContent;
  window.drawn = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (node.textContent === was) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now() / 1000)));
    });
    observer.observe(node, { childList: true, subtree: true });
  });
}"""


def _delay(page, selector, cause):
    page.run(_WATCH, selector)
    started = time.time()
    cause()
    return page.run("() => drawn") - started


@contextmanager
def _ticking(server):
    """Post each match's clock once a second, ten matches at a time. Yield the match clock, a function."""
    started, done = time.time(), threading.Event()

    def minute():
        return MINUTE + (time.time() - started) / 60

    def tick():
        for turn, first in enumerate(itertools.cycle(range(0, MATCHES, 10))):
            if done.wait(started + turn * 10 / MATCHES - time.time()):
                return
            server.send([Clock(match=f"m{id}", minute=minute()) for id in range(first, first + 10)])

    thread = threading.Thread(target=tick)
    thread.start()
    try:
        yield minute
    finally:
        done.set()
        thread.join()


def _goal_delays(server, page, match, selector, minute):
    for number in range(GOALS):
        time.sleep(0.7)
        goal = Shot(match=match, id=f"goal {number}", minute=minute(), team="home", x=95, y=30, goal=True)
        yield _delay(page, selector, lambda goal=goal: server.send([goal]))


def measure():
    headers, feeds = simultaneous(MATCHES)
    plays = [play for feed in feeds for play in map(parse_line, feed) if play.minute < MINUTE]
    clocks = [Clock(match=it.match, minute=half / 2) for it in headers[:4] for half in range(1, 2 * MINUTE)]
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server, chromium() as visit:
        server.send([*headers, *plays, *clocks])
        with _ticking(server) as minute:
            for number, (name, (path, selector)) in enumerate(PAGES.items()):
                page = visit(server.url + path, SIZES["laptop"])
                page.until(lambda: bool(page.texts(selector)))  # noqa: B023
                time.sleep(2)
                delays = list(_goal_delays(server, page, f"m{number}", selector, minute))
                page.close()
                yield Row(
                    f"A goal on {name}",
                    "server",
                    f"{MATCHES} matches, each with a clock event a second; slowest of {GOALS}",
                    max(delays),
                    "the target",
                    GOAL_SECONDS,
                    at_most=1,
                    note=f"median {statistics.median(delays):.3f} s",
                )
            page = visit(server.url + "/#match=m0", SIZES["laptop"])
            page.shows("#connection", "Connected")
        delay = _delay(page, "#connection", lambda: os.kill(server.process.pid, signal.SIGSTOP))
        yield Row("A warning on the page", "server", "a hung server", delay, "the target", WARNING_SECONDS, 1)
