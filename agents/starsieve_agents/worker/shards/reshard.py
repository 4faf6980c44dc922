"""Changes the number of shards, with no worker running. It can be run again after a crash at any point."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from aiokafka import TopicPartition
from kafka import KafkaAdminClient

from starsieve.errors import StarsieveError
from starsieve_agents.connections.admin import describe_topics, ensure_topics
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.monitoring.watchdog import Watchdog
from starsieve_agents.pipeline.deciding.decider import shard_of
from starsieve_agents.worker import preflight
from starsieve_agents.worker.agents.table import shard_table
from starsieve_agents.worker.compat.faust_internals import WorkerApp
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.owner import ShardOwner
from starsieve_agents.worker.shards.progress import Progress
from starsieve_agents.worker.shards.publisher import Publisher
from starsieve_agents.worker.shards.snapshots import ShardState, Snapshots, stored_keys
from starsieve_agents.worker.topics.catalogue import Catalogue

OWNER = "reshard"


async def reshard(settings: WorkerSettings, admin: KafkaAdminClient) -> int:
    """To `settings.shards`. Returns the count that there was."""
    topics = settings.topics
    if topics.journal not in describe_topics(admin, [topics.journal]):
        raise StarsieveError(f"there is no deployment with the prefix {topics.prefix!r}: {topics.journal} is missing")
    await _until(lambda: not _members(admin, topics.prefix), settings.session_seconds + 2, "stop the workers first")
    catalogue = await preflight.open_catalogue(settings, admin)
    try:
        old = await preflight.shard_count(settings, catalogue)
        with settings.redis.explained(), settings.redis.connect() as redis:
            if old != settings.shards:
                states = _divide(await _drain(replace(settings, shards=old), catalogue), settings.shards)
                if stale := stored_keys(redis, topics.prefix).get(settings.shards):
                    redis.unlink(*stale)
                Snapshots(redis, topics.prefix, settings.shards, catalogue.topics[topics.journal].id, OWNER).save(
                    states
                )
                await _publish_positions(settings, states[0].position)
            if len(catalogue.partitions(topics.shards)) != settings.shards:
                admin.delete_topics([topics.shards])
                await _until(lambda: bool(ensure_topics(admin, topics.plan(settings.shards))), 30, "run it again")
            for count, keys in stored_keys(redis, topics.prefix).items():
                if count != settings.shards:
                    redis.unlink(*keys)
    finally:
        await catalogue.close()
    return old


def _members(admin: KafkaAdminClient, group: str) -> int:
    return len(admin.describe_groups([group])[group]["members"])


async def _until(condition: Callable[[], bool], seconds: float, advice: str) -> None:
    for _ in range(int(seconds * 10)):
        if condition():
            return
        await asyncio.sleep(0.1)
    raise StarsieveError(f"the shard count cannot be changed now: {advice}")


async def _drain(settings: WorkerSettings, catalogue: Catalogue) -> list[ShardState]:
    """Decide and publish the rest of the journal as a worker would, so that all shards stand at one position."""
    journal, metrics, watchdog = settings.topics.journal, Metrics(), Watchdog(settings.stall_seconds)
    snapshots = Snapshots(
        settings.redis.connect(), settings.topics.prefix, settings.shards, catalogue.topics[journal].id
    )
    table = shard_table(WorkerApp(settings), snapshots, metrics)
    deciding = ShardOwner(settings, catalogue, table, Progress(OWNER, metrics, lambda _: None), watchdog)
    deciding.wanted = set(range(settings.shards))
    (end,) = (await catalogue.ends([TopicPartition(journal, 0)])).values()
    stalled: list[str] = []
    watchdog.watch(stalled.append)
    running = asyncio.create_task(deciding.run())
    try:
        while not (running.done() or (deciding.ready and len(deciding.lanes) == 1 and deciding.position >= end)):
            if stalled:
                raise StarsieveError(stalled[0])
            await asyncio.sleep(0.05)
        deciding.stop()
        await running
    finally:
        running.cancel()
        await deciding.close()
    if set(deciding.held) != deciding.wanted:
        raise StarsieveError("a shard was taken away: stop the workers, and run the command again")
    return [table[shard] for shard in deciding.held]


def _divide(states: list[ShardState], count: int) -> dict[int, ShardState]:
    divided = {shard: ShardState(states[0].position, states[0].common, {}) for shard in range(count)}
    for state in states:
        for profile_id, parts in state.profiles.items():
            divided[shard_of(profile_id, count)].profiles[profile_id] = parts
    return divided


async def _publish_positions(settings: WorkerSettings, position: int) -> None:
    """Shard 0 comes last: the count that is noted with its position is the deployment's."""
    for shard in reversed(range(settings.shards)):
        publisher = await Publisher.take_over(settings.kafka, settings.shard_name(shard), settings.topics.journal)
        publisher.note = str(settings.shards)
        try:
            await publisher.publish([], position)
        finally:
            await publisher.close()
