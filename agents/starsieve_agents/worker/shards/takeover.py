"""Taking over shards: fence the last owner, then find where the output and the state stand."""

import asyncio
import logging
from collections.abc import Collection
from typing import NamedTuple

from aiokafka import TopicPartition

from starsieve.errors import StarsieveError
from starsieve_agents.worker.agents.table import CHECK_SECONDS, RedisStore
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.publisher import Publisher
from starsieve_agents.worker.shards.snapshots import ShardState
from starsieve_agents.worker.topics.catalogue import Catalogue

REFILL_SECONDS = 10  # how long a live worker is given to put back what Redis has lost

log = logging.getLogger(__name__)


class StateLost(StarsieveError):
    """Going on would mean starting empty."""


class Taken(NamedTuple):
    publisher: Publisher
    published: int
    state: ShardState


async def take_over(
    settings: WorkerSettings, catalogue: Catalogue, store: RedisStore, shards: Collection[int]
) -> dict[int, Taken]:
    kafka, journal = settings.kafka, settings.topics.journal
    outputs = settings.topics.decisions, settings.topics.dead_letters
    fencing = [
        asyncio.create_task(Publisher.take_over(kafka, settings.shard_name(n), journal, outputs)) for n in shards
    ]
    try:
        publishers = dict(zip(shards, await asyncio.gather(*fencing), strict=True))
        states = await _states(settings, catalogue, store, shards)
    except BaseException:
        for task in fencing:
            task.cancel()
        started = await asyncio.gather(*fencing, return_exceptions=True)
        await asyncio.gather(*(publisher.close() for publisher in started if isinstance(publisher, Publisher)))
        raise
    taken = {}
    for shard, publisher in publishers.items():
        publisher.note = str(settings.shards)
        if publisher.position is None and states[shard].position:
            log.warning("Kafka has forgotten what shard %d has published; it goes on from its snapshot", shard)
        taken[shard] = Taken(publisher, max(publisher.position or 0, states[shard].position), states[shard])
    return taken


async def _states(
    settings: WorkerSettings, catalogue: Catalogue, store: RedisStore, shards: Collection[int]
) -> dict[int, ShardState]:
    """States from which the journal still leads on. A shard without a snapshot starts at the journal's first entry."""
    journal = TopicPartition(settings.topics.journal, 0)
    for _ in range(int(REFILL_SECONDS / CHECK_SECONDS)):
        await store.fetch(shards)
        states = {shard: store.get(shard) or ShardState(0, {}, {}) for shard in shards}
        start, end = (await catalogue.starts([journal]))[journal], (await catalogue.ends([journal]))[journal]
        lost = {shard: state.position for shard, state in states.items() if not start <= state.position <= end}
        if not lost:
            return states
        for shard in lost:
            store.pop(shard, None)
        await asyncio.sleep(CHECK_SECONDS)
    shard, position = min(lost.items())
    found = f"its snapshot in Redis stands at entry {position}" if position else "Redis holds no snapshot of it"
    kept = f"has expired up to entry {start}" if position < start else f"ends at entry {end}"
    raise StateLost(
        f"the state of shard {shard} cannot be rebuilt: {found}, and the journal {settings.topics.journal} {kept}. "
        "Restore Redis from a newer backup, or start under a new --prefix and import an export"
    )
