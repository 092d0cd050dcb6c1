import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.dashboard.rig import Server
from tests.plots.matches import SHOOT_OUT, clock, end, feed, play, shot

expect.set_options(timeout=20_000)

# How many pixels of a chart are in a colour of the page's theme.
PAINTED = """([card, name]) => {
  const canvas = document.querySelector(`#${card} canvas`);
  const wanted = parseInt(getComputedStyle(document.body).getPropertyValue(`--${name}`).trim().slice(1), 16);
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4)
    count += (data[at] << 16 | data[at + 1] << 8 | data[at + 2]) === wanted;
  return count;
}"""


@pytest.fixture
def watch(server, visit, request):
    """Post a match of this test's own and open it. Return the page, and a way to post more."""

    def watch(*events, match=request.node.name, view=None, **header):
        server.post(*feed(*events, match=match, **header))
        page = visit(f"{server.url}/#{urlencode({'match': match})}", **view or {})
        expect(page.locator("#match")).to_be_visible()
        return page, lambda *more: server.post(*({"match": match, **event} for event in more))

    return watch


def test_the_page_shows_the_servers_numbers(watch, server):
    page, _ = watch(
        shot(1, 5, goal=True), shot(1, 20, "away"), shot(1, 30, located=False), clock(1, 46.5), match="n"
    )
    update = server.get("/matches/n")
    expect(page.locator("h1")).to_have_text("Northbridge1–0Eastvale")
    expect(page.locator("#clock")).to_have_text("45+2′")
    expect(page.locator("#result b")).to_have_text(
        [f"{band['mean']:.0%}" for band in update["result"].values()]
    )
    for card, field in (("scoring", "shifted"), ("race", "xg")):
        means = [f"{update[side][field]['mean']:.2f}" for side in ("home", "away")]
        expect(page.locator(f"#{card} .readout b")).to_have_text(means)
        assert all(page.evaluate(PAINTED, [card, side]) > 100 for side in ("home", "away"))
    expect(page.locator("#circles circle")).to_have_count(2)
    goal = page.locator("#circles .home.goal")
    assert (goal.get_attribute("cx"), goal.get_attribute("cy")) == ("10", "30")
    expect(page.locator("#unlocated")).to_contain_text("1 without a position")


def test_pointing_at_the_fan_reads_the_forecast(watch, server):
    page, _ = watch(shot(1, 5, goal=True), shot(1, 20), match="fan")
    home, over = server.get("/matches/fan")["home"], page.locator("#scoring .u-over")
    over.hover(position={"x": over.bounding_box()["width"] * 0.99, "y": 20})
    expect(page.locator("#scoring .readout > small")).to_have_text(re.compile(r"By \d+′"))
    minute = int(re.search(r"\d+", page.inner_text("#scoring .readout > small"))[0])
    ahead = next(it for it in server.get("/matches/fan/report")["fan"] if it["minute"] == minute)["home"]
    expected = 2 - (1 - home["scoring"]["mean"]) * (1 - ahead["mean"])
    expect(page.locator("#scoring .readout b").first).to_have_text(f"{expected:.2f}")


def test_a_goal_arrives_and_is_ruled_out(watch):
    page, post = watch(shot(1, 5))
    post(shot(1, 30, "away", goal=True))
    expect(page.locator("#score")).to_have_text("0–1")
    expect(page.locator("nav [aria-current] b")).to_have_text(["0", "1"])
    post({"type": "retract", "id": "1-30"}, shot(1, 5, x=80))
    for _ in ("as it happens", "for a viewer who comes later"):
        expect(page.locator("#events mark")).to_have_count(1)
        expect(page.locator("#events .correction")).to_have_text(
            re.compile("30′Goal ruled out Eastvale 0–1 → 0–0")
        )
        expect(page.locator("#score")).to_have_text("0–0")
        expect(page.locator("#circles circle")).to_have_count(1)
        page.reload()


def test_events_are_in_playing_order_newest_first(watch):
    page, _ = watch(play("own_goal", 2, 46, "home"), play("red_card", 1, 47, "away"))
    expect(page.locator("#events time")).to_have_text(["46′", "45+2′"])


def test_a_shoot_out_is_told_and_not_mapped(watch):
    page, _ = watch(*SHOOT_OUT)
    expect(page.locator("#score")).to_have_text("1–1")
    expect(page.locator("#clock")).to_have_text("1–0 on penalties")
    expect(page.locator("#circles circle")).to_have_count(4)


def test_the_list_finds_opens_and_files_matches(watch, server):
    page, _ = watch()
    server.post(*feed(match="other", home="Atlético Oakmere", away="Ironford"))
    page.fill("#search", "atletico")
    expect(page.locator("nav .row:visible")).to_have_count(1)
    page.click("#live .row:visible")
    expect(page.locator("#away")).to_have_text("Ironford")
    server.post({"match": "other", **end(score={"home": 2, "away": 0})})
    expect(page.locator("#finished .row:visible")).to_contain_text("Full time")
    expect(page.locator("#notes")).to_contain_text("the score is the one stated")


@pytest.mark.parametrize("match", ["..", "a/b?c#d&e %41+"])
def test_names_and_ids_stay_text(watch, match):
    name = "<script>throw 1</script><img src=x>"
    page, _ = watch(shot(1, 5, player=name), match=match, home=name, competition=name)
    for place in ("#home", "#occasion", "#events", "#circles", "#race .readout", "nav [aria-current]"):
        expect(page.locator(place)).to_contain_text(name)
    assert page.locator("body img, body script").count() == 0


def test_a_quiet_feed_is_called_stale_until_it_speaks(watch):
    page, post = watch(shot(1, 5))
    expect(page.locator("#stale")).to_be_hidden()
    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 600)
    expect(page.locator("#stale")).to_be_visible()
    expect(page.locator("#stale")).to_contain_text("10 min")
    post(clock(1, 15))
    expect(page.locator("#stale")).to_be_hidden()


def test_a_phone_needs_no_sideways_scrolling(watch):
    phone = {"viewport": {"width": 340, "height": 700}}
    page, _ = watch(shot(1, 5, player="W" * 200), home="W" * 200, competition="W" * 200, view=phone)
    expect(page.locator("#events li")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert page.locator("#race canvas").bounding_box()["width"] > 280


def test_dark_mode_reaches_the_charts_without_a_reload(watch):
    page, _ = watch(shot(1, 5), clock(2, 80))
    background = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert int(page.evaluate(background)) > 200
    page.emulate_media(color_scheme="dark")
    assert int(page.evaluate(background)) < 50
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.evaluate(PAINTED, ["race", "home"]) > 100


def test_an_empty_page_takes_up_the_first_match_and_outlives_a_restart(visit, tmp_path):
    with Server(tmp_path / "store.db") as server:
        page = visit(server.url + "/")
        expect(page.locator("#message")).to_contain_text("No matches yet")
        server.post(*feed(shot(1, 5, goal=True)))
        expect(page.locator("#score")).to_have_text("1–0")
        server.kill()
        expect(page.locator("#connection")).to_have_text("Reconnecting…")
        page.context.set_offline(True)  # so that the next goal is certainly missed
        server.start()
        server.post({"match": "m", **shot(1, 9, goal=True)})
        page.context.set_offline(False)
        expect(page.locator("#score")).to_have_text("2–0")
        expect(page.locator("#connection")).to_have_text("Connected")
        expect(page.locator("nav .row b")).to_have_text(["2", "0"])
