"""A worker's history and outbox on a real broker, at their edges: too much to hold, expired, and from version 1."""

import asyncio
import time
from hashlib import blake2b

import msgspec
import pytest
from kafka import TopicPartition

from delivery.test_messages import decision
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.pipeline.history.feed import SMALLEST_CAPACITY
from starsieve_agents.pipeline.journal import Erased
from starsieve_agents.pipeline.registry.redis import RedisRegistry
from starsieve_agents.worker.history import cache
from starsieve_agents.worker.history.log import history_records
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics.catalogue import Catalogue
from worker.deployment import Deployment


@pytest.fixture
def deployment(tmp_path, kafka, redis_server, prefix):
    with Deployment(tmp_path, kafka.address, redis_server.url, prefix) as deployment:
        yield deployment


def with_histories(deployment, scenario):
    """Runs `scenario(new)`, where `await new()` gives the history of one more worker."""
    topics, redis = deployment.topics, RedisSettings(deployment.redis_url)
    settings = WorkerSettings(KafkaSettings(deployment.kafka), redis, topics)

    async def run():
        catalogue = Catalogue(settings.kafka, [topics.history, topics.decisions], deployment.admin)
        await catalogue.start()

        async def new():
            history = cache.TopicHistory(settings, catalogue, RedisRegistry(redis, deployment.prefix))
            await history.start()
            return history

        await scenario(new)

    asyncio.run(run())


def publish(deployment, numbers):
    """A record for each."""
    for one in (decision(number, snippet="x" * 3000) for number in numbers):
        ((_, value, _),) = history_records([one], [msgspec.json.encode(one)], [])
        deployment.producer.send(deployment.topics.history, value)
    deployment.producer.flush()


async def listed(history, after=""):
    return [int(item.doc_id) for item in await asyncio.to_thread(history.decisions.page, after=after, limit=1000)]


def test_after_more_than_fits_the_history_is_the_newest_without_a_gap(deployment, monkeypatch):
    async def scenario(new):
        watching = await new()
        publish(deployment, range(5))
        assert await listed(watching) == list(range(5))
        publish(deployment, range(5, 900))
        held = await listed(watching, after="d2")
        assert 250 < len(held) < 350 and held == list(range(held[0], 900)) == await listed(await new())

    monkeypatch.setattr(cache, "CAPACITY", SMALLEST_CAPACITY)
    with_histories(deployment, scenario)


def test_a_destination_is_told_of_decisions_that_expired(deployment):
    async def scenario(new):
        outbox = (await new()).outbox
        publish(deployment, range(6))
        deployment.admin.delete_records({TopicPartition(deployment.topics.history, 0): 4})
        gap = await outbox.read(None, 0, end := await outbox.end())
        rest = await outbox.read(["grain"], gap.reached, end)
        assert (gap.expired, rest.expired, [item.doc_id for item in rest.items]) == (True, False, ["4", "5"])

    with_histories(deployment, scenario)


def test_what_version_1_published_comes_first_and_what_it_erased_stays_hidden(deployment):
    async def scenario(new):
        earlier = int(1000 * time.time()) - 1000
        for number in range(4):  # two that are sent in one millisecond would have no order across partitions
            value = msgspec.json.encode(decision(number))
            deployment.send(deployment.topics.decisions, value, partition=number % 2, timestamp_ms=earlier + number)
        erased = blake2b(b"document 1", digest_size=12).digest()
        deployment.redis.zadd(f"{deployment.prefix}:forgotten", {erased: 2**40})
        first = await new()
        deployment.send(deployment.topics.decisions, msgspec.json.encode(decision(4)), partition=0)
        publish(deployment, [4])
        second = await new()
        assert await listed(first) == await listed(second) == [0, 2, 3, 4]
        assert await listed(second, after="d1") == [2, 3, 4]
        await first.forget_everywhere([(Erased(3), 2**40)])
        await first.flush()
        assert await listed(first) == await listed(second) == [0, 2, 4]  # which holds no shard, and sees no erasure

    with_histories(deployment, scenario)
