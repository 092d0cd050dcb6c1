"""What a match's corrections did, so that a page can say who, what and when."""

from collections import deque
from collections.abc import AsyncIterable, Sequence
from typing import NamedTuple

from msgspec import Struct, json

from xgstream.events import Play, Tally
from xgstream.match.log import MatchLog
from xgstream.server.store import is_correction

_MOST_CORRECTIONS = 100


class Correction(NamedTuple):
    """A corrected update as it was sent, and the one sent before it."""

    before: bytes
    update: bytes


class PlayChange(Struct):
    was: Play | None  # null if it was restored
    now: Play | None  # null if it was retracted
    plays_before: int  # how many of the plays that stand had arrived by then


class Amendment(Struct):
    """A correction to a play or to the score, at the moment that the match had reached."""

    period: int
    minute: float
    before: Tally
    after: Tally
    play: PlayChange | None  # known for the latest 20


class _Side(Struct):
    goals: int


class _Sent(Struct):
    """The part of an update that is needed here, which every release has sent."""

    type: str
    period: int
    minute: float
    home: _Side
    away: _Side


async def latest_corrections(sent: AsyncIterable[bytes]) -> Sequence[Correction]:
    """Pick the latest corrections from a match's updates."""
    corrections, before = deque[Correction](maxlen=_MOST_CORRECTIONS), None
    async for update in sent:
        if is_correction(update):
            corrections.append(Correction(before or update, update))
        before = update
    return corrections


def play_changes(log: MatchLog) -> list[PlayChange]:
    arrivals = [slot.arrival or 0 for slot in log.slots.values() if slot.play]
    return [PlayChange(it.was, it.now, sum(at <= it.arrivals for at in arrivals)) for it in log.revisions]


def amendments(corrections: Sequence[Correction], changes: Sequence[PlayChange]) -> list[Amendment]:
    """Pair corrections with the plays that they changed, from the latest back, as both lists are cut."""
    found, unpaired = [], list(changes)
    for correction in reversed(corrections):
        old, new = (json.decode(update, type=_Sent) for update in correction)
        play = unpaired.pop() if unpaired and new.type not in ("match", "end") else None
        before, after = (Tally(it.home.goals, it.away.goals) for it in (old, new))
        if play or before != after:
            period, minute = max((it.period, it.minute) for it in (old, new))
            found.append(Amendment(period, minute, before, after, play))
    return found[::-1]
