"""The fitted constants of a match in play."""

from typing import Any

from xgstream.storage.packing import Numbers
from xgstream.storage.team_settings import Threat


class PlaySettings(Numbers, frozen=True):
    threat: Threat
    tempo: tuple[float, ...]  # the log scoring rate in each stretch of the match
    early_effects: tuple[float, ...]  # log rate at leads of -2 or worse, -1, 0, 1, 2 or better
    late_effects: tuple[float, ...]
    short_handed: float  # log rate for each player down
    extra_player: float
    elasticity: float  # of threat in play: it differs less between the sides than their goals do
    stamina: float  # the share by which the gap between the sides has grown at full time
    day_sd: float  # form on the day
    day_correlation: float
    market_sd: float  # what is left unknown of a rate set by the match's own odds


def from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that a version-1 file was made with, in today's shape."""
    return stored
