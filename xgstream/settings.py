"""The fitted constants of every model. `python -m xgstream.refit` writes them to data/settings.json."""

import functools
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

DATA = Path(__file__).with_name("data")


class _Numbers(Struct, frozen=True, dict=True):
    @functools.cached_property
    def packed(self) -> Any:
        """The same fields as the one record of an array, which is how a kernel takes them."""
        fields = {
            name: it.packed[0] if isinstance(it, _Numbers) else np.array(it, float)
            for name, it in asdict(self).items()
        }
        layout = [(name, value.dtype, value.shape) for name, value in fields.items()]
        return np.array([tuple(fields.values())], np.dtype(layout, align=True))


class ShotSettings(Struct, frozen=True):
    prior_sds: dict[str, float]  # by block of columns
    drift: float  # the sd added to each coefficient every 64 matches, as a share of its prior sd


class Threat(_Numbers, frozen=True):
    """Weights that blend a side's chances into one steadier stand-in for its goals."""

    shots: float
    xg: float
    root_xg: float
    set_piece_xg: float
    penalty_xg: float
    overlap_xg: float  # the xG that rebounds count twice
    breakthrough_xg: float  # after a through ball or a take-on
    goals: float
    lead: float  # the log of the threat that a side makes while ahead, and minus that while behind
    dispersion: float  # variance over mean
    noise_sd: float  # of a side's log threat on the day, with no bearing on its strength
    noise_correlation: float


class TeamSettings(_Numbers, frozen=True):
    """Log goal rates throughout. Drifts are sds over one year."""

    threat: Threat
    start_sd: float
    correlation: float  # of attack and defence
    drift: float
    break_sd: float  # the jump over a summer
    promoted_mean: float
    promoted_sd: float
    form_sd: float
    form_days: float
    finishing_sd: float
    finishing_dispersion: float
    stakes: float  # the edge of a side with everything to play for over one with nothing
    stretch: float  # from differences in threat to differences in goals
    home_stretch: float
    home_drift: float
    home_break_sd: float  # the jump over a break, when rules and crowds change
    base_drift: float
    market_difference_sd: float  # the error of closing odds
    market_total_sd: float


class PlaySettings(_Numbers, frozen=True):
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


class Settings(Struct, frozen=True):
    shots: ShotSettings
    teams: TeamSettings
    priced_teams: TeamSettings  # for a competition whose matches come with odds
    play: PlaySettings


@functools.cache
def fitted_settings() -> Settings:
    return msgspec.json.decode((DATA / "settings.json").read_bytes(), type=Settings)
