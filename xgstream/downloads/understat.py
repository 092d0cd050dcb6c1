"""Understat's past matches, from the addresses that its own pages ask."""

import msgspec
from msgspec import Struct

from xgstream.downloads.cache import Cache, Download, fetch_each
from xgstream.downloads.seasons import first_year, has_settled, league_named
from xgstream.errors import InputError
from xgstream.web.budget import Rate

RATE = Rate(2)
EXAMPLES = "understat:2771 or understat:EPL/2025"
_HOST, _HEADERS = "https://understat.com", {"X-Requested-With": "XMLHttpRequest"}
_LEAGUES = {name: name for name in ("EPL", "La_liga", "Bundesliga", "Serie_A", "Ligue_1", "RFPL")}
_LEAGUES["Premier_League"] = "EPL"


class _Shot(Struct):
    date: str


class _Shots(Struct):
    h: list[_Shot]
    a: list[_Shot]


class _Match(Struct):
    shots: _Shots


class _Team(Struct):
    title: str


class _Fixture(Struct, rename={"is_result": "isResult"}):
    id: int
    is_result: bool
    datetime: str
    h: _Team
    a: _Team
    goals: dict[str, int | None]


class _League(Struct):
    dates: list[_Fixture]


def match(cache: Cache, id: str) -> list[Download]:
    def is_final(download: Download) -> bool:
        shots = download.json(_Match).shots
        return any(has_settled(shot.date) for shot in shots.h + shots.a)

    return [cache.fetch(_HOST, f"/getMatchData/{id}", is_final, headers=_HEADERS)]


def season(cache: Cache, league: str, season: str) -> list[Download]:
    league, year = league_named(league, _LEAGUES), first_year(season)
    listing = cache.fetch(_HOST, f"/getLeagueData/{league}/{year}", headers=_HEADERS)
    played = [fixture for fixture in listing.json(_League).dates if fixture.is_result]
    if not played:
        raise InputError("no match of that season has finished")

    def fetch(fixture: _Fixture) -> list[Download]:
        # Shots do not name their league, so each match gets the summary that Understat's pages once held.
        summary = {"id": fixture.id, "date": fixture.datetime, "season": str(year)}
        summary |= {"league": league.replace("_", " "), "team_h": fixture.h.title, "team_a": fixture.a.title}
        summary |= {"h_goals": fixture.goals.get("h"), "a_goals": fixture.goals.get("a")}
        kept = cache.keep(f"understat:{fixture.id}", msgspec.json.encode(summary))
        return [*match(cache, str(fixture.id)), kept]

    return [download for pair in fetch_each(played, fetch, "Fetching matches") for download in pair]
