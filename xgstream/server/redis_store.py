"""The store on Redis: the journal is a stream whose entries are 0-1, 0-2 and so on."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Sequence
from typing import Any
from urllib.parse import urlsplit

import msgspec
import redis.asyncio as redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError

from xgstream.errors import InputError, notify
from xgstream.server.store import FORMAT_VERSION, Message, StoreError

_ORIGIN, _JOURNAL, _CHECKPOINT = "xgstream:origin", "xgstream:journal", "xgstream:checkpoint"
_UPDATES = "xgstream:updates"  # a hash by id
_MATCHES = "xgstream:matches"  # scored by the id of their last update
_CLOSED = "xgstream:closed"
_DURABLE = {"appendonly": "yes", "appendfsync": "always", "no-appendfsync-on-rewrite": "no"}
_PATIENCE = 10.0


class _Named(msgspec.Struct):
    match: str


_match_of = msgspec.json.Decoder(_Named).decode


def _index(match: str | None) -> str:
    """Return the key of the sorted ids of a match's updates, or of all."""
    return "xgstream:ids" if match is None else f"xgstream:ids:{match}"


class RedisStore:
    def __init__(self, url: str) -> None:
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
        self._writing = False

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
        if not await self.length():
            await self._ask(self._redis.set(_ORIGIN, b"%d\n%b" % (FORMAT_VERSION, origin), nx=True))
        version, _, origin = (await self._ask(self._redis.get(_ORIGIN)) or b"").partition(b"\n")
        if not version.isdigit():
            raise InputError(f"{self.name}: {_ORIGIN}, from which the journal starts, is missing or damaged")
        if int(version) != FORMAT_VERSION:
            raise InputError(f"{self.name}: format version {int(version)} needs a newer xgstream")
        await self._check_durable()
        return origin

    async def _check_durable(self) -> None:
        try:
            settings = await self._ask(self._redis.config_get(*_DURABLE, "maxmemory-policy"))
        except StoreError:  # hosted services often forbid CONFIG
            settings = {}
        needed = [f"{name} {value}" for name, value in _DURABLE.items() if settings.get(name) != value]
        if settings.get("maxmemory-policy", "").startswith("allkeys"):
            needed.append("maxmemory-policy noeviction")
        if needed:
            notify(f"{self.name} may lose acknowledged events unless it is set to: {', '.join(needed)}")

    async def close(self) -> None:
        await self._redis.aclose()

    async def append(self, entry: bytes) -> int:
        self._writing = True
        return int((await self._ask(self._redis.xadd(_JOURNAL, {"entry": entry}, id="0-*")))[2:])

    async def length(self) -> int:
        return await self._ask(self._redis.xlen(_JOURNAL))

    async def entries(self, after: int, limit: int) -> list[bytes]:
        found = await self._ask(self._redis.xrange(_JOURNAL, f"0-{after + 1}", count=limit))
        if found and found[-1][0] != b"0-%d" % (after + len(found)):
            raise StoreError(f"the journal has a gap after entry {after}")
        return [fields[b"entry"] for _, fields in found]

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
        together.hset(_UPDATES, mapping={message.id: message.data for message in messages})
        together.zadd(_MATCHES, {message.match: message.id for message in messages}, gt=True)
        for match, members in ids.items():
            together.zadd(_index(match), members)
        await self._ask(together.execute())

    async def save_closed(self, match: str, data: bytes) -> None:
        await self._ask(self._redis.hset(_CLOSED, match, data))

    async def save_checkpoint(self, data: bytes) -> None:
        await self._ask(self._redis.set(_CHECKPOINT, data))

    async def forget(self) -> None:
        await self._ask(self._redis.unlink(_CHECKPOINT))
        while matches := await self._ask(self._redis.zpopmin(_MATCHES, 1000)):
            await self._ask(self._redis.unlink(*(_index(match.decode()) for match, _ in matches)))
        await self._ask(self._redis.unlink(_UPDATES, _CLOSED, _index(None)))

    async def checkpoint(self) -> bytes | None:
        return await self._ask(self._redis.get(_CHECKPOINT))

    async def _messages(self, ids: Sequence[Any]) -> list[Message]:
        updates = await self._ask(self._redis.hmget(_UPDATES, [*map(int, ids)])) if ids else []
        return [Message(int(id), _match_of(data).match, data) for id, data in zip(ids, updates, strict=True)]

    async def messages(self, match: str | None, after: int, limit: int) -> list[Message]:
        request = self._redis.zrangebyscore(_index(match), f"({after}", "+inf", 0, limit)
        return await self._messages(await self._ask(request))

    async def latest(self, match: str) -> Message | None:
        id = await self._ask(self._redis.zscore(_MATCHES, match))
        return id and (await self._messages([id]))[0]

    async def newest(self, before: int, limit: int) -> list[Message]:
        request = self._redis.zrevrangebyscore(_MATCHES, f"({before}", "-inf", 0, limit, withscores=True)
        return await self._messages([id for _, id in await self._ask(request)])

    async def closed(self, match: str) -> bytes | None:
        return await self._ask(self._redis.hget(_CLOSED, match))
