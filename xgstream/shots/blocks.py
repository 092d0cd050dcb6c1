"""The columns of the shot model, in named blocks that each share one prior standard deviation.

A block is written like a term of a regression formula. It has a column for each combination of its axes, and
the column holds their product. An axis is either a list of terms or a spline:

- a term names a variable (variables.py) or a trait of the shot's type (shot_types.py); ":" multiplies them;
- a spline is a linear B-spline, whose column at each knot is 1 there and falls to 0 at the next knots.

A shot fills about 30 of some 330 columns. Stored models name their blocks, so blocks, terms and knots can be
added here without changing what those models say.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from xgstream.events import ASSISTS, TECHNIQUES
from xgstream.shots.encoding import FRAME_FEATURES, SOURCES

TYPICAL_LOG_ODDS = -2.3

# Which shots fill a block. "described" ones are judged by their position and type, and "provider" ones by the
# provider's xG, where that is used. Only "all" includes penalties.
Shots = Literal["described", "provider", "unlocated", "all"]


class Spline(Struct, frozen=True):
    variable: str
    knots: tuple[float, ...]

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(f"{self.variable}@{knot:g}" for knot in self.knots)


Axis = tuple[str, ...] | Spline


class Block(Struct, frozen=True):
    name: str
    axes: tuple[Axis, ...]
    shots: Shots = "described"  # those that fill it

    @property
    def size(self) -> int:
        return math.prod(len(terms_of(axis)) for axis in self.axes)

    def terms(self) -> list[str]:
        """Return the product that each column holds."""
        return [":".join(terms) for terms in itertools.product(*map(terms_of, self.axes))]


def terms_of(axis: Axis) -> tuple[str, ...]:
    return axis.terms if isinstance(axis, Spline) else axis


def column_names(blocks: Iterable[Block]) -> list[str]:
    return [f"{block.name}[{term}]" for block in blocks for term in block.terms()]


def column_ranges(blocks: Sequence[Block]) -> dict[str, slice]:
    stops = itertools.accumulate(block.size for block in blocks)
    return {block.name: slice(stop - block.size, stop) for block, stop in zip(blocks, stops, strict=True)}


def _block(name: str, *axes: str | Axis, shots: Shots = "described") -> Block:
    return Block(name, tuple(tuple(axis.split()) if isinstance(axis, str) else axis for axis in axes), shots)


_DISTANCE = Spline("log_distance", (0.5, 1.4, 1.9, 2.3, 2.6, 2.9, 3.2, 3.5, 3.7))
_COARSE_DISTANCE = Spline("log_distance", (1.2, 2.2, 2.8, 3.5))
_DEPTH = Spline("depth", (0, 2, 4, 5.5, 8, 11, 14, 16.5, 20, 25, 40))
_WIDTH = Spline("width", (0, 2, 4, 6, 9, 13, 20))
_SURFACE = Spline("depth", (0, 3, 5.5, 8, 11, 14, 17, 24)), Spline("width", (0, 3, 6, 10, 15, 20))
_HEADER_SURFACE = Spline("depth", (0, 3, 5.5, 9, 16)), Spline("width", (0, 4, 10))
_PROVIDER_CURVE = Spline("provider_log_odds", (-3, -2, -1, 0, 1, 2, 3, 5))
_ASSISTS = tuple(f"after_{assist}" for assist in ASSISTS)
_OTHER_SOURCES = SOURCES[:-1]
# Providers log a cross or a long punt as a shot mostly when it goes in. That is true of their data and not of
# football, so these terms are zero for a typed-in shot, and keep it out of the curves.
_STRAY_BALLS = "sourced:past_20m_wide sourced:past_27m_wide sourced:very_far"

OWN_BLOCKS = (
    _block("intercept", "1"),
    _block("penalty", "penalty", shots="all"),
    _block("unlocated", "1", shots="unlocated"),
    _block("distance_and_angle", "distance angle"),
    _block("distance_curve", _DISTANCE),
    _block("depth_curve", _DEPTH),
    _block("width_curve", _WIDTH),
    _block("surface", *_SURFACE),
    _block("header_surface", "header", *_HEADER_SURFACE),
    _block("body", "header other_body", "1 distance"),
    _block("foot", "right_foot", "1 left_bearing left_bearing:distance"),
    _block("situation", "corner set_piece assisted assisted:dead_ball counter"),
    _block("situation_by_distance", "corner set_piece assisted free_kick", _COARSE_DISTANCE),
    _block("situation_products", "corner set_piece assisted", "header bearing"),
    _block("assist", _ASSISTS),
    _block("assist_by_distance", _ASSISTS, _COARSE_DISTANCE),
    _block("assist_products", _ASSISTS, "header bearing dead_ball assisted"),
    _block("follow_up", "follows_up", "1 distance after_rebound assisted dead_ball"),
    _block("game_state", "lead level late:ahead past_90 lead:distance ahead:dead_ball elapsed"),
    _block("technique", (*TECHNIQUES, "first_time", "under_pressure")),
    _block("freeze_frame", FRAME_FEATURES),
    _block("stray_balls", _STRAY_BALLS),
    _block("source", _OTHER_SOURCES),
    _block(
        "source_products",
        "statsbomb wyscout espn",
        "distance bearing header dead_ball assisted after_cross after_through_ball after_rebound",
    ),
)
# A shot with the provider's xG fills only these, so the blocks above stay right for shots without it.
PROVIDER_BLOCKS = (
    _block("provider", "1 provider_log_odds", shots="provider"),
    _block("provider_curve", _PROVIDER_CURVE, shots="provider"),
    _block("provider_assist", _ASSISTS, shots="provider"),
    _block("provider_depth", _DEPTH, shots="provider"),
    _block("provider_width", _WIDTH, shots="provider"),
    _block(
        "provider_products",
        "header assisted dead_ball free_kick",
        "1 provider_log_odds distance",
        shots="provider",
    ),
    _block(
        "provider_context",
        "lead follows_up right_foot:left_bearing late:ahead distance angle",
        shots="provider",
    ),
    _block("provider_stray_balls", _STRAY_BALLS, shots="provider"),
    _block("provider_source", _OTHER_SOURCES, "1 half_provider_log_odds", shots="provider"),
)
USERS_BLOCK = "features"  # whose terms are names in `Shot.extra`

# By column; the rest are 0.
PRIOR_MEANS = {
    "intercept[1]": TYPICAL_LOG_ODDS,
    "penalty[penalty]": 1.1,
    "unlocated[1]": -2.1,
    "distance_and_angle[distance]": -0.5,
    "distance_and_angle[angle]": 0.4,
    "source[sportradar]": 0.17,  # it omits blocked shots, which hold a seventh of all xG
    "source[espn]": -0.3,  # for models that have not met it; the bundled one has its own fit
    "provider[1]": TYPICAL_LOG_ODDS,
    "provider[provider_log_odds]": 1.0,
}
