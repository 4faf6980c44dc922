"""One shard's output on its way out. The decider goes on while a transaction is under way."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from starsieve_agents.pipeline.ports import Decided, Publisher

FULL_BYTES = 8 * 2**20  # past it the decider waits
DECISION_BYTES = 500


class PendingOutput:
    def __init__(self, publisher: Publisher, published: int, on_progress: Callable[[], None]) -> None:
        self._publisher, self._on_progress = publisher, on_progress
        self.published = published
        self.taken_at = published  # entries below it are replayed in silence
        self.last_output = 0  # the position after the last entry that had any
        self.pause = 0.0  # the least time between transactions
        self._decided = published
        self._waiting: list[Decided] = []
        self._waiting_bytes = 0
        self._due, self._hurry = asyncio.Event(), asyncio.Event()
        self._settling: list[asyncio.Future[None]] = []
        self._task = asyncio.create_task(self._run())

    @property
    def failure(self) -> BaseException | None:
        return self._task.exception() if self._task.done() and not self._task.cancelled() else None

    @property
    def full(self) -> bool:
        return self._waiting_bytes > FULL_BYTES

    def add(self, position: int, output: list[Decided]) -> None:
        """All the output of the entries up to this position."""
        self._decided = max(self._decided, position)
        for decided in output:
            self._waiting.append(decided)
            self._waiting_bytes += DECISION_BYTES * len(decided.decisions)
            self._waiting_bytes += sum([len(page.text) for page in decided.pages.values()])
            self._waiting_bytes += sum(len(letter.original.value or b"") for letter in decided.dead_letters)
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
            self._waiting, self._settling, self._waiting_bytes = [], [], 0
            await self._publisher.publish(output, position, thorough=bool(settling))
            self.published = position
            for settled in settling:
                settled.set_result(None)
            self._on_progress()
            with suppress(TimeoutError):
                async with asyncio.timeout(started + self.pause - time.monotonic()):
                    await self._hurry.wait()
