"""What the names of a competition and a round say about a match."""

import re

_KNOCKOUT = re.compile(r"final|round[ _]of[ _]\d+|last \d+|1/\d+|play-?offs?|3rd[ _]place|knockout", re.I)
_TOURNAMENT = re.compile(
    r"world cup|\beuro\b|european championship|copa am[eé]rica|cup of nations|asian cup|gold cup|olympic",
    re.I,
)


def is_knockout(stage: str | None) -> bool:
    return bool(stage and _KNOCKOUT.search(stage))


def is_neutral(competition: str | None, stage: str | None, at_home: bool = False) -> bool:
    """Whether the match is at a tournament's finals. `at_home` says that the home side is the host."""
    name = f"{competition} {stage}"
    return bool(_TOURNAMENT.search(name)) and "qual" not in name.lower() and not at_home
