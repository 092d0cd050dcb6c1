"""What a match says about the strength of its teams."""

import math
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from xgstream.events import Match, Statistics
from xgstream.storage.team_settings import XgWeights
from xgstream.teams.squads import is_cup, side_keys

Pair = tuple[float, float]  # home, away

SECONDS_A_DAY = 86_400
_END_OF_DAY = 1 - 1 / SECONDS_A_DAY
_EPOCH = date(1970, 1, 1).toordinal()


def date_of(day: float | None) -> str | None:
    """Return a day, counted since 1970, as an ISO date."""
    return None if day is None else date.fromordinal(_EPOCH + math.floor(day)).isoformat()


class Chances(Struct, frozen=True, array_like=True, gc=False):
    """One side's chances in normal time, and the share of a match in which it made them."""

    shots: float
    xg: float
    root_xg: float
    set_piece_xg: float
    penalty_xg: float
    overlap_xg: float
    breakthrough_xg: float
    goals: float
    exposure: tuple[float, float, float]  # while behind, level and ahead, allowing for red cards


def adjusted_xg(made: Chances, weights: XgWeights) -> float:
    """Return a blend of xG, shots and goals that is a steadier stand-in for goals."""
    return (
        weights.shots * made.shots
        + weights.xg * made.xg
        + weights.root_xg * made.root_xg
        + weights.set_piece_xg * made.set_piece_xg
        + weights.penalty_xg * made.penalty_xg
        + weights.overlap_xg * made.overlap_xg
        + weights.breakthrough_xg * made.breakthrough_xg
        + weights.goals * made.goals
    )


def opportunity(exposure: tuple[float, float, float], weights: XgWeights) -> float:
    """Return the adjusted xG expected of a side that makes 1 in a whole match at level scores."""
    behind, level, ahead = exposure
    return behind * math.exp(-weights.lead) + level + ahead * math.exp(weights.lead)


class Fixture(Struct, frozen=True, array_like=True, gc=False):
    """A match as the ratings know it."""

    keys: tuple[str, str]
    names: tuple[str, str]
    competition: str | None
    day: float | None  # since 1970
    neutral: bool
    season: str | None = None
    country: str | None = None
    cup: bool = False  # a tie, a play-off or a friendly, which says nothing of which league a team is in

    @classmethod
    def of(cls, match: Match, aliases: dict[str, str]) -> "Fixture":
        starts, competition = match.starts, match.competition or None
        late = _END_OF_DAY if "date" in match.missing else 0.0  # so that it follows all that day's matches
        return cls(
            side_keys(match, aliases),
            (match.home, match.away),
            competition,
            None if starts is None else starts.timestamp() / SECONDS_A_DAY + late,
            bool(match.neutral),
            match.season or None,
            match.country.strip().casefold() if match.country else None,
            bool(match.knockout or (competition and is_cup(competition))),
        )

    def in_competition_of(self, other: "Fixture") -> "Fixture":
        return replace(self, competition=other.competition, country=other.country, season=other.season)


class Evidence(Struct, frozen=True, array_like=True, gc=False):
    """All that the ratings keep of a finished match."""

    fixture: Fixture
    goals: Pair  # in normal time
    chances: tuple[Chances, Chances] | None = None  # if the source lists shots
    shots: Pair | None = None  # if it only counts them
    market: Pair | None = None  # the log rates that the closing odds imply
    statistics: Statistics | None = None
    late_shots: Pair = (0.0, 0.0)  # both sides' in minutes 60 to 90, and in the stoppage time after
    xg: Pair | None = None  # if it only gives each side's total

    @property
    def score(self) -> tuple[int, int]:
        return int(self.goals[0]), int(self.goals[1])


class Expectation(Struct, frozen=True, gc=False):
    """Both sides' log goal rates over a whole match, before form on the day."""

    mean: Pair
    covariance: tuple[float, float, float]  # the home variance, the covariance, the away variance
    log_xg_per_goal: float  # adjusted xG, in the competition
    stoppage: float  # the minutes usually added to the second half
    rated: tuple[bool, bool]
    notes: tuple[str, ...] = ()  # what a reader of the forecast should know about the ratings behind it

    def total_goals(self) -> float:
        """Return the mean of the two rates' sum."""
        return math.exp(self.mean[0] + self.covariance[0] / 2) + math.exp(
            self.mean[1] + self.covariance[2] / 2
        )


# An average match, for work that needs no particular teams.
UNINFORMED = Expectation((0.4, 0.14), (0.1, 0.0, 0.1), 0.0, 4.2, (False, False))
