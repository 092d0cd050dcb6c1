"""What feeds state, and what they leave out: scores, added time, shots and statuses."""

import pytest
from msgspec.structs import replace

from tests.engine.made_up import follow, header, shot
from xgstream import Clock, End, Model, Odds, RedCard, Retract, Shot, Tracker
from xgstream.events import Tally, XgTotals
from xgstream.match.clock import Moment

EVEN = Odds(2.7, 3.4, 2.7)


def last(*events):
    return follow([header(odds=EVEN), *events])[-1]


def clock(minute, **stated):
    return Clock(match="m", minute=minute, **stated)


def goal(id, minute, team="home", match="m"):
    return Shot(match=match, id=id, minute=minute, team=team, goal=True, located=False)


def evidence(*events):
    tracker = Tracker(Model.blank())
    tracker.learn([header(), *events])
    ((_, learned),) = tracker.model.ratings.items()
    return learned


def test_a_stated_score_is_forecast_as_if_its_goals_were_listed():
    stated = last(goal("a", 10), clock(70, score=Tally(1, 2)))
    listed = last(goal("a", 10), goal("b", 70, "away"), goal("c", 70, "away"))

    assert (stated.home.goals, stated.away.goals) == (1, 2)
    assert stated.result == listed.result


@pytest.mark.parametrize("minute", [29.0, 30.0, 30.5])
def test_a_goal_that_is_listed_after_it_was_stated_counts_once(minute):
    events = clock(30, score=Tally(1, 0)), goal("late", minute)

    assert last(*events).home.goals == 1
    assert last(*events, goal("next", 40)).home.goals == 2


def test_a_stated_score_takes_back_a_goal_that_is_still_listed():
    events = goal("offside", 20), clock(22, score=Tally(0, 0))

    assert last(*events).home.goals == last(*events, Retract(match="m", id="offside")).home.goals == 0


def test_a_stated_goal_resets_the_scoring_probability():
    assert last(shot("miss", 5), clock(30, score=Tally(1, 0))).home.scoring.mean == 0


def test_announced_added_time_sets_what_is_left_of_its_own_half():
    short, long = (last(clock(90, added=added)) for added in (1, 12))
    after_the_break = last(clock(45, period=1, added=12), clock(46))

    assert long.home.scores_again.mean > 4 * short.home.scores_again.mean
    assert (long.added, after_the_break.added) == (12, None)
    assert after_the_break.result == last(clock(46)).result


def test_statuses():
    assert last().status == "scheduled"
    assert last(clock(0)).status == "live"
    assert last(header(odds=EVEN, postponed=True)).status == "postponed"
    assert last(End(match="m", score=Tally(3, 0), awarded=True)).awarded


def test_silence_about_shots_is_not_taken_for_a_lack_of_them():
    thin, barren = last(clock(60)), last(shot("only", 1, x=60.0), clock(60))

    assert (thin.shots_known, barren.shots_known) == (False, True)
    assert thin.away.scores_again.mean > barren.away.scores_again.mean + 0.02


def test_shot_totals_show_form_and_placeholders_do_not():
    silent, busy, blank = (last(clock(60, shots=it)) for it in (None, Tally(16, 2), Tally(0, 0)))

    assert (busy.home.shots, busy.shots_known) == (16, False)
    assert busy.result.home.mean > silent.result.home.mean + 0.03
    assert blank.result == silent.result


def test_the_odd_listed_miss_does_not_hide_the_totals():
    update = last(shot("post", 20), clock(60, shots=Tally(9, 8)))

    assert (update.shots_known, update.home.shots, update.away.shots) == (False, 9, 8)


def test_two_missed_open_goals_show_more_than_five_punts():
    punts = (shot(str(at), 10 + 5 * at, x=65.0, y=34.0) for at in range(5))
    sitters = (shot(str(at), 10 + 5 * at, x=103.0, y=34.0, body="right_foot") for at in range(2))

    assert last(*sitters, clock(40)).result.home.mean > last(*punts, clock(40)).result.home.mean + 0.01


def test_a_match_teaches_only_what_its_feed_knew():
    scored, end = goal("a", 10), End(match="m")

    assert (evidence(scored, end).chances, evidence(scored, end).shots) == (None, None)
    assert evidence(scored, clock(92, shots=Tally(9, 4)), end).shots == (9, 4)
    assert evidence(scored, clock(30, shots=Tally(3, 1)), end).shots is None
    assert evidence(scored, replace(end, xg=XgTotals(1.5, 0.5))).xg == (1.5, 0.5)
    assert evidence(scored, shot("b", 20), end).chances[0].shots == 2


def season(goal_minutes, matches):
    """Matches between two teams with the same goals in each, listed and nothing else."""
    for number in range(matches):
        id = str(number)
        yield header(id, *("A", "B")[:: 1 - number % 2 * 2], kickoff=None, competition="League")
        yield from (goal(str(at), it, ("home", "away")[at % 2], id) for at, it in enumerate(goal_minutes))
        yield End(match=id)


def test_draws_with_only_their_goals_listed_teach_those_goals():
    listed = list(season((10, 30, 50, 70), 10))
    bare = [
        replace(it, score=Tally(2, 2)) if isinstance(it, End) else it
        for it in listed
        if not isinstance(it, Shot)
    ]
    thin, results = (Model.blank().learn(it).predict("A", "B").expected_goals() for it in (listed, bare))

    assert [band.mean for band in thin] == pytest.approx([band.mean for band in results], abs=0.02)
    assert min(band.mean for band in thin) > 1.5


def test_a_competitions_added_time_is_learned_from_its_goals():
    def scores_in_added_time(goal_minutes):
        tracker = Tracker(Model.blank().learn(season(goal_minutes, 80)))
        events = header("m", "A", "B", kickoff=None, competition="League"), clock(90)
        return follow(events, tracker)[-1].home.scores_again.mean

    assert scores_in_added_time((70, 94)) > 2 * scores_in_added_time((70, 80))


def test_a_red_card_counts_in_extra_time_too():
    def through(*events):
        return last(clock(90, period=3), *events, clock(92, period=3)).qualify.home.mean

    assert through(RedCard(match="m", period=3, minute=91, team="home")) < through() - 0.1


def test_earlier_forecasts_are_those_given_at_the_time():
    events = [goal("a", 10), clock(30, shots=Tally(8, 1)), clock(35), shot("b", 50), clock(80)]
    tracker = Tracker()
    updates = follow([header(), *events], tracker)
    state = tracker["m"].state
    then = state.situation_at(Moment(1, 35)).forecast(state.rates.settings)

    assert then.result == updates[3].result
