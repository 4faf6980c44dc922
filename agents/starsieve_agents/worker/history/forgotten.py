"""What must no longer be shown or sent, though the output topics keep it until their retention ends."""

import asyncio
import heapq
from contextlib import suppress
from hashlib import blake2b
from typing import Any, Literal

from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.pipeline.backend import Unavailable
from starsieve_agents.pipeline.history.feed import Item
from starsieve_agents.pipeline.registry.base import Registry, Table

MOST = 100_000
SHARE_SECONDS = 0.2
FORGOTTEN = Table("forgotten", float)

Kind = Literal["document", "profile", "dead letter"]


class Forgotten:
    """Digests of ids, each with the time up to which output about it is meant. They are shared through the registry."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._times: dict[str, float] = {}
        self._unshared: set[str] = set()
        self._revision = 0
        self.learned = 0  # how many came from other workers

    def add(self, kind: Kind, name: str, moment: float) -> bool:
        """Returns whether that is news."""
        if news := moment > self.until(kind, name):
            self._times[_digest(kind, name)] = moment
            self._unshared.add(_digest(kind, name))
        return news

    def until(self, kind: Kind, name: str) -> float:
        """-1 for what is not forgotten."""
        return self._times.get(_digest(kind, name), -1) if self._times else -1

    def hides(self, decision: Item) -> bool:
        return decision.time <= max(self.until("profile", decision.key), self.until("document", str(decision.doc_id)))

    async def learn(self) -> None:
        if (revision := await self._registry.revision(FORGOTTEN)) != self._revision:
            shared = await self._registry.items(FORGOTTEN)
            news = {digest: moment for digest, moment in shared.items() if moment > self._times.get(digest, -1)}
            self._times |= news
            self._unshared |= {digest for digest, moment in shared.items() if moment < self._times[digest]}
            self._revision, self.learned = revision, self.learned + len(news)

    async def share(self) -> None:
        sending = {digest: self._times[digest] for digest in self._unshared}
        oldest = heapq.nsmallest(len(self._times) - MOST, self._times, key=self._times.__getitem__)
        await self._registry.put(FORGOTTEN, {**sending, **dict.fromkeys(oldest)})
        self._unshared -= {digest for digest, moment in sending.items() if moment == self._times[digest]}
        for digest in set(oldest) - self._unshared:
            del self._times[digest]

    async def keep_sharing(self) -> None:
        while True:
            await asyncio.sleep(SHARE_SECONDS)
            if self._unshared:
                with suppress(Unavailable):
                    await self.share()

    async def migrate(self, redis: RedisSettings, prefix: str) -> None:
        """Version 1 kept the same digests and times in a sorted set."""
        client: Any = redis.connect_async()
        with redis.explained():
            async with client:
                if found := await client.zrange(f"{prefix}:forgotten", 0, -1, withscores=True):
                    await self._registry.put(FORGOTTEN, {digest.hex(): moment for digest, moment in found})
                    await client.delete(f"{prefix}:forgotten")


def _digest(kind: Kind, name: str) -> str:
    return blake2b(f"{kind} {name}".encode(), digest_size=12).hexdigest()
