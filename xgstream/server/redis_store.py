"""The store on Redis: the journal is a stream whose entries are 0-1, 0-2 and so on."""

import asyncio
import secrets
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import redis.asyncio as redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError

from xgstream.errors import InputError
from xgstream.server.store import FORMAT_VERSION, Message, Row, StoreError

_ORIGIN, _JOURNAL, _CHECKPOINT = "xgstream:origin", "xgstream:journal", "xgstream:checkpoint"
_UPDATES = "xgstream:updates"  # a hash by id
_MATCHES = "xgstream:matches"  # scored by the id of their last update
_CLOSED, _NOTES, _TURN = "xgstream:closed", "xgstream:notes", "xgstream:turn"
_DURABLE = {"appendonly": "yes", "appendfsync": "always", "no-appendfsync-on-rewrite": "no"}
_PATIENCE = 10.0
_CHECK_SECONDS = 1.0  # between looks at Redis's settings, which can change while it runs
_TURN_MILLISECONDS = 1000  # after which the turn of a server that has died is over
_APPEND = """
local turn = redis.call('GET', KEYS[2])
if (turn and turn ~= ARGV[3]) or redis.call('XLEN', KEYS[1]) ~= ARGV[1] - 1 then return 0 end
redis.call('XADD', KEYS[1], '0-' .. ARGV[1], 'entry', ARGV[2])
return 1
"""
_END_TURN = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


def _index(match: str | None) -> str:
    """Return the key of the sorted ids of a match's updates, or of all."""
    return "xgstream:ids" if match is None else f"xgstream:ids:{match}"


class RedisStore:
    def __init__(self, url: str, accept_loss: bool = False) -> None:
        try:
            parts = urlsplit(url)
            if "@" in parts.path + parts.query + parts.fragment:  # so some of a password would be shown
                raise ValueError
            if parts.scheme != "unix" and not (parts.path.strip("/") or "0").isdigit():
                raise ValueError
            self._pool: Any = redis.BlockingConnectionPool.from_url(
                url,
                max_connections=16,
                timeout=_PATIENCE,
                socket_timeout=_PATIENCE,
                socket_connect_timeout=_PATIENCE,
                retry=Retry(NoBackoff(), 0),  # a write whose reply was lost must not be made twice
                protocol=2,
            )
            self._pool.make_connection()  # which refuses an unknown option
        except (ValueError, TypeError):
            raise InputError(
                "--store must be a file or redis://[USER:PASSWORD@]HOST[:PORT][/NUMBER], "
                "with any / ? # or @ in the password percent-encoded"
            ) from None
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self._redis: Any = redis.Redis.from_pool(self._pool)
        self.version, self._accept_loss, self._checked = FORMAT_VERSION, accept_loss, 0.0
        self._token, self._writing = secrets.token_hex(8), False

    async def _ask(self, request: Awaitable[Any]) -> Any:
        try:
            return await request
        except ResponseError as error:
            raise StoreError(f"Redis refused: {str(error).rpartition('caused error: ')[2][:200]}") from error
        except redis.AuthenticationError as error:
            raise StoreError("Redis did not accept the user name and password") from error
        except (RedisError, OSError) as error:
            await self._pool.disconnect(inuse_connections=False)  # the others are as dead as this one
            raise StoreError("Redis does not answer") from error

    async def open(self, origin: bytes) -> bytes:
        if int(str((await self._ask(self._redis.info("server")))["redis_version"]).split(".")[0]) < 7:
            raise InputError(f"{self.name}: xgstream needs Redis 7 or later")
        await self.check()
        if not await self.length():
            await self._ask(self._redis.set(_ORIGIN, b"%d\n%b" % (FORMAT_VERSION, origin), nx=True))
        version, _, origin = (await self._ask(self._redis.get(_ORIGIN)) or b"").partition(b"\n")
        if not version.isdigit():
            raise InputError(f"{self.name}: {_ORIGIN}, from which the journal starts, is missing or damaged")
        self.version, self._origin = int(version), origin
        if self.version > FORMAT_VERSION:
            raise InputError(f"{self.name}: format version {self.version} needs a newer xgstream")
        return origin

    async def mark_upgraded(self) -> None:
        await self._ask(self._redis.set(_ORIGIN, b"%d\n%b" % (FORMAT_VERSION, self._origin)))
        self.version = FORMAT_VERSION

    async def check(self) -> None:
        if self._accept_loss:
            return
        try:
            settings = await self._ask(self._redis.config_get(*_DURABLE, "maxmemory-policy"))
        except StoreError as error:
            if not isinstance(error.__cause__, ResponseError):
                raise
            raise StoreError(  # hosted services often forbid CONFIG
                "Redis does not show its settings, so it may lose acknowledged events: "
                "allow CONFIG GET, or start with --accept-loss"
            ) from None
        needed = [f"{name} {value}" for name, value in _DURABLE.items() if settings.get(name) != value]
        if settings.get("maxmemory-policy", "").startswith("allkeys"):
            needed.append("maxmemory-policy noeviction")
        if needed:
            raise StoreError(
                f"Redis may lose acknowledged events: set it to {', '.join(needed)}; "
                "or start with --accept-loss"
            )
        self._checked = time.monotonic()

    async def close(self) -> None:
        await self._redis.aclose()

    async def append(self, number: int, entry: bytes) -> bool:
        if time.monotonic() - self._checked > _CHECK_SECONDS:
            await self.check()
        self._writing = True
        return bool(
            await self._ask(self._redis.eval(_APPEND, 2, _JOURNAL, _TURN, number, entry, self._token))
        )

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        while not await self._ask(self._redis.set(_TURN, self._token, nx=True, px=_TURN_MILLISECONDS)):
            await asyncio.sleep(0.001)
        try:
            yield
        finally:
            with suppress(StoreError):  # it runs out by itself
                await self._ask(self._redis.eval(_END_TURN, 1, _TURN, self._token))

    async def length(self) -> int:
        return await self._ask(self._redis.xlen(_JOURNAL))

    async def entries(self, after: int, limit: int) -> list[bytes]:
        found = await self._ask(self._redis.xrange(_JOURNAL, f"0-{after + 1}", count=limit))
        if found and found[-1][0] != b"0-%d" % (after + len(found)):
            raise StoreError(f"the journal has a gap after entry {after}")
        return [fields.get(b"entry", b"") for _, fields in found]

    async def wait(self, length: int) -> None:
        await self._ask(self._redis.xread({_JOURNAL: f"0-{length}"}, count=1, block=1000))
        if self._writing:  # most likely it was our own entry, and waking for each would double the work
            self._writing = False
            await asyncio.sleep(0.005)

    async def save_messages(self, messages: Sequence[Message]) -> None:
        ids: dict[str | None, dict[int, int]] = defaultdict(dict)
        for message in messages:
            ids[None][message.id] = ids[message.match][message.id] = message.id
        together = self._redis.pipeline(transaction=True)
        together.hset(_UPDATES, mapping={message.id: message.to_bytes() for message in messages})
        together.zadd(_MATCHES, {message.match: message.id for message in messages}, gt=True)
        for match, members in ids.items():
            together.zadd(_index(match), members)
        await self._ask(together.execute())

    async def save_closed(self, match: str, data: bytes) -> None:
        await self._ask(self._redis.hset(_CLOSED, match, data))

    async def save_checkpoint(self, data: bytes) -> None:
        await self._ask(self._redis.set(_CHECKPOINT, data))

    async def forget(self, damaged: Sequence[int], last: int) -> None:
        await self._ask(self._redis.unlink(_CHECKPOINT))
        while matches := await self._ask(self._redis.zpopmin(_MATCHES, 1000)):
            await self._ask(self._redis.unlink(*(_index(match.decode()) for match, _ in matches)))
        await self._ask(self._redis.unlink(_CLOSED))
        if ids := [*damaged, *await self._ask(self._redis.zrangebyscore(_index(None), f"({last}", "+inf"))]:
            await self._ask(self._redis.pipeline().zrem(_index(None), *ids).hdel(_UPDATES, *ids).execute())

    async def checkpoint(self) -> bytes | None:
        return await self._ask(self._redis.get(_CHECKPOINT))

    async def _rows(self, ids: Sequence[Any]) -> list[Row]:
        updates = await self._ask(self._redis.hmget(_UPDATES, [*map(int, ids)])) if ids else []
        return [(int(id), data or b"") for id, data in zip(ids, updates, strict=True)]

    async def rows(self, match: str | None, after: int, limit: int) -> list[Row]:
        request = self._redis.zrangebyscore(_index(match), f"({after}", "+inf", 0, limit)
        return await self._rows(await self._ask(request))

    async def latest(self, match: str) -> Row | None:
        id = await self._ask(self._redis.zscore(_MATCHES, match))
        return id and (await self._rows([id]))[0]

    async def newest(self, before: int, limit: int) -> list[Row]:
        request = self._redis.zrevrangebyscore(_MATCHES, f"({before}", "-inf", 0, limit, withscores=True)
        return await self._rows([id for _, id in await self._ask(request)])

    async def count(self, match: str, until: int) -> int:
        return await self._ask(self._redis.zcount(_index(match), 0, until))

    async def closed(self, match: str) -> bytes | None:
        return await self._ask(self._redis.hget(_CLOSED, match))

    async def note(self, name: str) -> bytes | None:
        return await self._ask(self._redis.hget(_NOTES, name))

    async def put_note(self, name: str, value: bytes, *, replace: bool = True) -> bool:
        write = self._redis.hset if replace else self._redis.hsetnx
        return bool(await self._ask(write(_NOTES, name, value))) or replace

    async def drop_note(self, name: str) -> None:
        await self._ask(self._redis.hdel(_NOTES, name))
