"""What goes in: the events of a match, checked as they are made."""

import functools
import math
import re
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr

from xgstream.errors import InputError

PITCH_LENGTH = 105.0
PITCH_WIDTH = 68.0
PERIOD_STARTS = {1: 0.0, 2: 45.0, 3: 90.0, 4: 105.0, 5: 0.0}  # any minute will do in a shoot-out
PERIOD_ENDS = {1: 45.0, 2: 90.0, 3: 105.0, 4: 120.0}  # before stoppage time
SHOOT_OUT = 5
MAX_MINUTE = 200.0
MAX_PLAYS = 400  # shots, own goals and cards in one match
MAX_TEXT = 200
MAX_GOALS = 200
MAX_FREEZE_FRAME = 30
MAX_ADDED = 60.0  # minutes announced for one period
_TWO_HOURS, _A_DAY = timedelta(hours=2), timedelta(days=1)

Side = Literal["home", "away"]
Body = Literal["right_foot", "left_foot", "foot", "head", "other"]
Situation = Literal["open_play", "counter", "corner", "set_piece", "free_kick", "penalty"]
Technique = Literal["normal", "volley", "half_volley", "lob", "overhead", "backheel", "diving_header"]
Gender = Literal["men", "women"]
Missing = Literal["opponent", "minutes", "outcomes", "date"]

SIDES: tuple[Side, Side] = ("home", "away")
BODIES: tuple[Body, ...] = get_args(Body)
SITUATIONS: tuple[Situation, ...] = get_args(Situation)
TECHNIQUES: tuple[Technique, ...] = get_args(Technique)
_MISSING = get_args(Missing)
# The last action before a shot. The model takes any other word as unknown.
ASSISTS = (
    "pass", "cross", "chipped", "through_ball", "head_pass", "lay_off", "aerial", "take_on",
    "rebound", "recovery", "touch", "tackle", "dead_ball", "none", "other",
)  # fmt: skip


def _check_text(field: str, text: str) -> None:
    if not isinstance(text, str) or not 0 < len(text) <= MAX_TEXT:
        raise InputError(f"{field} must be text of 1 to {MAX_TEXT} characters, not {str(text)[:40]!r}")


def _not_among(choices: tuple[str, ...], field: str, value: str) -> InputError:
    return InputError(f"{field} is {value!r}, but must be one of {', '.join(choices)}")


def _check_position(x: float, y: float) -> None:
    if not (0.0 <= x <= PITCH_LENGTH and 0.0 <= y <= PITCH_WIDTH):  # false for NaN too
        raise InputError(f"position x={x}, y={y} is off the 105 × 68 m pitch")


def _check_numbers(field: str, numbers: dict[str, float]) -> None:
    for name, number in numbers.items():
        if not abs(number) <= 1e9:
            raise InputError(f"{field} {name!r} is {number}, but must be a finite number up to 1e9")


def _typed(event: Struct, field: str, kind: Any) -> None:
    """Replace a nested field given as it is in JSON, such as a dict for a `Tally`, with its proper type."""
    try:
        given = msgspec.to_builtins(getattr(event, field), enc_hook=plain)
        force_setattr(event, field, msgspec.convert(given, kind))
    except (msgspec.ValidationError, NotImplementedError, TypeError) as error:
        raise InputError(f"{field} is not valid: {error}") from None


def _nested(event: Struct, **kinds: type) -> None:
    for field, kind in kinds.items():
        value = getattr(event, field)
        if value is not None and not isinstance(value, kind):
            _typed(event, field, kind)


class Odds(Struct, frozen=True, omit_defaults=True):
    """Decimal odds, with the bookmaker's margin still in them."""

    home: float
    draw: float
    away: float
    over: float | None = msgspec.field(default=None, name="over_2.5")
    under: float | None = msgspec.field(default=None, name="under_2.5")

    def __post_init__(self) -> None:
        for price in (self.home, self.draw, self.away, self.over, self.under):
            if price is not None and not 1 < price < math.inf:
                raise InputError(f"odds must be decimal, so finite and above 1, not {price}")


class Tally(Struct, frozen=True):
    """A count for each side."""

    home: int
    away: int

    def __post_init__(self) -> None:
        if not (0 <= self.home <= MAX_GOALS and 0 <= self.away <= MAX_GOALS):
            raise InputError(f"counts must lie between 0 and {MAX_GOALS}, not {self.home} and {self.away}")


class XgTotals(Struct, frozen=True):
    """Each side's total xG, as its source gives it."""

    home: float
    away: float

    def __post_init__(self) -> None:
        if not (0 <= self.home <= MAX_GOALS and 0 <= self.away <= MAX_GOALS):
            raise InputError(f"xg must lie between 0 and {MAX_GOALS}, not {self.home} and {self.away}")


class Statistics(Struct, frozen=True):
    """Each side's match statistics by name, such as possession."""

    home: dict[str, float]
    away: dict[str, float]

    def __post_init__(self) -> None:
        _check_numbers("statistic", self.home)
        _check_numbers("statistic", self.away)


class Bystander(Struct, frozen=True, omit_defaults=True, gc=False):
    """Another player's place as the ball is struck, in the shooter's coordinates."""

    x: float
    y: float
    teammate: bool = False
    keeper: bool = False

    def __post_init__(self) -> None:
        _check_position(self.x, self.y)


class _Event(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type", gc=False):
    match: str
    version: int | None = None

    def __post_init__(self) -> None:
        if self.version is not None and not abs(self.version) < 2**63:
            raise InputError("version must be a whole number that fits 64 bits")


class Match(_Event, frozen=True, kw_only=True, tag="match", cache_hash=True):
    """Announces a match. `kickoff` is an ISO date, or a date and time (UTC unless it says)."""

    home: str
    away: str
    competition: str | None = None
    season: str | None = None
    kickoff: str | None = None
    neutral: bool = False
    knockout: bool = False
    odds: Odds | None = None  # closing, or the latest known
    opening_odds: Odds | None = None
    source: str | None = None  # the provider, for which the shot model calibrates
    leg: int | None = None  # 1 or 2, in a tie of two legs
    first_leg: Tally | None = None  # the earlier leg's goals, by today's home and away sides
    postponed: bool = False  # a later header clears it
    gender: Gender | None = None
    country: str | None = None
    home_colour: str | None = None  # as #rrggbb
    away_colour: str | None = None
    missing: tuple[Missing, ...] = ()  # what a partial table lacks; those fields hold placeholders

    def __post_init__(self) -> None:
        _Event.__post_init__(self)
        _check_text("match", self.match)
        _check_text("home", self.home)
        _check_text("away", self.away)
        if self.competition or self.season or self.source or self.country:
            for field in ("competition", "season", "source", "country"):
                if text := getattr(self, field):
                    _check_text(field, text)
        if self.home == self.away:
            raise InputError(f"{self.home!r} cannot play itself")
        if self.kickoff is not None:
            force_setattr(self, "kickoff", _canonical_kickoff(str(self.kickoff)))
        if (self.odds, self.opening_odds, self.first_leg) != (None, None, None):
            _nested(self, odds=Odds, opening_odds=Odds, first_leg=Tally)
        if self.leg not in (None, 1, 2):
            raise InputError(f"leg is {self.leg!r}, but must be 1 or 2")
        if self.leg == 1 and self.first_leg:
            raise InputError("a first leg cannot have a first_leg score")
        if self.gender is not None and self.gender not in get_args(Gender):
            raise _not_among(get_args(Gender), "gender", self.gender)
        for colour in (self.home_colour, self.away_colour):
            if colour is not None and not re.fullmatch("#[0-9a-fA-F]{6}", str(colour)):
                raise InputError(f"a colour must be written as #rrggbb, not {str(colour)[:40]!r}")
        if type(self.missing) is not tuple or not all(map(_MISSING.__contains__, self.missing)):
            _typed(self, "missing", tuple[Missing, ...])

    @property
    def title(self) -> str:
        return f"{self.home} v {self.away}"

    @property
    def starts(self) -> datetime | None:
        return None if self.kickoff is None else _moment(self.kickoff)

    @property
    def duration(self) -> timedelta:
        """Until the match counts as over: two hours, or to the next day if only its date is known."""
        return _TWO_HOURS if "T" in (self.kickoff or "") else _A_DAY

    @property
    def ends(self) -> datetime | None:
        starts = self.starts
        return starts and starts + self.duration


@functools.lru_cache(maxsize=256)  # a round's matches share a few
def _moment(kickoff: str) -> datetime:
    return datetime.fromisoformat(kickoff if "T" in kickoff else kickoff + "T00Z")


@functools.lru_cache(maxsize=256)
def _canonical_kickoff(text: str) -> str:
    try:
        moment = datetime.fromisoformat(text)
        if not 1800 <= moment.year <= 9000:
            raise ValueError
    except ValueError:
        raise InputError(
            f"kickoff {text[:40]!r} is not an ISO date or time, such as 2026-08-15T14:00:00Z"
        ) from None
    if len(text) <= len("2026-08-15"):
        return moment.date().isoformat()
    if text[4::3] == "--T::Z" and len(text) == len("2026-08-15T14:00:00Z"):  # as it is already
        return text
    return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()[:19] + "Z"


class _Timed(_Event, frozen=True, kw_only=True):
    period: int = 0  # 0 is replaced by the half that the minute falls in
    minute: float

    def __post_init__(self) -> None:
        if self.version is not None:  # spares most events a call
            _Event.__post_init__(self)
        if not 0.0 <= self.minute <= MAX_MINUTE:
            raise InputError(f"minute is {self.minute}, but must lie between 0 and {MAX_MINUTE:g}")
        if self.period == 0:
            force_setattr(self, "period", 1 if self.minute < 45 else 2)
        elif self.period not in PERIOD_STARTS:
            raise InputError(f"period is {self.period}, but must be 1 to 5")
        elif self.minute < PERIOD_STARTS[self.period]:
            raise InputError(
                f"minute {self.minute:g} is before period {self.period} starts; "
                f"the match clock runs on from {PERIOD_STARTS[self.period]:g}"
            )


class _Play(_Timed, frozen=True, kw_only=True):
    id: str | None = None
    team: Side
    player: str | None = None

    def __post_init__(self) -> None:
        _Timed.__post_init__(self)
        if self.team not in SIDES:
            raise InputError(f"team is {self.team!r}, but must be home or away")
        if self.id is not None:
            _check_text("id", self.id)
        if self.player:
            _check_text("player", self.player)


class Shot(_Play, frozen=True, kw_only=True, tag="shot"):
    """A shot towards x = 105, with y = 0 on the shooter's right. None means unknown."""

    x: float | None = None
    y: float | None = None
    goal: bool
    body: Body | None = None
    situation: Situation | None = None
    assist: str | None = None  # one of ASSISTS
    assisted: bool | None = None  # whether a team-mate set it up
    technique: Technique | None = None
    first_time: bool | None = None
    under_pressure: bool | None = None
    freeze_frame: tuple[Bystander, ...] | None = None
    provider_xg: float | None = None
    extra: dict[str, float] | None = None  # values of the user's own features
    located: bool = True  # false says that the source has no position for this shot
    assister: str | None = None  # for reports, never a feature
    on_target: bool | None = None  # likewise

    def __post_init__(self) -> None:
        _Play.__post_init__(self)
        if self.x is not None and self.y is not None:
            _check_position(self.x, self.y)
        elif self.located:
            raise InputError('a shot needs x and y, or "located":false if its position is unknown')
        else:  # half a position is none
            force_setattr(self, "x", None)
            force_setattr(self, "y", None)
        if self.assister:
            _check_text("assister", self.assister)
        if self.goal not in (True, False):
            raise InputError(f"goal is {self.goal!r}, but must be true or false")
        if self.body is not None and self.body not in BODIES:
            raise _not_among(BODIES, "body", self.body)
        if self.situation is not None and self.situation not in SITUATIONS:
            raise _not_among(SITUATIONS, "situation", self.situation)
        if self.technique is not None and self.technique not in TECHNIQUES:
            raise _not_among(TECHNIQUES, "technique", self.technique)
        if self.provider_xg is not None and not 0.0 <= self.provider_xg <= 1.0:
            raise InputError(f"provider_xg is {self.provider_xg}, but must lie between 0 and 1")
        if (frame := self.freeze_frame) is not None:
            if not (type(frame) is tuple and {*map(type, frame)} <= {Bystander}):
                _typed(self, "freeze_frame", tuple[Bystander, ...])
            if len(self.freeze_frame or ()) > MAX_FREEZE_FRAME:
                raise InputError(f"a freeze frame holds at most {MAX_FREEZE_FRAME} players")
        if self.extra:
            _check_numbers("extra", self.extra)


class OwnGoal(_Play, frozen=True, kw_only=True, tag="own_goal"):
    """`team` is the side credited with the goal."""


class RedCard(_Play, frozen=True, kw_only=True, tag="red_card"):
    """`team` is the side that loses a player."""


class Clock(_Timed, frozen=True, kw_only=True, tag="clock"):
    """The feed's clock, with whatever else it states at that moment."""

    score: Tally | None = None  # overrides the goals counted until then
    shots: Tally | None = None  # totals so far, from a feed that does not list its shots
    added: float | None = None  # the minutes of added time announced for this period

    def __post_init__(self) -> None:
        _Timed.__post_init__(self)
        if self.score is not None or self.shots is not None:
            _nested(self, score=Tally, shots=Tally)
        if self.added is not None and not 0 <= self.added <= MAX_ADDED:
            raise InputError(f"added is {self.added}, but must lie between 0 and {MAX_ADDED:g} minutes")


class LiveOdds(_Timed, frozen=True, kw_only=True, tag="odds"):
    """The market's prices at this moment. They inform this match alone, never the ratings."""

    odds: Odds

    def __post_init__(self) -> None:
        _Timed.__post_init__(self)
        if not isinstance(self.odds, Odds):
            _typed(self, "odds", Odds)


class Retract(_Event, frozen=True, kw_only=True, tag="retract"):
    """Removes the play with this id, whenever that arrives."""

    id: str

    def __post_init__(self) -> None:
        _Event.__post_init__(self)
        _check_text("id", self.id)


class End(_Event, frozen=True, kw_only=True, tag="end"):
    """The match is over. A stated `score` includes extra time, and overrides the goals counted."""

    score: Tally | None = None
    shots: Tally | None = None  # totals, for sources that list no shots
    statistics: Statistics | None = None
    abandoned: bool = False
    xg: XgTotals | None = None  # totals, for sources that list no shots
    awarded: bool = False  # decided without being played, so not learned
    shoot_out: Tally | None = None  # kicks scored

    def __post_init__(self) -> None:
        _Event.__post_init__(self)
        _nested(self, score=Tally, shots=Tally, statistics=Statistics, xg=XgTotals, shoot_out=Tally)


Play = Shot | OwnGoal | RedCard
Event = Match | Shot | OwnGoal | RedCard | Clock | LiveOdds | Retract | End


def plain(value: Any) -> Any:
    """Return a numpy scalar as Python's own, for msgspec's `enc_hook`: users' events often hold them."""
    if not hasattr(value, "item"):
        raise NotImplementedError(type(value))
    return value.item()


def is_goal(play: Play) -> bool:
    """Whether the play adds to its team's score, which a shoot-out kick does not."""
    return play.period != SHOOT_OUT and (play.goal if isinstance(play, Shot) else isinstance(play, OwnGoal))
