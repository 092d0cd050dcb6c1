"""What is remembered of closed matches: enough to tell a repeat from a correction that comes too late."""

from collections import ChainMap
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager

from msgspec import msgpack

from xgstream.events import plain
from xgstream.match.log import MatchLog

_IDS_KEPT, _LOGS_KEPT = 20_000, 1000


class ClosedMatches:
    def __init__(self, known: dict[str, tuple[int, bytes]] | None = None) -> None:
        """`known` gives each id's match key and packed log, oldest first. The log is empty once forgotten."""
        self.known: MutableMapping[str, tuple[int, bytes]] = known or {}

    def add(self, key: int, log: MatchLog) -> None:
        self.known[log.header.match] = key, msgpack.encode(log, enc_hook=plain)

    def key(self, id: str) -> int | None:
        return self.known[id][0] if id in self.known else None

    def log(self, id: str) -> MatchLog | None:
        packed = self.known[id][1]
        return msgpack.decode(packed, type=MatchLog, strict=False) if packed else None

    def trim(self) -> None:
        """Forget the oldest logs and ids, which keeps memory flat."""
        entries = list(self.known.items())[-_IDS_KEPT:]
        forgotten = {id: (key, b"") for id, (key, _) in entries[:-_LOGS_KEPT]}
        self.known = forgotten | dict(entries[-_LOGS_KEPT:])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        added: dict[str, tuple[int, bytes]] = {}
        known = self.known
        self.known = ChainMap(added, known)
        try:
            yield
        finally:
            self.known = known
        known.update(added)
