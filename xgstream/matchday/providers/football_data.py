"""football-data.org (v4). A list says all that it knows of a match, so a league's matches share one poll."""

from datetime import date, datetime, timedelta
from urllib.parse import quote

from xgstream.events import Match
from xgstream.feeds import Record
from xgstream.feeds.providers.football_data import read
from xgstream.matchday.day import Day
from xgstream.matchday.providers import Ask, Key, Provider, Results, first_kickoff
from xgstream.web.budget import Rate


def matches(ask: Ask, league: str, day: Day) -> list[Record]:
    dates = day.dates()
    return list(read([ask(_between(league, dates[0], dates[-1]))]))


def next_match(ask: Ask, league: str, day: Day) -> datetime | None:
    return first_kickoff(_season(ask, league), day)


def results(ask: Ask, league: str, after: date, day: Day) -> Results:
    yield day.now.date(), _season(ask, league)


def path(league: str | None, match: Match) -> str:
    if league and match.starts:
        return _between(league, match.starts.date(), match.starts.date())
    return f"/v4/matches/{quote(match.match, safe='')}"


def _between(league: str, first: date, last: date) -> str:
    """`dateTo` is the first day that is left out."""
    return f"/v4/matches?competitions={league}&dateFrom={first}&dateTo={last + timedelta(days=1)}"


def _season(ask: Ask, league: str) -> list[Record]:
    return list(read([ask(f"/v4/competitions/{league}/matches")]))


PROVIDER = Provider(
    "football-data", "football_data", "https://api.football-data.org", Rate(10, 60), 30.0,
    Key("X-Auth-Token", "FOOTBALL_DATA_KEY"), matches, next_match, results, path,
)  # fmt: skip
