"""What a match says about the strength of its teams."""

import math
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from xgstream.events import Match, Statistics
from xgstream.numerics.jit import jitable
from xgstream.storage.team_settings import Threat
from xgstream.teams.kalman import Pair
from xgstream.teams.names import aliased_key

SECONDS_A_DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal()


def date_of(day: float | None) -> str | None:
    """Return a day, counted since 1970, as an ISO date."""
    return None if day is None else date.fromordinal(_EPOCH + math.floor(day)).isoformat()


class Chances(NamedTuple):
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


@jitable
def threat(made: Chances, weights: Threat) -> float:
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


@jitable
def opportunity(exposure: tuple[float, float, float], weights: Threat) -> float:
    """Return the threat expected of a side that makes 1 in a whole match at level scores."""
    behind, level, ahead = exposure
    return behind * math.exp(-weights.lead) + level + ahead * math.exp(weights.lead)


class Fixture(Struct, frozen=True, gc=False):
    """A match as the team model knows it."""

    keys: tuple[str, str]
    names: tuple[str, str]
    competition: str | None
    day: float | None  # since 1970
    neutral: bool
    season: str | None = None

    @classmethod
    def of(cls, match: Match, aliases: dict[str, str]) -> "Fixture":
        starts, home, away = match.starts, match.home, match.away
        keys = aliased_key(home, aliases), aliased_key(away, aliases)
        day = None if starts is None else starts.timestamp() / SECONDS_A_DAY
        return cls(
            keys, (home, away), match.competition or None, day, bool(match.neutral), match.season or None
        )


class Evidence(Struct, frozen=True, gc=False):
    fixture: Fixture
    goals: Pair  # in normal time
    chances: tuple[Chances, Chances] | None = None  # if the source lists shots
    shots: Pair | None = None  # if it only counts them
    market: Pair | None = None  # the log rates that the closing odds imply
    statistics: Statistics | None = None
    late_shots: Pair = (0.0, 0.0)  # both sides' in minutes 60 to 90, and in the stoppage time after
