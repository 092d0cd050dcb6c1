"""axe-core on every view, and team colours that can be read and told apart."""

import itertools
import math
import re

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.dashboard.browsers import SIZES
from tests.plots.matches import SHOOT_OUT, end, feed, play, shot

pytestmark = [
    pytest.mark.parametrize("browser", ["chromium"]),
    pytest.mark.parametrize("dark", [False, True]),
]

PLAYS = shot(1, 5, goal=True, player="Ada Reed"), shot(1, 9, "away"), play("red_card", 1, 20, "away")
RULED_OUT = shot(1, 30, "away", goal=True), {"type": "retract", "id": "1-30"}
KITS = ["#ffffff", "#000000", "#fde100", "#6cabdd", "#da291c", "#d01020", "#0b8a47", "#14295e", None]


@pytest.fixture(scope="module")
def match_day(server):
    league = {"competition": "North League", "kickoff": "2030-01-05T15:00:00Z"}
    server.send(
        [
            *feed(*PLAYS, *RULED_OUT, home_colour="#fde100", away_colour="#14295e", **league),
            *feed(*SHOOT_OUT[:-1], match="cup", home="Oakmere", away="Ironford", knockout=True),
            *feed(match="later", home="Ashgrove", away="Redcliff", **league),
            *feed(*PLAYS, end(), match="over", home="Stonewick", away="Lakeshore", **league),
        ]
    )
    return server


def findings(page):
    violations = Axe().run(page.page).response["violations"]
    return [(it["id"], it["impact"], [node["html"] for node in it["nodes"]]) for it in violations]


@pytest.mark.parametrize("size", SIZES)
def test_axe_finds_nothing(visit, match_day, dark):
    for path, ready in [
        ("/wall", ".mark"),
        ("/overlay?match=cup", ".qualify"),
        ("/#match=cup", "#events li"),
        ("/#match=m", "#totals tr"),
    ]:
        page = visit(match_day.url + path, dark=dark)
        page.until(lambda: bool(page.texts(ready)))  # noqa: B023
        assert not findings(page), path
    page.search("o")
    assert not [finding for finding in findings(page) if finding[1] in ("serious", "critical")]


def luminance(colour):
    linear = [((it / 255 + 0.055) / 1.055) ** 2.4 if it > 10 else it / 255 / 12.92 for it in colour]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_any_two_kits_are_readable_and_distinct(visit, match_day, dark):
    page = visit(match_day.url + "/#match=m", dark=dark)
    page.says("#events li", "Goal ruled out")
    painted = """async (pairs) => {
      const { paint } = await import("./static/colours.js");
      const style = (selector) => getComputedStyle(document.querySelector(selector));
      return pairs.map(([home_colour, away_colour]) => {
        paint(scoreboard, { home_colour, away_colour });
        const sides = [style("#result .bar .home"), style("#result .bar .away")];
        const fills = [...sides, style("#scoreboard")].map((it) => it.backgroundColor);
        return [...sides.map((it) => it.color), ...fills];
      });
    }"""
    pairs = list(itertools.product(KITS, repeat=2))
    for pair, colours in zip(pairs, page.run(painted, pairs), strict=True):
        home, away, home_fill, away_fill, ground = ([*map(int, re.findall(r"\d+", it))] for it in colours)
        for text in home, away:
            darker, lighter = sorted(luminance(it) + 0.05 for it in (text, ground))
            assert lighter / darker >= 4.5, pair
        assert min(math.dist(home, away), math.dist(home_fill, away_fill)) > 60, pair
