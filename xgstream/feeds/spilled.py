"""A dictionary that moves to a temporary file as it grows, so that memory does not follow the input."""

import weakref
from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar, cast

from msgspec import msgpack

Value = TypeVar("Value")

MOST_IN_MEMORY = 1 << 14
_MARKS = 1 << 20


class Spilled(Generic[Value]):
    """A value that is changed must be put again. `rank` orders the values, and must tell them all apart."""

    def __init__(
        self,
        pack: Callable[[Value], bytes] = msgpack.encode,
        unpack: Callable[[bytes], Value] = msgpack.decode,
        rank: Callable[[Any, Value], str | int] = lambda key, _: key,
    ) -> None:
        self._pack, self._unpack, self._rank = pack, unpack, rank
        self.spare_room = 0  # for more values than usual, before any goes to the file
        self._recent: dict[str | int, Value] = {}
        self._database: Any = None
        self._marks = bytearray()  # set at the hash of each key in the file, which spares most vain searches

    def get(self, key: str | int) -> Value | None:
        if key in self._recent or not (self._database and self._marks[hash(key) % _MARKS]):
            return self._recent.get(key)
        row = self._database.execute("SELECT value FROM items WHERE key = ?", (key,)).fetchone()
        return self._unpack(row[0]) if row else None

    def __getitem__(self, key: str | int) -> Value:
        return cast(Value, self.get(key))

    def put(self, key: str | int, value: Value) -> None:
        self._recent[key] = value
        if len(self._recent) >= MOST_IN_MEMORY + self.spare_room:
            self._spill()

    def values(self) -> Iterator[Value]:
        if not self._database:
            return (value for _, value in sorted(self._recent.items(), key=lambda item: self._rank(*item)))
        self._spill()
        return (self._unpack(it) for (it,) in self._database.execute("SELECT value FROM items ORDER BY rank"))

    def _spill(self) -> None:
        import sqlite3

        if not self._database:
            self._database = sqlite3.connect("", check_same_thread=False)  # a file that is gone once closed
            weakref.finalize(self, self._database.close)
            self._database.execute("PRAGMA journal_mode = OFF")
            self._database.execute("CREATE TABLE items (key PRIMARY KEY, rank, value)")
            self._marks = bytearray(_MARKS)
        for key in self._recent:
            self._marks[hash(key) % _MARKS] = 1
        rows = ((key, self._rank(key, value), self._pack(value)) for key, value in self._recent.items())
        try:
            with self._database:
                self._database.executemany("REPLACE INTO items VALUES (?, ?, ?)", rows)
        except sqlite3.OperationalError as error:
            raise OSError(f"the temporary folder cannot hold the list of matches: {error}") from None
        self._recent.clear()
