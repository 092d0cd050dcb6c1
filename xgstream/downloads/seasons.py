"""How users name leagues and seasons, and when a match's data stops changing."""

import difflib
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import TypeVar

from xgstream.errors import InputError

_CORRECTED_FOR = timedelta(days=3)  # providers still edit a match for a while after it ends

Code = TypeVar("Code")


def today() -> date:
    return datetime.now(UTC).date()


def has_settled(day: str) -> bool:
    """Whether the matches of a day, given as an ISO date or time, are past their last correction."""
    return day[:10] < (today() - _CORRECTED_FOR).isoformat()


def first_year(season: str) -> int:
    """Return the year in which a season starts, from 2025, 2025-26, 2025/26 or 2025/2026."""
    found = re.fullmatch(r"((?:19|20)\d\d)(?:[-/](\d\d|\d{4}))?", season, re.ASCII)
    if not found or (found[2] and not str(int(found[1]) + 1).endswith(found[2])):
        raise InputError(f"{season!r} is not a season, such as 2025 or 2025-26")
    return int(found[1])


def league_named(name: str, leagues: Mapping[str, Code]) -> Code:
    """Return the code of a league, whatever the case and spacing of its name."""
    by_letters = {_letters(known): known for known in leagues}
    if _letters(name) in by_letters:
        return leagues[by_letters[_letters(name)]]
    close = difflib.get_close_matches(_letters(name), by_letters, n=1)
    advice = f"did you mean {by_letters[close[0]]}?" if close else f"there are {', '.join(sorted(leagues))}"
    raise InputError(f"no league is called {name!r}; {advice}")


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
