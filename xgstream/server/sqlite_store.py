"""The store as one SQLite file."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from xgstream.errors import InputError
from xgstream.server.store import FORMAT_VERSION, Message, Row, StoreError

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
_NOTES = "CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, data BLOB NOT NULL)"
_DATA = "CAST(data AS BLOB)"  # damage may have changed its type
_LATEST = f"SELECT id, {_DATA} FROM matches JOIN updates ON id = latest"


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StoreError(f"the store failed: {error}") from error


class SqliteStore:
    """Commits run on the event loop: requests gather meanwhile, and share the next one.

    Before 3.51.3, SQLite can corrupt a database in WAL mode if two connections write or checkpoint at the
    same instant (the "WAL-reset bug"). It checkpoints only as it commits or closes, so servers take turns
    at both, by a lock file beside the database.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.name, self.version = path.resolve(), str(path), FORMAT_VERSION
        self._lock = FileLock(f"{self.path}.lock", blocking=False)

    async def open(self, origin: bytes) -> bytes:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with _reporting():
            self._database = sqlite3.connect(self.path, timeout=0, isolation_level=None)
        await self._execute("PRAGMA synchronous = FULL")
        await self._execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the drive's cache
        if not await self._value("SELECT 1 FROM sqlite_master"):
            await self._create(origin)
        if await self._value("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{self.name}: this database is not an xgstream store")
        self.version = await self._value("PRAGMA user_version")
        if self.version > FORMAT_VERSION:
            raise InputError(f"{self.name}: format version {self.version} needs a newer xgstream")
        if (fault := await self._value("PRAGMA integrity_check(1)")) != "ok":
            raise InputError(f"{self.name}: this database is damaged ({' '.join(fault.split())})")
        async with self.turn():
            await self._rows("PRAGMA journal_mode = WAL")
        await self._rows("PRAGMA journal_size_limit = 16000000")
        return await self._value(f"SELECT {_DATA} FROM origin") or b""

    async def _create(self, origin: bytes) -> None:
        async with self._transaction() as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchall():
                for table in _TABLES:
                    database.execute(f"CREATE TABLE {table}")
                database.execute(_NOTES)
                database.execute("INSERT INTO origin VALUES (?)", [origin])
                database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    async def mark_upgraded(self) -> None:
        async with self._transaction() as database:
            database.execute(_NOTES)
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self.version = FORMAT_VERSION

    async def check(self) -> None:
        """Every commit is synced, so there is nothing to check."""

    async def close(self) -> None:
        async with self.turn():
            self._database.close()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                self._lock.acquire()
                break
            except Timeout:
                if time.monotonic() > deadline:
                    raise StoreError("the store failed: another server holds its lock") from None
            except OSError as error:
                raise StoreError(f"the store failed: {error.strerror}") from error
            await asyncio.sleep(0.001)
        try:
            yield
        finally:
            self._lock.release()

    @asynccontextmanager
    async def _transaction(self) -> AsyncIterator[sqlite3.Connection]:
        async with self.turn():
            await self._execute("BEGIN IMMEDIATE")
            with _reporting(), self._database as database:  # which commits, or rolls back
                yield database

    async def _write(self, statement: str, *values: object) -> bool:
        """Return whether a row was changed."""
        async with self.turn():
            return (await self._execute(statement, *values)).rowcount > 0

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

    async def append(self, number: int, entry: bytes) -> bool:
        statement = "INSERT INTO journal SELECT ?, ? WHERE ? = (SELECT coalesce(max(id), 0) FROM journal)"
        return await self._write(statement, number, entry, number - 1)

    async def length(self) -> int:
        return await self._value("SELECT max(id) FROM journal") or 0

    async def entries(self, after: int, limit: int) -> list[bytes]:
        statement = f"SELECT id, {_DATA} FROM journal WHERE id > ? ORDER BY id LIMIT ?"
        rows = await self._rows(statement, after, limit)
        if rows and rows[-1][0] != after + len(rows):
            raise StoreError(f"the journal has a gap after entry {after}")
        return [data for _, data in rows]

    async def wait(self, length: int) -> None:
        await asyncio.sleep(_POLL)

    async def save_messages(self, messages: Sequence[Message]) -> None:
        rows = [(message.id, message.match, message.to_bytes()) for message in messages]
        async with self._transaction() as database:
            database.executemany("REPLACE INTO updates VALUES (?, ?, ?)", rows)
            database.executemany(
                "INSERT INTO matches VALUES (?, ?)"
                " ON CONFLICT (match) DO UPDATE SET latest = max(latest, excluded.latest)",
                {message.match: message.id for message in messages}.items(),
            )

    async def save_closed(self, match: str, data: bytes) -> None:
        await self._write("REPLACE INTO closed VALUES (?, ?)", match, data)

    async def save_checkpoint(self, data: bytes) -> None:
        await self._write("REPLACE INTO checkpoint VALUES (1, ?)", data)

    async def forget(self, damaged: Sequence[int], last: int) -> None:
        async with self._transaction() as database:
            for table in ("checkpoint", "matches", "closed"):
                database.execute(f"DELETE FROM {table}")
            database.executemany("DELETE FROM updates WHERE id = ?", [(id,) for id in damaged])
            database.execute("DELETE FROM updates WHERE id > ?", [last])

    async def checkpoint(self) -> bytes | None:
        return await self._value(f"SELECT {_DATA} FROM checkpoint")

    async def rows(self, match: str | None, after: int, limit: int) -> list[Row]:
        condition, values = ("", []) if match is None else ("match = ? AND", [match])
        statement = f"SELECT id, {_DATA} FROM updates WHERE {condition} id > ? ORDER BY id LIMIT ?"
        return await self._rows(statement, *values, after, limit)

    async def latest(self, match: str) -> Row | None:
        return next(iter(await self._rows(f"{_LATEST} WHERE matches.match = ?", match)), None)

    async def newest(self, before: int, limit: int) -> list[Row]:
        return await self._rows(f"{_LATEST} WHERE latest < ? ORDER BY latest DESC LIMIT ?", before, limit)

    async def count(self, match: str, until: int) -> int:
        return await self._value("SELECT count(*) FROM updates WHERE match = ? AND id <= ?", match, until)

    async def closed(self, match: str) -> bytes | None:
        return await self._value(f"SELECT {_DATA} FROM closed WHERE match = ?", match)

    async def note(self, name: str) -> bytes | None:
        return await self._value(f"SELECT {_DATA} FROM notes WHERE name = ?", name)

    async def put_note(self, name: str, value: bytes, *, replace: bool = True) -> bool:
        verb = "REPLACE" if replace else "INSERT OR IGNORE"
        return await self._write(f"{verb} INTO notes VALUES (?, ?)", name, value)

    async def drop_note(self, name: str) -> None:
        await self._write("DELETE FROM notes WHERE name = ?", name)
