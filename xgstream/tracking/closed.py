"""What is remembered of closed matches: enough to tell a repeat from a correction that comes too late."""

from itertools import islice

from msgspec import msgpack

from xgstream.events import plain
from xgstream.match.log import MatchLog

_IDS_KEPT, _LOGS_KEPT = 20_000, 1000
_Known = tuple[int, bytes]


class ClosedMatches:
    def __init__(self, known: dict[str, _Known] | None = None) -> None:
        """`known` gives each id's match key and packed log, oldest first. The log is empty once forgotten."""
        self.known = known or {}
        self.keeps_logs = True
        self._replaced: dict[str, _Known | None] | None = None

    def add(self, key: int, log: MatchLog) -> None:
        id = log.header.match
        if self._replaced is not None:
            self._replaced.setdefault(id, self.known.get(id))
        self.known[id] = key, msgpack.encode(log, enc_hook=plain) if self.keeps_logs else b""

    def key(self, id: str) -> int | None:
        return self.known[id][0] if id in self.known else None

    def log(self, id: str) -> MatchLog | None:
        log = self.known[id][1]
        return msgpack.decode(log, type=MatchLog, strict=False) if log else None

    def trim(self) -> None:
        """Forget the oldest logs and ids, which keeps memory flat."""
        known = self.known
        for id in list(islice(known, max(len(known) - _IDS_KEPT, 0))):
            del known[id]
        for id in [id for id, (_, log) in islice(known.items(), max(len(known) - _LOGS_KEPT, 0)) if log]:
            known[id] = known[id][0], b""

    def begin(self) -> None:
        """Start to note what each addition replaces, until `end`."""
        self._replaced = {}

    def end(self, keep: bool) -> None:
        for id, old in () if keep else (self._replaced or {}).items():
            if old:
                self.known[id] = old
            else:
                del self.known[id]
        self._replaced = None
