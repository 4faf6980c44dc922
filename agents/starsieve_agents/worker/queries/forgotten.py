"""What the API must no longer show, though the output topics keep it until their retention. Shared through Redis."""

import asyncio
import logging
import time
from hashlib import blake2b
from typing import Any, Literal

from redis import RedisError

from starsieve_agents.connections.redis import RedisSettings

MOST = 100_000
OVERLAP_SECONDS = 60  # other workers' clocks and delays

Kind = Literal["document", "profile", "dead letter"]

log = logging.getLogger(__name__)


class Forgotten:
    """Digests of ids, each with the time up to which output about it is meant."""

    def __init__(self, redis: RedisSettings, prefix: str) -> None:
        self._client: Any = redis.connect_async(socket_timeout=2)
        self._key = f"{prefix}:forgotten"
        self._times: dict[bytes, float] = {}
        self._unshared: dict[bytes, float] = {}
        self._read_at = 0.0

    def __bool__(self) -> bool:
        return bool(self._times)

    def add(self, kind: Kind, name: str, moment: float) -> None:
        self._times[_digest(kind, name)] = self._unshared[_digest(kind, name)] = moment

    def covers(self, kind: Kind, name: str, moment: float) -> bool:
        return moment <= self._times.get(_digest(kind, name), 0)

    async def share(self) -> bool:
        """Send what was added and read what the others did. Returns whether they have added any."""
        sending, started = dict(self._unshared), time.time()
        try:
            if sending:
                await self._client.zadd(self._key, sending, gt=True)
                await self._client.zremrangebyrank(self._key, 0, -MOST - 1)
                self._unshared = dict(self._unshared.items() - sending.items())
            found = await self._client.zrangebyscore(self._key, self._read_at, "+inf", withscores=True)
        except RedisError as error:
            log.debug("What is forgotten was not shared this time: %r", error)
            return False
        self._read_at = started - OVERLAP_SECONDS
        news = {digest: moment for digest, moment in found if digest not in self._times}
        self._times |= {digest: max(moment, self._times.get(digest, 0)) for digest, moment in found}
        if len(self._times) > 2 * MOST:
            self._times = dict(sorted(self._times.items(), key=lambda item: item[1])[-MOST:])
        return bool(news)

    async def keep_sharing(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            if self._unshared:
                await self.share()


def _digest(kind: Kind, name: str) -> bytes:
    return blake2b(f"{kind} {name}".encode(), digest_size=12).digest()
