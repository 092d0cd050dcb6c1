"""The result that a match's shots deserved, against taking them all again."""

import itertools
import math

import pytest

from tests.engine.made_up import follow, header, shot
from xgstream import End
from xgstream.match.chances import deserved


def test_every_way_that_the_shots_could_have_gone():
    shots = [shot("a", 5), shot("rebound", 5.05), shot("b", 30, "away"), shot("c", 60), shot("d", 70, "away")]
    xg, by_lead = [0.6, 0.7, 0.3, 0.1, 0.2], {1: 0.0, 0: 0.0, -1: 0.0}
    for scored in itertools.product((0, 1), repeat=len(shots)):
        lead = max(scored[:2]) + scored[3] - scored[2] - scored[4]
        chance = math.prod(it if goal else 1 - it for it, goal in zip(xg, scored, strict=True))
        by_lead[(lead > 0) - (lead < 0)] += chance

    found = deserved(shots, xg)

    assert [found.home, found.draw, found.away] == pytest.approx(list(by_lead.values()))
    assert found.home_points == pytest.approx(3 * by_lead[1] + by_lead[0])


def test_it_comes_at_the_end_and_only_where_the_shots_are_known():
    *_, during, after = follow([header(), shot("a", 5), End(match="m")])
    thin = follow([header(), shot("a", 5, goal=True), End(match="m")])[-1]

    assert (during.deserved, thin.deserved, after.deserved.away) == (None, None, 0)
    assert after.deserved.home == pytest.approx(during.shot.mean)
