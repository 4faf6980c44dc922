"""What a worker checks before it joins the group."""

import logging
from typing import Any

from kafka import KafkaAdminClient
from redis import ResponseError

from starsieve.errors import StarsieveError
from starsieve_agents.connections.admin import ensure_topics
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.retrying import retrying
from starsieve_agents.pipeline.ports import StateLost
from starsieve_agents.worker.agents.offsets import IN
from starsieve_agents.worker.compat.faust_internals import group_protocol
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.publisher import group_offsets, published_position
from starsieve_agents.worker.topics.catalogue import Catalogue

OTHER_VERSION = (
    "workers of another version of starsieve are running under this prefix, and would decide differently. "
    "To upgrade, stop them all, and then start the new ones: nothing is lost meanwhile"
)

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


async def check_journal(settings: WorkerSettings, catalogue: Catalogue) -> None:
    """With a new journal and an empty Redis, only the group's offsets show that this is no first start."""
    topics = settings.topics
    offsets = await group_offsets(settings.kafka, topics.prefix, catalogue.partitions(*settings.inputs))
    if {offset.metadata.partition(IN)[2] for offset in offsets.values()} - {"", catalogue.id_of(topics.journal)}:
        raise StateLost(
            f"the journal {topics.journal} was deleted: the group {topics.prefix} has read input into an earlier one. "
            "To go on would publish old decisions again. Start under a new --prefix with --from latest, and import "
            "an export (`starsieve export --redis` reads what Redis still holds)"
        )


async def check_group(settings: WorkerSettings, admin: KafkaAdminClient, stopped: bool = False) -> None:
    """That no worker of another version runs, or with `stopped` none at all. A killed one takes a while to go."""
    async for attempt in retrying(None, StarsieveError, longest=0.5, within=settings.session_seconds + 2):
        with attempt:
            group = admin.describe_groups([settings.topics.prefix])[settings.topics.prefix]
            if group["members"] and stopped:
                raise StarsieveError("workers are running: stop the workers first")
            if group["members"] and group["protocol_data"] not in ("", group_protocol()):
                raise StarsieveError(OTHER_VERSION)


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
