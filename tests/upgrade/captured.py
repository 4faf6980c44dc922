"""All that Kafka and Redis hold of one deployment, taken out of the servers and put into others."""

from contextlib import contextmanager

from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.structs import OffsetAndMetadata

from serving import eventually
from starsieve_agents.connections.admin import admin_client, describe_topics
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.redis import RedisSettings
from worker.deployment import Deployment


def capture(deployment):
    prefix, shards = deployment.prefix, deployment.shards
    described = deployment.admin.describe_topics([plan.name for plan in deployment.topics.plan(shards)])
    topics = {
        topic["name"]: {
            "id": str(topic["topic_id"]),
            "partitions": len(topic["partitions"]),
            "records": [
                (each.partition, each.offset, each.timestamp, each.key, each.value, each.headers)
                for each in deployment.tail(topic["name"]).read()
            ],
        }
        for topic in described
    }
    partitions = [TopicPartition(name, n) for name, topic in topics.items() for n in range(topic["partitions"])]
    groups = {}
    for group in prefix, f"{prefix}-clusterer", *(f"{prefix}-shard-{n}" for n in range(shards)):
        with KafkaConsumer(bootstrap_servers=deployment.kafka, group_id=group) as consumer:
            committed = {tp: consumer.committed(tp, metadata=True) for tp in partitions}
        groups[group] = [(*tp, at.offset, at.metadata) for tp, at in committed.items() if at]
    redis = deployment.redis
    read = {
        b"string": redis.get,
        b"hash": redis.hgetall,
        b"set": lambda key: sorted(redis.smembers(key)),
        b"zset": lambda key: dict(redis.zrange(key, 0, -1, withscores=True)),
    }
    keys = [(key, redis.type(key)) for key in redis.keys(f"{prefix}:*") if redis.ttl(key) < 0]
    return {
        "prefix": prefix,
        "shards": shards,
        "topics": topics,
        "groups": groups,
        "redis": [(key, kind.decode(), read[kind](key)) for key, kind in keys],
    }


@contextmanager
def reinstated(captured, folder, kafka, redis_server):
    """A Deployment under the prefix that was captured, since the stored state holds that too."""
    with admin_client(KafkaSettings(kafka.address)) as admin, RedisSettings(redis_server.url).connect() as redis:
        _install(captured, admin, kafka.address, redis)
        where = kafka.address, redis_server.url, captured["prefix"]
        try:
            with Deployment(folder, *where, captured["shards"], options=("--window-pages", 250)) as deployment:
                yield deployment
        finally:
            for log in sorted(folder.glob("worker-*.log")):
                print(log.name, log.read_text(), sep="\n")  # shown if the test has failed
            topics = [name for name in admin.list_topics() if name.startswith(captured["prefix"])]
            admin.delete_topics(topics)
            eventually(lambda: not describe_topics(admin, topics))
            redis.unlink(*redis.keys(f"{captured['prefix']}:*"))


def _install(captured, admin, address, redis):
    """Kafka chooses a new topic's id, so the new ids take the old ones' places. Nothing else is changed."""
    topics = captured["topics"]
    kept = {"retention.ms": "-1"}  # the records keep their old timestamps
    wanted = {name: {"num_partitions": topic["partitions"], "configs": kept} for name, topic in topics.items()}
    admin.create_topics(wanted)
    admin.wait_for_topics(list(topics), timeout_ms=30_000)
    ids = {topics[topic["name"]]["id"]: str(topic["topic_id"]) for topic in admin.describe_topics(list(topics))}

    def with_new_ids(value):
        for old, new in ids.items():
            value = value and value.replace(old.encode(), new.encode())
        return value

    producer = KafkaProducer(bootstrap_servers=address)
    for name, topic in topics.items():
        for partition, _, timestamp, key, value, headers in topic["records"]:
            producer.send(name, with_new_ids(value), key, list(map(tuple, headers)), partition, timestamp)
    producer.close()
    for group, offsets in captured["groups"].items():
        with KafkaConsumer(bootstrap_servers=address, group_id=group, enable_auto_commit=False) as consumer:
            for topic, partition, offset, note in offsets:
                at = OffsetAndMetadata(offset, with_new_ids(note.encode()).decode(), -1)
                consumer.commit({TopicPartition(topic, partition): at})
    for key, kind, value in captured["redis"]:
        if kind == "string":
            redis.set(key, with_new_ids(value))
        elif kind == "hash":
            redis.hset(key, mapping={field: with_new_ids(part) for field, part in value.items()})
        elif kind == "set":
            redis.sadd(key, *value)
        else:
            redis.zadd(key, value)
