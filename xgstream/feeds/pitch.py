"""Providers' coordinates as true metres.

Providers draw a stylised pitch, so plain scaling would put Opta's penalty spot 12.1 m from the goal.
Each of their landmarks is put on the real one instead, with straight lines in between.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xgstream.events import PITCH_LENGTH, PITCH_WIDTH

PENALTY_SPOT = 94.0, 34.0
OWN_END = 25.0  # metres from a team's own goal line, within which it all but never shoots


def _mirrored(half: Sequence[float] | np.ndarray, size: float) -> np.ndarray:
    return np.array([0, *half, *(size - mark for mark in reversed(half)), size])


_ALONG = _mirrored((5.5, 11, 16.5), PITCH_LENGTH)  # six-yard line, penalty spot, edge of the box
_ACROSS = _mirrored((13.84, 24.84, 30.34), PITCH_WIDTH)  # side of the box, of the six-yard box, post


@dataclass(frozen=True, eq=False)
class Pitch:
    """A provider's landmarks, for a team that attacks the highest x."""

    along: np.ndarray
    across: np.ndarray
    left_is_zero: bool

    def to_metres(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Return numbers, or arrays, as metres: to the millimetre, and clamped to the pitch."""
        metres_x = np.interp(x, self.along, _ALONG).round(3)
        metres_y = np.interp(y, self.across, _ACROSS[::-1] if self.left_is_zero else _ACROSS).round(3)
        return (metres_x, metres_y) if metres_x.ndim else (float(metres_x), float(metres_y))


OPTA = Pitch(_mirrored((5.8, 11.5, 17), 100), _mirrored((21.1, 36.8, 45.2), 100), left_is_zero=False)
STATSBOMB = Pitch(_mirrored((6, 12, 18), 120), _mirrored((18, 30, 36), 80), left_is_zero=True)
WYSCOUT = Pitch(_mirrored((6, 10, 16), 100), _mirrored((19, 37, 44), 100), left_is_zero=True)
METRES = Pitch(_ALONG, _ACROSS, left_is_zero=False)
PERCENT = Pitch(_ALONG * 100 / PITCH_LENGTH, _ACROSS * 100 / PITCH_WIDTH, left_is_zero=True)


def measured(length: float, width: float) -> Pitch:
    """Return a real pitch in metres, whose boxes are the same size whatever its own."""
    across = _mirrored(_ACROSS[1:4] + (width - PITCH_WIDTH) / 2, width)
    return Pitch(_mirrored(_ALONG[1:4], length), across, left_is_zero=False)
