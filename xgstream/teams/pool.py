"""The teams of one competition: one Gaussian over all their strengths. A team ages only when next needed."""

import math
from collections.abc import Iterable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xgstream.numerics.jit import Floats
from xgstream.storage.team_settings import TeamSettings
from xgstream.teams import dynamics
from xgstream.teams.dynamics import BREAK_DAYS, COVARIATES, DAYS_A_YEAR, TEAM_TERMS, Days, Meeting
from xgstream.teams.evidence import Fixture
from xgstream.teams.stakes import Table, stakes

_UNDATED_DAYS = 7.0  # between a team's undated matches
_LONGEST_DAYS = 4 * DAYS_A_YEAR  # of drift in one step, so that a mistyped year does little harm
_NO_EDGES = np.zeros(0)
_MOST_ACTIVE = 48
_START_MEANS, _START_SDS, _COVARIATE_SD = (0.27, 0.26, 0.0), (0.15, 0.08, 0.1), 0.05
# Shots in minutes 60 to 90 and in stoppage time: 20 matches' worth with 4.2 minutes added.
_START_LATE_SHOTS = (180.0, 25.2)


class Team(Struct, frozen=True, gc=False):
    name: str
    start: int  # of its terms in the state; -1 while it rests outside, in `rested`
    day: float | None  # to which it has aged
    last_match: int  # the number, in the pool, of its last match
    matches: int = 0
    statistics: tuple[float, ...] = ()  # its recent edge over opponents in each covariate
    rested: tuple[Floats, Floats] | None = None


class Pool(Struct, eq=False):
    """Once shared, a pool is never changed: work on a `copy`."""

    name: str | None
    teams: dict[str, Team]
    mean: Floats
    covariance: Floats
    scales: tuple[float, ...]  # each covariate's mean squared edge in a match
    day: float | None = None
    matches: int = 0
    priced: bool = False  # its last match came with odds
    late_shots: tuple[float, float] = _START_LATE_SHOTS
    season: str | None = None
    table: Table = {}

    @classmethod
    def new(cls, name: str | None, covariates: int) -> "Pool":
        mean = np.array(_START_MEANS + (0.0,) * covariates)
        sds = np.array(_START_SDS + (_COVARIATE_SD,) * covariates)
        return cls(name, {}, mean, np.diag(sds**2), (0.0,) * covariates)

    def copy(self) -> "Pool":
        mean, covariance = self.mean.copy(), self.covariance.copy()
        return replace(
            self, teams=self.teams.copy(), table=self.table.copy(), mean=mean, covariance=covariance
        )

    @property
    def established(self) -> bool:
        """Whether its teams have played enough for a newcomer to count as promoted."""
        return self.matches >= 5 * len(self.teams) > 0

    @property
    def stoppage(self) -> float:
        """The minutes usually added to the second half, going by when shots are taken."""
        steady, added = self.late_shots
        return min(max(30 * added / steady, 1.5), 15.0)

    def terms(self, key: str) -> tuple[Floats, Floats]:
        """Return the mean and covariance of one team's terms."""
        team = self.teams[key]
        span = slice(team.start, team.start + TEAM_TERMS)
        return team.rested or (self.mean[span].copy(), self.covariance[span, span].copy())

    def design(self, keys: tuple[str, str], neutral: bool, settings: TeamSettings) -> Floats:
        """Return the rows that give home and away log goals."""
        home, away = self.teams[keys[0]].start, self.teams[keys[1]].start
        return dynamics.design(len(self.mean), home, away, neutral, self.edges(keys), settings.packed)[2:]

    def edges(self, keys: tuple[str, str]) -> Floats:
        """Return the home side's edge in each covariate, in sds."""
        if not self.scales:
            return _NO_EDGES
        home, away = (self.teams[key].statistics for key in keys)
        return np.subtract(home, away) / [math.sqrt(square or 1.0) for square in self.scales]

    def meeting(self, fixture: Fixture, table: Table) -> Meeting:
        keys = fixture.keys
        for_home, for_away = stakes(table, keys)
        return self.teams[keys[0]].start, self.teams[keys[1]].start, fixture.neutral, for_home - for_away

    def table_for(self, fixture: Fixture) -> Table:
        """Return the table, which is cleared when the season's name changes or, with none, after a break."""
        if fixture.season is not None and self.season is not None:
            return self.table if fixture.season == self.season else {}
        return self.table if _gap(self.day, fixture.day, undated=0.0) <= BREAK_DAYS else {}

    def days_until(self, day: float | None, key: str | None = None) -> float:
        """Return for how long the competition, or a team, has to drift. Nothing drifts backwards."""
        if key is None:
            return _gap(self.day, day, undated=2 * _UNDATED_DAYS / (len(self.teams) or 2))
        team = self.teams[key]
        return _gap(team.day, day, undated=_UNDATED_DAYS if team.matches else 0.0)

    def days_before(self, fixture: Fixture) -> Days:
        (home, away), day = fixture.keys, fixture.day
        return self.days_until(day), self.days_until(day, home), self.days_until(day, away)

    def reach(self, fixture: Fixture, settings: TeamSettings) -> None:
        """Move on to the kick-off of a match whose teams are both seated."""
        teams, (home_key, away_key), (home_name, away_name) = self.teams, fixture.keys, fixture.names
        home, away, number = teams[home_key], teams[away_key], self.matches + 1
        dynamics.age_match(
            self.mean, self.covariance, home.start, away.start, self.days_before(fixture), settings.packed
        )
        self.name, self.table = self.name or fixture.competition, self.table_for(fixture)
        self.season, self.day = (
            fixture.season or self.season,
            self.day if fixture.day is None else fixture.day,
        )
        teams[home_key] = replace(home, name=home_name, day=self.day, last_match=number)
        teams[away_key] = replace(away, name=away_name, day=self.day, last_match=number)

    def grow(self, terms: int) -> None:
        """Add room at the end of the state."""
        size = len(self.mean)
        mean, covariance = np.zeros(size + terms), np.zeros((size + terms, size + terms))
        mean[:size], covariance[:size, :size] = self.mean, self.covariance
        self.mean, self.covariance = mean, covariance

    def age(self, keys: Iterable[str], day: float | None, settings: TeamSettings) -> None:
        """Let the competition and these teams drift up to `day`."""
        dynamics.age_competition(self.covariance, self.days_until(day), settings.packed)
        self.day = self.day if day is None else day
        for key in keys:
            team = self.teams[key]
            dynamics.age_team(
                self.mean, self.covariance, team.start, self.days_until(day, key), settings.packed
            )
            self.teams[key] = replace(team, day=self.day)

    def admit(self, key: str, team: Team, mean: Floats, covariance: Floats) -> None:
        """Give a team these terms, independent of everything else."""
        start = self.teams[key].start if key in self.teams else -1
        if start < 0:
            start = self._free_terms()
        span = slice(start, start + TEAM_TERMS)
        self.covariance[span], self.covariance[:, span] = 0, 0
        self.mean[span], self.covariance[span, span] = mean, covariance
        self.teams[key] = replace(team, start=start, rested=None)

    def _free_terms(self) -> int:
        """Return room for a team. Past a size, the longest absent rests, which bounds the matrix."""
        active = {key: team for key, team in self.teams.items() if team.start >= 0}
        if len(active) < _MOST_ACTIVE:
            self.grow(TEAM_TERMS)
            return len(self.mean) - TEAM_TERMS
        key = min(active, key=lambda key: active[key].last_match)
        self.teams[key] = replace(active[key], start=-1, rested=self.terms(key))
        return active[key].start

    def absorb(self, other: "Pool", shift: Floats) -> None:
        """Take in a pool that turns out to be the same competition, shifting its teams' terms."""
        size, shared = len(self.mean), COVARIATES + len(self.scales)
        mean, covariance = np.r_[self.mean, other.mean], np.pad(self.covariance, (0, len(other.mean)))
        covariance[size:, size:] = other.covariance
        start = Pool.new(None, len(self.scales))
        for term in range(shared):
            # The two copies of the term are equal, and the prior that both hold must count once.
            gain = covariance[term] - covariance[size + term]
            spread = gain[term] - gain[size + term]
            mean -= gain * (mean[term] - mean[size + term]) / spread
            covariance -= np.outer(gain, gain) / spread
            gain, spread = covariance[term].copy(), covariance[term, term] - start.covariance[term, term]
            if spread < -0.3 * start.covariance[term, term]:
                mean -= gain * (mean[term] - start.mean[term]) / spread
                covariance -= np.outer(gain, gain) / spread

        self.matches, self.table = self.matches + other.matches, other.table | self.table
        self.mean, self.covariance = mean[:size].copy(), covariance[:size, :size].copy()
        places = list(range(size))  # where each of our terms is in the joint state; -1 if nowhere
        for key, team in other.teams.items():
            if key not in self.teams:
                self.admit(key, replace(team, last_match=self.matches), *other.terms(key))
                at = self.teams[key].start
                places[at : at + TEAM_TERMS] = [
                    -1 if team.rested else size + team.start + term for term in range(TEAM_TERMS)
                ]
        ours = np.flatnonzero(np.array(places) >= 0)
        joint = np.array(places)[ours]
        self.mean[ours], self.covariance[np.ix_(ours, ours)] = mean[joint], covariance[np.ix_(joint, joint)]
        for key in other.teams:
            if (at := self.teams[key].start) >= 0:
                self.mean[at : at + TEAM_TERMS] += shift


def _gap(since: float | None, until: float | None, undated: float) -> float:
    if until is None:
        return undated
    if since is None or until < since:
        return 0.0
    return until - since if until - since < _LONGEST_DAYS else _LONGEST_DAYS
