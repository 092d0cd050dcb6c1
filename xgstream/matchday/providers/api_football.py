"""API-Football (v3). Its free plan has 100 requests a day, and its replies count them down."""

from datetime import UTC, date, datetime, timedelta
from urllib.parse import quote

from xgstream.events import Match
from xgstream.feeds import Record
from xgstream.feeds.providers.api_football import fixtures, response
from xgstream.feeds.providers.faults import expecting
from xgstream.matchday.day import Day
from xgstream.matchday.providers import Ask, Key, Provider, Results, first_kickoff
from xgstream.web.budget import Rate
from xgstream.web.failures import BlockedError


def matches(ask: Ask, league: str, day: Day) -> list[Record]:
    """A date's list is of every league: one league's needs its season, which the free plan restricts."""
    return [it for when in day.dates() for it in fixtures(ask(f"/fixtures?date={when}"), league)]


def next_match(ask: Ask, league: str, day: Day) -> datetime | None:
    try:
        return first_kickoff(fixtures(ask(f"/fixtures?league={league}&next=1")), day)
    except BlockedError:  # the free plan has no `next`, and lists no date beyond tomorrow
        tomorrow = day.now.astimezone(UTC).date() + timedelta(days=1)
        if kickoff := first_kickoff(fixtures(ask(f"/fixtures?date={tomorrow}"), league), day):
            return kickoff
        raise


def results(ask: Ask, league: str, after: date, day: Day) -> Results:
    about = ask(f"/leagues?id={league}&current=true")
    with expecting(about, "API-Football's leagues"):
        season = int(response(about)[0]["seasons"][-1]["year"])
    yield day.now.date(), fixtures(ask(f"/fixtures?league={league}&season={season}"))


def path(league: str | None, match: Match) -> str:
    return f"/fixtures?id={quote(match.match, safe='')}"


PROVIDER = Provider(
    "api-football", "api_football", "https://v3.football.api-sports.io", Rate(10, 60), 30.0,
    Key("x-apisports-key", "API_FOOTBALL_KEY"), matches, next_match, results, path,
)  # fmt: skip
