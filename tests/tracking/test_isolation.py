"""One match never harms another, and neither does a thread or a second tracker."""

import copy
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.engine.made_up import follow, header, learned, played, shot
from xgstream import Clock, End, Model, Retract, Tracker
from xgstream.errors import LimitError
from xgstream.learning import archive
from xgstream.learning.fold import MAX_OPEN_MATCHES
from xgstream.match.log import MAX_CORRECTIONS

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.Notice")


def others(*kickoffs, then=lambda id: Clock(match=id, minute=1)):
    headers = [header(f"o{n} {it}", f"Home {n}", f"Away {n}", it) for n, it in enumerate(kickoffs)]
    return [event for it in headers for event in (it, then(it.match))]


@pytest.mark.parametrize(
    "between",
    [
        others("2026-09-12", "2026-09-19", then=lambda id: End(match=id, abandoned=True)),
        others("2062-08-15", "2062-08-15"),
        others("2027-08-15", "2027-08-15"),
        others("1999-08-15", "1999-08-22"),
    ],
)
def test_other_matches_dates_change_nothing(between):
    events, stale = [*played(1), Retract(match="m", id=played(1)[1].id)], []
    mixed = [*events[:5], *between, *events[5:-1], *others("2062-01-01", "2062-01-02"), events[-1]]

    updates = follow(mixed, Tracker(on_stale=stale.append))

    assert [it for it in updates if it.match == "m"] == follow(events)
    assert "m" not in {it.match for it in stale}


def test_a_silent_match_goes_stale_and_comes_back_whole_after_a_restart():
    events, stale = played(1), []
    tracker = Tracker(on_stale=stale.append)
    last = follow(events[:9], tracker)[-1]
    tracker.learn(others("2026-08-20", "2026-08-21"))

    assert [(it.match, it.status, it.result) for it in stale] == [("m", "stale", last.result)]
    assert follow(events[:9], tracker) == []
    assert "m" not in tracker
    assert follow(events[9:], resumed := Tracker.from_bytes(tracker.to_bytes())) == follow(events)[9:]
    assert resumed.model.matches == 1


def test_a_match_closed_by_wrong_months_reopens_once_the_feed_is_back():
    tracker = Tracker()
    tracker.learn([header(), shot("s", 5, goal=True), End(match="m")])
    tracker.learn([*others("2026-09-15", "2026-09-16"), *others("2026-08-16")])

    assert "m" not in tracker
    assert tracker.update(Retract(match="m", id="s")).home.goals == 0
    assert [evidence.goals for _, evidence in tracker.model.ratings.items()] == [(0, 0)]


@pytest.mark.parametrize("kickoff", [None, "2026-08-15"])
@pytest.mark.parametrize("started", [False, True])
def test_unended_matches_never_block_and_are_never_lost(kickoff, started):
    tracker = Tracker(Model.blank())
    tracker.learn([header(), shot("s", 5, goal=True)])
    for number in range(MAX_OPEN_MATCHES + 200):
        tracker.learn(
            [header(str(number), kickoff=kickoff), Clock(match=str(number), minute=1)][: 1 + started]
        )

    assert len(tracker.matches) <= MAX_OPEN_MATCHES
    assert tracker.update(shot("t", 9, goal=True)).home.goals == 2
    assert tracker.update(shot("t", 9, goal=True, match="0")).home.goals == 1


def test_matches_that_kick_off_together_are_not_silent():
    stale = []
    Tracker(on_stale=stale.append).learn(others(*[None] * 500))

    assert stale == []


def test_a_past_match_can_be_finished_and_corrected_beside_todays():
    tracker = Tracker()
    tracker.learn(
        [header(kickoff="2026-06-01"), shot("s", 5, goal=True), *others("2026-08-15", "2026-08-15")]
    )
    tracker.learn([End(match="m"), *others("2026-08-16", "2026-08-17")])

    assert tracker.update(Retract(match="m", id="s")).home.goals == 0


def test_stale_matches_outlast_the_rewriting_of_their_file(monkeypatch):
    monkeypatch.setattr(archive, "_SPARE_BYTES", 0)
    monkeypatch.setattr(archive, "_BYTES_IN_MEMORY", 1)
    tracker = Tracker(Model.blank())
    tracker.learn([header(), shot("s", 5, goal=True)])
    tracker.learn(others(*(f"2026-09-{day:02}" for day in range(1, 30))))

    assert "m" not in tracker
    assert tracker.update(shot("t", 9, goal=True)).home.goals == 2


def test_a_match_that_has_been_handed_out_does_not_change_under_its_reader():
    tracker = Tracker()
    tracker.learn([header(), shot("s", 5, goal=True)])
    earlier = tracker["m"]
    tracker.update(shot("t", 9, goal=True))

    assert (earlier.state.goals, tracker["m"].state.goals) == ((1, 0), (2, 0))


def test_corrections_count_towards_a_limit_that_spares_new_plays():
    tracker = Tracker()
    tracker.learn([header(), *(shot("s", 5, goal=bool(n % 2)) for n in range(MAX_CORRECTIONS + 1))])

    with pytest.raises(LimitError, match="2,000 corrections"):
        tracker.update(shot("s", 5, goal=True))
    assert tracker.update(shot("t", 9, goal=True)).home.goals == 1


def test_threads_may_share_a_tracker():
    def work(thread):
        for number in range(12):
            tracker.learn(played(number, f"{thread}-{number}", home=f"Home {thread}", kickoff=None))

    tracker, interval = Tracker(), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(work, range(6)))
    finally:
        sys.setswitchinterval(interval)

    assert tracker.model.matches == len(tracker.model.ratings) == 72


def test_a_second_tracker_leaves_the_firsts_corrections_exact():
    one, two = played(1), played(2, "b", home="Oakmere", away="Ironford", kickoff="2026-08-17")
    correction = Retract(match="m", id=one[1].id)
    alone, shared = Tracker(), Tracker()
    alone.learn([*one, *two, correction])

    shared.learn(one)
    shared.model.learn([*one, *two])
    shared.update(correction)

    np.testing.assert_allclose(learned(shared.model), learned(alone.model), atol=1e-9)


@pytest.mark.parametrize("fork", [Tracker.copy, copy.deepcopy])
def test_a_copy_and_its_original_go_their_own_ways(fork):
    events, tracker = played(1), Tracker()
    tracker.learn(events[:6])
    twin, before = fork(tracker), tracker.to_bytes()

    updates = follow(events[6:], twin)

    assert tracker.to_bytes() == before
    assert follow(events[6:], tracker) == updates
    assert tracker.to_bytes() == twin.to_bytes()
