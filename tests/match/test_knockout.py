"""Who goes through: against enumeration, and against real ties."""

import functools
import re
import tarfile

import numpy as np
import polars as pl
import pytest

from tests.engine.made_up import follow, header, shot
from tests.real_data import real
from xgstream import Band, Clock, End, Odds, Tracker
from xgstream.events import Tally
from xgstream.match import knockout

THROUGH, OUT = Band(1, 1, 1), Band(0, 0, 0)
EVEN = Odds(2.7, 3.7, 2.7)


def last(*events, **more):
    return follow([header(**({"knockout": True, "odds": EVEN} | more)), *events])[-1]


def kicks(pattern):
    """Alternate kicks, the home side's first: x scores and - misses."""
    return [
        shot(f"k{at}", 120, ("home", "away")[at % 2], kick == "x", period=5, situation="penalty")
        for at, kick in enumerate(pattern)
    ]


@functools.cache
def by_the_laws(pattern, conversion=knockout.CONVERSION):
    """The home side's chance and the kicks expected to be scored, trying every way to go on."""
    home, away = pattern[::2], pattern[1::2]
    each, lead = max(5, len(home)), home.count("x") - away.count("x")
    if lead > each - len(away) or -lead > each - len(home) or len(pattern) == 22:
        return np.array([(np.sign(lead) + 1) / 2, pattern.count("x")])
    return conversion * by_the_laws(pattern + "x") + (1 - conversion) * by_the_laws(pattern + "-")


@pytest.mark.parametrize(
    "pattern", ["x", "-", "x-", "xx-x-", "x-x-x-", "xxxxxxxxx", "xxxxxxxxxx-", "xxxxxxxxxx-x"]
)
def test_a_shoot_out_is_followed_kick_by_kick(pattern):
    # The sides are even, but not known to be, which moves the chance a little.
    assert last(*kicks(pattern)).qualify.home.mean == pytest.approx(by_the_laws(pattern)[0], abs=0.003)


def test_a_decided_shoot_out_is_certain():
    assert last(*kicks("x-x-x-")).qualify.home == THROUGH
    assert last(*kicks("-x-x-x"), End(match="m")).qualify.home == OUT
    assert last(End(match="m", score=Tally(1, 1), shoot_out=Tally(4, 2))).qualify.home == THROUGH


def test_only_a_match_that_settles_a_tie_has_the_chance_to_qualify():
    assert [last(knockout=False).qualify, last(leg=1).qualify, last(leg=2).qualify] == [None] * 3
    assert last(End(match="m")).qualify is None  # level, and nothing says who won
    assert last(End(match="m", score=Tally(1, 0), abandoned=True)).qualify is None
    assert last().qualify.home.mean == pytest.approx(0.5, abs=0.003)


def test_extra_time_decides_who_qualifies_but_not_the_result():
    goal = shot("g", 109, goal=True, period=4)
    during, after = last(goal, knockout=False), last(goal, End(match="m"))

    assert (
        0.8
        < during.qualify.home.mean
        < last(goal, Clock(match="m", period=4, minute=121)).qualify.home.mean
        < 1
    )
    assert (after.qualify.home, after.qualify.away, after.result.draw) == (THROUGH, OUT, THROUGH)


def test_the_first_leg_counts():
    behind, goal = {"first_leg": Tally(0, 1)}, shot("g", 10, goal=True)
    level_late = last(goal, Clock(match="m", minute=93), **behind)

    assert 0.2 < last(**behind).qualify.home.mean < 0.35
    assert level_late.qualify.home.mean == pytest.approx(0.5, abs=0.03)
    assert last(goal, Clock(match="m", period=3, minute=90), **behind).qualify.home.mean == pytest.approx(
        0.5, abs=0.03
    )
    assert last(End(match="m"), **behind).qualify.away == THROUGH
    # Extra time at 1–0 shows that the tie is level, even if nothing was said of a first leg.
    assert last(goal, Clock(match="m", period=3, minute=91)).qualify.home.mean == pytest.approx(0.5, abs=0.03)


def test_extra_time_and_shoot_outs_agree_with_european_ties():
    with tarfile.open(real("openfootball/results.tar.xz")) as archive:
        text = b"".join(archive.extractfile(it).read() for it in archive if it.name.endswith(".txt")).decode()
    found = re.findall(r"(?:(\d+)-(\d+) pen\. )?(\d+)-(\d+) a\.e\.t\. \((\d+)-(\d+)", text)
    ties = np.array([[float(it or "nan") for it in tie] for tie in found])
    goals, converted = (ties[:, 2:4] - ties[:, 4:]).sum(1), ties[:, :2].sum(1)
    in_normal_time = np.array(re.findall(r" v .*?  (\d+)-(\d+)(?! a\.e| pen)", text), int).sum(1).mean()
    expected = knockout.EXTRA_TIME_SHARE * in_normal_time
    level = np.exp(-expected) * np.i0(expected)  # of two equal Poisson counts
    print(f"{len(ties)} ties: {goals.mean():.2f} goals, expected {expected:.2f}")
    print(f"{1 - np.isnan(converted).mean():.2f} went to penalties, expected {level:.2f}")
    print(f"{np.nanmean(converted):.2f} kicks scored, expected {by_the_laws('')[1]:.2f}")

    assert len(ties) > 140
    # Each within two standard errors.
    assert goals.mean() == pytest.approx(expected, abs=0.17)
    assert 1 - np.isnan(converted).mean() == pytest.approx(level, abs=0.08)
    assert np.nanmean(converted) == pytest.approx(by_the_laws("")[1], abs=0.8)


def test_kicking_first_is_no_clear_advantage_in_international_shoot_outs():
    known = pl.read_csv(real("world/shootouts.csv.gz")).drop_nulls("first_shooter")

    assert (known["first_shooter"] == known["winner"]).mean() == pytest.approx(0.5, abs=len(known) ** -0.5)


@pytest.mark.parametrize(
    ("at_90", "heard_at", "later", "first_leg", "normal_time"),
    [
        ((1, 1), (4, 120), (3, 2), None, (1, 1)),
        ((0, 0), (4, 120), (1, 1), None, (0, 0)),
        ((1, 0), (4, 120), (3, 1), Tally(0, 1), (1, 0)),
        ((1, 0), (3, 95), (1, 1), None, (1, 1)),  # only an equaliser explains extra time
        ((1, 1), (3, 90), (2, 2), None, (2, 2)),  # and nobody has scored in it yet
    ],
)
def test_goals_after_a_level_score_at_90_are_those_of_extra_time(
    at_90, heard_at, later, first_leg, normal_time
):
    match, tracker = header(knockout=True, first_leg=first_leg), Tracker()
    clocks = [
        Clock(match=match.match, period=period, minute=minute, score=Tally(*score))
        for (period, minute), score in (((2, 90), at_90), (heard_at, later))
    ]
    tracker.learn([match, *clocks, End(match=match.match, score=Tally(*later))])

    assert tracker[match.match].state.normal_time_goals == normal_time
