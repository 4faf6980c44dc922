"""Carries one destination's decisions to it, in order and at least once.

1. Gather the decisions after the destination's position.
2. Store where they end. From then on this is one message with one id, whoever makes it.
3. Send it, again and again until the receiver takes it.
4. Store the new position.
"""

import asyncio
import logging
import random
import sys
import time
from collections.abc import Awaitable, Callable, Collection
from hashlib import blake2b
from typing import Any, NamedTuple

from msgspec import structs

from starsieve.errors import StarsieveError
from starsieve_agents.connections.fetch import ErrorStatus
from starsieve_agents.connections.retrying import retrying
from starsieve_agents.delivery.batches import Batch, Stories, Verbatim
from starsieve_agents.delivery.channels import Channels
from starsieve_agents.delivery.message import Message
from starsieve_agents.delivery.stored import STANDINGS, Destination, Pending, Standing, standing_of
from starsieve_agents.pipeline.backend import Backend, Unavailable

LONGEST_BACK_OFF_SECONDS = 300
IDLE_SAVE_SECONDS = 300  # a position that only passed other profiles' decisions is stored this often
CLOCK_SECONDS = 30  # a long sleep looks at the clock again, which may have jumped
CLOSE_SECONDS = 5  # a delivery this soon after a message may be part of a flood
TOO_LARGE = 413

log = logging.getLogger(__name__)


class Pace(NamedTuple):
    """In seconds. It makes a backfill or a flood one message."""

    quiet: float  # a message leaves once nothing has joined it for this long,
    longest: float  # or once it is this old
    widest_gap: float  # while messages follow each other closely, the gap between them doubles up to this


FOR_PROGRAMS, FOR_PEOPLE = Pace(0.3, 2, 0), Pace(2, 20, 60)

Narrow = Callable[[Backend, str | None, Collection[str] | None], Awaitable[Collection[str] | None]]
"""Which of some profiles, or of all, an owner may read."""


class OutboxEnd:
    """The outbox's end, asked for once on behalf of every courier."""

    def __init__(self) -> None:
        self.position = 0
        self._moved = asyncio.Event()

    def move_to(self, position: int) -> None:
        if position != self.position:
            self.position, moved, self._moved = position, self._moved, asyncio.Event()
            moved.set()

    async def passes(self, position: int) -> None:
        while self.position <= position:
            await self._moved.wait()


class Superseded(StarsieveError):
    """This process was frozen, and is no longer the only one that sends."""


class Courier:
    def __init__(
        self, name: str, destination: Destination, backend: Backend, channels: Channels, end: OutboxEnd, narrow: Narrow
    ) -> None:
        self._name, self._destination = name, destination
        self._backend, self._channels, self._end, self._narrow = backend, channels, end, narrow
        self._verbatim = destination.webhook and not destination.digest
        self._pace = FOR_PROGRAMS if destination.webhook else FOR_PEOPLE
        self._stored: Standing | None = None
        self._standing = standing_of(destination, None)
        self._gap = self._saved_at = 0.0

    async def run(self) -> None:
        """For ever."""
        async for attempt in retrying(f"The destination {self._name}", Exception, first=0.5, longest=10):
            with attempt:
                self._stored = await self._backend.registry.get(STANDINGS, self._name)
                self._standing = standing_of(self._destination, self._stored)
                if self._standing.position > await self._backend.history.outbox.end():  # its topic was made again
                    await self._save(position=0, pending=None)
                while True:
                    await self._deliver(await self._next_batch() if self._standing.pending is None else None)

    async def _next_batch(self) -> Batch:
        """Steps 1 and 2."""
        while True:
            batch = Verbatim(self._standing.most_bytes) if self._verbatim else Stories()
            if due := self._standing.next_digest(self._destination):
                await self._sleep_until(due)
                reached = await self._gather(batch, self._standing.position, await self._backend.history.outbox.end())
            else:
                reached = await self._gather_as_they_come(batch)
            now = time.time()
            changes = {"pending": Pending(reached, now)} if batch else {"position": reached}
            await self._save(digested=now, asked=self._destination.asked, **changes)
            if batch:
                return batch

    async def _gather_as_they_come(self, batch: Batch) -> int:
        reached, pace = self._standing.position, self._pace
        while not batch:
            self._standing.position = reached
            await self._end.passes(reached)
            reached = await self._gather(batch, reached, end := self._end.position)
            if not batch and time.time() > self._saved_at + IDLE_SAVE_SECONDS:
                return reached
        first, last_sent = time.time(), self._standing.last_success or 0
        close = first < last_sent + self._gap + CLOSE_SECONDS
        self._gap = min(max(2 * self._gap, pace.quiet), pace.widest_gap) if close else 0
        await self._sleep_until(last_sent + self._gap)
        size = 0
        while reached >= end and len(batch) > size and (not size or time.time() < first + pace.longest):
            size = len(batch)
            await asyncio.sleep(pace.quiet)
            reached = await self._gather(batch, reached, end := await self._backend.history.outbox.end())
        return reached

    async def _gather(self, batch: Batch, after: int, up_to: int) -> int:
        """Returns the position reached, which is short of `up_to` if the batch is full."""
        profiles = await self._narrow(self._backend, self._destination.owner, self._destination.profiles)
        while after < up_to:
            stretch = await self._backend.history.outbox.read(profiles, after, up_to)
            if stretch.expired:
                log.error("Decisions expired before the destination %s could take them", self._name)
                self._backend.metrics.messages_expired.inc()
                await self._save(expired=time.time())
            for item in stretch.items:
                if not batch.add(item):
                    return item.position - 1
            after = stretch.reached
            await asyncio.sleep(0)
        return after

    async def _deliver(self, batch: Batch | None) -> None:
        """Steps 3 and 4. Without a batch it is read again, so that what was erased meanwhile is not sent."""
        standing, pending = self._standing, self._standing.pending
        assert pending
        if batch is None:
            if standing.failed > self._destination.saved:
                await self._sleep_until(standing.next_attempt or 0)
            batch = Verbatim(sys.maxsize) if self._verbatim else Stories()
            await self._gather(batch, standing.position, pending.up_to)
        sent: dict[str, float] = {}
        if batch:
            digest = blake2b(repr((self._name, pending.up_to, pending.time)).encode(), digest_size=16).hexdigest()
            try:
                await self._channels.send(Message(f"msg_{digest}", pending.time, self._name, self._destination, batch))
            except Exception as error:
                await self._failed(batch, error)
                return
            self._backend.metrics.messages.labels("success").inc()
            sent = {"messages": standing.messages + 1, "decisions": standing.decisions + len(batch)}
            sent["last_success"] = time.time()
        await self._save(position=pending.up_to, pending=None, failures=0, error=None, next_attempt=None, **sent)

    async def _failed(self, batch: Batch, error: Exception) -> None:
        self._backend.metrics.messages.labels("failure").inc()
        status, wait = (error.status, error.wait) if isinstance(error, ErrorStatus) else (None, 0)
        if status == TOO_LARGE and isinstance(batch, Verbatim) and len(batch) > 1:
            await self._save(pending=None, most_bytes=batch.size // 2)
            return
        # The text of an error that nobody foresaw may hold the URL.
        cause = str(error) if isinstance(error, StarsieveError) else f"an internal error ({type(error).__name__})"
        if cause != self._standing.error:
            log.warning("The destination %s failed, and will be tried again: %s", self._name, cause)
        failures, now = self._standing.failures, time.time()
        pause = min(2 ** min(failures, 20), LONGEST_BACK_OFF_SECONDS) * random.uniform(0.8, 1)
        await self._save(
            failures=failures + 1,
            failed=now,
            error=cause,
            next_attempt=now + max(pause, wait),
            asked=self._destination.asked,
        )

    async def _sleep_until(self, moment: float) -> None:
        """Not at all while a request to send now has not been met."""
        while (left := moment - time.time()) > 0 and self._standing.asked == self._destination.asked:
            await asyncio.sleep(min(left, CLOCK_SECONDS))

    async def _save(self, **changes: Any) -> None:
        """Waits for the registry, since going on without it could repeat a message under another id."""
        new = structs.replace(self._standing, **changes)

        def replace(stored: Standing | None) -> Standing:
            if stored not in (self._stored, new):
                raise Superseded("another leader has moved its position")
            return new

        await retrying(None, Unavailable)(self._backend.registry.update, STANDINGS, self._name, replace)
        self._stored, self._standing, self._saved_at = new, structs.replace(new), time.time()
