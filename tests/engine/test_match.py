"""The rules of one match."""

import math
from datetime import datetime

import numpy as np
import pytest
from msgspec import json
from msgspec.structs import astuple

from tests.engine.made_up import follow, header, played, shot
from tests.real_data import unpacked
from xgstream import Band, Clock, End, InputError, Model, Notice, OwnGoal, RedCard, Tracker, feeds
from xgstream.errors import LimitError
from xgstream.events import MAX_PLAYS, Tally

NOTHING, CERTAIN = Band(0, 0, 0), Band(1, 1, 1)


def last(*events):
    return follow([header(), *events])[-1]


def test_an_own_goal_scores_and_resets_scoring_but_is_no_shot():
    before = last(shot("s", 5))
    after = last(shot("s", 5), OwnGoal(match="m", id="g", minute=6, team="home"))

    assert before.home.scoring.mean > 0
    assert (after.home.goals, after.home.shots, after.home.xg) == (1, 1, before.home.xg)
    assert (after.shot, after.home.scoring, after.home.shifted) == (None, NOTHING, CERTAIN)


def test_a_goal_resets_only_its_own_sides_scoring():
    update = last(shot("a", 5, "away"), shot("h", 6, goal=True))

    assert update.home.scoring == NOTHING
    assert update.away.scoring.mean == pytest.approx(update.away.xg.mean, abs=1e-6)


def test_a_red_card_hurts_the_side_that_loses_a_player():
    level, carded = last(Clock(match="m", minute=30)), last(RedCard(match="m", minute=30, team="home"))

    assert carded.home.red_cards == 1
    assert carded.result.home.mean < level.result.home.mean - 0.1
    assert carded.away.scores_again.mean > level.away.scores_again.mean


def test_first_half_stoppage_comes_before_the_second_half():
    update = last(shot("second", 46, period=2), shot("first", 47, goal=True, period=1))

    assert (update.period, update.minute) == (2, 46)
    assert update.home.scoring.mean > 0  # the miss follows the goal


def test_stoppage_time_leaves_a_chance_until_the_end():
    events = shot("g", 10, goal=True), Clock(match="m", minute=96)

    assert 0.95 < last(*events).result.home.mean < 1
    assert last(*events, End(match="m")).result.home == CERTAIN


def test_extra_time_counts_in_the_score_but_not_the_result_and_a_shoot_out_in_neither():
    extra = shot("e", 100, goal=True, period=3), shot("f", 119, "away", True, period=4)
    kicks = [shot(f"k{number}", 120, goal=True, period=5, situation="penalty") for number in range(3)]
    during, after = last(extra[0]), last(*extra, *kicks, End(match="m", score=Tally(1, 1)))

    assert (during.home.goals, during.result.draw, during.home.scores_again) == (1, CERTAIN, NOTHING)
    assert (after.home.goals, after.home.shots, after.home.xg) == (1, 1, last(*extra).home.xg)
    assert (after.shoot_out, after.result.draw, last(*extra, kicks[0]).shot) == (Tally(3, 0), CERTAIN, None)


def test_a_stated_score_overrides_the_goals_and_is_told_once():
    with pytest.warns(Notice, match="add up to 0–0.*stated score of 0–1") as told:
        update = last(shot("s", 5), End(match="m", score=Tally(0, 1)), shot("t", 6))

    assert (update.away.goals, update.result.away, len(told)) == (1, CERTAIN, 1)


def test_an_abandoned_match_is_not_learned():
    tracker = Tracker()
    update = follow([header(), shot("s", 5), End(match="m", abandoned=True)], tracker)[-1]

    assert (update.status, update.abandoned, tracker.model.matches) == ("finished", True, 0)


def test_an_unseen_team_is_average_with_a_wide_band_and_says_so():
    update = follow([header(neutral=True)])[0]

    assert not update.home.rated
    assert update.result.home.mean == pytest.approx(update.result.away.mean, abs=1e-3)
    assert update.result.home.high - update.result.home.low > 0.5
    assert follow([header()])[0].result.home.mean > update.result.home.mean + 0.03


def test_a_freak_match_stays_finite():
    events = [shot(str(number), number / 2, goal=True, x=105.0, y=34.0) for number in range(149)]
    tracker = Tracker(Model.blank())
    updates = follow([header(), *events, End(match="m"), header("n", kickoff="2026-08-22")], tracker)

    assert updates[-2].home.goals == 149
    assert 0.5 < updates[-1].result.home.mean < 1


@pytest.mark.parametrize(
    "bad",
    [
        {"x": math.nan},
        {"y": 68.1},
        {"x": None},
        {"minute": math.inf},
        {"period": 2},
        {"team": "Home"},
        {"body": "toe"},
        {"goal": "no"},
        {"version": 10**30},
    ],
)
def test_bad_shots_are_refused_when_made(bad):
    with pytest.raises(InputError):
        shot(**({"id": "s", "minute": 5} | bad))


def test_events_made_of_numpy_scalars_are_tracked_and_saved():
    typed = shot("s", np.float64(3), goal=np.True_, period=np.int64(1), x=np.float32(93), assisted=1)
    tracker = Tracker()
    updates = follow([header(kickoff=datetime(2026, 8, 15, 14)), typed, End(match="m")], tracker)

    assert json.encode(updates[-1]) == json.encode(
        last(shot("s", 3, goal=True, assisted=True), End(match="m"))
    )
    assert Tracker.from_bytes(tracker.to_bytes()).update(typed) is None


def test_plays_past_the_limit_are_refused_and_corrections_still_taken():
    tracker = Tracker()
    tracker.learn([header(), *(shot(str(number), 5) for number in range(MAX_PLAYS))])

    with pytest.raises(LimitError, match=str(MAX_PLAYS)):
        tracker.update(shot("more", 6))
    assert tracker.update(shot("0", 5, goal=True)).home.shots == MAX_PLAYS


def test_all_statsbomb_matches_end_on_the_official_score():
    tracker, records = Tracker(), feeds.load(unpacked("statsbomb"))
    for record in records:
        *events, end = record.events()
        tracker.learn([record.match, *events])
        update = tracker.update(End(match=end.match))  # with no stated score to lean on
        assert (update.home.goals, update.away.goals) == astuple(end.score)
    assert len(records) == 331


def test_an_event_may_be_given_as_a_dict():
    events = [header(), shot("s", 5, goal=True), End(match="m")]
    dicts = [json.decode(json.encode(event)) for event in events]

    assert follow(dicts) == follow(events)
    assert list(feeds.read(dicts)) == events
    assert Model.blank().learn(dicts).matches == 1
    with pytest.raises(InputError, match="team is 'left', but must be one of home, away"):
        follow([dicts[0], dicts[1] | {"team": "left"}])


@pytest.mark.parametrize("seed", range(3))
def test_carrying_on_from_the_last_play_gives_the_bytes_of_starting_afresh(seed):
    events = played(seed)[:-1]
    for count, update in enumerate(follow(events), 1):
        afresh = Tracker()
        afresh.learn(events[: count - 1])
        assert afresh.update(events[count - 1]) == update
