"""The ratings' part of a version 1 model or checkpoint, in today's form."""

from collections.abc import Sequence
from typing import Any


def migrate_ratings(model: dict[str, Any], entries: Sequence[dict[str, Any]] = (), moment: int = 0) -> Any:
    """Return the stored ratings. A checkpoint has `entries` too: its matches that could still be corrected."""
    return {
        "covariates": model["covariates"],
        "aliases": model["aliases"],
        "pools": model["pools"],
        "earlier_keys": model["matches"],
        "entries": [
            {
                "key": it["rank"][2],
                "started": it["rank"][0],
                "learned": it["ended"],
                "evidence": it["evidence"],
            }
            for it in entries
        ],
        "moment": moment,
    }


def migrate_team_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the sections of the settings that belong to the ratings."""
    return {name: settings[name] for name in ("teams", "priced_teams")}


def migrate_expectation(expectation: dict[str, Any]) -> dict[str, Any]:
    return expectation
