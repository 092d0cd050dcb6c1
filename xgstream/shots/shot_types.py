"""A shot's type: its body part, situation, last action and whether it was assisted.

A shot with any of these missing may be of several types t, with shares wₜ that depend on where it was taken.
Its xG is their average, p = Σ wₜ pₜ with pₜ = sigmoid(xₜ·β). To keep the model linear, logit(p) is replaced
by its tangent at the posterior mean:

    x = Σ wₜ pₜ(1 − pₜ) xₜ / (p(1 − p)),    offset = logit(p) − x·m
"""

import functools
import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from xgstream.events import ASSISTS
from xgstream.numerics.jit import Floats, Indices, Ints, kernel
from xgstream.shots import encoding as field
from xgstream.shots.blocks import Block, Spline
from xgstream.shots.encoding import ASSIST_CODES, BODY_CODES, SITUATION_CODES, UNKNOWN
from xgstream.shots.rows import Rows

FREQUENCIES_FILE = Path(__file__).parents[1] / "data" / "shot_type_frequencies.npy"
# Of bodies, situations, assists and assisted. "foot" is either foot, and a counter is open play.
SHAPE = (len(BODY_CODES) - 1, len(SITUATION_CODES) - 1, len(ASSISTS), 2)
_BODY, _SITUATION, _ASSIST, _ASSISTED = np.indices(SHAPE).reshape(len(SHAPE), -1)
_RARE_SHARE = 0.005


def _is(of_type: Ints, codes: Mapping[str, int], *names: str) -> Floats:
    return np.isin(of_type, [codes[name] for name in names]).astype(float)


# The value of each trait for every type.
TRAITS: dict[str, Floats] = {
    "header": _is(_BODY, BODY_CODES, "head"),
    "other_body": _is(_BODY, BODY_CODES, "other"),
    "right_foot": _is(_BODY, BODY_CODES, "right_foot") - _is(_BODY, BODY_CODES, "left_foot"),
    **{it: _is(_SITUATION, SITUATION_CODES, it) for it in ("corner", "set_piece", "free_kick", "penalty")},
    "not_penalty": 1 - _is(_SITUATION, SITUATION_CODES, "penalty"),
    "dead_ball": _is(_SITUATION, SITUATION_CODES, "corner", "set_piece"),
    "assisted": _ASSISTED.astype(float),
    **{f"after_{it}": _is(_ASSIST, ASSIST_CODES, it) for it in ASSISTS},
}
# The parts of the pitch in which the types' frequencies are counted. They overlap, so that xG has no steps.
_ZONE_DISTANCES = Spline("log_distance", (1.2, 1.8, 2.2, 2.5, 2.8, 3.1, 3.5))
ZONES = (
    Block("field", (("off_spot",), _ZONE_DISTANCES, Spline("radians", (0, 0.6, 1.3))), "all"),
    Block("spot", (("on_spot",),), "all"),
)


def _types_by_code(of_type: Ints, *more: Floats) -> NDArray[np.bool_]:
    """Return which types agree with each code of a field. UNKNOWN indexes the last row, which has all."""
    return np.vstack((of_type == np.arange(of_type.max() + 1)[:, None], *more, np.ones(len(of_type)))) > 0


_AGREEING = (
    _types_by_code(_BODY, _is(_BODY, BODY_CODES, "right_foot", "left_foot")),
    _types_by_code(_SITUATION, _is(_SITUATION, SITUATION_CODES, "open_play")),
    _types_by_code(_ASSIST),
    _types_by_code(_ASSISTED),
)


def _possible_types(shots: Floats) -> NDArray[np.bool_]:
    """Return, for each encoded shot, whether it may be of each type."""
    body, situation, assist, assisted = _codes(shots)
    return _AGREEING[0][body] & _AGREEING[1][situation] & _AGREEING[2][assist] & _AGREEING[3][assisted]


def types_of(shots: Floats) -> Ints:
    """Return the type of each encoded shot, or UNKNOWN if it may be of several."""
    return _type_by_codes()[_codes(shots)]


def _codes(shots: Floats) -> tuple[Ints, ...]:
    codes = shots[:, field.BODY : field.ASSISTED + 1].astype(np.int64)
    return codes[:, 0], codes[:, 1], codes[:, 2], codes[:, 3]


@functools.cache
def _type_by_codes() -> Ints:
    types = np.full([len(codes) for codes in _AGREEING], UNKNOWN)
    types[_BODY, _SITUATION, _ASSIST, _ASSISTED] = np.arange(len(_BODY))
    types[:, SITUATION_CODES["counter"]] = types[:, SITUATION_CODES["open_play"]]
    return types


@functools.cache
def shot_type_frequencies() -> Floats:
    """Return the share of each type among the shots from each zone, with the shape (zones, *SHAPE)."""
    return np.load(FREQUENCIES_FILE).astype(float)


def average_traits(shots: Floats, zones: Floats, traits: Rows, coefficients: Floats) -> tuple[Floats, Floats]:
    """Return the traits that give each shot's tangent, and its offset.

    Each row of `traits` is a type's, and a shot's log-odds as that type are its `coefficients` times these.
    """
    frequencies, possible = shot_type_frequencies().reshape(zones.shape[1], -1), _possible_types(shots)
    slopes, xg, shares = np.zeros(coefficients.shape), np.empty(len(shots)), np.empty(len(_BODY))
    _average(zones, frequencies, possible, *traits.arrays(), coefficients, shares, slopes, xg)
    averaged = slopes / (xg * (1 - xg))[:, None]
    return averaged, np.log(xg / (1 - xg)) - (averaged * coefficients).sum(1)


@kernel
def _average(
    zones: Floats,
    frequencies: Floats,
    possible: NDArray[np.bool_],
    starts: Ints,
    traits: Indices,
    values: Floats,
    coefficients: Floats,
    shares: Floats,
    slopes: Floats,
    xg: Floats,
) -> None:
    """Write each shot's Σ wₜ pₜ to `xg`, and Σ wₜ pₜ(1 − pₜ) × traits to `slopes`. `shares` is scratch."""
    for shot in range(len(zones)):
        for kind in range(len(shares)):
            shares[kind] = 0.0
        for zone in range(len(frequencies)):
            weight = zones[shot, zone]
            for kind in range(len(shares) if weight else 0):
                shares[kind] += weight * frequencies[zone, kind]
        rare = 0.0
        for kind in range(len(shares)):
            if possible[shot, kind]:
                rare += _RARE_SHARE * shares[kind]

        total, scored, skipped = 0.0, 0.0, rare / 2
        for kind in range(len(shares)):
            if not possible[shot, kind]:
                continue
            share = shares[kind]
            if share < rare:  # rare types are sampled systematically; dropping them would bias xG
                skipped += share
                if skipped < rare:
                    continue
                skipped, share = skipped - rare, rare
            log_odds = 0.0
            for entry in range(starts[kind], starts[kind + 1]):
                log_odds += values[entry] * coefficients[shot, traits[entry]]
            chance = 1 / (1 + math.exp(-min(max(log_odds, -25.0), 25.0)))
            total, scored = total + share, scored + share * chance
            for entry in range(starts[kind], starts[kind + 1]):
                slopes[shot, traits[entry]] += share * chance * (1 - chance) * values[entry]
        xg[shot] = scored / total
        for trait in range(slopes.shape[1]):
            slopes[shot, trait] /= total


def count_frequencies(shots: Floats, zones: Floats) -> Floats:
    """Return the share of each type in each zone among fully described shots, smoothed towards the whole."""
    counts = np.zeros((len(_BODY), zones.shape[1]))
    np.add.at(counts, types_of(shots), zones)
    counts[SITUATION_CODES["penalty"] == _SITUATION, :-1] = 0  # only the last zone, the spot, has penalties
    counts += (5 * counts.sum(1) / counts.sum() * TRAITS["not_penalty"])[:, None] + 1e-4
    return (counts / counts.sum(0)).T.reshape(-1, *SHAPE)
