"""The providers that can list a day's matches. Each is a module that defines a `PROVIDER`."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from importlib import import_module
from typing import NamedTuple

from xgstream.events import Match
from xgstream.feeds import Record
from xgstream.feeds.documents import Document
from xgstream.matchday.day import Day
from xgstream.web.budget import Rate

Ask = Callable[[str], Document]  # fetches a path on the provider's host
Results = Iterator[tuple[date, list[Record]]]  # matches in turn, each lot with the date that it reaches


class Key(NamedTuple):
    header: str
    variable: str  # of the environment


class Provider(NamedTuple):
    """Its functions take a league's code, and raise InputError on a reply that is of no use."""

    name: str
    source: str  # as its matches' headers give it
    host: str
    rate: Rate
    poll_seconds: float
    key: Key | None
    matches: Callable[[Ask, str, Day], Iterable[Record]]  # the day's; any later ones are passed over
    next_match: Callable[[Ask, str, Day], datetime | date | None]
    results: Callable[[Ask, str, date, Day], Results]  # this season's, from after a date
    path: Callable[[str | None, Match], str]  # at which to poll a match, whose league may be unknown


def named(name: str) -> Provider:
    return import_module(f"{__name__}.{name.replace('-', '_')}").PROVIDER


def first_kickoff(records: list[Record], day: Day) -> datetime | None:
    """Return the first kick-off that is still to come."""
    starts = (it.match.starts for it in records if not it.match.postponed)
    return min((start for start in starts if start and start > day.now), default=None)
