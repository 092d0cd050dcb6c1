import numpy as np
import pytest

from tests.reference.leagues import FIVE_MATCHES, results_of, simulated
from xgstream.errors import InputError, LimitError, Notice
from xgstream.events import End, Match, OwnGoal, Retract, Shot, Tally
from xgstream.feeds import Record
from xgstream.reference import fit
from xgstream.reference.results import MAX_TEAMS, PRIOR_MATCHES, Results


def record(id, *events):
    return Record(Match(match=id, home="Ashby", away="Brook"), lambda: list(events))


def goal(id, team, minute, period=0):
    return Shot(match="m", id=id, team=team, minute=minute, period=period, x=95, y=34, goal=True)


def test_a_score_is_that_of_normal_time_after_corrections():
    plays = [
        goal("stands", "home", 10),
        goal("ruled out", "home", 20),
        Retract(match="m", id="ruled out"),
        OwnGoal(match="m", id="own", team="away", minute=50),
        goal("extra time", "home", 100, period=3),
        goal("shoot-out", "away", 120, period=5),
    ]
    counted, stated = End(match="m"), End(match="m", score=Tally(3, 1))

    results = Results.of([record("m", *plays, counted), record("m", *plays, stated)])

    assert results.scores.tolist() == [[1, 1], [2, 1]]


def test_unfinished_and_abandoned_matches_are_left_out():
    unusable = [record("m", goal("a", "home", 10)), record("m", End(match="m", abandoned=True))]
    assert len(Results.of([*unusable, record("m", End(match="m"))])) == 1
    with pytest.raises(InputError, match="no finished match"):
        Results.of(unusable)


def test_too_many_teams_are_refused():
    with pytest.raises(LimitError, match=f"at most {MAX_TEAMS} teams"):
        results_of([("Ashby", f"Club {number}", 1, 0) for number in range(MAX_TEAMS)])


@pytest.mark.parametrize(
    ("hold_out", "count"), [(0, 0), (2, 2), ("2", 2), ("40%", 2), ("0.25", 2), ("2026-01-05", 1)]
)
def test_the_last_matches_are_held_out(hold_out, count):
    results = results_of(FIVE_MATCHES)
    fitted, held_out = results.split(hold_out)
    assert len(held_out) == count
    assert fitted.matches + held_out.matches == results.matches


@pytest.mark.parametrize(
    ("hold_out", "cause"),
    [
        (5, "leaves none"),
        ("100%", "leaves none"),
        (-1, "not a count"),
        ("x", "not a count"),
        ("2030-01-01", "no match"),
    ],
)
def test_a_bad_hold_out_names_its_cause(hold_out, cause):
    with pytest.raises(InputError, match=cause):
        results_of(FIVE_MATCHES).split(hold_out)


def test_a_team_seen_only_in_held_out_matches_is_reported():
    with pytest.warns(Notice) as notices:
        fit(results_of(FIVE_MATCHES), "glm", hold_out=2)
    assert "only held-out matches have Dale" in str(notices[0].message)


def test_running_means_use_a_teams_earlier_matches_alone():
    results = results_of(simulated(1)[:40])

    means = results.running_mean(results.scores, prior=1.5)[results.sides, results.earlier]

    for (match, side), team in np.ndenumerate(results.sides):
        before = results.scores[:match][results.sides[:match] == team]
        assert means[match, side] == pytest.approx(np.mean([*before, *[1.5] * PRIOR_MATCHES]))
