"""The Faust application: an agent for each input, a periodic one, and the table of profiles."""

from collections.abc import AsyncIterable
from typing import Any

from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.pipeline.deciding.owner import ShardOwner
from starsieve_agents.worker.agents.ingest import Fetch, Intake
from starsieve_agents.worker.agents.ticks import write_ticks
from starsieve_agents.worker.compat.faust_internals import MemoryBackedTable, WorkerApp
from starsieve_agents.worker.shards.store import RedisStateStore
from starsieve_agents.worker.topics.catalogue import Catalogue


def profiles_table(app: WorkerApp, catalogue: Catalogue, metrics: Metrics, owner: str) -> RedisStateStore:
    """Maps a shard to the parts of its profiles. Partition N holds shard N, so Faust's assignment is the ownership."""
    table: Any = MemoryBackedTable(
        app,
        name="profiles",
        partitions=app.settings.shards,
        beacon=app.tables.beacon,
        make_store=lambda table: RedisStateStore(table, catalogue, metrics, owner),
    )
    app.tables.add(table)
    store: RedisStateStore = table.data
    return store


def declare_agents(app: WorkerApp, intake: Intake, owner: ShardOwner, catalogue: Catalogue) -> None:
    """An event of their streams is all that one fetch has brought of an input."""
    topics, app.fetcher = app.settings.topics, intake

    @app.agent(app.fetches(*topics.documents))
    async def documents(stream: AsyncIterable[Fetch]) -> None:
        async for fetch in stream:
            await intake.journal("document", fetch)

    @app.agent(app.fetches(topics.profiles))
    async def profiles(stream: AsyncIterable[Fetch]) -> None:
        async for fetch in stream:
            await intake.journal("profile", fetch)

    @app.agent(app.fetches(topics.feedback))
    async def feedback(stream: AsyncIterable[Fetch]) -> None:
        async for fetch in stream:
            await intake.journal("feedback", fetch)

    async def ticks() -> None:
        await write_ticks(app.settings, catalogue, intake, owner)

    def revoked() -> None:
        """Shards go on through a rebalance, and are given up only at its end: fencing makes that safe."""
        owner.rebalancing = True

    def assigned(shards: set[int]) -> None:
        owner.rebalancing, owner.wanted = False, shards
        intake.reassigned()

    app.task(ticks)
    app.on_rebalance(revoked, assigned)
