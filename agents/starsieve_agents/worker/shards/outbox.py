"""One shard's output on its way to Kafka. The decider goes on while a transaction is under way."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from starsieve_agents.worker.shards.publisher import Publisher, Records

TICK_SECONDS = 0.04  # the least time between a shard's transactions


class Outbox:
    def __init__(self, publisher: Publisher, published: int, on_progress: Callable[[], None]) -> None:
        self._publisher, self._on_progress = publisher, on_progress
        self.published = published  # entries below it are replayed in silence
        self.taken_at = published
        self.last_output = 0  # the position after the last entry that had any
        self.waiting_bytes = 0
        self.tick = TICK_SECONDS
        self._decided = published
        self._waiting: list[Records] = []
        self._due, self._hurry = asyncio.Event(), asyncio.Event()
        self._settling: list[asyncio.Future[None]] = []
        self._task = asyncio.create_task(self._run())

    @property
    def failure(self) -> BaseException | None:
        return self._task.exception() if self._task.done() and not self._task.cancelled() else None

    def add(self, position: int, output: list[Records], size: int) -> None:
        """All the output of the entries up to this position."""
        self._decided = max(self._decided, position)
        if output:
            self._waiting += output
            self.waiting_bytes += size
            self.last_output = position
            self._due.set()

    async def settle(self) -> None:
        """Publish now, also a bare position. Returns when that is done or has failed."""
        self._settling.append(settled := asyncio.get_running_loop().create_future())
        self._due.set()
        self._hurry.set()
        await asyncio.wait([settled, self._task], return_when=asyncio.FIRST_COMPLETED)

    async def close(self) -> None:
        self._task.cancel()
        await self._publisher.close()

    async def _run(self) -> None:
        while True:
            await self._due.wait()
            started = time.monotonic()
            self._due.clear()
            self._hurry.clear()
            output, settling, position = self._waiting, self._settling, self._decided
            self._waiting, self._settling, self.waiting_bytes = [], [], 0
            await self._publisher.publish(output, position, thorough=bool(settling))
            self.published = position
            for settled in settling:
                settled.set_result(None)
            self._on_progress()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hurry.wait(), started + self.tick - time.monotonic())
