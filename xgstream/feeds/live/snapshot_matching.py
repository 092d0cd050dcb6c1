"""Which plays of a new snapshot are those of the last, when ids may not have survived."""

import hashlib
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping

from msgspec.structs import replace

from xgstream.events import MAX_TEXT, Play, RedCard, Shot, is_goal
from xgstream.feeds.jsonl import encode

_NEAR_MINUTES = 1.5
_NEAR_METRES = 6.0


def content(play: Play) -> bytes:
    return encode(replace(play, id=None, version=None))


def pair(known: Mapping[str, Play], plays: Iterable[Play]) -> tuple[dict[str, Play], list[Play]]:
    """Return what each known play has become, by its key, and the plays that are new.

    Content counts before ids, since a feed that numbers its rows shifts every id after a deletion.
    """
    paired: dict[str, Play] = {}
    left = list(plays)
    marks: tuple[Callable[[Play], Hashable], ...] = (
        lambda play: (play.id, content(play)),
        content,
        lambda play: play.id or object(),
    )
    for mark in marks:
        keys = defaultdict(list)
        for key, play in known.items():
            if key not in paired:
                keys[mark(play)].append(key)
        candidates, left = left, []
        for play in candidates:
            if waiting := keys.get(mark(play)):
                paired[waiting.pop(0)] = play
            else:
                left.append(play)

    new = dict(enumerate(left))
    alike = [
        (abs(old.minute - play.minute), key, at)
        for key, old in known.items()
        for at, play in new.items()
        if key not in paired and _are_alike(old, play)
    ]
    for _, key, at in sorted(alike):
        if key not in paired and at in new:
            paired[key] = new.pop(at)
    return paired, list(new.values())


def free_key(play: Play, known: Mapping[str, Play]) -> str:
    """Return an id for a new play to go out under."""
    id = play.id or hashlib.blake2b(content(play), digest_size=6).hexdigest()
    others = (f"{id[: MAX_TEXT - 10]}~{number}" for number in itertools.count(2))
    return next(key for key in itertools.chain([id], others) if key not in known)


def _are_alike(old: Play, new: Play) -> bool:
    if (old.team, old.period) != (new.team, new.period) or abs(old.minute - new.minute) > _NEAR_MINUTES:
        return False
    if (here := position(old)) and (there := position(new)):
        return math.dist(here, there) <= _NEAR_METRES
    return isinstance(old, RedCard) == isinstance(new, RedCard) and is_goal(old) == is_goal(new)


def position(play: Play) -> tuple[float, float] | None:
    return (play.x, play.y) if isinstance(play, Shot) and play.x is not None and play.y is not None else None
