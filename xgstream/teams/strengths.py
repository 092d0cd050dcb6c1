"""Every competition's teams: which pool a match belongs to, what is expected of it, what it teaches."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xgstream.compiled import Floats
from xgstream.settings import Settings, TeamSettings
from xgstream.teams import kalman
from xgstream.teams.evidence import Evidence, Fixture
from xgstream.teams.pool import ATTACK, CONVERSION, DEFENCE, TEAM_TERMS, Pool, Team, team_covariance
from xgstream.teams.stakes import after_match

_GOALS_A_SHOT = 0.105
_SHOT_COUNT_STRETCH = 1.45  # the side with more shots has better ones too
_MATCHES_REMEMBERED = {"statistics": 10, "stoppage": 150}
_ABSENT_DAYS, _ABSENT_MATCHES = 300, 100  # a team gone for longer on both counts returns as promoted


class Expectation(Struct, frozen=True):
    """Both sides' log goal rates over a whole match, before form on the day."""

    mean: Floats
    covariance: Floats
    threat_per_goal: float  # in the competition, as a log
    stoppage: float  # the minutes usually added to the second half
    rated: tuple[bool, bool]


@dataclass(frozen=True)
class Strengths:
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

    def expect(self, fixture: Fixture) -> Expectation:
        pool, _ = self.prepare(fixture)
        design = pool.design(fixture.keys, fixture.neutral, self.settings_of(pool))
        mean, covariance = kalman.project(pool.mean, pool.covariance, design[2:])
        edge = pool.motivation(fixture.keys, self.settings_of(pool))
        mean += edge, -edge
        home, away = (any(key in known.teams for known in self.pools) for key in fixture.keys)
        return Expectation(
            mean,
            covariance,
            -float(pool.mean[CONVERSION]),
            pool.stoppage,
            (home, away),
        )

    def learn(self, evidence: Evidence) -> "Strengths":
        pool, replaced = self.prepare(evidence.fixture)
        pool.priced = evidence.market is not None
        _observe(pool, evidence, self.settings_of(pool))
        self._record(pool, evidence)
        return self.with_pool(pool, replaced)

    def with_pool(self, pool: Pool, replaced: list[Pool]) -> "Strengths":
        """Return the strengths with a pool from `prepare` in place of those it stands for."""
        others = (other for other in self.pools if not any(other is old for old in replaced))
        return Strengths(self.settings, self.covariates, (pool, *others))

    def prepare(self, fixture: Fixture) -> tuple[Pool, list[Pool]]:
        """Return a pool of one's own with both teams in it on the day, and the pools it stands for."""
        found = self._find(fixture)
        pool = found[0].copy() if found else Pool.new(None, len(self.covariates))
        pool.name = pool.name or fixture.competition
        settings = self.settings_of(pool)
        for other in found[1:]:
            pool.absorb(other, _level(settings.promoted_mean * (pool.established and not other.established)))
        for key, name in zip(fixture.keys, fixture.names, strict=True):
            team = pool.teams.get(key)
            if team is None or _was_away(team, pool, fixture.day):
                newcomer = Team(name, -1, fixture.day, pool.matches, statistics=(0.0,) * len(self.covariates))
                pool.admit(key, newcomer, *self._newcomer(key, pool, settings))
            elif team.rested:
                pool.admit(key, team, *team.rested)
            pool.teams[key] = replace(pool.teams[key], name=name, last_match=pool.matches + 1)
        pool.enter_season(fixture.season, fixture.day)
        pool.age(fixture.keys, fixture.day, settings)
        return pool, found

    def _find(self, fixture: Fixture) -> list[Pool]:
        """Return the match's pool, and any other that the match shows to be the same competition."""
        wanted = fixture.competition and fixture.competition.casefold()
        for pool in self.pools if wanted else ():
            if pool.name and pool.name.casefold() == wanted:
                return [pool]
        home, away = fixture.keys
        linked = [p for p in self.pools if (home in p.teams or away in p.teams) and not (wanted and p.name)]
        linked.sort(key=lambda pool: (home in pool.teams and away in pool.teams, pool.matches), reverse=True)
        if not linked or (home in linked[0].teams and away in linked[0].teams):
            return linked[:1]
        return [
            linked[0],
            *(p for p in linked[1:] if not p.name and p.teams.keys().isdisjoint(linked[0].teams)),
        ][:2]

    def _newcomer(self, key: str, pool: Pool, settings: TeamSettings) -> tuple[Floats, Floats]:
        elsewhere = None if key in pool.teams else self.pool_of(key)
        sd = settings.promoted_sd if pool.established else settings.start_sd
        covariance = team_covariance(sd, settings.form_sd, settings.finishing_sd, settings.correlation)
        if elsewhere is None:
            return _level(settings.promoted_mean * pool.established), covariance
        mean, known = elsewhere.terms(key)
        if not pool.established:  # a cup, or a league under another name
            return mean, known + covariance / 4
        relegated = mean[ATTACK] + mean[DEFENCE] < 0
        return _level(-settings.promoted_mean if relegated else settings.promoted_mean), covariance

    def _record(self, pool: Pool, evidence: Evidence) -> None:
        """Count the match and its points, and move the running averages of stoppage time and covariates."""
        pool.matches += 1
        pool.table = after_match(pool.table, evidence.fixture.keys, evidence.goals)
        if evidence.chances:
            kept = 1 - 1 / _MATCHES_REMEMBERED["stoppage"]
            steady, added = pool.late_shots
            pool.late_shots = (kept * steady + evidence.late_shots[0], kept * added + evidence.late_shots[1])

        edges: dict[int, float] = {}
        for index, name in enumerate(self.covariates):
            if (stated := evidence.statistics) and name in stated.home and name in stated.away:
                edges[index] = stated.home[name] - stated.away[name]
        pool.scales = tuple(
            scale + (edges[index] ** 2 - scale) / (min(pool.matches, 200) if scale else 1)
            if index in edges
            else scale
            for index, scale in enumerate(pool.scales)
        )
        for key, sign in zip(evidence.fixture.keys, (1, -1), strict=True):
            team = pool.teams[key]
            statistics = tuple(
                old + (sign * edges[index] - old) / _MATCHES_REMEMBERED["statistics"]
                if index in edges
                else old
                for index, old in enumerate(team.statistics)
            )
            pool.teams[key] = replace(team, matches=team.matches + 1, statistics=statistics)


def _level(strength: float) -> Floats:
    mean = np.zeros(TEAM_TERMS)
    mean[ATTACK] = mean[DEFENCE] = strength
    return mean


def _was_away(team: Team, pool: Pool, day: float | None) -> bool:
    missed = pool.matches - team.last_match
    if missed <= max(_ABSENT_MATCHES, 5 * len(pool.teams)):
        return False
    return day is None or team.day is None or day - team.day > _ABSENT_DAYS


def _observe(pool: Pool, evidence: Evidence, settings: TeamSettings) -> None:
    design = pool.design(evidence.fixture.keys, evidence.fixture.neutral, settings)
    threat_rows, goal_rows, state = design[:2], design[2:], (pool.mean, pool.covariance)
    edge = pool.motivation(evidence.fixture.keys, settings)
    exposures = math.exp(edge), math.exp(-edge)
    if evidence.market:
        difference, total = settings.market_difference_sd**2, settings.market_total_sd**2
        noise = np.array([[total + difference, total - difference], [total - difference, total + difference]])
        kalman.observe(*state, goal_rows, np.subtract(evidence.market, (edge, -edge)), noise)

    weights, (home_goals, away_goals) = settings.threat, evidence.goals
    if evidence.chances:
        home, away = evidence.chances
        threats = max(home.threat(weights), 0.0), max(away.threat(weights), 0.0)
        exposures = exposures[0] * home.opportunity(weights), exposures[1] * away.opportunity(weights)
    elif evidence.shots:
        middle, lean = (
            sum(evidence.shots) / 2,
            _SHOT_COUNT_STRETCH * (evidence.shots[0] - evidence.shots[1]) / 2,
        )
        threats = (
            (_GOALS_A_SHOT * max(middle + lean, 0.0) + home_goals) / 2,
            (_GOALS_A_SHOT * max(middle - lean, 0.0) + away_goals) / 2,
        )
    else:
        kalman.observe_counts(*state, goal_rows, evidence.goals, exposures, 1.0, 0.0, 0.0)
        return
    noise_terms = weights.dispersion, weights.noise_sd, weights.noise_correlation
    kalman.observe_counts(*state, threat_rows, threats, exposures, *noise_terms)
    if min(threats) > 0.1:
        finishing = goal_rows - threat_rows
        kalman.observe_counts(
            *state, finishing, evidence.goals, threats, settings.finishing_dispersion, 0.0, 0.0
        )
