"""The store as one SQLite file."""

import asyncio
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from xgstream.errors import InputError
from xgstream.server.store import FORMAT_VERSION, Message, StoreError

_APPLICATION_ID = int.from_bytes(b"xgst")
_PATIENCE = 10.0  # seconds to wait for another writer
_POLL = 0.05
_TABLES = (
    "origin (data BLOB NOT NULL)",
    "journal (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "checkpoint (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "updates (id INTEGER PRIMARY KEY, match TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (match, id))",
    "matches (match TEXT PRIMARY KEY, latest INTEGER NOT NULL UNIQUE)",
    "closed (match TEXT PRIMARY KEY, data BLOB NOT NULL)",
)
_LATEST = "SELECT id, updates.match, data FROM matches JOIN updates ON id = latest"


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StoreError(f"the store failed: {error}") from error


class SqliteStore:
    """Commits run on the event loop: requests gather meanwhile, and share the next one."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path.resolve(), str(path)

    async def open(self, origin: bytes) -> bytes:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with _reporting():
            self._database = sqlite3.connect(self.path, timeout=0, isolation_level=None)
        await self._execute("PRAGMA synchronous = FULL")
        await self._execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the drive's cache
        if not await self._value("PRAGMA application_id"):
            await self._create(origin)
        if await self._value("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{self.name}: this database is not an xgstream store")
        if (version := await self._value("PRAGMA user_version")) != FORMAT_VERSION:
            raise InputError(f"{self.name}: format version {version} needs a newer xgstream")
        await self._rows("PRAGMA journal_mode = WAL")
        await self._rows("PRAGMA journal_size_limit = 16000000")
        return await self._value("SELECT data FROM origin")

    async def _create(self, origin: bytes) -> None:
        await self._execute("BEGIN EXCLUSIVE")
        with _reporting(), self._database as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchall():
                for table in _TABLES:
                    database.execute(f"CREATE TABLE {table}")
                database.execute("INSERT INTO origin VALUES (?)", [origin])
                database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    async def close(self) -> None:
        self._database.close()

    async def _execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        """Wait for other writers here and not inside SQLite, so that viewers are served meanwhile."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                return self._database.execute(statement, values)
            except sqlite3.Error as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise StoreError(f"the store failed: {error}") from error
            await asyncio.sleep(0.001)

    async def _rows(self, statement: str, *values: object) -> list[Any]:
        cursor = await self._execute(statement, *values)
        with _reporting():
            return cursor.fetchall()

    async def _value(self, statement: str, *values: object) -> Any:
        rows = await self._rows(statement, *values)
        return rows[0][0] if rows else None

    async def _messages(self, statement: str, *values: object) -> list[Message]:
        return list(map(Message._make, await self._rows(statement, *values)))

    async def append(self, entry: bytes) -> int:
        return (await self._execute("INSERT INTO journal (data) VALUES (?)", entry)).lastrowid or 0

    async def length(self) -> int:
        return await self._value("SELECT max(id) FROM journal") or 0

    async def entries(self, after: int, limit: int) -> list[bytes]:
        rows = await self._rows("SELECT id, data FROM journal WHERE id > ? ORDER BY id LIMIT ?", after, limit)
        if rows and rows[-1][0] != after + len(rows):
            raise StoreError(f"the journal has a gap after entry {after}")
        return [data for _, data in rows]

    async def wait(self, length: int) -> None:
        await asyncio.sleep(_POLL)

    async def save_messages(self, messages: Sequence[Message]) -> None:
        await self._execute("BEGIN IMMEDIATE")
        with _reporting(), self._database as database:  # which commits, or rolls back
            database.executemany("REPLACE INTO updates VALUES (?, ?, ?)", messages)
            database.executemany(
                "INSERT INTO matches VALUES (?, ?)"
                " ON CONFLICT (match) DO UPDATE SET latest = max(latest, excluded.latest)",
                {message.match: message.id for message in messages}.items(),
            )

    async def save_closed(self, match: str, data: bytes) -> None:
        await self._execute("REPLACE INTO closed VALUES (?, ?)", match, data)

    async def save_checkpoint(self, data: bytes) -> None:
        await self._execute("REPLACE INTO checkpoint VALUES (1, ?)", data)

    async def forget(self) -> None:
        for table in ("checkpoint", "matches", "updates", "closed"):
            await self._execute(f"DELETE FROM {table}")

    async def checkpoint(self) -> bytes | None:
        return await self._value("SELECT CAST(data AS BLOB) FROM checkpoint")

    async def messages(self, match: str | None, after: int, limit: int) -> list[Message]:
        condition, values = ("", []) if match is None else ("match = ? AND", [match])
        statement = f"SELECT id, match, data FROM updates WHERE {condition} id > ? ORDER BY id LIMIT ?"
        return await self._messages(statement, *values, after, limit)

    async def latest(self, match: str) -> Message | None:
        return next(iter(await self._messages(f"{_LATEST} WHERE matches.match = ?", match)), None)

    async def newest(self, before: int, limit: int) -> list[Message]:
        return await self._messages(f"{_LATEST} WHERE latest < ? ORDER BY latest DESC LIMIT ?", before, limit)

    async def closed(self, match: str) -> bytes | None:
        return await self._value("SELECT data FROM closed WHERE match = ?", match)
