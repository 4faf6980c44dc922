"""Changes the number of shards, with no worker running. It can be run again after a crash at any point."""

import asyncio
import time
from dataclasses import replace

from kafka import KafkaAdminClient

from starsieve.errors import StarsieveError
from starsieve_agents.connections.admin import describe_topics, ensure_topics
from starsieve_agents.connections.retrying import retrying
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.monitoring.watchdog import Watchdog
from starsieve_agents.pipeline.deciding.decider import shard_of
from starsieve_agents.pipeline.deciding.owner import ShardOwner
from starsieve_agents.pipeline.journal import packed_entries
from starsieve_agents.pipeline.ports import ShardState
from starsieve_agents.worker import preflight
from starsieve_agents.worker.agents.app import profiles_table
from starsieve_agents.worker.compat.faust_internals import WorkerApp
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.output import KafkaOutput
from starsieve_agents.worker.shards.snapshots import Snapshots, stored_keys
from starsieve_agents.worker.topics.catalogue import Catalogue
from starsieve_agents.worker.topics.journal import KafkaJournal

OWNER = "reshard"


async def reshard(settings: WorkerSettings, admin: KafkaAdminClient) -> int:
    """To `settings.shards`. Returns the count that there was."""
    topics = settings.topics
    if topics.journal not in describe_topics(admin, [topics.journal]):
        raise StarsieveError(f"there is no deployment with the prefix {topics.prefix!r}: {topics.journal} is missing")
    await preflight.check_group(settings, admin, stopped=True)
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
                await _publish_positions(settings, catalogue, states[0].position)
            if len(catalogue.partitions(topics.shards)) != settings.shards:
                admin.delete_topics([topics.shards])
                async for attempt in retrying(None, StarsieveError, longest=0.2, within=30):
                    with attempt:
                        if not ensure_topics(admin, topics.plan(settings.shards)):
                            raise StarsieveError(f"{topics.shards} is still being deleted: run the command again")
            for count, keys in stored_keys(redis, topics.prefix).items():
                if count != settings.shards:
                    redis.unlink(*keys)
    finally:
        await catalogue.close()
    return old


async def _drain(settings: WorkerSettings, catalogue: Catalogue) -> list[ShardState]:
    """Decide and publish the rest of the journal as a worker would, so that all shards stand at one position."""
    journal, metrics = KafkaJournal(catalogue, settings.topics.journal), Metrics()
    store = profiles_table(WorkerApp(settings), catalogue, metrics, OWNER)
    output, watchdog = KafkaOutput(settings, catalogue), Watchdog(settings.stall_seconds)
    owner = ShardOwner(journal, store, output, metrics, watchdog, settings.shards)
    owner.wanted, stalled = set(range(settings.shards)), list[str]()
    try:
        end = await journal.append(list(packed_entries(time.time(), [])))
        watchdog.watch(stalled.append)
        while not (stalled or (owner.ready and len(owner.cohorts) == 1 and owner.position >= end)):
            await owner.step()
        if stalled:
            raise StarsieveError(stalled[0])
        owner.stop()
        await owner.run()
    finally:
        await asyncio.gather(owner.close(), journal.close())
    if set(owner.held) != owner.wanted:
        raise StarsieveError("a shard was taken away: stop the workers, and run the command again")
    return [store[shard] for shard in owner.held]


def _divide(states: list[ShardState], count: int) -> dict[int, ShardState]:
    divided = {shard: ShardState(states[0].position, states[0].common, {}) for shard in range(count)}
    for state in states:
        for profile_id, parts in state.profiles.items():
            divided[shard_of(profile_id, count)].profiles[profile_id] = parts
    return divided


async def _publish_positions(settings: WorkerSettings, catalogue: Catalogue, position: int) -> None:
    """Shard 0 comes last: the count that is noted with its position is the deployment's."""
    for shard in reversed(range(settings.shards)):
        publisher = await KafkaOutput(settings, catalogue).take_over(shard)
        try:
            await publisher.publish([], position, thorough=True)
        finally:
            await publisher.close()
