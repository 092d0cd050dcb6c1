"""The wall, the overlay and a saved page."""

import http.server
import io
import subprocess
import sys

import pytest
from PIL import Image

from tests.dashboard.browsers import SIZES
from tests.dashboard.rig import hosting, serving
from tests.plots.matches import end, feed, lines, shot
from xgstream import Tracker
from xgstream.feeds.jsonl import parse_line
from xgstream.server.standalone import match_page

every_size = pytest.mark.parametrize("size", SIZES)
in_chromium = pytest.mark.parametrize("browser", ["chromium"])


def matches(count):
    headers = ({"match": f"m{it}", "home": f"Home {it}", "away": f"Away {it}"} for it in range(count))
    return [
        event
        for at, header in enumerate(headers)
        for event in feed(shot(1, 5), competition="AB"[at % 2], **header)
    ]


@every_size
def test_the_wall_fills_the_screen_with_the_matches_in_play(visit, empty, size):
    empty.send([*matches(8), *feed(end(), match="over")])
    page = visit(empty.url + "/wall")
    page.shows(".score", *["0–0"] * 8)
    empty.send([{"match": "m2", **shot(1, 9, "away", goal=True)}])
    page.shows(".mark", "0–1")
    page.says(".tile:nth-child(2)", "Home 20–1Away 2")
    assert len(page.boxes(".chart")) == 8
    page.until(lambda: empty.metric("xgstream_viewers"), 1)
    assert page.run("() => document.documentElement.scrollWidth <= innerWidth")
    assert page.run("() => document.documentElement.scrollHeight <= innerHeight") == (size != "phone")


def test_the_walls_address_chooses_its_matches(visit, empty):
    empty.send(matches(4))
    visit(empty.url + "/wall?competition=B").shows(".team.home", "Home 1", "Home 3")
    page = visit(empty.url + "/wall?match=m2&match=later&match=m0")
    page.shows(".team.home", "Home 2", "Home 0")
    empty.send(feed(match="later"))
    page.shows(".team.home", "Home 2", "Northbridge", "Home 0")


def test_eight_windows_share_one_stream_and_outlive_the_one_that_holds_it(visit, running, browser, empty):
    empty.send(matches(8))
    pages = [visit(f"{empty.url}/#match=m{it}") for it in range(8)]
    holder = running(browser)(empty.url + "/wall", SIZES["laptop"])
    holder.shows("#connection", "Connected")
    holder.until(lambda: empty.metric("xgstream_viewers"), 1)
    holder.close()
    empty.send([{"match": f"m{it}", **shot(1, 9, goal=True)} for it in range(8)])
    for at, page in enumerate(pages):
        page.says("#latest", f"9′ Goal for Home {at}")


@every_size
def test_the_overlay_waits_for_its_match_and_then_follows_it(visit, empty):
    page = visit(empty.url + "/overlay?match=m")
    page.until(lambda: empty.metric("xgstream_viewers"), 1)
    page.shows("main *")
    empty.send(feed(shot(1, 5), shot(1, 20, "away", goal=True)))
    update = empty.get("/matches/m").json()
    home, away = (f"{update[side]['xg']['mean']:.2f} xG" for side in ("home", "away"))
    page.shows("h1, .xg, .clock", "Northbridge0–1Eastvale", home, "20′", away)
    page.shows(".result b", *(f"{band['mean']:.0%}" for band in update["result"].values()))
    assert page.in_view("#scoreboard")


@in_chromium
@pytest.mark.parametrize("dark", [False, True])
def test_the_overlay_is_transparent_around_its_panel(visit, server, dark):
    server.send(feed(shot(1, 5)))
    page = visit(server.url + "/overlay?match=m", dark=dark)
    page.shows(".score", "0–0")
    picture, [panel] = (
        Image.open(io.BytesIO(page.screenshot(omit_background=True))),
        page.boxes("#scoreboard"),
    )
    edges = [panel[edge] for edge in ("left", "top", "right", "bottom")]
    assert picture.getchannel("A").getbbox() == pytest.approx(edges, abs=1.5)


@in_chromium
@pytest.mark.parametrize("allowed", [False, True])
def test_only_a_named_site_can_embed_the_overlay_and_read_the_api(visit, tmp_path, allowed):
    class Site(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f'<!doctype html><iframe src="{server.url}/overlay?match=m"></iframe>'.encode())

    with hosting(Site) as site, serving(tmp_path, *(["--allow-origin", site] if allowed else [])) as server:
        server.send(feed(shot(1, 5, goal=True)))
        page = visit(site)
        read = "(url) => fetch(url).then((reply) => reply.status, () => 'refused')"
        assert page.run(read, server.url + "/matches/m") == (200 if allowed else "refused")
        assert page.run(read, server.url + "/model") == "refused"
        overlay = page.page.frames[1].locator(".score")
        page.until(overlay.all_text_contents, ["1–0"] if allowed else [])
        assert any("frame-ancestors" in fault for fault in page.faults) != allowed
        page.faults.clear()


def saved(folder, events, **options):
    tracker = Tracker()
    for line in lines(events).splitlines():
        tracker.apply(parse_line(line))
    (folder / "match.html").write_text(match_page(tracker["m"], **options), "utf-8")
    return (folder / "match.html").as_uri()


@every_size
def test_a_saved_page_is_interactive_and_loads_nothing(visit, tmp_path):
    name = "</script><!--<img src=x> {report} &amp;"
    page = visit(
        saved(tmp_path, feed(shot(1, 5, goal=True, player="Zoë Ray"), shot(2, 60, "away"), end(), home=name))
    )
    page.shows("#home, #score, #clock", name, "1–0", "Full time")
    page.shows("#win .mark", "1–0")
    page.tap("#circles .home")
    page.says("#shot", "Zoë Ray")
    assert page.run(
        "() => performance.getEntriesByType('resource').every(({ name }) => name.startsWith('data:'))"
    )


def test_a_saved_page_takes_a_theme_and_colours(visit, tmp_path):
    page = visit(saved(tmp_path, feed(shot(1, 5)), theme="dark", colours=["#00ff00", "#8080ff"]))
    page.shows("#score", "0–0")
    assert page.run("() => getComputedStyle(document.documentElement).colorScheme") == "dark"
    assert (
        page.run("() => getComputedStyle(result.querySelector('.bar .home')).backgroundColor")
        == "rgb(0, 255, 0)"
    )


def test_saving_a_page_needs_nothing_from_the_server_extra():
    script = "import sys, xgstream.server.standalone; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "xgstream.server.reports" in loaded
    assert not {"starlette", "uvicorn", "prometheus_client", "redis"} & set(loaded)


def test_an_opponent_that_the_source_lacks_is_never_drawn_as_zero(visit, tmp_path):
    page = visit(saved(tmp_path, feed(shot(1, 5, goal=True), shot(1, 9), end(), missing=["opponent"])))
    page.shows("#score, #figures td:last-child", "v", "unknown", "unknown")
    page.shows("#race .readout bdi", "Northbridge")
    page.shows("#win, .line.away")
