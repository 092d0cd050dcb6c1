"""The stored model. It keeps the settings it was made with, and names the columns of its shot posterior."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from xgstream.learning.learned import Learned
from xgstream.learning.ledger import UNDESCRIBED, Ledger
from xgstream.shots import stored as stored_shots
from xgstream.storage import files, play_settings
from xgstream.storage.settings import DATA, Settings
from xgstream.teams.migration import migrate_ratings, migrate_team_settings
from xgstream.teams.ratings import SavedRatings, TeamRatings

_VERSION_1_SETTINGS = DATA / "version-1-settings.json"


class SavedModel(Struct):
    settings: Settings
    shots: stored_shots.StoredShots
    ratings: SavedRatings
    ledger: Ledger
    shots_date: str | None


def store(learned: Learned) -> SavedModel:
    shots, ratings = stored_shots.store(learned.shots), learned.ratings.saved()
    return SavedModel(learned.settings, shots, ratings, learned.ledger.in_order(), learned.shots_date)


def restore(saved: SavedModel) -> Learned:
    settings = saved.settings
    shots = stored_shots.restore(saved.shots, settings.shots)
    return Learned(
        settings, shots, TeamRatings.restore(saved.ratings, settings), saved.ledger, saved.shots_date
    )


def from_version_1(
    model: dict[str, Any], entries: Sequence[dict[str, Any]] = (), ends: int = 0
) -> dict[str, Any]:
    """Return the fields of SavedModel. A checkpoint also has the `entries` of its correctable matches."""
    settings = msgspec.json.decode(_VERSION_1_SETTINGS.read_bytes())
    keys = [*model["matches"], *(entry["rank"][2] for entry in entries)]
    return {
        "settings": settings
        | migrate_team_settings(settings)
        | {"play": play_settings.from_version_1(settings["play"])},
        "shots": stored_shots.from_version_1(model),
        "ratings": migrate_ratings(model, entries, ends),
        "ledger": Ledger(dict.fromkeys(keys, UNDESCRIBED), has_version_1=True),
        "shots_date": model["last_date"],
    }


MODEL = files.Format("model", SavedModel, (from_version_1,))
