"""Which of two events about one thing stands, in whatever order they arrive."""

from xgstream.events import Event, Retract

_LEAST_STAMP = 10**15  # the year 2001


def is_stamp(version: int | None) -> bool:
    """Return whether a version is a time in microseconds, as polling and forwarding give to events."""
    return version is not None and version >= _LEAST_STAMP


def supersedes(
    event: Event, known: int | None, retracted: bool = False, arrived: bool = True
) -> tuple[bool, int | None]:
    """Return whether an event takes the place of what stood, and the highest version from then on.

    `known` is the highest version so far, `retracted` says that a retraction stands, and `arrived` is
    false if that retraction is all that has come.
    """
    new = event.version
    if type(event) is Retract:
        wins = new is None or known is None or new >= known
    elif retracted:
        if known is None and not arrived:  # the retraction came first, and was aimed at this very play
            known = new
        wins = new is not None and new > (known or 0)
    else:
        wins = new is None or known is None or new > known
    return wins, new if wins and new is not None else known
