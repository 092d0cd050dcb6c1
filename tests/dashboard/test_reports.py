"""What the page is made from."""

import msgspec

from tests.plots.matches import clock, end, feed, shot
from xgstream.server.reports import Report


def report(server, match):
    return msgspec.json.decode(server.read(f"/matches/{match}/report"), type=Report)


def test_corrections_cannot_bloat_a_report(server):
    server.send(feed(*(shot(1, 3, x=80 + it % 200 / 10) for it in range(1500)), match="moved"))
    found = report(server, "moved")
    assert (len(found.corrections), len(found.amendments)) == (100, 20)
    assert found.amendments[-1].play.now == found.steps[-1].event
    assert len(server.read("/matches/moved/report")) < 200_000


def test_quick_clocks_and_odds_are_thinned_but_no_stated_score_is_lost(server):
    odds = {"type": "odds", "odds": {"home": 2.0, "draw": 3.5, "away": 4.0}}
    ticks = [{**clock(1, second / 60), **more} for second in range(1, 301) for more in ({}, odds)]
    ticks[20]["score"] = {"home": 1, "away": 0}
    server.send(feed(*ticks, match="quick"))
    steps = report(server, "quick").steps
    assert len(steps) == 1 + 1 + 2 * 10
    assert (steps[1].update.minute, steps[-1].update.home.goals) == (11 / 60, 1)


def test_a_quiet_spell_has_the_forecasts_that_clock_events_would_have_given(server):
    plays = shot(1, 10, goal=True), shot(2, 80, "away")
    server.send(feed(*plays, match="quiet"))
    server.send(feed(*plays, clock(1, 30), clock(2, 60), match="ticking", home="Oakmere", away="Ironford"))
    ticks = {it.update.minute: it.update.result for it in report(server, "ticking").steps}
    interim = {it.minute: it for it in report(server, "quiet").interim}
    assert [(interim[it].step, interim[it].result) for it in (30, 60)] == [(1, ticks[30]), (1, ticks[60])]
    assert max(interim) < 80
    assert len(server.get("/matches/quiet/timeline").json()) == 3


def test_amendments_pair_each_correction_with_its_play(server):
    goal = shot(1, 10, goal=True)
    corrections = (
        {"type": "retract", "id": "1-10"},
        feed(match="amended", competition="Renamed")[0],
        shot(1, 5, x=80),
    )
    server.send(
        feed(
            shot(1, 5),
            goal,
            clock(1, 12),
            *corrections,
            end(),
            end(score={"home": 0, "away": 2}),
            match="amended",
        )
    )
    ruled_out, moved, restated = report(server, "amended").amendments
    assert (ruled_out.minute, ruled_out.play.was.id, ruled_out.play.now) == (12, "1-10", None)
    assert (ruled_out.before.home, ruled_out.after.home) == (1, 0)
    assert (moved.play.was.x, moved.play.now.x) == (95, 80)
    assert (restated.play, restated.after.away) == (None, 2)
