"""Every competition's teams: which pool a match belongs to, what is expected of it, what it teaches."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from xgstream.numerics.jit import Floats
from xgstream.storage.settings import Settings
from xgstream.storage.team_settings import TeamSettings, Threat
from xgstream.teams import dynamics
from xgstream.teams.dynamics import ATTACK, DEFENCE, FINISHING, FORM, TEAM_TERMS, UNKNOWN
from xgstream.teams.evidence import Evidence, Expectation, Fixture, opportunity, threat
from xgstream.teams.kalman import Pair
from xgstream.teams.pool import Pool, Team
from xgstream.teams.stakes import add_result

_GOALS_A_SHOT = 0.105
_SHOT_COUNT_STRETCH = 1.45  # the side with more shots has better ones too
_MATCHES_REMEMBERED = {"statistics": 10, "stoppage": 150}
_ABSENT_DAYS, _ABSENT_MATCHES = 300, 100  # a team gone for longer on both counts returns as promoted


class Strengths(NamedTuple):
    """An immutable state: learning returns a new one that shares the pools it did not touch."""

    settings: Settings
    covariates: tuple[str, ...] = ()
    pools: tuple[Pool, ...] = ()  # the one that played last comes first

    def settings_of(self, pool: Pool) -> TeamSettings:
        return self.settings.priced_teams if pool.priced else self.settings.teams

    def pool_of(self, key: str) -> Pool | None:
        """Return the pool in which this team has played most."""
        homes = [pool for pool in self.pools if key in pool.teams]
        return max(homes, key=lambda pool: pool.teams[key].matches, default=None)

    def knows(self, key: str) -> bool:
        return any(key in pool.teams for pool in self.pools)

    def expect(self, fixture: Fixture) -> Expectation:
        pool, found = self._seat(fixture)
        mean, covariance, conversion = dynamics.expect(
            pool.mean,
            pool.covariance,
            pool.meeting(fixture, pool.table_for(fixture)),
            pool.edges(fixture.keys),
            pool.days_before(fixture),
            self.settings_of(pool).packed,
        )
        seated, (home, away) = found and pool is found[0], fixture.keys
        rated = (True, True) if seated else (self.knows(home), self.knows(away))
        return Expectation(mean, covariance, -conversion, pool.stoppage, rated)

    def learn(self, *matches: Evidence) -> "Strengths":
        state, own = self, set[Pool]()
        for evidence in matches:
            fixture = evidence.fixture
            state = state.prepare(fixture, own)
            pool = state.pools[0]
            pool.priced = evidence.market is not None
            settings = state.settings_of(pool)
            readings = evidence.market or UNKNOWN, *_threats(evidence, settings.threat), evidence.goals
            meeting, edges = pool.meeting(fixture, pool.table), pool.edges(fixture.keys)
            dynamics.observe(pool.mean, pool.covariance, meeting, edges, readings, settings.packed)
            _count(pool, evidence)
            if self.covariates:
                _follow_covariates(pool, evidence, self.covariates)
        return state

    def prepare(self, fixture: Fixture, own: set[Pool]) -> "Strengths":
        """Return strengths whose first pool has both teams in it on the day, and is among one's `own`.

        Pools that are already one's own are changed in place.
        """
        pool, found = self._seat(fixture)
        if pool not in own:
            own.difference_update(found)
            own.add(pool := pool.copy())
        pool.reach(fixture, self.settings_of(pool))
        if self.pools and pool is self.pools[0]:
            return self
        return Strengths(
            self.settings, self.covariates, (pool, *[it for it in self.pools if it not in found])
        )

    def _seat(self, fixture: Fixture) -> tuple[Pool, list[Pool]]:
        """Return a pool with both teams in it, which is most often one of ours, and those it stands for."""
        found, (home, away), day = self._find(fixture), fixture.keys, fixture.day
        if len(found) == 1 and _is_seated(found[0], home, day) and _is_seated(found[0], away, day):
            return found[0], found
        pool = found[0].copy() if found else Pool.new(None, len(self.covariates))
        settings = self.settings_of(pool)
        for other in found[1:]:
            pool.absorb(other, _level(settings.promoted_mean * (pool.established and not other.established)))
        for key, name in zip(fixture.keys, fixture.names, strict=True):
            team = pool.teams.get(key)
            if team is None or _was_away(team, pool, day):
                newcomer = Team(name, -1, day, pool.matches, statistics=(0.0,) * len(self.covariates))
                pool.admit(key, newcomer, *self._newcomer(key, pool, settings))
            elif team.rested:
                pool.admit(key, team, *team.rested)
            pool.teams[key] = replace(pool.teams[key], last_match=pool.matches + 1)  # so it keeps its seat
        return pool, found

    def _find(self, fixture: Fixture) -> list[Pool]:
        """Return the match's pool, and any other that the match shows to be the same competition."""
        wanted = fixture.competition and fixture.competition.casefold()
        for pool in self.pools if wanted else ():
            if pool.name and pool.name.casefold() == wanted:
                return [pool]
        home, away = fixture.keys
        linked = [p for p in self.pools if (home in p.teams or away in p.teams) and not (wanted and p.name)]
        if len(linked) < 2:
            return linked
        linked.sort(key=lambda pool: (home in pool.teams and away in pool.teams, pool.matches), reverse=True)
        if home in linked[0].teams and away in linked[0].teams:
            return linked[:1]
        return [
            linked[0],
            *(p for p in linked[1:] if not p.name and p.teams.keys().isdisjoint(linked[0].teams)),
        ][:2]

    def _newcomer(self, key: str, pool: Pool, settings: TeamSettings) -> tuple[Floats, Floats]:
        elsewhere = None if key in pool.teams else self.pool_of(key)
        sd = settings.promoted_sd if pool.established else settings.start_sd
        covariance = np.zeros((TEAM_TERMS, TEAM_TERMS))
        covariance[ATTACK, ATTACK] = covariance[DEFENCE, DEFENCE] = sd**2
        covariance[ATTACK, DEFENCE] = covariance[DEFENCE, ATTACK] = settings.correlation * sd**2
        covariance[FORM, FORM], covariance[FINISHING, FINISHING] = (
            settings.form_sd**2,
            settings.finishing_sd**2,
        )
        if elsewhere is None:
            return _level(settings.promoted_mean * pool.established), covariance
        mean, known = elsewhere.terms(key)
        if not pool.established:  # a cup, or a league under another name
            return mean, known + covariance / 4
        relegated = mean[ATTACK] + mean[DEFENCE] < 0
        return _level(-settings.promoted_mean if relegated else settings.promoted_mean), covariance


def _count(pool: Pool, evidence: Evidence) -> None:
    """Count the match and its points, and move the running average of stoppage time."""
    pool.matches += 1
    add_result(pool.table, evidence.fixture.keys, evidence.goals)
    for key in evidence.fixture.keys:
        team = pool.teams[key]
        pool.teams[key] = replace(team, matches=team.matches + 1)
    if evidence.chances:
        kept = 1 - 1 / _MATCHES_REMEMBERED["stoppage"]
        steady, added = pool.late_shots
        pool.late_shots = (kept * steady + evidence.late_shots[0], kept * added + evidence.late_shots[1])


def _follow_covariates(pool: Pool, evidence: Evidence, covariates: tuple[str, ...]) -> None:
    """Move the running averages of the sides' edges in each statistic, and of the edges' size."""
    scales, stated = list(pool.scales), evidence.statistics
    averages = [list(pool.teams[key].statistics) for key in evidence.fixture.keys]
    for index, name in enumerate(covariates):
        if stated and name in stated.home and name in stated.away:
            edge = stated.home[name] - stated.away[name]
            scales[index] += (edge**2 - scales[index]) / (min(pool.matches, 200) if scales[index] else 1)
            for recent, sign in zip(averages, (1, -1), strict=True):
                recent[index] += (sign * edge - recent[index]) / _MATCHES_REMEMBERED["statistics"]
    pool.scales = tuple(scales)
    for key, recent in zip(evidence.fixture.keys, averages, strict=True):
        pool.teams[key] = replace(pool.teams[key], statistics=tuple(recent))


def _level(strength: float) -> Floats:
    mean = np.zeros(TEAM_TERMS)
    mean[ATTACK] = mean[DEFENCE] = strength
    return mean


def _is_seated(pool: Pool, key: str, day: float | None) -> bool:
    team = pool.teams.get(key)
    return team is not None and team.rested is None and not _was_away(team, pool, day)


def _was_away(team: Team, pool: Pool, day: float | None) -> bool:
    missed = pool.matches - team.last_match
    if missed <= _ABSENT_MATCHES or missed <= 5 * len(pool.teams):
        return False
    return day is None or team.day is None or day - team.day > _ABSENT_DAYS


def _threats(evidence: Evidence, weights: Threat) -> tuple[Pair, Pair]:
    """Return each side's threat, if the source tells of more than goals, and its opportunity to make it."""
    if evidence.chances:
        home, away = evidence.chances
        threats = max(threat(home, weights), 0.0), max(threat(away, weights), 0.0)
        return threats, (opportunity(home.exposure, weights), opportunity(away.exposure, weights))
    if not evidence.shots:
        return UNKNOWN, (1.0, 1.0)
    (home_shots, away_shots), (home_goals, away_goals) = evidence.shots, evidence.goals
    middle, lean = (home_shots + away_shots) / 2, _SHOT_COUNT_STRETCH * (home_shots - away_shots) / 2
    return (
        (_GOALS_A_SHOT * max(middle + lean, 0.0) + home_goals) / 2,
        (_GOALS_A_SHOT * max(middle - lean, 0.0) + away_goals) / 2,
    ), (1.0, 1.0)
