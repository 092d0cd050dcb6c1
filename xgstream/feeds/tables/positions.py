"""A table's coordinates as metres towards x = 105."""

import math

import numpy as np

from xgstream.errors import InputError, notify
from xgstream.events import PITCH_LENGTH, PITCH_WIDTH
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.pitch import METRES, OPTA, STATSBOMB
from xgstream.feeds.tables.layouts import Layout
from xgstream.feeds.tables.table import Table

ORIGINS = ("bottom-left", "top-left", "centre")
DIRECTIONS = ("right", "left", "both")

Size = tuple[float, float]
_OURS = (PITCH_LENGTH, PITCH_WIDTH)
# The usual pitches, with the landmarks that each is drawn with. Any other is scaled evenly.
_USUAL = {_OURS: METRES, (100, 100): OPTA, (120, 80): STATSBOMB, (1, 1): OPTA}
_MARGIN = 0.02  # of the pitch, by which a position may lie outside it
_CLEAR_EVIDENCE = math.log(50)
_OWN_UNITS_FAVOURED = math.log(8)


def read_positions(
    table: Table, shots: np.ndarray, spells: np.ndarray, layout: Layout, options: ReadOptions
) -> tuple[np.ndarray, np.ndarray]:
    """Return x and y, NaN where unknown. Rows with equal `spells` are one team's in one period."""
    origin = _choice("origin", (options.origin or "").replace("center", "centre"), ORIGINS)
    direction = _choice("direction", options.direction, DIRECTIONS) or layout.direction
    table.require("x", "y")
    x, y = table.numbers("x"), table.numbers("y")
    table.check(shots & np.isnan(x) & ~np.isnan(y), "x", "must be filled in, as y is")
    table.check(shots & np.isnan(y) & ~np.isnan(x), "y", "must be filled in, as x is")
    placed = shots & ~np.isnan(x)
    if not placed.any():
        if shots.any():
            notify(f"{table.name}: no shot has a position")
        return np.full_like(x, np.nan), np.full_like(y, np.nan)
    size = options.pitch or layout.pitch or _evident_size(table, x[placed], y[placed], origin)
    if len(size) != 2 or not all(0 < side < math.inf for side in size):
        raise InputError(f"--pitch is {size}, but must be a length and a width above 0, such as 120x80")
    along, across = _shares(x, y, size, origin)
    cause = f"is off a pitch of {size[0]:g}x{size[1]:g}: check the value, --pitch and --origin"
    table.check(placed & (abs(along - 0.5) > 0.5 + _MARGIN), "x", cause)
    table.check(placed & (abs(across - 0.5) > 0.5 + _MARGIN), "y", cause)
    turned = _attacks_left(table, along, placed, spells, direction)
    if not layout.pitch and not (options.pitch and (origin or tuple(size) == _OURS)):
        notify(
            f"{table.name}: read the positions as --pitch {size[0]:g}x{size[1]:g} "
            f"--origin {origin or ORIGINS[0]}. Give these options to confirm or change that"
        )
    pitch = _USUAL.get((size[0], size[1]), METRES)
    along, across = np.where(turned, 1 - along, along), np.where(turned, 1 - across, across)
    across = 1 - across if pitch.left_is_zero else across
    return pitch.to_metres(along * pitch.along[-1], across * pitch.across[-1])


def _choice(option: str, value: str | None, choices: tuple[str, ...]) -> str | None:
    if value and value not in choices:
        raise InputError(f"--{option} is {value!r}, but must be one of {', '.join(choices)}")
    return value or None


def _shares(x: np.ndarray, y: np.ndarray, size: Size, origin: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Return positions as shares of the pitch, from its bottom left corner."""
    shift = 0.5 if origin == "centre" else 0.0
    along, across = x / size[0] + shift, y / size[1] + shift
    return along, 1 - across if origin == "top-left" else across


def _evident_size(table: Table, x: np.ndarray, y: np.ndarray, origin: str | None) -> Size:
    """Return the one usual pitch that holds the shots and has them in front of a goal."""
    fits = {}
    for size in _USUAL:
        along, across = _shares(x, y, size, origin)
        depth, width = 0.5 - abs(along - 0.5), across - 0.5
        # As shares of the pitch, shots lie 0.15 ± 0.08 from the goal line and 0 ± 0.13 from the middle.
        central = abs(width.mean()) < 0.03 + 3 * 0.13 / math.sqrt(len(x)) and 0.02 < np.median(depth) < 0.33
        if central and depth.min() >= 0 and abs(width).max() <= 0.5 and (size == (1, 1) or abs(x).max() > 1):
            misfit = np.log1p(((depth - 0.15) / 0.08) ** 2 / 5) + np.log1p((width / 0.13) ** 2 / 5)
            fits[size] = -3 * misfit.sum() - len(x) * math.log(size[0] * size[1])  # Student's t, 5 degrees
            fits[size] += _OWN_UNITS_FAVOURED * (size == _OURS)
    likely = [size for size, fit in fits.items() if fit > max(fits.values()) - _CLEAR_EVIDENCE]
    if len(likely) != 1:
        table.refuse(
            f"cannot tell the pitch from x of {x.min():g} to {x.max():g} and y of {y.min():g} to "
            f"{y.max():g}. Give its size with --pitch, such as 105x68 for metres or 100x100 for percent"
            + (", and --origin centre if (0, 0) is the centre spot" if min(x.min(), y.min()) < 0 else "")
        )
    return likely[0]


def _attacks_left(
    table: Table, along: np.ndarray, placed: np.ndarray, spells: np.ndarray, direction: str | None
) -> np.ndarray:
    if direction == "both":
        # Each spell goes the way most of its shots do, so that one from a team's own half stays there.
        lean = np.where(placed, along - 0.5, 0)
        return np.bincount(spells, np.sign(lean) + lean / 100)[spells] < 0
    reach = 1 - along[placed] if direction == "left" else along[placed]
    if direction is None and ((reach < 0.35).mean() > 0.005 or (reach < 0.5).mean() > 0.25):
        table.refuse(
            "cannot tell which way the teams attack, as shots lie at low x. Use --direction both if they "
            "shoot at opposite ends, left if every shot is towards x = 0, or right if towards the highest x"
        )
    return np.full(len(along), direction == "left")
