"""StatsBomb Open Data. A match's events do not give its date, so the list of its season comes with them."""

from contextlib import suppress
from functools import partial

from msgspec import Struct

from xgstream.downloads.cache import Cache, Download, fetch_each
from xgstream.downloads.seasons import first_year, league_named
from xgstream.errors import InputError, notify
from xgstream.web.budget import Rate
from xgstream.web.failures import FetchError

RATE = Rate(5)
EXAMPLES = "statsbomb:8658 or statsbomb:premier-league/2015"
_HOST, _DATA = "https://raw.githubusercontent.com", "/statsbomb/open-data/master/data"


class _Season(Struct):
    competition_id: int
    season_id: int
    competition_name: str
    season_name: str
    match_updated: str | None = None


class _Listed(Struct):
    match_id: int


class _Event(Struct):
    period: int


class _Squad(Struct):
    team_id: int


def match(cache: Cache, id: str) -> list[Download]:
    files = _match_files(cache, int(id))
    with suppress(FetchError):
        for listing in fetch_each(_seasons(cache), partial(_listing_if_any, cache), "Finding its season"):
            if listing and int(id) in _ids(listing):
                return [listing, *files]
    notify(f"statsbomb:{id} was not found in the list of any season, so it has no date")
    return files


def season(cache: Cache, league: str, season: str) -> list[Download]:
    """The league and the season may each be a name or StatsBomb's number."""
    seasons = _seasons(cache)
    names = {it.competition_name: it.competition_id for it in seasons}
    competition = int(league) if league in map(str, names.values()) else league_named(league, names)
    offered = [it for it in seasons if it.competition_id == competition]
    chosen = [it for it in offered if str(it.season_id) == season]
    chosen = chosen or [it for it in offered if it.season_name.startswith(str(first_year(season)))]
    if not chosen:
        raise InputError(f"its open seasons are {', '.join(sorted(it.season_name for it in offered))}")
    listing = _listing(cache, chosen[0])
    matches = fetch_each(_ids(listing), lambda id: _match_files(cache, id), "Fetching matches")
    return [listing, *(file for files in matches for file in files)]


def _seasons(cache: Cache) -> list[_Season]:
    return list(cache.fetch(_HOST, f"{_DATA}/competitions.json").json(list[_Season]))


def _listing(cache: Cache, season: _Season) -> Download:
    path = f"{_DATA}/matches/{season.competition_id}/{season.season_id}.json"
    return cache.fetch(_HOST, path, lambda listing: bool(_ids(listing)), edition=season.match_updated or "")


def _listing_if_any(cache: Cache, season: _Season) -> Download | None:
    """A mirror may hold only some of the seasons."""
    try:
        return _listing(cache, season)
    except FetchError as error:
        if error.status != 404:
            raise
        return None


def _ids(listing: Download) -> list[int]:
    return [listed.match_id for listed in listing.json(list[_Listed])]


def _match_files(cache: Cache, id: int) -> list[Download]:
    files = [cache.fetch(_HOST, f"{_DATA}/events/{id}.json", lambda it: bool(it.json(list[_Event])))]
    with suppress(InputError):  # the line-ups give only the players' usual names
        files.append(cache.fetch(_HOST, f"{_DATA}/lineups/{id}.json", lambda it: bool(it.json(list[_Squad]))))
    return files
