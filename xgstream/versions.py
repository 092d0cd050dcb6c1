"""Which of two events about one thing stands, in whatever order they arrive."""

from xgstream.events import Event, Retract


def supersedes(
    event: Event, known: int | None, retracted: bool = False, arrived: bool = True
) -> tuple[bool, int | None]:
    """Return whether an event takes the place of what stood, and the highest version from then on.

    `known` is the highest so far. A thing that was `retracted` may not have `arrived` before now.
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
