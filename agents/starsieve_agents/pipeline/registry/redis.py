"""The registry of workers: a hash of entries in Redis, and a stream that names the changed ones in order.

A worker follows the stream. If the last notice that it read is gone, Redis has been emptied or rolled back, or the
stream has moved on. It then compares every entry with its own, and each side takes the later. So any live worker can
put the whole registry back. A deleted entry stays for a week, without its value, so that it is not put back too.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from redis import WatchError

from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.pipeline.backend import Unavailable
from starsieve_agents.pipeline.registry.base import Entries, Place, Registry, Versioned

FOLLOW_SECONDS = 0.5  # how soon an emptied Redis is refilled
REPLY_SECONDS = 3
NOTICES = 5000
DELETED_SECONDS = 7 * 24 * 3600
VERSION_BYTES = 8


class RedisRegistry(Registry):
    def __init__(self, redis: RedisSettings, prefix: str) -> None:
        super().__init__()
        self._redis = redis
        self._client: Any = redis.connect_async(socket_timeout=REPLY_SECONDS)
        self._hash, self._stream = f"{prefix}:registry", f"{prefix}:registry:changes"
        self._turn = asyncio.Lock()
        self._last_notice: tuple[bytes, dict[bytes, bytes]] | None = None  # its id alone could be given out again
        self._fresh_at: float | None = None  # memory reflects every write that returned before then
        self._failure: Unavailable | None = None

    async def keep(self) -> None:
        """For ever."""
        while True:
            with suppress(Unavailable):
                await self._commit(dict)
            await asyncio.sleep(FOLLOW_SECONDS)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def refresh(self) -> None:
        if self._failure and self._fresh_at is not None:
            return  # `keep` waits for Redis, so that readers need not
        asked = time.monotonic()
        try:
            async with self._turn:
                if self._fresh_at is None or (self._fresh_at <= asked and not self._failure):
                    await self._exchange(dict)
        except Unavailable:
            if self._fresh_at is None:
                raise

    async def _commit(self, changes: Callable[[], Entries]) -> None:
        earlier = self._failure
        async with self._turn:
            if self._failure and self._failure is not earlier:
                raise Unavailable(str(self._failure))  # a queue of writers does not wait out one timeout each
            await self._exchange(changes)

    async def _exchange(self, changes: Callable[[], Entries]) -> None:
        started = time.monotonic()
        try:
            with self._redis.explained():
                while not await self._try_exchange(changes):
                    pass
        except ServerError as error:
            self._failure = Unavailable(str(error))
            raise self._failure from None
        self._fresh_at, self._failure = started, None

    async def _try_exchange(self, changes: Callable[[], Entries]) -> bool:
        """False if another worker wrote meanwhile."""
        async with self._client.pipeline() as pipe:
            await pipe.watch(self._stream)
            notices = await pipe.xrange(self._stream, self._last_notice[0]) if self._last_notice else []
            owed: Entries = {}
            expired: list[Place] = []
            if notices and tuple(notices[0]) == self._last_notice:
                if fields := list({field for _, notice in notices[1:] for field in notice}):
                    self._learn(_entries(dict(zip(fields, await pipe.hmget(self._hash, fields), strict=True))))
            else:
                notices = await pipe.xrevrange(self._stream, count=1)
                owed, expired = self._merge(_entries(await pipe.hgetall(self._hash)))
            if not owed:
                self._last_notice = tuple(notices[-1]) if notices else None
            if not (written := {**owed, **changes()}) and not expired:
                return True
            pipe.multi()
            if expired:
                pipe.hdel(self._hash, *map(_field, expired))
            if stored := {_field(place): _stored(entry) for place, entry in written.items()}:
                versions = {field: value[:VERSION_BYTES] for field, value in stored.items()}
                pipe.hset(self._hash, mapping=stored).xadd(self._stream, versions, maxlen=NOTICES)
            try:
                replies = await pipe.execute()
            except WatchError:
                return False
        if written:
            self._learn(written)
            self._last_notice = replies[-1], versions
        return True

    def _merge(self, stored: Entries) -> tuple[Entries, list[Place]]:
        """Learn what Redis holds. Returns the entries that it lacks, and its deleted ones that can go."""
        self._learn(stored)
        oldest = (time.time() - DELETED_SECONDS) * 1e6
        for table in self._tables.values():
            for key in [key for key, entry in table.items() if not entry.packed and entry.version < oldest]:
                del table[key]
        held = self.entries()
        owed = {place: entry for place, entry in held.items() if entry != stored.get(place)}
        return owed, [place for place in stored if place not in held]


def _field(place: Place) -> bytes:
    return " ".join(place).encode()


def _stored(entry: Versioned) -> bytes:
    return entry.version.to_bytes(VERSION_BYTES) + entry.packed


def _entries(fields: dict[bytes, bytes | None]) -> Entries:
    entries = {}
    for field, value in fields.items():
        if value:
            name, _, key = field.decode().partition(" ")
            entries[name, key] = Versioned(int.from_bytes(value[:VERSION_BYTES]), value[VERSION_BYTES:])
    return entries
