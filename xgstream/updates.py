"""What comes out: the state of a match after an event, with credible bands."""

from typing import Literal

from msgspec import Struct

from xgstream.events import Tally

BAND_SDS = 1.959963984540054  # from a Gaussian's mean to each edge of its band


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


class Update(Struct, frozen=True, omit_defaults=True, gc=False):
    match: str
    event: str | None  # the id of the play that was added, corrected or retracted
    type: str  # the type of the event
    status: Literal["live", "finished"]
    period: int
    minute: float
    shot: Band | None
    home: TeamUpdate
    away: TeamUpdate
    result: Result
    shoot_out: Tally | None = None
    corrected: bool = False  # the event replaced or removed an earlier one
    abandoned: bool = False
