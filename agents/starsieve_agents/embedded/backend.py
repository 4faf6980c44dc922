"""The pipeline of `serve`: one shard, in one process."""

import asyncio
from collections.abc import Awaitable, Sequence
from pathlib import Path

from starsieve.filtering.reports import Summary
from starsieve_agents.embedded.ports import SqliteJournal, SqliteOutput, SqliteStateStore
from starsieve_agents.embedded.store import DataFolder
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.monitoring.watchdog import Watchdog
from starsieve_agents.pipeline.backend import Backend, Unavailable
from starsieve_agents.pipeline.deciding.owner import ShardOwner
from starsieve_agents.pipeline.history import History
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Erased, Event
from starsieve_agents.pipeline.questions import Answer, Question
from starsieve_agents.pipeline.registry.sqlite import SqliteRegistry

HISTORY_BYTES = 512 * 2**20
STALL_SECONDS = 60
RETRYING_SECONDS = 2  # how long a request waits for output that fails to be stored


class EmbeddedBackend(Backend):
    """It loads its state when it is first used. Close it."""

    def __init__(self, folder: Path, ingest: Ingest | None = None, history_bytes: int = HISTORY_BYTES) -> None:
        self.store, self.libraries = DataFolder(folder), folder / "libraries"
        history, metrics = History(self.store.database, history_bytes), Metrics()
        ports = SqliteJournal(self.store), SqliteStateStore(self.store, metrics), SqliteOutput(self.store, history)
        owner = ShardOwner(*ports, metrics, Watchdog(STALL_SECONDS))
        owner.wanted, owner.erase_elsewhere = {0}, self._erase_from_libraries
        super().__init__("serve", owner, ingest or Ingest(), history, SqliteRegistry(self.store.database))
        self._submitted = self._edited = owner.journal.end
        self._running: asyncio.Task[None] | None = None

    def start(self) -> asyncio.Task[None]:
        """The task ends only with `close`, or with the error that has stopped the deciding."""
        if self._running is None:
            self._running = asyncio.create_task(self.owner.run())
            self.owner.watchdog.watch()
        return self._running

    def problem(self) -> str | None:
        return self.owner.failing or super().problem()

    async def ask(self, question: Question[Answer]) -> Answer:
        return await self._while_deciding(super().ask(question))

    async def summaries(self) -> list[Summary]:
        return await self._while_deciding(super().summaries())

    async def close(self) -> None:
        self.owner.stop()
        try:
            if self._running and not self._running.done():
                await self._running
        finally:
            self.owner.watchdog.close()
            await self.owner.close()
            self.store.close()

    def _erase_from_libraries(self, doc_id: str) -> None:
        from starsieve_agents.http.organiser.shelf import erase_everywhere

        erase_everywhere(self.libraries, doc_id)

    async def _follow_up(self, events: Sequence[Event], position: int) -> None:
        """The history shows their output, and the disk no longer holds what they erase."""
        owner = self.owner
        while not await self._while_deciding(owner.until(lambda: owner.published >= position, RETRYING_SECONDS)):
            if owner.failing:
                raise Unavailable(f"the change is stored, but its results cannot be yet: {owner.failing}")
        if any(type(event) is Erased for event in events):
            owner.save_soon()
            await self._while_deciding(owner.until(lambda: owner.saved >= position or not owner.held, None))

    async def _while_deciding(self, work: Awaitable[Answer]) -> Answer:
        running, waiting = self.start(), asyncio.ensure_future(work)
        try:
            await asyncio.wait([running, waiting], return_when=asyncio.FIRST_COMPLETED)
            if waiting.done():
                return waiting.result()
            raise running.exception() or Unavailable("the server is stopping")
        finally:
            waiting.cancel()
