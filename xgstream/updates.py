"""What comes out: the state of a match after an event, with credible bands."""

from typing import Literal

from msgspec import Struct

from xgstream.events import Missing, Tally

BAND_SDS = 1.959963984540054  # from a Gaussian's mean to each edge of its band

Status = Literal["scheduled", "live", "finished", "postponed", "stale"]


class Band(Struct, frozen=True, gc=False):
    """A posterior mean and its equal-tailed 95% credible interval."""

    mean: float
    low: float
    high: float


class TeamUpdate(Struct, frozen=True, gc=False):
    team: str
    goals: int
    shots: int
    red_cards: int
    xg: Band
    scoring: Band
    shifted: Band
    scores_again: Band
    rated: bool  # false if the model had never seen this team


class Result(Struct, frozen=True, gc=False):
    """The result after normal time."""

    home: Band
    draw: Band
    away: Band


class Sides(Struct, frozen=True, gc=False):
    """A band for each side."""

    home: Band
    away: Band


class ResultOdds(Struct, frozen=True, gc=False):
    """Fair decimal odds, at which a bet's expected profit is nothing. None where it cannot win."""

    home: Band | None
    draw: Band | None
    away: Band | None


class BothScore(Struct, frozen=True, gc=False):
    yes: Band
    no: Band
    yes_odds: Band | None
    no_odds: Band | None


class Total(Struct, frozen=True, gc=False):
    """The expected shares of a stake that go over, are returned and go under.

    They are plain probabilities, but for a quarter line, which puts half the stake on each neighbour.
    """

    line: float
    over: Band
    push: Band
    under: Band
    over_odds: Band | None
    under_odds: Band | None


class Handicap(Struct, frozen=True, gc=False):
    """The same for an Asian handicap, whose line is added to the home side's final goals."""

    line: float
    home: Band
    push: Band
    away: Band
    home_odds: Band | None
    away_odds: Band | None


class NextGoal(Struct, frozen=True, gc=False):
    """Who scores next in normal time."""

    home: Band
    away: Band
    none: Band


class CorrectScore(Struct, frozen=True, gc=False):
    """The chance that normal time ends on this score."""

    home: int
    away: int
    chance: Band


class Markets(Struct, frozen=True, omit_defaults=True, gc=False):
    """Every market on the score after normal time."""

    expected_goals: Sides
    result: Result
    fair_odds: ResultOdds
    both_score: BothScore
    totals: list[Total]
    handicaps: list[Handicap]
    next_goal: NextGoal | None = None
    correct_score: list[CorrectScore] = []  # the likeliest, in that order
    grid: list[list[float]] = []  # the chance of every score, as [home goals][away goals]


class Deserved(Struct, frozen=True, gc=False):
    """The result if the chances so far were taken again, and the league points that it is worth."""

    home: float
    draw: float
    away: float
    home_points: float
    away_points: float


class Update(Struct, frozen=True, omit_defaults=True, gc=False):
    """A match after an event."""

    match: str
    event: str | None  # the id of the play that was added, corrected or retracted
    type: str  # the type of the event
    status: Status
    period: int
    minute: float
    shot: Band | None
    home: TeamUpdate
    away: TeamUpdate
    result: Result
    shots_known: bool  # false where the feed lists no misses, so that xG and shot counts are unknown
    shoot_out: Tally | None = None
    corrected: bool = False  # the event replaced or removed an earlier one
    abandoned: bool = False
    awarded: bool = False  # decided without being played
    added: float | None = None  # the minutes of added time announced for this period
    qualify: Sides | None = None  # where a knockout match must give a winner
    deserved: Deserved | None = None  # at the end of a match whose shots are known
    markets: Markets | None = None  # if asked for
    missing: tuple[Missing, ...] = ()  # what a partial table lacks, so that its forecasts mean nothing
