"""The fitted constants of every model. `python -m xgstream.refit` writes them."""

import functools
from pathlib import Path

import msgspec
from msgspec import Struct

from xgstream.storage.play_settings import PlaySettings
from xgstream.storage.shot_settings import ShotSettings
from xgstream.storage.team_settings import TeamSettings

DATA = Path(__file__).parents[1] / "data"
_FITTED = DATA / "settings.json"


class Settings(Struct, frozen=True):
    shots: ShotSettings
    teams: TeamSettings
    priced_teams: TeamSettings  # for a competition whose matches come with odds
    play: PlaySettings


@functools.cache
def fitted_settings() -> Settings:
    return msgspec.json.decode(_FITTED.read_bytes(), type=Settings)


def write_fitted(settings: Settings) -> None:
    _FITTED.write_bytes(msgspec.json.format(msgspec.json.encode(settings)) + b"\n")
