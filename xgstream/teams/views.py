"""The ratings on one day, as the league tools read them.

In log goals, a team has four terms: strength (with its covariates), form, finishing and openness.

    quality = strength + form + finishing      attack = quality + openness      defence = quality − openness

Each is a Gauss-Markov process: over a gap it keeps a share of its value and gains independent noise.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from xgstream.numerics.jit import Floats
from xgstream.storage.team_settings import TeamSettings
from xgstream.teams.evidence import SECONDS_A_DAY, Fixture
from xgstream.teams.filtering import Entry, Filter
from xgstream.teams.joint_rates import JointRates, joint_rates
from xgstream.teams.kalman import Normal
from xgstream.teams.lookup import Directory, Group
from xgstream.teams.squads import plain_name
from xgstream.teams.terms import CLUBS, DAYS_A_YEAR, Competition, Team, aged, days_between
from xgstream.teams.upcoming import Fixtures
from xgstream.teams.world import World

_KNOWN_ONE = Normal(1.0, 0.0)
_MOST_MISDATED, _LEAP_DAYS = 5, 330


class Terms(NamedTuple):
    """Independent Gaussians, as [..., strength or form or finishing or openness]."""

    mean: Floats
    variance: Floats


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


def _misdated(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Return the last few results if they lie in the future, a year or so after all the others.

    Where the others are as far apart, as in a made-up yearly tie, the gap is no sign of a slip.
    """
    tomorrow = time.time() / SECONDS_A_DAY + 1  # which has begun in some time zones
    for at in range(max(len(entries) - _MOST_MISDATED, len(entries) // 2 + 1), len(entries)):
        before = entries[at - 1].evidence.fixture.day
        if before is None:
            continue
        recent_span = before - entries[max(at - _MOST_MISDATED, 0)].day
        if entries[at].day > max(tomorrow, before + max(_LEAP_DAYS, 2 * recent_span)):
            return entries[at:]
    return ()


class RatingsView(Directory):
    """It stays as it is, whatever the ratings learn afterwards.

    With no day it is of the present, which results with a mistyped year must not move. Those are `misdated`.
    """

    def __init__(self, filter: Filter, aliases: Mapping[str, str], day: float | None) -> None:
        misdated = _misdated(filter.entries) if day is None else ()
        self.misdated = [entry.evidence.fixture for entry in misdated]
        self.until = misdated[0].day if misdated else day  # the day before which its matches were played
        super().__init__(filter.after(filter.count_before(self.until)).copy(), aliases, day)
        self._filter, self.fixtures = filter, Fixtures(self)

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
        return joint_rates(self._filter, self.world.copy(), fixtures)

    def whole_scales(self, groups: Sequence[Group]) -> dict[Group, list[Group]]:
        """Sort groups by their scale, which is given as one group of the teams in all its leagues."""
        scale_of, scales, everyone = self.world.strengths.scale_of, defaultdict(list), self.groups()
        for group in groups:
            scales[scale_of(group.teams[0])].append(group)
        wholes = {}
        for scale, parts in scales.items():
            linked = list(dict.fromkeys([*parts, *(it for it in everyone if scale_of(it.teams[0]) == scale)]))
            teams = tuple(dict.fromkeys(id for it in linked for id in it.teams))
            day = max((it.day for it in linked if it.day is not None), default=None)
            whole = Group(linked[0].competition, "All linked leagues", teams, day, False)
            wholes[whole if len(linked) > 1 else linked[0]] = parts
        return wholes

    def has_had(self, group: Group, id: str) -> bool:
        """Whether a team is or ever was in a group."""
        return id in group.teams or id in self.world.competitions[group.competition].entrants

    def is_whole(self, group: Group) -> bool:
        """Whether a group is more than a piece. Early on, a league without a name is several small ones."""
        return bool(group.name) or self.world.competitions[group.competition].is_established()

    def leagues_of(self, keys: Collection[str], name: str) -> list[Group]:
        """Return the leagues learned that have this name, or in which most of these teams now play."""
        named = self.competitions_called(name)

        def is_theirs(league: Competition) -> bool:
            shared = {self.team(id).key for id in league.teams()}.intersection(keys)
            return 2 * len(shared) > len(keys) and days_between(league.day, self.world.day, 0.0) < DAYS_A_YEAR

        leagues = {id: it for id, it in self.world.competitions.items() if not (it.cup or it.bundled)}
        return [self.group(id) for id, league in leagues.items() if id in named or is_theirs(league)]

    def is_new_season(self, group: Group, keys: Collection[str]) -> bool:
        """Whether these teams are those of a bundled league and a few more, who must then have joined it."""
        known = sum(self.team(id).key in keys for id in group.teams)
        return group.competition.startswith(CLUBS) and 4 * known >= 3 * len(keys) > 0

    def matches_of(self, group: Group, unnamed: Collection[str] = ()) -> Callable[[Fixture], bool]:
        """Return a test of whether a match is one of a group's own, in any season.

        `unnamed` are the keys of the teams in the matches that name no competition.
        """
        ours, name = self.world.competitions[group.competition], plain_name(group.name or "")
        leagues = (it for it in self.world.competitions.values() if not it.cup and it.bundled == ours.bundled)
        rivals = (it for it in leagues if it is not ours and (it.name or it.is_established()))
        strangers = {self.team(id).key for it in rivals for id in it.entrants}
        strangers -= {self.team(id).key for id in ours.entrants}
        if self.is_new_season(group, unnamed):
            strangers.clear()

        def is_ours(fixture: Fixture) -> bool:
            if fixture.cup and group.is_league:
                return False
            if ours.bundled:  # whose last teams are not all those of a later season
                return not strangers.issuperset(fixture.keys) or plain_name(fixture.competition or "") == name
            if fixture.competition:
                is_abroad = fixture.country and ours.country and fixture.country != ours.country
                return plain_name(fixture.competition) == name and not is_abroad
            return strangers.isdisjoint(fixture.keys)

        return is_ours

    def placed_in(self, group: Group, fixture: Fixture) -> Fixture:
        """Return a fixture as one of a group's own."""
        competition = self.world.competitions[group.competition]
        return replace(fixture, competition=competition.name, country=competition.country)
