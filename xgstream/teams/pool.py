"""The teams of one competition: one Gaussian over all their strengths, and how time moves it.

    log threat = base ± home/2 + attack − their defence + form − their form
    log goals  = the same, a little stretched, + conversion + finishing − their finishing

Attack, defence and the competition's terms drift as Brownian motion. Form fades within weeks, finishing
over years. A team ages only when it is next needed.
"""

import functools
import math
from collections.abc import Iterable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xgstream.compiled import Floats
from xgstream.settings import TeamSettings
from xgstream.teams import kalman
from xgstream.teams.stakes import Table, stakes

BASE, HOME, CONVERSION, COVARIATES = range(4)  # then each team's terms:
ATTACK, DEFENCE, FORM, FINISHING, TEAM_TERMS = range(5)

DAYS_A_YEAR = 365.25
BREAK_DAYS = 55  # a longer gap is a break between seasons
UNDATED_DAYS = 7  # between a team's undated matches
_LONGEST_DAYS = 4 * DAYS_A_YEAR  # of drift in one step, so that a mistyped year does little harm
_FINISHING_DAYS = 7 * DAYS_A_YEAR
_MOST_ACTIVE = 48
_START_MEANS, _START_SDS, _COVARIATE_SD = (0.27, 0.26, 0.0), (0.15, 0.08, 0.1), 0.05
# Shots in minutes 60 to 90 and in stoppage time: 20 matches' worth with 4.2 minutes added.
_START_LATE_SHOTS = (180.0, 25.2)


class Team(Struct, frozen=True):
    name: str
    start: int  # of its terms in the state; -1 while it rests outside, in `rested`
    day: float | None  # to which it has aged
    last_match: int  # the number, in the pool, of its last match
    matches: int = 0
    statistics: tuple[float, ...] = ()  # its recent edge over opponents in each covariate
    rested: tuple[Floats, Floats] | None = None


class Pool(Struct):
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
        return replace(self, teams=dict(self.teams), mean=self.mean.copy(), covariance=self.covariance.copy())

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
        """Return the rows that give home and away log threat, then home and away log goals."""
        rows = np.zeros((4, len(self.mean)))
        home, away = self.teams[keys[0]], self.teams[keys[1]]
        venue = 0.0 if neutral else 0.5
        for side, sign, us, them in ((0, 1, home.start, away.start), (1, -1, away.start, home.start)):
            threat, goals = rows[side], rows[2 + side]
            threat[BASE] = goals[BASE] = goals[CONVERSION] = 1
            threat[HOME], goals[HOME] = sign * venue, sign * venue * settings.home_stretch
            for row, scale in ((threat, 1.0), (goals, settings.stretch)):
                row[us + ATTACK] = row[us + FORM] = scale
                row[them + DEFENCE] = row[them + FORM] = -scale
            goals[us + FINISHING], goals[them + FINISHING] = 1, -1
            for index, square in enumerate(self.scales):
                edge = (home.statistics[index] - away.statistics[index]) / math.sqrt(square or 1.0)
                threat[COVARIATES + index] = goals[COVARIATES + index] = sign * edge
        return rows

    def motivation(self, keys: tuple[str, str], settings: TeamSettings) -> float:
        """Return what the stakes add to the home side's log rate and take from the away side's."""
        return settings.stakes * (stakes(self.table, keys[0]) - stakes(self.table, keys[1]))

    def enter_season(self, season: str | None, day: float | None) -> None:
        """Clear the table if the season's name changes or, where it has none, after a break."""
        named = season is not None and self.season is not None
        if season != self.season if named else _gap(self.day, day, undated=0) > BREAK_DAYS:
            self.table = {}
        self.season = season or self.season

    def age(self, keys: Iterable[str], day: float | None, settings: TeamSettings) -> None:
        """Let the competition and these teams drift up to `day`. Nothing drifts backwards."""
        years = _gap(self.day, day, undated=2 * UNDATED_DAYS / max(len(self.teams), 2)) / DAYS_A_YEAR
        self.covariance[BASE, BASE] += settings.base_drift**2 * years
        jump = settings.home_break_sd**2 * (years * DAYS_A_YEAR > BREAK_DAYS)
        self.covariance[HOME, HOME] += settings.home_drift**2 * years + jump
        self.covariance[CONVERSION, CONVERSION] += settings.base_drift**2 * years
        self.day = self.day if day is None else day
        for key in keys:
            team = self.teams[key]
            days = _gap(team.day, day, undated=UNDATED_DAYS if team.matches else 0)
            kalman.drift(self.mean, self.covariance, team.start, *passage(days, settings))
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
            self.mean, self.covariance = (
                np.pad(self.mean, (0, TEAM_TERMS)),
                np.pad(self.covariance, (0, TEAM_TERMS)),
            )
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
    return 0.0 if since is None else min(max(until - since, 0.0), _LONGEST_DAYS)


def team_covariance(sd: float, form_sd: float, finishing_sd: float, correlation: float) -> Floats:
    covariance = np.zeros((TEAM_TERMS, TEAM_TERMS))
    covariance[ATTACK, ATTACK] = covariance[DEFENCE, DEFENCE] = sd**2
    covariance[ATTACK, DEFENCE] = covariance[DEFENCE, ATTACK] = correlation * sd**2
    covariance[FORM, FORM], covariance[FINISHING, FINISHING] = form_sd**2, finishing_sd**2
    return covariance


@functools.lru_cache(maxsize=1024)  # most gaps are a week, give or take some hours
def passage(days: float, settings: TeamSettings) -> tuple[Floats, Floats]:
    """Return the share of each of a team's terms kept over days without a match, and the noise added."""
    form, finishing = math.exp(-days / settings.form_days), math.exp(-days / _FINISHING_DAYS)
    variance = settings.drift**2 * days / DAYS_A_YEAR + settings.break_sd**2 * (days > BREAK_DAYS)
    noise = team_covariance(
        math.sqrt(variance),
        settings.form_sd * math.sqrt(1 - form**2),
        settings.finishing_sd * math.sqrt(1 - finishing**2),
        settings.correlation,
    )
    return np.array([1.0, 1.0, form, finishing]), noise
