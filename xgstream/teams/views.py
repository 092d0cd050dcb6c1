"""The ratings on one day, as the league tools read them.

In log goals, a team has four terms: strength (with its covariates), form, finishing and openness.

    quality = strength + form + finishing      attack = quality + openness      defence = quality − openness

Each is a Gauss-Markov process: over a gap it keeps a share of its value and gains independent noise.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from xgstream.numerics.jit import Floats
from xgstream.storage.team_settings import TeamSettings
from xgstream.teams import likelihood
from xgstream.teams.evidence import Fixture
from xgstream.teams.filtering import Filter
from xgstream.teams.kalman import Normal
from xgstream.teams.lookup import Directory, Group
from xgstream.teams.terms import FINISHING_DAYS, Competition, Team, aged, days_between, days_off
from xgstream.teams.world import World

_KNOWN_ONE = Normal(1.0, 0.0)


class Terms(NamedTuple):
    """Independent Gaussians, as [..., strength or form or finishing or openness]."""

    mean: Floats
    variance: Floats


class JointRates(NamedTuple):
    """The Gaussian of many fixtures' log goal rates, home and away in turn, before form on the day."""

    mean: Floats
    covariance: Floats
    stoppage: float


def terms(world: World, group: Group, teams: Sequence[str], day: float | None) -> Terms:
    """Return teams' terms on a day, less the mean of the group's teams."""
    competition, everyone = world.competitions[group.competition], list(dict.fromkeys((*teams, *group.teams)))
    settings, (strength, covariance) = world.settings_of(competition), world.strengths.joint(everyone)
    rows = []
    for at, id in enumerate(everyone):
        team = world.teams[id]
        now = aged(team, days_between(team.day, day, 0.0), settings)
        edges = zip(competition.effects, world.covariate_edges(competition, team), strict=True)
        strength[at] += sum(effect.mean * edge for effect, edge in edges)
        covariance[at, at] += now.drift
        rows.append([(term.mean, term.variance) for term in (now.form, now.finishing, now.openness)])
    own = np.array(rows)
    centring = np.eye(len(teams), len(everyone)) - np.isin(everyone, group.teams) / len(group.teams)
    mean = centring @ np.c_[strength, own[..., 0]]
    variance = np.c_[((centring @ covariance) * centring).sum(1).clip(0), centring**2 @ own[..., 1]]
    return Terms(mean * _in_goals(settings), variance * _in_goals(settings) ** 2)


def transition(team: Team, days: float, settings: TeamSettings) -> Terms:
    """Return what a gap makes of terms that were exactly 1: the shares kept, and the variances gained."""
    now = aged(replace(team, form=_KNOWN_ONE, finishing=_KNOWN_ONE, openness=_KNOWN_ONE), days, settings)
    moved = _KNOWN_ONE.widened(now.drift), now.form, now.finishing, now.openness
    kept, noise = np.array([(term.mean, term.variance) for term in moved]).T
    return Terms(kept, noise * _in_goals(settings) ** 2)


def _in_goals(settings: TeamSettings) -> Floats:
    return np.array((settings.stretch, settings.stretch, 1.0, 1.0))


class RatingsView(Directory):
    """It stays as it is, whatever the ratings learn afterwards."""

    def __init__(self, filter: Filter, aliases: Mapping[str, str], day: float | None) -> None:
        super().__init__(filter.after(filter.count_before(day)).copy(), aliases, day)
        self._filter = filter

    def terms(self, group: Group, teams: Sequence[str], day: float | None) -> Terms:
        return terms(self.world, group, teams, day)

    def has_seen(self, covariate: str) -> bool:
        """Whether any match has had a statistic that differed between its sides."""
        index = self.world.covariates.index(covariate)
        return any(any(it.scales[index : index + 1]) for it in self.world.competitions.values())

    def effects(self, group: Group) -> tuple[Normal, dict[str, Normal]]:
        """Return a group's home advantage, and what an edge of one sd in each covariate adds to log goals."""
        competition = self.world.competitions[group.competition]
        settings = self.world.settings_of(competition)
        named = zip(self.world.covariates, competition.effects, strict=False)  # a bundled one has none
        effects = {name: effect.scaled(settings.stretch) for name, effect in named}
        return competition.home.scaled(settings.home_stretch), effects

    def level(self, group: Group, among: Group) -> Normal:
        """Return the mean quality of a group's teams, less that of the teams of a wider one."""
        ids = list(dict.fromkeys((*group.teams, *among.teams)))
        weights = np.isin(ids, group.teams) / len(group.teams) - np.isin(ids, among.teams) / len(among.teams)
        stretch = self.world.settings_of(self.world.competitions[among.competition]).stretch
        mean = terms(self.world, among, group.teams, among.day).mean[:, :3].sum(1).mean()
        return Normal(
            float(mean), max(stretch**2 * float(weights @ self.world.strengths.joint(ids)[1] @ weights), 0.0)
        )

    def joint_rates(self, fixtures: Sequence[Fixture]) -> JointRates:
        """Return the rates of fixtures in order of date, as their teams drift from one to the next."""
        if not fixtures:
            return JointRates(np.zeros(0), np.zeros((0, 0)), self.world.stoppage(Competition(None), None))
        world, start = self.world.copy(), self._start(fixtures)
        meetings = [self._filter.meet(world, replace(it, day=start), in_place=True)[1] for it in fixtures]
        sides = [id for meeting in meetings for id in (meeting.home, meeting.away)]
        settings = world.settings_of(world.competitions[meetings[0].competition])
        first, elapsed = world.strengths.joint(sides)[1], dict.fromkeys(sides, 0.0)
        means: list[float] = []
        of_teams, of_matches = [], []
        for meeting, fixture in zip(meetings, fixtures, strict=True):
            fixture = replace(fixture, day=fixture.day and max(fixture.day, start or fixture.day))
            sums = world.sums(meeting, fixture)
            middle, lean = likelihood.goal_rates(sums, settings)
            means += middle.mean + lean.mean, middle.mean - lean.mean
            for id in (meeting.home, meeting.away):
                elapsed[id] += days_off(world.teams[id], fixture.day)
            world.age(meeting, fixture)
            for id in (meeting.home, meeting.away):
                team = world.teams[id]
                own = world.strengths.of(id), team.form, team.finishing, team.openness
                of_teams.append((elapsed[id], *(term.variance for term in own)))
            competition = world.competitions[meeting.competition]
            of_matches.append(
                (competition.base.variance + competition.conversion.variance, sums.home.variance)
            )

        times, strength, form, finishing, openness = np.array(of_teams).T
        same_team = np.equal.outer(sides, sides)

        def over_time(variances: Floats, fade_days: float = math.inf) -> Floats:
            """Return the covariance of one term at any two of its team's matches."""
            gaps = np.subtract.outer(times, times)
            return (
                same_team
                * np.where(gaps <= 0, variances[:, None], variances)
                * np.exp(-abs(gaps) / fade_days)
            )

        quality = first + over_time(strength - first.diagonal()) + over_time(form, settings.form_days)
        quality = settings.stretch**2 * quality + over_time(finishing, FINISHING_DAYS)
        base, home = np.array(of_matches).T
        middles = _by_match(over_time(openness), 1) + np.minimum.outer(base, base)
        leans = _by_match(quality, -1) + settings.home_stretch**2 / 4 * np.minimum.outer(home, home)
        covariance = np.kron(middles, np.ones((2, 2))) + np.kron(leans, ((1, -1), (-1, 1)))
        return JointRates(np.array(means), covariance, world.stoppage(competition, start))

    def _start(self, fixtures: Sequence[Fixture]) -> float | None:
        """Return the day on which all the fixtures' teams are taken into their competition."""
        keys = {key for fixture in fixtures for key in fixture.keys}
        teams = [it for it in self.world.teams.values() if it.key in keys]
        own = [it.day for it in teams if it.bundled is None]
        days = [fixtures[0].day, *(own or [day for it in teams for day in (it.day, it.bundled)])]
        return max((day for day in days if day is not None), default=None)


def _by_match(covariance: Floats, sign: int) -> Floats:
    """Return the covariance of each match's home term plus, or minus, its away term."""
    rows = covariance[::2] + sign * covariance[1::2]
    return rows[:, ::2] + sign * rows[:, 1::2]
