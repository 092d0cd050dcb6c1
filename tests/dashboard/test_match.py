"""What the page says of one match."""

import pytest

from tests.dashboard.browsers import SIZES
from tests.plots.matches import SHOOT_OUT, clock, end, feed, play, shot

every_size = pytest.mark.parametrize("size", SIZES)


def middle(box):
    return box["x"] + box["width"] / 2


def percents(bands):
    return [f"{band['mean']:.0%}" for band in bands]


@every_size
def test_the_page_shows_the_servers_numbers(watch, server):
    page, _ = watch(shot(1, 5, goal=True), shot(1, 20, "away"), shot(1, 30, located=False), clock(1, 46.5))
    update, report, markets = (
        server.get(f"/matches/{page.match}{it}").json() for it in ("", "/report", "/markets")
    )
    page.shows("h1", "Northbridge1–0Eastvale")
    page.shows("#clock", "45+2′")
    page.shows("#result b", *percents(update["result"].values()))
    page.shows("#win .readout b", *percents(update["result"].values()))
    page.shows("#next-goal b", *percents(markets["next_goal"][part] for part in ("home", "none", "away")))
    page.says(
        "#totals tr",
        f"Over 1.5 goals{next(it for it in markets['totals'] if it['line'] == 1.5)['over']['mean']:.0%}",
    )
    page.shows("#deserved b", *(f"{report['deserved'][part]:.0%}" for part in ("home", "draw", "away")))
    for card, field in ("scoring", "shifted"), ("race", "xg"):
        page.shows(
            f"#{card} .readout b", *(f"{update[side][field]['mean']:.2f}" for side in ("home", "away"))
        )
    assert len(page.boxes("#circles circle")) == 2
    assert page.run("() => ['cx', 'cy'].map((it) => circles.querySelector('.goal').getAttribute(it))") == [
        "10",
        "30",
    ]
    page.says("#unlocated", "1 without a position")


def test_win_probability_marks_goals_and_cards_at_their_chances(watch, server):
    page, _ = watch(shot(1, 10, goal=True), play("red_card", 1, 30, "home"), play("own_goal", 2, 60, "away"))
    page.shows("#win .mark", "1–0", "", "1–1")
    _, goal, card, own_goal = (it["result"] for it in server.get(f"/matches/{page.match}/timeline").json())
    [chart] = page.boxes("#win .chart")
    heights = [
        (chart["bottom"] - it["y"] - it["height"] / 2) / chart["height"]
        for it in page.boxes("#win .mark > :first-child")
    ]
    # The away side's share hangs from the top.
    assert heights == pytest.approx(
        [goal["home"]["mean"], card["home"]["mean"], 1 - own_goal["away"]["mean"]], abs=0.01
    )


def test_the_keyboard_reads_a_chart_to_the_end_of_its_forecast(watch, server):
    page, _ = watch(shot(1, 5, goal=True), shot(1, 20))
    page.says("#scoring .readout", "Northbridge")
    page.run("() => scoring.querySelector('.chart').focus()")
    page.press("End")
    page.shows("#scoring .when", "By 90′")
    ahead = server.get(f"/matches/{page.match}/report").json()["fan"][-1]
    page.says("#scoring .readout b", f"{ahead['home_shifted']['mean']:.2f}")


@every_size
def test_extra_time_says_who_goes_through(watch, server):
    page, post = watch(
        shot(1, 20, goal=True), shot(2, 93.5, "away", goal=True), shot(3, 100, goal=True), knockout=True
    )
    page.shows("#score", "2–1")
    page.shows("#qualify b", *percents(server.get(f"/matches/{page.match}").json()["qualify"].values()))
    page.shows(".forecast .caption", "To go through", "After 90 minutes")
    page.says("#result .labels .draw", "Draw 100%")

    page.shows("#win .x", "0", "15", "30", "45", "60", "75", "90", "105", "120")
    ninety, half_way = map(middle, page.boxes("#win .x")[6:8])
    assert (
        ninety
        < middle(page.boxes("#win .mark.away circle")[0])
        < middle(page.boxes("#win .mark circle")[2])
        < half_way
    )
    page.shows("#events time", "100′", "90+4′", "20′")

    post(end())
    page.shows("#clock, .situation", "After extra time", "Northbridge go through")
    page.shows(".forecast .chances")


def test_a_second_leg_gives_the_aggregate_and_added_time(watch):
    page, _ = watch(
        shot(1, 20, goal=True), {**clock(2, 90), "added": 6}, knockout=True, first_leg={"home": 0, "away": 2}
    )
    page.shows(".situation", "6 min added · 1–2 on aggregate")


@every_size
def test_a_shoot_out_is_in_progress_until_it_ends(watch):
    page, post = watch(*SHOOT_OUT[:-1], shot(5, 120.3, goal=True), knockout=True)
    page.shows("#score, #clock, .situation", "1–1", "Shoot-out 2–0", "in progress")
    page.says("#events li", "Penalty scored for Northbridge 2–0")
    assert len(page.boxes("#circles circle")) == 4
    post(end(shoot_out={"home": 4, "away": 2}))
    page.shows("#clock, .situation", "4–2 on penalties", "Northbridge go through")


@every_size
def test_the_goal_that_stands_is_above_the_one_ruled_out(watch):
    page, post = watch(shot(1, 5), shot(1, 30, "away", goal=True, player="Ada Reed"))
    post(clock(1, 31), {"type": "retract", "id": "1-30"})
    page.shows("#latest, #score", "0–0", "30′ Goal ruled out for Eastvale, by Ada Reed 0–1 → 0–0")
    post(shot(1, 30, goal=True, id="second"))
    page.says("#latest", "30′ Goal for Northbridge 1–0")
    page.shows("#events li > span:first-of-type > b", "Goal for", "Goal ruled out for", "Shot for")


@every_size
def test_each_correction_gets_a_line_in_view(watch):
    goal = shot(1, 10, goal=True, player="Ada Reed")
    page, post = watch(
        shot(1, 5, player="Bo Lind"), goal, *(shot(2, minute, "away") for minute in range(50, 80))
    )
    for event, line in [
        (shot(1, 5, player="Bo Lind", x=80), "5′ Shot moved for Northbridge, by Bo Lind"),
        (
            {"type": "retract", "id": "1-10", "version": 1},
            "10′ Goal ruled out for Northbridge, by Ada Reed 1–0 → 0–0",
        ),
        ({**goal, "version": 2}, "10′ Goal restored for Northbridge, by Ada Reed 0–0 → 1–0"),
        (
            {**goal, "version": 3, "team": "away"},
            "10′ Goal given to Eastvale, by Ada Reed was for Northbridge 1–0 → 0–1",
        ),
    ]:
        post(event)
        page.says("#latest", line)
        page.says("#events li", line)
        assert page.in_view("#latest")


@every_size
def test_plays_are_put_into_words(watch):
    own_goal = {**play("own_goal", 2, 46, "home"), "player": "Alex Sandro"}
    penalties = shot(1, 10, situation="penalty"), shot(1, 20, goal=True, situation="penalty")
    page, _ = watch(own_goal, play("red_card", 1, 47, "away"), *penalties, home="Genoa", away="Juventus")
    lines = (
        "Own goal for Genoa, by Alex Sandro",
        "Red card for Juventus",
        "Goal for Genoa penalty",
        "Penalty missed for Genoa",
    )
    page.shows("#events li > span:first-of-type", *lines)
    page.shows("#events time", "46′", "45+2′", "20′", "10′")


@every_size
def test_a_match_that_is_called_off_has_no_forecast(watch):
    page, post = watch(shot(1, 5, goal=True), shot(1, 20))
    page.says("#next-goal", "No goal")
    post(end(abandoned=True))
    page.shows("#clock", "Abandoned")
    page.shows(".chances, #win, #markets")
    assert "%" not in page.run("() => main.innerText").replace("95% credible", "")


@every_size
def test_a_result_with_no_events_has_unknown_shots(watch):
    page, _ = watch(end(score={"home": 2, "away": 1}))
    page.shows("#score, #figures td", "2–1", *["unknown"] * 4)
    page.shows(".chances, .chart, #pitch")


def test_a_thin_feed_shows_its_score_and_totals_but_no_xg(watch):
    page, post = watch({**clock(1, 30), "score": {"home": 0, "away": 1}})
    page.shows("#figures tr:nth-child(-n + 2) td", *["unknown"] * 4)
    page.says("#events li", "30′ Goal for Eastvale")
    page.shows("#win .mark", "0–1")
    post({**clock(1, 30.2), "shots": {"home": 4, "away": 7}})
    page.shows("#figures tr:nth-child(-n + 2) td", "unknown", "unknown", "4", "7")
    page.shows("#race, #shots, #scoring, #deserved")


def test_each_status_has_its_words(watch):
    page, post = watch()
    page.shows("#score, #clock", "v", "Not started")
    page.says("#result", "Home win")
    post(*feed(match=page.match, postponed=True))
    page.shows("#score, #clock, .chances", "v", "Postponed")
    post(end(awarded=True, score={"home": 3, "away": 0}))
    page.shows("#score, #clock, .chances", "3–0", "Awarded")


def test_a_stated_final_score_is_explained(watch):
    page, post = watch(shot(1, 5, goal=True), end(score={"home": 2, "away": 0}))
    page.says("#notes", "The events add up to 1–0; the score is the one stated.")
    post(end(score={"home": 3, "away": 0}))
    page.says("#latest", "Score corrected 2–0 → 3–0")


@every_size
def test_a_shot_gives_its_details_to_a_tap_or_a_key(watch):
    page, post = watch(shot(1, 5, player="Ada Reed", body="head"), shot(1, 9, "away", player="Bo Lind"))
    page.tap("#circles .home")
    page.says("#shot", "5′ Shot for Northbridge, by Ada Reed header")
    page.run("() => pitch.focus()")
    page.press("ArrowRight")
    page.says("#shot", "9′ Shot for Eastvale, by Bo Lind")
    post(shot(1, 12))
    page.says("#events li", "12′")
    page.says("#shot", "Bo Lind")
    assert page.run("() => document.activeElement.id") == "pitch"


@every_size
def test_charts_scale_with_the_text_and_nothing_scrolls_sideways(watch, size):
    page, _ = watch(shot(1, 5, player="W" * 200), home="W" * 200, competition="W" * 200)
    page.says("#win .x", "0")
    font = "(selector) => parseFloat(getComputedStyle(document.querySelector(selector)).fontSize)"
    assert page.run(font, "#win .x") > 0.8 * page.run(font, "body") > (20 if size == "wall" else 11)
    assert page.boxes("#race .chart")[0]["width"] > 18 * page.run(font, "body")
    assert page.run("() => document.documentElement.scrollWidth <= document.documentElement.clientWidth")


@pytest.mark.parametrize("match", ["..", "a/b?c#d&e %41+"])
def test_names_and_ids_stay_text(watch, match):
    name = "<script>throw 1</script><img src=x>"
    page, _ = watch(shot(1, 5, goal=True, player=name), shot(1, 9), match=match, home=name, competition=name)
    for place in (
        "#home",
        "#occasion",
        "#events",
        "#latest",
        "#race .readout",
        "#win .name",
        "nav [aria-current]",
    ):
        page.says(place, name)
    assert page.run("() => document.querySelectorAll('body img, body script').length") == 0


def test_a_quiet_feed_is_called_stale_until_it_speaks(watch):
    page, post = watch(shot(1, 5))
    page.says("#events li", "Shot")
    page.shows("#stale")
    a_minute_on = "() => { const now = Date.now() + 60_000; Date.now = () => now; return !stale.hidden; }"
    page.until(lambda: page.run(a_minute_on))
    page.says("#stale", "The feed may be stale")
    post(clock(1, 15))
    page.shows("#stale")


@every_size
def test_the_table_follows_a_goal_in_another_match_of_the_league(visit, empty):
    league = {"competition": "North League"}
    empty.send(feed(end(score={"home": 1, "away": 0}), match="old", away="Oakmere", **league))
    empty.send(
        [
            *feed(shot(1, 5), **league),
            *feed(shot(1, 5), match="other", home="Oakmere", away="Ironford", **league),
        ]
    )
    page = visit(empty.url + "/#match=m")
    page.shows("#places b", "4", "1", "1", "1")
    empty.send([{"match": "other", **shot(1, 9, "away", goal=True)}])
    page.shows("#places b", "4", "3", "1", "0")
    page.shows("#places bdi", "Northbridge", "Ironford", "Eastvale", "Oakmere")


def test_a_tie_that_was_not_announced_is_drawn_from_kick_off(watch):
    page, _ = watch(*SHOOT_OUT[:-1])
    page.says("#win-meaning", "Then: Who goes through.")
    page.shows("#win .mark", "1–0", "1–1")
    page.shows("#win .readout bdi", "Northbridge", "Eastvale")


def test_a_match_that_the_server_gives_up_is_filed_as_lost(visit, empty):
    empty.send(feed(shot(1, 5, goal=True), kickoff="2026-08-01"))
    page = visit(empty.url + "/#match=m")
    page.shows("#clock", "5′")
    for day in range(10, 30):
        later = {"match": f"day {day}", "home": "Oakmere", "away": "Ironford", "kickoff": f"2026-08-{day}"}
        empty.send(feed(shot(1, 5), end(), **later))
    page.shows("#stale, #clock", "The feed fell silent without ending this match.", "No news since 5′")
    page.says("#silent .row", "Northbridge")


def test_a_cup_tie_has_no_table_and_no_warning(watch):
    page, _ = watch(shot(1, 5), competition="The Cup", knockout=True)
    page.says("#occasion", "The Cup")
    page.until(lambda: bool(page.texts("#next-goal")))
    page.shows("#connection, #standings", "Connected")


def test_half_time_is_not_taken_for_a_stale_feed(visit, server):
    for id, minute in ("break", 47), ("silent", 30):
        server.send(feed(clock(1, minute), match=id))
    page = visit(f"{server.url}/?stale=0.001#match=silent")
    page.says("#stale", "The feed may be stale")
    page.run("() => { location.hash = 'match=break'; }")
    page.shows("#clock", "45+2′")
    page.says("#win", "Win probability")
    page.shows("#stale")
