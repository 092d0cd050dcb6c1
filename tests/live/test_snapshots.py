"""What successive replies do to the score, seen through a real tracker."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from tests.feeds import made_up
from tests.feeds.script import Act
from tests.live.helpers import END, HEADER, clock, lines, numbers, shot, updates
from xgstream.errors import InputError
from xgstream.events import End, RedCard, Retract, Tally
from xgstream.feeds import ReadOptions, merge, parse_snapshot
from xgstream.feeds.live.replies import Replies
from xgstream.feeds.live.snapshots import CONFIRMATIONS, Snapshots

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")

A, B, GOAL, C = shot("a", 5), shot("b", 12, team="away"), shot("g", 30, True), shot("c", 41)


class Feed:
    def __init__(self, recall=None):
        self.replies, self.told = Replies("feed", ReadOptions(pitch=(105, 68))), Snapshots(recall)
        self.events, self.errors = [], []

    def raw(self, *payloads, times=1):
        """Return the types and ids of the events that come of it."""
        start = len(self.events)
        for _ in range(times):
            with suppress(InputError):
                for _, event in self.replies.read(payloads).news(self.told):
                    (self.errors if isinstance(event, InputError) else self.events).append(event)
        return [(it.__struct_config__.tag, getattr(it, "id", None)) for it in self.events[start:]]

    def __call__(self, *events, times=1):
        return self.raw(lines(HEADER, *events), times=times)

    def ends_as(self, *events):
        return numbers(updates(self.events)[-1]) == numbers(updates([HEADER, *events])[-1])


@pytest.fixture
def feed():
    return Feed()


def test_only_what_changed_is_said(feed):
    assert feed(A) == [("match", None), ("shot", "a")]
    assert feed(A, times=5) == []
    assert feed(B, replace(A, body="head")) == [("shot", "a"), ("shot", "b")]
    assert feed(B, replace(A, body="head"), END) == [("end", None)]
    assert feed(B, replace(A, body="head"), End(match="m", score=Tally(1, 0))) == [("end", None)]


def test_a_goal_ruled_out_leaves_and_one_restored_comes_back(feed):
    feed(A, GOAL)
    assert feed(A, clock(32)) == [("retract", "g"), ("clock", None)]
    assert feed.ends_as(A, clock(32))
    feed(A, GOAL, clock(33))
    assert feed.ends_as(A, GOAL, clock(33))


@pytest.mark.parametrize("others", [(), (A,)])
@pytest.mark.parametrize("last", [GOAL, RedCard(match="m", id="g", minute=30, team="away")])
def test_a_reversal_with_nothing_after_it_counts_once_confirmed(feed, others, last):
    if isinstance(last, RedCard) and not others:
        others = (B,)
    feed(*others)
    feed(*others, last)
    assert feed(*others, times=CONFIRMATIONS - 1) == []
    assert feed(*others) == [("retract", "g")]
    feed(*others, last, times=CONFIRMATIONS)
    assert feed.ends_as(*others, last)


def test_a_cache_that_flaps_changes_nothing(feed):
    feed(A)
    feed(replace(A, x=99.0), GOAL)
    for _ in range(5):
        assert feed(A, times=2) == feed(replace(A, x=99.0), GOAL) == []


@pytest.mark.parametrize(
    "stale", [(), (A,), (A, B), (A, B, GOAL), (A, clock(6)), (replace(A, x=70.0), B), (clock(44),), (END,)]
)
def test_an_old_or_hollow_reply_retracts_nothing_however_long_it_lasts(feed, stale):
    feed(A, B, GOAL, C)
    assert {kind for kind, _ in feed(*stale, times=10)} <= {"clock", "end"}


def test_a_clock_that_goes_back_shows_a_reply_to_be_stale(feed):
    feed(A, GOAL, clock(35))
    assert feed(A, clock(29), times=10) == []
    feed(A, clock(36))
    assert feed(A, GOAL, clock(35), times=10) == []


def test_a_finished_match_is_not_reopened_but_is_corrected(feed):
    feed(A, GOAL, END)
    assert feed(A, times=10) == []
    assert feed(A, END) == [("retract", "g")]


def test_a_mistyped_minute_does_not_freeze_the_feed(feed):
    feed(A, replace(B, minute=44), clock(44))
    feed(A, B, clock(13))
    assert feed.ends_as(A, B, clock(44))
    assert feed(A, B, GOAL, clock(31)) == [("shot", "g")]


def test_a_reply_cut_within_a_line_retracts_nothing(feed):
    whole = lines(HEADER, A, GOAL)
    feed.raw(whole)
    for size in set(range(0, len(whole), 7)) - {len(lines(HEADER, A)) - 1, len(lines(HEADER, A))}:
        assert feed.raw(whole[:size], times=CONFIRMATIONS) == []
    assert not feed.errors


def test_a_bad_line_is_reported_once_and_the_rest_is_taken(feed):
    feed(A, B)
    feed.raw(lines(HEADER, A) + b"{oops\n" + lines(GOAL), times=5)
    feed.raw(lines(HEADER, A) + b"{oops\n" + lines(GOAL, C))
    assert len(feed.errors) == 1 and feed.ends_as(A, B, GOAL, C)


def test_a_log_of_our_own_keeps_its_retractions_and_versions(feed):
    out = Retract(match="m", id="g")
    feed(A, GOAL)
    assert feed(A, GOAL, out) == [("retract", "g")]
    assert feed(A, GOAL, times=10) == []
    assert feed(A, GOAL, out, replace(GOAL, version=2)) == [("shot", "g")]
    assert feed(A, GOAL, out, replace(GOAL, version=1, goal=False)) == []


@pytest.mark.parametrize("moved", [0, 0.5, -9, 9])
def test_a_goal_under_a_new_id_never_counts_twice(feed, moved):
    feed(A, GOAL)
    corrected = replace(GOAL, id="other", minute=30 + moved, player="Northbridge 9")
    feed(A, corrected)
    assert max(update["home"]["goals"] for update in updates(feed.events)) == 1
    assert feed.ends_as(A, corrected)


@pytest.mark.parametrize("ids", ["kept", "numbered", "fresh", "none"])
@pytest.mark.parametrize("seed", range(5))
def test_any_edits_end_as_the_last_snapshot_and_never_overcount(ids, seed):
    chance, feed, plays = random.Random(seed), Feed(), []
    for minute in range(4, 88, 4):
        before = len(plays)
        plays.append(shot(f"s{minute}", minute, chance.random() < 0.3, team=chance.choice(["home", "away"])))
        at, edit = chance.randrange(len(plays)), chance.random()
        if edit < 0.25 and len(plays) > 1:
            del plays[at]
        elif edit < 0.6:
            plays[at] = replace(plays[at], goal=not plays[at].goal, x=chance.uniform(80, 100))
        names = {"numbered": "{at}", "fresh": f"{minute}-{{at}}", "kept": "{id}", "none": ""}[ids]
        told = len(updates(feed.events))
        feed(
            *(replace(p, id=names.format(at=at, id=p.id) or None) for at, p in enumerate(plays)),
            clock(minute + 1),
        )
        for update in updates(feed.events)[told:]:
            assert update["home"]["shots"] + update["away"]["shots"] <= max(before, len(plays))
    assert feed.ends_as(*plays, clock(minute + 1))


def test_what_an_earlier_run_said_is_put_right():
    first = Feed()
    first(A, B, GOAL)
    second = Feed(recall=lambda _match: first.events)
    second(A, replace(B, id="renamed"), C)
    assert second.ends_as(A, B, C)
    second.events[:0] = first.events
    assert second.ends_as(A, B, C)


def test_what_another_writer_posted_is_neither_retracted_nor_doubled():
    posted = [HEADER, replace(A, id="theirs"), B]
    feed = Feed(recall=lambda _match: posted)
    feed(A, C, times=CONFIRMATIONS + 1)
    feed.events[:0] = posted
    assert feed.ends_as(A, B, C)


@pytest.mark.parametrize("write", made_up.LIVE)
def test_each_provider_through_a_review(feed, write):
    miss, goal, later = Act("miss", 1, 10, "away"), Act("goal", 1, 30, "home"), Act("miss", 2, 60, "home")
    for acts in ([miss], [miss, goal]):
        feed.raw(*write(acts, False))
    assert updates(feed.events)[-1]["home"]["goals"] == 1
    whole = write([miss, goal], False)
    assert feed.raw(*(payload[: len(payload) // 2] for payload in whole), times=5) == []
    assert feed.raw(*(b"" for _ in whole)) == feed.raw(*(b"{}" for _ in whole), times=5) == []
    feed.raw(*write([miss, later], False))
    assert updates(feed.events)[-1]["home"]["goals"] == 0
    feed.raw(*(final := write([miss, goal, later], True)))
    assert numbers(updates(feed.events)[-1]) == numbers(updates(merge(parse_snapshot(final, "feed")))[-1])


def test_one_part_of_a_reply_coming_empty_retracts_nothing(feed):
    acts = [Act("miss", 1, 10, "away"), Act("red", 1, 20, "away"), Act("goal", 1, 30, "home")]
    parts = made_up.sofascore(acts, False)
    feed.raw(*parts)
    for key in (b"shotmap", b"incidents"):
        assert feed.raw(*(b'{"%s": []}' % key if key in part[:20] else part for part in parts), times=5) == []


def test_a_table_that_is_being_logged_stays_in_play(feed):
    table = "home,away,team,minute,x,y,goal\n" + "Northbridge,Eastvale,Northbridge,5,94,34,no\n"
    feed.raw(table.encode())
    feed.raw((table + "Northbridge,Eastvale,Eastvale,9,99,30,yes\n").encode())
    last = updates(feed.events)[-1]
    assert (last["status"], last["home"]["shots"], last["away"]["goals"]) == ("live", 1, 1)
