"""The filter's state: every team and competition, after the matches up to some moment."""

import copy
import math
from collections import ChainMap, defaultdict
from collections.abc import MutableMapping

from msgspec import Struct
from msgspec.structs import replace

from xgstream.storage.settings import Settings
from xgstream.storage.team_settings import TeamSettings
from xgstream.teams import added_time, likelihood
from xgstream.teams.evidence import Evidence, Fixture
from xgstream.teams.kalman import Normal
from xgstream.teams.likelihood import Sums
from xgstream.teams.names import is_listed, short_key
from xgstream.teams.stakes import add_result, stakes
from xgstream.teams.strengths import Pool, Strengths
from xgstream.teams.terms import (
    CLUBS,
    DAYS_A_YEAR,
    NATIONS,
    Aged,
    Competition,
    Team,
    aged_to,
    days_between,
)

_MATCHES_REMEMBERED = {"statistics": 10, "scales": 200}
_LEVEL_STEP_DAYS = 90
_DAYS_TO_LOSE_A_LEAGUE = 800
_NOTHING = Normal(0.0, 0.0)


class SavedWorld(Struct, frozen=True):
    teams: dict[str, Team] = {}
    competitions: dict[str, Competition] = {}
    pools: tuple[Pool, ...] = ()
    links: dict[str, str] = {}
    day: float | None = None
    namesakes: dict[str, tuple[str, ...]] = {}  # further ids for a key, from a version 1 model


class Meeting(Struct, frozen=True, gc=False):
    """A fixture's teams and competition, by their ids in the world."""

    home: str
    away: str
    competition: str


class BundledNames:
    """The ids of the bundled teams, by key."""

    def __init__(self, teams: dict[str, Team]) -> None:
        self._exact, self._short = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for id, team in teams.items():
            self._exact[team.key].append(id)
            self._short[short_key(team.key)].append(id)
        self.since = min((team.bundled or 0.0 for team in teams.values()), default=None)  # the first day

    def called(self, key: str) -> list[str]:
        """Return those with this key or else the only one whose name differs just by initials or a year."""
        if key in self._exact:
            return self._exact[key]
        near = self._short.get(short_key(key), [])
        return near if len(near) == 1 and not is_listed(key) else []


class World:
    """A copy is cheap, as it shares all that neither changes afterwards."""

    def __init__(self, saved: SavedWorld, settings: Settings, covariates: tuple[str, ...]) -> None:
        self.settings, self.covariates, self.day = settings, covariates, saved.day
        self.teams: MutableMapping[str, Team] = dict(saved.teams)
        self.competitions = dict(saved.competitions)
        self.strengths = Strengths(saved.pools)
        # Where a team has turned out to be a bundled one, both their ids lead to the one that goes on.
        self.links = dict(saved.links)
        self.namesakes = saved.namesakes
        self.bundled = BundledNames(
            {id: it for id, it in saved.teams.items() if id.startswith((CLUBS, NATIONS))}
        )
        self._unshared: set[str] = set()

    def copy(self) -> "World":
        twin = copy.copy(self)
        twin.teams, twin.competitions, twin.links = (
            dict(self.teams),
            self.competitions.copy(),
            self.links.copy(),
        )
        twin.strengths, twin._unshared, self._unshared = self.strengths.copy(), set(), set()
        return twin

    def trial(self) -> "World":
        """Return a copy in which to admit teams, whose cost does not grow with their number.

        It holds only until this world next changes.
        """
        twin = copy.copy(self)
        twin.teams, twin.competitions = ChainMap({}, self.teams), self.competitions.copy()
        twin.strengths, twin._unshared = self.strengths.trial(), set()
        return twin

    def id_of(self, id: str) -> str:
        return self.links.get(id, id)

    def is_own(self, id: str) -> bool:
        """Whether a team has played in a match that was learned, and is not just a bundled one."""
        return self.links.get(id) == id or not id.startswith((CLUBS, NATIONS))

    def saved(self) -> SavedWorld:
        twin = self.copy()
        pools = tuple(twin.strengths.pools.values())
        return SavedWorld(dict(twin.teams), twin.competitions, pools, twin.links, twin.day, twin.namesakes)

    def own(self, competition: str) -> Competition:
        """Return a competition that may be changed in place."""
        if competition not in self._unshared:
            self.competitions[competition] = self.competitions[competition].copy()
            self._unshared.add(competition)
        return self.competitions[competition]

    def settings_of(self, competition: Competition) -> TeamSettings:
        return self.settings.priced_teams if competition.priced else self.settings.teams

    def stoppage(self, competition: Competition, day: float | None) -> float:
        """Return the minutes usually added to the second half."""
        return added_time.expected(competition.late_shots, day, self.settings.play.added_time)

    def covariate_edges(self, competition: Competition, team: Team, other: Team | None = None) -> list[float]:
        """Return a team's edge in each covariate, in sds, over another or over an average side."""
        if not competition.scales:
            return []
        none = (0.0,) * len(competition.scales)
        columns = team.statistics or none, (other and other.statistics) or none, competition.scales
        return [
            (ours - theirs) / math.sqrt(square or 1.0) for ours, theirs, square in zip(*columns, strict=True)
        ]

    def on_the_day(
        self, meeting: Meeting, fixture: Fixture, settings: TeamSettings
    ) -> tuple[Sums, Normal, Aged, Aged]:
        """Return the sums that bear on a match, the competition's base and both teams' terms, on its day."""
        competition, day = self.competitions[meeting.competition], fixture.day
        home_team, away_team = self.teams[meeting.home], self.teams[meeting.away]
        home, away = aged_to(home_team, day, settings), aged_to(away_team, day, settings)
        base, hosting, conversion = competition.aged(day, settings)
        strength = self.strengths.difference(meeting.home, meeting.away)
        edge = strength.mean + home.form.mean - away.form.mean
        doubt = strength.variance + home.drift + away.drift + home.form.variance + away.form.variance
        if competition.effects:
            edges = self.covariate_edges(competition, home_team, away_team)
            for effect, size in zip(competition.effects, edges, strict=True):
                edge, doubt = edge + size * effect.mean, doubt + size**2 * effect.variance
        for_home, for_away = stakes(
            {} if fixture.cup else competition.table_for(fixture), (meeting.home, meeting.away)
        )
        sums = Sums(
            Normal(
                base.mean + home.openness.mean + away.openness.mean,
                base.variance + home.openness.variance + away.openness.variance,
            ),
            Normal(edge, doubt),
            _NOTHING if fixture.neutral else hosting,
            conversion,
            Normal(
                home.finishing.mean - away.finishing.mean, home.finishing.variance + away.finishing.variance
            ),
            settings.stakes * (for_home - for_away),
            (settings if home_team.league or away_team.league else settings.without_league).goal_response,
        )
        return sums, base, home, away

    def age(self, meeting: Meeting, fixture: Fixture) -> None:
        """Move a match's teams and competition on to its day, and learn nothing of it."""
        competition, day = self.own(meeting.competition), fixture.day
        settings = self.settings_of(competition)
        competition.base, competition.home, competition.conversion = competition.aged(day, settings)
        competition.table, competition.day = competition.table_for(fixture), day or competition.day
        for id in (meeting.home, meeting.away):
            team = self.teams[id]
            now = aged_to(team, day, settings)
            self.strengths.widen(id, now.drift)
            self.teams[id] = replace(
                team, openness=now.openness, form=now.form, finishing=now.finishing, day=day or team.day
            )

    def learn(self, meeting: Meeting, evidence: Evidence) -> None:
        """Age the match's teams and competition to its day, and update them by its evidence."""
        fixture, competition = evidence.fixture, self.own(meeting.competition)
        settings = self.settings.priced_teams if evidence.market else self.settings.teams
        sums, base, home, away = self.on_the_day(meeting, fixture, settings)
        odds = likelihood.believable_odds(sums, evidence.market, settings)
        total, edge, hosting, conversion, finishing = likelihood.gains(sums, evidence, odds, settings)

        self.strengths.link(meeting.home, meeting.away)
        self.strengths.widen(meeting.home, home.drift)
        self.strengths.widen(meeting.away, away.drift)
        self.strengths.follow(meeting.home, meeting.away, edge)
        at_home = (
            competition.aged(fixture.day, settings)[1] if fixture.neutral else sums.home.following(hosting)
        )
        competition.base, competition.home = base.following(total), at_home
        competition.conversion = sums.conversion.following(conversion)
        if competition.effects:
            edges = self.covariate_edges(competition, self.teams[meeting.home], self.teams[meeting.away])
            effects = zip(competition.effects, edges, strict=True)
            competition.effects = tuple(effect.following(edge, size) for effect, size in effects)

        competition.priced = evidence.market is not None
        _count(competition, meeting, evidence)
        for id, name, now, sign in (
            (meeting.home, fixture.names[0], home, 1.0),
            (meeting.away, fixture.names[1], away, -1.0),
        ):
            team = self.teams[id]
            self.teams[id] = replace(
                team,
                name=name,
                league=self._league_kept(id, team, fixture.day) if fixture.cup else team.league,
                openness=now.openness.following(total),
                form=now.form.following(edge, sign),
                finishing=now.finishing.following(finishing, sign),
                day=team.day if fixture.day is None else fixture.day,
                matches=team.matches + 1,
                last=meeting.competition,
                streak=team.streak + 1 if team.last == meeting.competition else 1,
            )
        self.day = self.day if fixture.day is None else fixture.day
        if self.covariates:
            self._follow_covariates(competition, meeting, evidence)
        self._drift_level(competition, meeting.competition, settings)

    def _league_kept(self, id: str, team: Team, day: float | None) -> str | None:
        """Return a team's league, unless it has long played nothing but cup ties."""
        _, last = self.competitions[team.league].entrants.get(id, (0, None)) if team.league else (0, None)
        return team.league if days_between(last, day, 0.0) < _DAYS_TO_LOSE_A_LEAGUE else None

    def members(self, league: str) -> list[str]:
        """Return the teams whose league this now is."""
        return [team for team in self.competitions[league].teams() if self.teams[team].league == league]

    def _drift_level(self, competition: Competition, id: str, settings: TeamSettings) -> None:
        """Let a league drift as a whole. Only ties across leagues see that, so a few steps a year do."""
        days = days_between(competition.level_day, competition.day, 0.0)
        if competition.level_day is None or days >= _LEVEL_STEP_DAYS:
            competition.level_day = competition.day
            if days and not competition.cup:
                self.strengths.widen_together(self.members(id), settings.level_drift**2 * days / DAYS_A_YEAR)

    def _follow_covariates(self, competition: Competition, meeting: Meeting, evidence: Evidence) -> None:
        """Move the running averages of the sides' edges in each statistic, and of the edges' size."""
        scales, stated, ids = list(competition.scales), evidence.statistics, (meeting.home, meeting.away)
        averages = [list(self.teams[id].statistics or [0.0] * len(scales)) for id in ids]
        for index, name in enumerate(self.covariates):
            if stated and name in stated.home and name in stated.away:
                edge = stated.home[name] - stated.away[name]
                remembered = min(competition.matches, _MATCHES_REMEMBERED["scales"]) if scales[index] else 1
                scales[index] += (edge**2 - scales[index]) / remembered
                for recent, sign in zip(averages, (1, -1), strict=True):
                    recent[index] += (sign * edge - recent[index]) / _MATCHES_REMEMBERED["statistics"]
        competition.scales = tuple(scales)
        for id, recent in zip(ids, averages, strict=True):
            self.teams[id] = replace(self.teams[id], statistics=tuple(recent))


def _count(competition: Competition, meeting: Meeting, evidence: Evidence) -> None:
    """Count the match, its teams and its points, and move the running average of stoppage time."""
    fixture, teams = evidence.fixture, (meeting.home, meeting.away)
    competition.table = competition.table_for(fixture)
    if not competition.table:
        competition.opened = fixture.day
    if not fixture.cup:
        add_result(competition.table, teams, evidence.goals)
    competition.season = fixture.season or competition.season
    competition.day = competition.day if fixture.day is None else fixture.day
    competition.matches += 1
    competition.bundled = False
    for team in teams:
        competition.entrants.pop(team, None)
        competition.entrants[team] = competition.matches, competition.day
    competition.late_shots = added_time.remember(competition.late_shots, evidence.late_shots)
