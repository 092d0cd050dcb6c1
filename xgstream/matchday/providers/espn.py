"""ESPN's public API, which needs no key: a scoreboard for each league and date, and a summary a match."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from urllib.parse import quote

from xgstream.errors import InputError
from xgstream.events import End, Match
from xgstream.feeds import Record
from xgstream.feeds.documents import Document
from xgstream.feeds.providers.espn import scoreboard
from xgstream.feeds.providers.faults import expecting
from xgstream.matchday.day import Day
from xgstream.matchday.providers import Ask, Provider, Results, first_kickoff
from xgstream.web.budget import Rate

SOCCER = "/apis/site/v2/sports/soccer"
ZONE = timezone(timedelta(hours=-4))  # its dates are New York's; this is their summer time


def matches(ask: Ask, league: str, day: Day) -> Iterator[Record]:
    """With no date, the scoreboard is of the nearest match day. The dated ones make up any gap."""
    for record in scoreboard(_board(ask, league)):
        if _is_unfinished(record) or (record.match.starts or day.now) >= day.start:
            yield record
    for when in day.dates(ZONE):
        with suppress(InputError):
            yield from scoreboard(_board(ask, league, when))


def next_match(ask: Ask, league: str, day: Day) -> datetime | date | None:
    board = _board(ask, league)
    if kickoff := first_kickoff(scoreboard(board), day):
        return kickoff
    when = min((it for it in _calendar(board) if it > day.now.date()), default=None)
    with suppress(InputError):
        return when and (first_kickoff(scoreboard(_board(ask, league, when)), day) or when)
    return when


def results(ask: Ask, league: str, after: date, day: Day) -> Results:
    for when in _calendar(_board(ask, league)):
        if after < when < day.dates(ZONE)[0]:
            yield when, scoreboard(_board(ask, league, when))


def path(league: str | None, match: Match) -> str:
    return f"{SOCCER}/{league or 'all'}/summary?event={quote(match.match, safe='')}"


def _board(ask: Ask, league: str, when: date | None = None) -> Document:
    return ask(f"{SOCCER}/{league}/scoreboard" + (f"?dates={when:%Y%m%d}" if when else ""))


def _calendar(board: Document) -> list[date]:
    """Return a league's match days. A cup lists its rounds instead, which gives none."""
    with expecting(board, "an ESPN scoreboard"):
        league = (board.json(dict).get("leagues") or [{}])[0]
        days = league.get("calendar") or [] if league.get("calendarIsWhitelist", True) else []
        return sorted(date.fromisoformat(it[:10]) for it in days if isinstance(it, str))


def _is_unfinished(record: Record) -> bool:
    return not (record.match.postponed or any(isinstance(it, End) for it in record.events()))


PROVIDER = Provider(
    "espn", "espn", "https://site.api.espn.com", Rate(10), 10.0, None, matches, next_match, results, path
)
