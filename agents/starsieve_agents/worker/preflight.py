"""What a worker checks before it joins the group."""

import logging
from typing import Any

from kafka import KafkaAdminClient
from redis import ResponseError

from starsieve.errors import StarsieveError
from starsieve_agents.connections.admin import ensure_topics
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.publisher import published_position
from starsieve_agents.worker.topics.catalogue import Catalogue

log = logging.getLogger(__name__)


def check_redis(redis: RedisSettings, client: Any) -> None:
    """Once the journal's start has expired, Redis holds the only copy of what was learned."""
    with redis.explained():
        client.ping()
        try:
            info = client.info()
        except ResponseError:  # a user without the right to ask
            return
    if info.get("maxmemory") and str(info.get("maxmemory_policy")).startswith("allkeys"):
        raise StarsieveError(
            f"Redis at {redis.url} may evict what profiles have learned: set its maxmemory-policy to noeviction"
        )
    if info.get("aof_enabled") == 0:
        log.warning("Redis at %s may lose recent snapshots when it restarts: set `appendonly yes`", redis.url)


async def open_catalogue(settings: WorkerSettings, admin: KafkaAdminClient) -> Catalogue:
    """Creates the topics that are missing."""
    plans = settings.topics.plan(await _published_count(settings) or settings.shards)
    if created := ensure_topics(admin, plans):
        log.info("Created the topics %s", ", ".join(created))
    catalogue = Catalogue(settings.kafka, (plan.name for plan in plans), admin)
    await catalogue.start()
    if (count := len(catalogue.partitions(settings.topics.journal))) != 1:
        raise StarsieveError(f"the journal {settings.topics.journal} must have one partition, and has {count}")
    return catalogue


async def shard_count(settings: WorkerSettings, catalogue: Catalogue) -> int:
    """What the deployment has: the count under which shard 0 last published, or else that of the shards topic."""
    return await _published_count(settings) or len(catalogue.partitions(settings.topics.shards))


async def check_shard_count(settings: WorkerSettings, catalogue: Catalogue) -> None:
    count, partitions = await shard_count(settings, catalogue), len(catalogue.partitions(settings.topics.shards))
    if count != partitions:
        raise StarsieveError(
            f"this deployment has {count} shards, but the topic {settings.topics.shards} has {partitions} partitions: "
            f"stop the workers and run `starsieve reshard {settings.shards}`"
        )
    if count != settings.shards:
        raise StarsieveError(
            f"this deployment has {count} shards, not {settings.shards}: start with --shards {count}, "
            f"or stop the workers and run `starsieve reshard {settings.shards}`"
        )


async def _published_count(settings: WorkerSettings) -> int | None:
    published = await published_position(settings.kafka, settings.shard_name(0), settings.topics.journal)
    return int(published.metadata) if published and published.metadata.isdecimal() else None
