"""Team names across sources."""

import difflib
from collections.abc import Iterable


def team_key(name: str) -> str:
    """Return the spelling-free key by which the model knows a team."""
    return " ".join(name.casefold().split())


def suggestions(name: str, known: Iterable[str]) -> list[str]:
    """Return the known names that `name` may have meant, best first."""
    return difflib.get_close_matches(name, list(known))
