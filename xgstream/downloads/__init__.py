"""Public data, fetched by name: politely, within limits, and kept in a cache."""

from xgstream.downloads import espn, statsbomb, understat
from xgstream.downloads.cache import Cache, Download
from xgstream.errors import InputError

__all__ = ["Download", "past_matches"]

_ARCHIVES = {"espn": espn, "statsbomb": statsbomb, "understat": understat}


def past_matches(name: str, base_url: str | None = None) -> list[Download]:
    """Return the files of a match named `PROVIDER:ID`, or of a season named `PROVIDER:LEAGUE/SEASON`.

    `base_url` replaces the provider's scheme and host.
    """
    provider, _, wanted = name.partition(":")
    archive = _ARCHIVES[provider.lower()]
    league, _, season = (part.strip() for part in wanted.partition("/"))
    if not (league and season) and not (league.isascii() and league.isdigit()):
        raise InputError(f"{name}: name a match or a season, such as {archive.EXAMPLES}")
    with Cache(archive.RATE, base_url) as cache:
        try:
            return archive.season(cache, league, season) if season else archive.match(cache, league)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
