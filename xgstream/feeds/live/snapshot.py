"""A match as one reply has it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from xgstream.events import Clock, End, Event, LiveOdds, Match, Play
from xgstream.feeds.jsonl import encode
from xgstream.feeds.moments import KICK_OFF, When
from xgstream.match.identity import announces_another
from xgstream.match.log import MatchLog


def moment(event: Play | Clock | LiveOdds) -> When:
    return event.period, event.minute


def latest(events: Iterable[Play | Clock]) -> When:
    return max(map(moment, events), default=KICK_OFF)


class Damage(Enum):
    """How a reply is visibly incomplete, so that what it lacks is not retracted."""

    NONE = 0
    EMPTY_PART = 1
    LOST_LINES = 2


@dataclass(frozen=True)
class Snapshot:
    """One match in one reply, with any corrections within that reply applied."""

    header: Match
    plays: list[Play]
    clocks: list[Clock]
    prices: list[LiveOdds]
    end: End | None
    retracted: dict[str, int]  # ids that the reply itself retracts, with their versions
    fingerprint: int
    running: When | None = None  # a clock that was worked out from the time of the request

    @classmethod
    def of(cls, events: Sequence[Event]) -> "Snapshot":
        """The events start with the match's header."""
        assert isinstance(events[0], Match)
        log = MatchLog.of(events[0], events[1:])
        timed = log.timed()
        return cls(
            log.header,
            [it for it in timed if isinstance(it, Play)],
            [it for it in timed if isinstance(it, Clock)],
            [it for it in timed if isinstance(it, LiveOdds)],
            log.end,
            {id: slot.version or 0 for id, slot in log.slots.items() if slot.play is None},
            hash(b"".join(map(encode, events))),
        )

    @property
    def has_begun(self) -> bool:
        return bool(self.plays or self.clocks or self.end)

    @property
    def is_over(self) -> bool:
        """Whether there is nothing more to wait for, but corrections."""
        return bool(self.end or self.header.postponed)


def snapshots_of(events: Sequence[Event]) -> Iterator[Snapshot]:
    """Yield the matches that have had one id, in turn. The events start with a header."""
    start, header, end = 0, None, None
    for place, event in enumerate(events):
        if isinstance(event, End):
            end = event
        elif isinstance(event, Match):
            if header and announces_another(header, event, end):
                yield Snapshot.of(events[start:place])
                start, end = place, None
            header = event
    yield Snapshot.of(events[start:])
