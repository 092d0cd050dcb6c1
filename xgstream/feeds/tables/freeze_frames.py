"""StatsBomb's freeze frames, from cells that list the players as JSON or Python writes them."""

from itertools import pairwise

import numpy as np
import polars as pl

from xgstream.events import MAX_FREEZE_FRAME, Bystander
from xgstream.feeds.pitch import STATSBOMB
from xgstream.feeds.tables.deriving import with_points
from xgstream.feeds.tables.table import Coded, Table

_NUMBER = r"(?:np\.float64\()?(-?[0-9]+\.?[0-9]*)\)?"
_PLACE = rf"""['"]location['"]: *(?:array\()?\[ *{_NUMBER}[, ]+{_NUMBER}"""
_TEAMMATE, _POSITION = r"""teammate['"]: *[TtFf]""", r"""position['"]: *\{[^}]*"""


def freeze_frames(plays: Table, x: np.ndarray, y: np.ndarray) -> Coded:
    """Return each row's frame, if its shot, now at (x, y) in metres, is still at StatsBomb's `location`."""
    if "freeze_frame" not in plays or "location" not in plays:
        return plays.parsed("")
    listed, cells = with_points(plays.without("x", "y")), plays.text("freeze_frame").fill_null("")
    listed_x, listed_y = STATSBOMB.to_metres(listed.numbers("x"), listed.numbers("y"))
    parts = [cells.str.extract_all(pattern) for pattern in (_PLACE, _TEAMMATE, _POSITION)]
    counts = np.array([part.list.len() for part in parts])
    usable = (counts == counts[0]).all(axis=0) & (counts[0] > 0) & (counts[0] <= MAX_FREEZE_FRAME)
    usable &= np.hypot(x - listed_x, y - listed_y) < 1
    if not usable.any():
        return plays.parsed("")
    places, teammates, positions = (part.filter(usable).explode() for part in parts)
    xs, ys = STATSBOMB.to_metres(*places.str.extract_groups(_PLACE).struct.unnest().cast(pl.Float64))
    roles = teammates.str.contains("[Tt]$").to_list(), positions.str.contains("Goalkeeper").to_list()
    players = list(map(Bystander, xs.tolist(), ys.tolist(), *roles))
    frames = (tuple(players[start:end]) for start, end in pairwise([0, *counts[0, usable].cumsum()]))
    return Coded(np.fromiter([None, *frames], object), usable * usable.cumsum())
