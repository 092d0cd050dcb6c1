"""The fitted constants of the shot model."""

from msgspec import Struct


class ShotSettings(Struct, frozen=True):
    prior_sds: dict[str, float]  # by block of columns
    drift: float  # the sd added to each coefficient every 64 matches, as a share of its prior sd
