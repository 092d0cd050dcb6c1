"""Stated scores and in-play odds in a match's log."""

from tests.engine.made_up import header, shot
from xgstream import Clock, End, Odds
from xgstream.events import LiveOdds
from xgstream.match.log import Change, MatchLog

BEFORE, DURING = Odds(2.5, 3.3, 2.9), Odds(1.2, 6.0, 15.0)


def test_a_restated_clock_replaces_the_first_and_follows_a_goal_of_its_minute():
    first, second = (Clock(match="m", minute=9, score={"home": goals, "away": 0}) for goals in (0, 1))
    goal = shot("s", 9, goal=True)
    log = MatchLog(header())

    changes = [log.apply(it) for it in (first, goal, second, second, Clock(match="m", minute=9))]

    assert changes == [Change.ADDED] * 3 + [Change.NONE] * 2
    assert log.timed() == [goal, second]


def test_odds_on_a_header_after_kick_off_are_in_play_odds():
    goal = shot("s", 9, goal=True)
    log = MatchLog.of(header(odds=BEFORE), [goal, header(odds=DURING), Clock(match="m", minute=20)])

    assert log.apply(header(odds=DURING)) is Change.NONE
    assert log.header.odds == BEFORE
    assert log.timed()[:2] == [goal, LiveOdds(match="m", minute=9, odds=DURING)]


def test_odds_count_as_pre_match_until_the_clock_moves_and_not_after_the_end():
    log = MatchLog.of(
        header(), [Clock(match="m", minute=0), header(odds=BEFORE), shot("s", 9), End(match="m")]
    )

    assert (log.apply(header(odds=DURING)), log.header.odds) == (Change.NONE, BEFORE)
