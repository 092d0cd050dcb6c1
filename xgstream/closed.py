"""What is remembered of closed matches: enough to tell a repeat from a correction that comes too late."""

from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from itertools import islice

from msgspec import msgpack

from xgstream.events import plain
from xgstream.match.log import MatchLog

_IDS_KEPT, _LOGS_KEPT = 20_000, 1000


class ClosedMatches:
    def __init__(self, known: Mapping[str, tuple[int, bytes]] | None = None) -> None:
        """`known` gives each id's match key and packed log, oldest first. The log is empty once forgotten."""
        self._known: MutableMapping[str, tuple[int, bytes | MatchLog]] = dict(known or {})

    def add(self, key: int, log: MatchLog) -> None:
        self._known[log.header.match] = key, log

    def key(self, id: str) -> int | None:
        return self._known[id][0] if id in self._known else None

    def log(self, id: str) -> MatchLog | None:
        log = self._known[id][1]
        if isinstance(log, MatchLog):
            return log.copy()
        return msgpack.decode(log, type=MatchLog, strict=False) if log else None

    def packed(self) -> dict[str, tuple[int, bytes]]:
        """Return what the constructor takes. A log is packed only once, and only if it is ever saved."""
        packed = {
            id: (key, log if type(log) is bytes else msgpack.encode(log, enc_hook=plain))
            for id, (key, log) in self._known.items()
        }
        self._known.update(packed)
        return packed

    def trim(self) -> None:
        """Forget the oldest logs and ids, which keeps memory flat."""
        known = self._known
        for id in list(islice(known, max(len(known) - _IDS_KEPT, 0))):
            del known[id]
        for id in [id for id, (_, log) in islice(known.items(), max(len(known) - _LOGS_KEPT, 0)) if log]:
            known[id] = known[id][0], b""

    @contextmanager
    def transaction(self) -> Iterator[None]:
        added: dict[str, tuple[int, bytes | MatchLog]] = {}
        known = self._known
        self._known = ChainMap(added, known)
        try:
            yield
        finally:
            self._known = known
        known.update(added)
