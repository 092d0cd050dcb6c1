"""ESPN's past matches. A season is listed a day at a time, since ESPN refuses a range of dates."""

import re
from datetime import date, timedelta
from typing import Any

from msgspec import Struct, field

from xgstream.downloads.cache import Cache, Download, fetch_each
from xgstream.downloads.seasons import first_year, has_settled, today
from xgstream.errors import InputError
from xgstream.web.budget import Rate

RATE = Rate(3)
EXAMPLES = "espn:736803 or espn:eng.1/2025"
_HOST, _SOCCER = "https://site.api.espn.com", "/apis/site/v2/sports/soccer"


class _State(Struct):
    completed: bool = False


class _Status(Struct):
    type: _State = field(default_factory=_State)


class _Game(Struct):
    date: str = "9999"
    status: _Status = field(default_factory=_Status)


class _Header(Struct):
    competitions: list[_Game]


class _Summary(Struct):
    header: _Header


class _Season(Struct, rename="camel"):
    year: int | None = None
    start_date: str | None = None
    end_date: str | None = None


class _Event(_Game, kw_only=True):
    id: int
    season: _Season = field(default_factory=_Season)


class _League(Struct, rename="camel"):
    season: _Season = field(default_factory=_Season)
    calendar: list[Any] = []
    calendar_is_whitelist: bool = True


class _Scoreboard(Struct):
    leagues: list[_League]
    events: list[_Event]


def match(cache: Cache, id: str, league: str = "all") -> list[Download]:
    def is_final(summary: Download) -> bool:
        games = summary.json(_Summary).header.competitions
        return any(game.status.type.completed and has_settled(game.date) for game in games)

    download = cache.fetch(_HOST, f"{_SOCCER}/{league}/summary?event={id}", is_final)
    return [download._replace(name=f"espn:{id}")]


def season(cache: Cache, league: str, season: str) -> list[Download]:
    league, year = league.lower(), first_year(season)
    if not re.fullmatch(r"\w+(\.\w+)+", league, re.ASCII):
        raise InputError(
            f"{league!r} is not one of ESPN's codes for leagues, such as eng.1 or uefa.champions"
        )
    days = [day for day in _match_days(cache, league, year) if day <= today()]
    boards = fetch_each(days, lambda day: _scoreboard(cache, league, day), "Listing matches")
    events = (event for board in boards for event in board.events if event.season.year in (year, None))
    ids = list(dict.fromkeys(str(event.id) for event in events if event.status.type.completed))
    if not ids:
        raise InputError("no match of that season has finished")
    return list(fetch_each(ids, lambda id: match(cache, id, league)[0], "Fetching matches"))


def _scoreboard(cache: Cache, league: str, day: date) -> _Scoreboard:
    def is_final(board: Download) -> bool:
        return bool(board.json(_Scoreboard)) and has_settled(day.isoformat())

    return cache.fetch(_HOST, f"{_SOCCER}/{league}/scoreboard?dates={day:%Y%m%d}", is_final).json(_Scoreboard)


def _match_days(cache: Cache, league: str, year: int) -> list[date]:
    """Return the days of a season's calendar, which comes with the scoreboard of any day in it."""
    for month in (10, 7):
        # Never final, as a season's calendar changes when matches are moved.
        path = f"{_SOCCER}/{league}/scoreboard?dates={year}{month:02}01"
        for found in cache.fetch(_HOST, path, edition="calendar").json(_Scoreboard).leagues:
            if found.season.year == year:
                try:
                    return sorted(_calendar_days(found))
                except (LookupError, TypeError, ValueError, AttributeError):
                    raise InputError("its calendar is not in the layout that was expected") from None
    raise InputError(f"ESPN lists no season that starts in {year}")


def _calendar_days(league: _League) -> set[date]:
    """A league's calendar lists its days, and a cup's gives each round's first and last."""
    if not (league.calendar and league.calendar_is_whitelist):
        return _between(league.season.start_date, league.season.end_date)
    if isinstance(league.calendar[0], str):
        return {date.fromisoformat(day[:10]) for day in league.calendar}
    rounds = [each for stage in league.calendar for each in stage.get("entries") or [stage]]
    return {day for each in rounds for day in _between(each["startDate"], each["endDate"])}


def _between(start: Any, end: Any) -> set[date]:
    first, last = date.fromisoformat(start[:10]), date.fromisoformat(end[:10])
    return {first + timedelta(days) for days in range((min(last, today()) - first).days + 1)}
