"""The fitted constants of a match in play."""

from typing import Any

from msgspec import Struct, to_builtins

_USUAL_SHOT_XG = 0.11


class FormSignal(Struct, frozen=True):
    """Weights that blend what a feed shows of a side's play into one count, on the scale of goals."""

    shots: float
    root_xg: float  # the sum of each shot's √xG
    xg: float
    goals: float
    lead: float  # the log of the count that a side makes while ahead, and minus that while behind
    elasticity: float  # how much the count differs between the sides, against how much their goals do
    dispersion: float  # variance over mean
    noise_sd: float  # of a side's log count on the day, with no bearing on its goals
    noise_correlation: float


class CardEffect(Struct, frozen=True):
    """What a difference of one player adds to a side's log goal rate."""

    base: float  # for a card on the hour, at level scores, averaged over home and away
    late: float = 0.0  # more for each 45 minutes later that the card came
    home: float = 0.0  # more for the home side than for the away side
    behind: float = 0.0  # more while the side is losing
    further: float = 1.0  # the share of all this that each further player adds


class AddedTime(Struct, frozen=True):
    """The minutes added to a second half, before anything is known of the competition."""

    years: tuple[float, float]
    minutes: tuple[float, float]  # in those years: on a line between them, and constant outside
    weight: float  # as a count of shots or goals seen in minutes 60 to 90


class PlaySettings(Struct, frozen=True, cache_hash=True):
    tempo: tuple[float, ...]  # the log scoring rate in each stretch of the match
    early_effects: tuple[float, ...]  # log rate at leads of -2 or worse, -1, 0, 1, 2 or better
    late_effects: tuple[float, ...]
    short_handed: CardEffect
    extra_player: CardEffect
    added_time: AddedTime
    listed_shots: FormSignal  # for a feed that lists every shot
    counted_shots: FormSignal  # for one that gives only their totals
    goals_alone: FormSignal
    stamina: float  # the share by which the gap between the sides has grown at full time
    day_sd: float  # form on the day
    day_correlation: float
    market_sd: float  # what is left unknown of a rate set by the match's own odds


VERSION_1_ADDED_TIME = AddedTime(years=(2014.0, 2025.0), minutes=(4.2, 4.2), weight=180.0)


def from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that a version-1 file was made with, in today's shape.

    It had one signal of form, for listed shots. Those for thinner feeds follow from it.
    """
    listed = stored["threat"] | {"elasticity": stored["elasticity"]}
    counted = listed | {"shots": listed["shots"] + _USUAL_SHOT_XG * listed["xg"], "root_xg": 0.0, "xg": 0.0}
    poisson = {"shots": 0.0, "goals": 1.0, "lead": 0.0, "elasticity": 1.0, "dispersion": 1.0, "noise_sd": 0.0}
    return stored | {
        "short_handed": {"base": stored["short_handed"]},
        "extra_player": {"base": stored["extra_player"]},
        "added_time": to_builtins(VERSION_1_ADDED_TIME),
        "listed_shots": listed,
        "counted_shots": counted,
        "goals_alone": counted | poisson,
    }
