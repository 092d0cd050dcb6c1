"""What is known of a team and of a competition, apart from strength, and how time wears it away.

Strength, openness and a competition's terms are Brownian motions, with a jump over a break between seasons.
Form and finishing are Ornstein-Uhlenbeck processes: the first fades within weeks, the second over years.
A team ages only when it is next needed.
"""

import functools
import math

from msgspec import Struct
from msgspec.structs import replace

from xgstream.storage.team_settings import Motion, TeamSettings
from xgstream.teams.evidence import Fixture
from xgstream.teams.kalman import Normal
from xgstream.teams.stakes import Table

DAYS_A_YEAR = 365.25
BREAK_DAYS = 55  # a longer gap is a break between seasons
UNDATED_DAYS = 7.0  # between a team's undated matches
FINISHING_DAYS = 7 * DAYS_A_YEAR
_LONGEST_DAYS = 8 * DAYS_A_YEAR  # of drift in one step, so that a mistyped year does little harm
CLUBS, NATIONS = "/clubs/", "/nations/"  # how the ids of bundled teams and competitions begin
_EFFECT_SD = 0.05
_MOST_CURRENT = 256


class Team(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    name: str
    key: str  # which its namesakes share
    openness: Normal  # its tendency to high scores, for and against
    form: Normal
    finishing: Normal
    day: float | None = None  # of its last match
    matches: int = 0
    league: str | None = None
    last: str | None = None  # the competition of its last match
    streak: int = 0  # its matches in a row in that competition
    statistics: tuple[float, ...] = ()  # its recent edge over opponents in each covariate
    country: str | None = None
    bundled: float | None = None  # the day of the bundled rating that it began from
    crossings: tuple[int, int] | None = None  # its run against other leagues' teams, and `matches` at its end


class Competition(Struct, eq=False):
    name: str | None
    country: str | None = None
    cup: bool = False
    base: Normal = Normal(0.27, 0.15**2)  # the log adjusted xG of an average side
    home: Normal = Normal(0.26, 0.08**2)  # the log of home over away, between equal sides
    conversion: Normal = Normal(0.0, 0.1**2)  # the log of goals over adjusted xG
    effects: tuple[Normal, ...] = ()  # of an edge of one sd in each covariate
    scales: tuple[float, ...] = ()  # each covariate's mean squared edge in a match
    day: float | None = None  # of its last match
    level_day: float | None = None  # to which its level has drifted
    matches: int = 0
    priced: bool = False  # its last match came with odds
    late_shots: tuple[float, float] = (0.0, 0.0)  # from which its added time is learned
    season: str | None = None
    opened: float | None = None  # the day of this season's first match
    table: Table = {}
    entrants: dict[
        str, tuple[int, float | None]
    ] = {}  # the number and day of each one's last match, in order
    bundled: bool = False  # it is known only from the bundled ratings

    def copy(self) -> "Competition":
        return replace(self, table=self.table.copy(), entrants=self.entrants.copy())

    def is_established(self) -> bool:
        """Whether its teams have played enough for a newcomer to count as promoted."""
        return self.matches >= 5 * min(len(self.entrants), 40) > 0

    def has(self, team: str) -> bool:
        """Whether a team has played in it and not left, as the relegated have once a new season is going."""
        if team not in self.entrants:
            return False
        number, day = self.entrants[team]
        missed = (self.matches - number) / min(len(self.entrants), _MOST_CURRENT)
        if day is None or self.day is None:
            return missed <= 3
        return self.day - day <= BREAK_DAYS or (missed <= 1 and self.day - day <= 2 * DAYS_A_YEAR)

    def teams(self) -> list[str]:
        return [team for team in self.entrants if self.has(team)]

    def table_for(self, fixture: Fixture) -> Table:
        """Return the table, which is cleared when the season's name changes or, with none, after a break."""
        if fixture.season is not None and self.season is not None:
            return self.table if fixture.season == self.season else {}
        return self.table if days_between(self.day, fixture.day, 0.0) <= BREAK_DAYS else {}

    def aged(self, day: float | None, settings: TeamSettings) -> tuple[Normal, Normal, Normal]:
        """Return its base, home advantage and conversion on a later day."""
        days = days_between(self.day, day, 2 * UNDATED_DAYS / (len(self.entrants) or 2))
        drift = settings.base_drift**2 * days / DAYS_A_YEAR
        home = settings.home_drift**2 * days / DAYS_A_YEAR + settings.home_break_sd**2 * (days > BREAK_DAYS)
        return self.base.widened(drift), self.home.widened(home), self.conversion.widened(drift)


class Aged(Struct, frozen=True, gc=False):
    """A team's terms on a later day."""

    drift: float  # the variance that its strength has gained
    openness: Normal
    form: Normal
    finishing: Normal


def aged(team: Team, days: float, settings: TeamSettings) -> Aged:
    motion = settings if team.league else settings.without_league
    drift = motion.drift**2 * days / DAYS_A_YEAR + motion.break_sd**2 * (days > BREAK_DAYS)
    return Aged(
        drift,
        team.openness.widened(motion.openness_ratio**2 * drift),
        team.form.faded(math.exp(-days / settings.form_days), settings.form_sd),
        team.finishing.faded(math.exp(-days / FINISHING_DAYS), settings.finishing_sd),
    )


@functools.lru_cache(maxsize=512)  # a match is forecast before it is learned, and lists repeat their teams
def aged_to(team: Team, day: float | None, settings: TeamSettings) -> Aged:
    return aged(team, days_off(team, day), settings)


def days_off(team: Team, day: float | None) -> float:
    """Return for how long a team has drifted by this day."""
    return days_between(team.day, day, UNDATED_DAYS if team.matches else 0.0)


def days_between(since: float | None, until: float | None, undated: float) -> float:
    if until is None:
        return undated
    if since is None or until < since:
        return 0.0
    return until - since if until - since < _LONGEST_DAYS else _LONGEST_DAYS


def new_team(name: str, key: str, sd: float, motion: Motion, settings: TeamSettings) -> Team:
    """Return a team that has not played, whose strength has this sd."""
    spreads = motion.openness_ratio * sd, settings.form_sd, settings.finishing_sd
    openness, form, finishing = (Normal(0.0, spread**2) for spread in spreads)
    return Team(name, key, openness, form, finishing)


def unknown_effects(count: int) -> tuple[Normal, ...]:
    return (Normal(0.0, _EFFECT_SD**2),) * count
