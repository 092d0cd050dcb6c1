"""The joint Gaussian of the log goal rates of many fixtures, for simulating a season.

A term that fades with time constant τ (infinite for a Brownian motion) has, at two of its team's matches,

    Cov(x(s), x(t)) = Var(x(s)) · exp(−(t − s) / τ)        for s ≤ t.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from xgstream.numerics.jit import Floats
from xgstream.storage.team_settings import TeamSettings
from xgstream.teams import likelihood
from xgstream.teams.evidence import Fixture
from xgstream.teams.filtering import Filter
from xgstream.teams.terms import FINISHING_DAYS, Competition, days_off
from xgstream.teams.world import World


class JointRates(NamedTuple):
    """Fixtures' log goal rates, home and away in turn, before form on the day."""

    mean: Floats
    covariance: Floats
    stoppage: float


def joint_rates(filter: Filter, world: World, fixtures: Sequence[Fixture]) -> JointRates:
    """Return the rates of one competition's fixtures. The world is aged through them, in place."""
    if not fixtures:
        return JointRates(np.zeros(0), np.zeros((0, 0)), world.stoppage(Competition(None), None))
    start = _first_day(world, fixtures)
    meetings = []
    for fixture in fixtures:
        meetings.append(met := filter.meet(world, replace(fixture, day=start), in_place=True)[1])
        if not world.competitions[met.competition].is_established():  # so that its pieces can be joined
            joined = world.own(met.competition)
            for id in (met.home, met.away):
                joined.entrants.setdefault(id, (joined.matches, joined.day))
    meetings = [replace(it, home=world.id_of(it.home), away=world.id_of(it.away)) for it in meetings]
    league = meetings[-1].competition  # one without a name may have taken in the others
    sides = [id for meeting in meetings for id in (meeting.home, meeting.away)]
    settings, at_first = world.settings_of(world.competitions[league]), world.strengths.joint(sides)[1]

    means: list[float] = []
    elapsed, of_sides, of_matches = dict.fromkeys(sides, 0.0), [], []
    for meeting, fixture in zip(meetings, fixtures, strict=True):
        meeting = replace(meeting, competition=league)
        fixture = replace(fixture, day=fixture.day and max(fixture.day, start or fixture.day))
        sums = world.on_the_day(meeting, fixture, settings)[0]
        middle, lean = likelihood.goal_rates(sums, settings)
        means += middle.mean + lean.mean, middle.mean - lean.mean
        for id in (meeting.home, meeting.away):
            elapsed[id] += days_off(world.teams[id], fixture.day)
        world.age(meeting, fixture)
        for id in (meeting.home, meeting.away):
            team = world.teams[id]
            terms = world.strengths.of(id), team.form, team.finishing, team.openness
            of_sides.append((elapsed[id], *(term.variance for term in terms)))
        competition = world.competitions[league]
        of_matches.append((competition.base.variance + competition.conversion.variance, sums.home.variance))

    quality, openness = _side_covariances(sides, at_first, np.array(of_sides), settings)
    base, home = np.array(of_matches).T
    middles = _by_match(openness, 1) + np.minimum.outer(base, base)
    leans = _by_match(quality, -1) + settings.home_stretch**2 / 4 * np.minimum.outer(home, home)
    covariance = np.kron(middles, np.ones((2, 2))) + np.kron(leans, ((1, -1), (-1, 1)))
    return JointRates(np.array(means), covariance, world.stoppage(competition, start))


def _first_day(world: World, fixtures: Sequence[Fixture]) -> float | None:
    """Return the day on which all the fixtures' teams are taken into their competition."""
    keys = {key for fixture in fixtures for key in fixture.keys}
    ids = [id for id, team in world.teams.items() if team.key in keys]
    own = [world.teams[id].day for id in ids if world.is_own(id)]
    days = [fixtures[0].day, *(own or [world.teams[id].bundled for id in ids])]
    return max((day for day in days if day is not None), default=None)


def _side_covariances(
    sides: list[str], at_first: Floats, appearances: Floats, settings: TeamSettings
) -> tuple[Floats, Floats]:
    """Return the covariances of quality and of openness, between any two appearances of any teams."""
    times, strength, form, finishing, openness = appearances.T
    same_team, gaps = np.equal.outer(sides, sides), np.subtract.outer(times, times)

    def over_time(variances: Floats, fade_days: float = math.inf) -> Floats:
        return same_team * np.where(gaps <= 0, variances[:, None], variances) * np.exp(-abs(gaps) / fade_days)

    stretched = at_first + over_time(strength - at_first.diagonal()) + over_time(form, settings.form_days)
    return settings.stretch**2 * stretched + over_time(finishing, FINISHING_DAYS), over_time(openness)


def _by_match(covariance: Floats, sign: int) -> Floats:
    """Return the covariance of each match's home term plus, or minus, its away term."""
    rows = covariance[::2] + sign * covariance[1::2]
    return rows[:, ::2] + sign * rows[:, 1::2]
