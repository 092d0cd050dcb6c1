"""One match as a reader hands it over."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from xgstream.events import MAX_TEXT, Clock, End, Event, Match


class Record(Struct, frozen=True):
    """A match's header, and a way to get the rest.

    `events()` returns all that follows the header, in playing order, with `End` last if the match
    is finished. It is a function so that many matches can be listed and sorted without holding them.
    """

    match: Match
    events: Callable[[], list[Event]]


class Result(NamedTuple):
    """A match of which only the result is known."""

    match: Match
    end: End  # a fixture's has no score
    clocks: tuple[Clock, ...] = ()  # if it went to extra time

    def record(self) -> Record:
        match, end, clocks = self
        if clocks and match.leg and not (match.first_leg or clocks[0].score):
            clocks = ()  # a first leg has none, and nothing says from what score a second went on
        return Record(
            match, partial(list, (*clocks, end) if end.score or end.abandoned or end.awarded else ())
        )


def made_up_id(when: str, home: str, away: str) -> str:
    """Return an id for a match whose source gives none."""
    return "-".join(_words(when) + _words(home[:70]) + _words(away[:70]))[: MAX_TEXT - 10]


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(map(str.lower, re.findall(r"\w+", text)))


def unpriced(record: Record) -> Record:
    """Return the match without the odds that would be evidence, even those that a later header brings."""
    return Record(
        _without_odds(record.match),
        lambda: [_without_odds(it) if type(it) is Match else it for it in record.events()],
    )


def _without_odds(header: Match) -> Match:
    return replace(header, odds=None) if header.odds else header
