"""The fitted constants of every model. `python -m xgstream.refit` writes them."""

import functools
from pathlib import Path

import msgspec
from msgspec import Struct

from xgstream.storage.play_settings import PlaySettings
from xgstream.storage.shot_settings import ShotSettings
from xgstream.storage.team_settings import TeamSettings

DATA = Path(__file__).parents[1] / "data"
_SECTIONS = {"shots": "shots", "teams": "teams", "priced_teams": "teams", "play": "play"}


class Settings(Struct, frozen=True):
    shots: ShotSettings
    teams: TeamSettings
    priced_teams: TeamSettings  # for a competition whose matches come with odds
    play: PlaySettings


@functools.cache
def fitted_settings() -> Settings:
    parts = (msgspec.json.decode(path.read_bytes()) for path in DATA.glob("settings-*.json"))
    return msgspec.convert({name: it for part in parts for name, it in part.items()}, Settings)


def write_fitted(settings: Settings) -> None:
    for part in set(_SECTIONS.values()):
        fields = {name: getattr(settings, name) for name, it in _SECTIONS.items() if it == part}
        (DATA / f"settings-{part}.json").write_bytes(msgspec.json.format(msgspec.json.encode(fields)) + b"\n")
