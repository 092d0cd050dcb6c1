"""Corrections, interleaving, the week's window, and saving."""

import random
from datetime import datetime, timedelta

import numpy as np
import pytest
from msgspec.structs import replace

from tests.engine.made_up import follow, header, learned, numbers, played, shot, state_of
from xgstream import Clock, End, InputError, Model, Notice, Retract, Timeline, Tracker, feeds, simulate
from xgstream.events import Play, Tally


def day(days):
    return (datetime(2026, 8, 15, 14) + timedelta(days=days)).isoformat()


def mangled(events, seed):
    """The same match as a careless feed sends it: wrong at first, repeated, late, and with ghosts."""
    chance, (first, *rest) = random.Random(seed), events
    sent = []
    for event in rest:
        if isinstance(event, Play):
            event = replace(event, version=2)
            wrong = replace(event, version=1, team="away", minute=event.minute + 1)
            sent += [wrong] * (chance.random() < 0.3)
        sent += [event] * chance.choice((1, 1, 2))
    for ghost in range(3):
        sent += [shot(f"ghost{ghost}", 20.0 + 40 * ghost, goal=True), Retract(match="m", id=f"ghost{ghost}")]
    sent += [
        replace(first, version=2),
        End(match="m", score=Tally(9, 9), version=1),
        End(match="m", version=2),
    ]
    sent = [event for event in sent if event != End(match="m")]
    chance.shuffle(sent)
    return [replace(first, away="Oakmere", kickoff=day(400), version=1), *sent]


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
@pytest.mark.parametrize("seed", range(12))
def test_a_mangled_feed_ends_on_the_same_numbers_and_model(seed):
    earlier = list(feeds.merge(simulate.league(teams=simulate.TEAMS[:6], first_kickoff=datetime(2026, 5, 1))))
    right, wrong = (Tracker(Model.blank() if seed % 2 else Model.bundled()) for _ in range(2))
    for tracker in (right, wrong):
        tracker.learn(earlier)
    events = played(seed)
    events = [
        event
        for at, event in enumerate(events)
        if at < 2 or getattr(event, "minute", -1) != events[at - 1].minute
    ]

    expected, actual = follow(events, right), follow(mangled(events, seed), wrong)

    np.testing.assert_allclose(state_of(actual[-1]), state_of(expected[-1]), atol=1e-9)
    np.testing.assert_allclose(learned(wrong.model), learned(right.model), atol=1e-9)
    assert wrong.model.matches == right.model.matches
    assert wrong.model.last_date == right.model.last_date
    np.testing.assert_allclose(numbers(Timeline(wrong["m"]).updates), numbers(expected), atol=1e-9)


GOAL, MISS, GONE = shot("s", 5, goal=True), shot("s", 5), Retract(match="m", id="s")


def v(event, version):
    return replace(event, version=version)


@pytest.mark.parametrize(
    ("events", "updates", "shots", "goals"),
    [
        ([MISS, MISS], 1, 1, 0),
        ([MISS, GOAL], 2, 1, 1),
        ([v(GOAL, 2), v(MISS, 1)], 1, 1, 1),
        ([v(GOAL, 1), v(GOAL, 3), v(MISS, 2)], 1, 1, 1),
        ([GOAL, GONE, GONE, GOAL], 2, 0, 0),
        ([GONE, GOAL], 0, 0, 0),
        ([GONE, v(GOAL, 1)], 0, 0, 0),
        ([GONE, v(GOAL, 1), v(GOAL, 2)], 1, 1, 1),
        ([GOAL, GONE, v(GOAL, 1)], 3, 1, 1),
        ([v(GONE, 2), v(GOAL, 2), v(GOAL, 1)], 0, 0, 0),
        ([v(GONE, 2), v(GOAL, 3)], 1, 1, 1),
        ([v(GOAL, 3), v(GONE, 2)], 1, 1, 1),
        ([replace(MISS, id=None), replace(MISS, id=None), replace(GOAL, id=None)], 2, 2, 1),
    ],
)
def test_versions_and_retractions(events, updates, shots, goals):
    given = follow([header(), *events])

    assert (len(given) - 1, given[-1].home.shots, given[-1].home.goals) == (updates, shots, goals)


def test_repeats_of_the_header_the_clock_and_the_end_give_no_update():
    events = [header(), Clock(match="m", minute=9), End(match="m")]

    assert len(follow([events[0], *events, *events])) == 3


def test_interleaved_matches_do_not_disturb_each_other_whichever_ends_first():
    one, two = (
        played(1, "a", competition="L"),
        played(2, "b", home="Oakmere", away="Ironford", competition="L"),
    )
    first, second = Tracker(), Tracker()

    updates = follow([*one[:5], *two[:5], *one[5:], *two[5:]], first)
    follow([*two[:5], *one[:5], *two[5:], *one[5:]], second)

    assert [update for update in updates if update.match == "b"] == follow(two)
    np.testing.assert_allclose(learned(first.model), learned(second.model), atol=1e-12)


def test_a_match_takes_the_model_when_play_starts_not_when_announced():
    one, two = played(1, "a"), played(2, "b", kickoff=day(3))

    assert follow([two[0], *one, *two[1:]])[-1] == follow([*one, *two])[-1] != follow(two)[-1]


def test_a_late_correction_leaves_started_matches_as_they_were():
    one, two = played(1, "a"), played(2, "b", kickoff=day(3))
    correction = Retract(match="a", id=one[1].id)

    assert follow([*one, *two[:4], correction, *two[4:]])[-1] == follow([*one, *two])[-1]


@pytest.mark.parametrize("later", [[8, 9], [300, 301]])
def test_a_correction_after_seven_days_is_refused(later):
    tracker = Tracker()
    tracker.learn([*played(1), *played(2, "soon", kickoff=day(6))])
    assert tracker.update(shot("late", 3)).status == "finished"
    for days in later:
        tracker.learn(played(days, str(days), kickoff=day(days)))

    with pytest.raises(InputError, match="7 days"):
        tracker.update(shot("later", 4))


def test_a_whole_feed_sent_again_is_no_error_and_changes_nothing():
    events, tracker = league_events(), Tracker()
    tracker.learn(events)
    before = tracker.to_bytes()

    assert follow(events, tracker) == []
    assert tracker.to_bytes() == before


def test_a_match_left_open_is_reported_and_unlearned():
    tracker = Tracker()
    with pytest.warns(Notice, match="never ended"):
        tracker.learn([*played(1)[:9], *played(2, "b", kickoff=day(8)), *played(3, "c", kickoff=day(9))])

    assert (tracker.model.matches, "m" in tracker) == (2, False)


@pytest.mark.parametrize("typo", [30, 3650, -3650])
def test_one_mistyped_date_closes_nothing(typo):
    dates = {"a": 0, "b": 0.1, "typo": typo, "c": 0.2, "d": 0.3}
    matches = [
        played(1, id, home=f"{id} Town", away=f"{id} City", kickoff=day(days)) for id, days in dates.items()
    ]
    tracker = Tracker()

    tracker.learn(
        [*(event for match in matches for event in match[:5]), *(e for match in matches for e in match[5:])]
    )

    assert tracker.model.matches == 5


def test_a_match_is_known_by_its_teams_and_date_not_its_id():
    model = Model.bundled().learn(played(1))
    once = learned(model)

    np.testing.assert_array_equal(learned(model.learn(played(1, "other id", home="NORTHBRIDGE FC"))), once)
    assert model.learn([*played(2, kickoff=day(1)), *played(3, away="Oakmere", kickoff=day(2))]).matches == 3


def test_an_event_before_its_header_is_refused():
    with pytest.raises(InputError, match="`match` event must come first"):
        Tracker().update(MISS)


def league_events():
    return list(feeds.merge(simulate.league(teams=simulate.TEAMS[:10])))


@pytest.mark.parametrize("seed", range(4))
def test_a_saved_run_resumes_on_the_same_bytes(seed, tmp_path):
    events = league_events()
    cut = random.Random(seed).randrange(len(events) // 2, len(events))
    straight = Tracker()
    straight.learn(events[:cut])
    straight.save(tmp_path / "run")
    resumed = Tracker.load(tmp_path / "run")
    finished = next(id for id, match in reversed(straight.matches.items()) if match.log.end)
    rest = [shot("late", 7, match=finished), *events[cut:]]

    assert follow(rest, resumed) == follow(rest, straight)
    assert resumed.model.to_bytes() == straight.model.to_bytes()


@pytest.mark.parametrize("seed", range(4))
def test_a_failed_transaction_leaves_no_trace(seed):
    events = league_events()
    cut = random.Random(seed).randrange(len(events) // 2)
    closed = []
    tracker = Tracker(on_close=closed.append)
    tracker.learn(events[:cut])
    before, already_closed = tracker.to_bytes(), len(closed)

    with pytest.raises(InputError), tracker.transaction():
        follow([*events[cut : cut + 900], MISS], tracker)

    assert (tracker.to_bytes(), len(closed)) == (before, already_closed)


@pytest.mark.parametrize("dated", [True, False])
def test_old_matches_leave_memory(dated):
    tracker = Tracker()
    for number in range(500):
        id = str(number)
        tracker.learn(
            [header(id, kickoff=day(number) if dated else None), shot("s", 1, match=id), End(match=id)]
        )

    assert tracker.model.matches == 500
    assert len(tracker.matches) < (12 if dated else 400)
