"""One match as a reader hands it over."""

from collections.abc import Callable
from dataclasses import dataclass

from xgstream.events import Event, Match


@dataclass(frozen=True, slots=True)
class Record:
    """A match's header, and a way to get the rest.

    `events()` returns all that follows the header, in playing order, with `End` last if the match
    is finished. It is a function so that many matches can be listed and sorted without holding them.
    """

    match: Match
    events: Callable[[], list[Event]]
