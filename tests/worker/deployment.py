"""One prefix on real servers, seen from outside through plain kafka-python."""

import json
import time
from contextlib import ExitStack
from uuid import uuid4

from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from serving import eventually, run
from starsieve_agents.connections.admin import admin_client, describe_topics, ensure_topics
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.topics import MESSAGE_BYTES, Topics
from starsieve_agents.pipeline.deciding.decider import shard_of
from starsieve_agents.pipeline.journal import Entry, unpack
from starsieve_agents.worker.shards.snapshots import Snapshots
from starsieve_agents.worker.topics.journal import PIECE
from worker import made_up
from worker.processes import WorkerProcess


class Tail:
    """Everything that a read_committed consumer has seen of a topic."""

    def __init__(self, address, topic, partitions):
        self.consumer = KafkaConsumer(
            bootstrap_servers=address,
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            fetch_max_wait_ms=20,
            max_poll_records=50_000,
            receive_message_max_bytes=2 * MESSAGE_BYTES,
        )
        self.partitions = [TopicPartition(topic, number) for number in range(partitions)]
        self.consumer.assign(self.partitions)
        self.records = []

    def poll(self, milliseconds=50):
        """The records that are new."""
        new = [record for records in self.consumer.poll(milliseconds).values() for record in records]
        self.records += new
        return new

    def read(self):
        """All records up to the present end."""
        ends = self.consumer.end_offsets(self.partitions)
        deadline = time.monotonic() + 120
        while any(self.consumer.position(tp) < end for tp, end in ends.items()):
            assert time.monotonic() < deadline
            self.poll()
        return self.records

    def wait_for(self, count):
        """All records, once there are this many."""
        eventually(lambda: self.poll() is not None and len(self.records) >= count)
        return self.read()


class Deployment(ExitStack):
    """Leaving it kills its workers and closes its clients."""

    def __init__(self, folder, kafka, redis, prefix, shards=4, options=("--no-clustering",)):
        super().__init__()
        self.folder, self.kafka, self.redis_url, self.prefix, self.shards = folder, kafka, redis, prefix, shards
        self.options, self.topics = options, Topics.named(prefix)
        self.admin = self.enter_context(admin_client(KafkaSettings(kafka)))
        ensure_topics(self.admin, self.topics.plan(shards))
        self.redis = self.enter_context(RedisSettings(redis).connect())
        self.producer = self.new_producer()
        self._tails, self._watchers = {}, set()

    def new_producer(self, **options):
        producer = KafkaProducer(bootstrap_servers=self.kafka, max_request_size=MESSAGE_BYTES, **options)
        self.callback(producer.close, 1)
        return producer

    def worker(self, *options, **settings):
        """Not yet started."""
        options = ("--shards", self.shards, *self.options, *options)
        worker = WorkerProcess(self.folder, self.kafka, self.redis_url, self.prefix, *options, **settings)
        self.callback(lambda: hasattr(worker, "process") and worker.kill())
        return worker

    def run(self, *arguments):
        return run(*arguments, "--kafka", self.kafka, "--redis", self.redis_url, "--prefix", self.prefix)

    def send(self, topic, *values, key=None, producer=None, **options):
        """Values that are not bytes or None go as JSON. Returns once all are acknowledged."""
        producer = producer or self.producer
        sends = [
            producer.send(topic, value if value is None or isinstance(value, bytes) else encode(value), key, **options)
            for value in values
        ]
        producer.flush()
        return [send.get() for send in sends]

    def documents(self, *documents, **options):
        return self.send(self.topics.documents[0], *documents, **options)

    def profiles(self, *profiles):
        for profile in profiles:
            self.producer.send(self.topics.profiles, encode(profile), profile["id"].encode())
        self.producer.flush()

    def tail(self, topic):
        if topic not in self._tails:
            partitions = len(describe_topics(self.admin, [topic])[topic]["partitions"])
            self._tails[topic] = Tail(self.kafka, topic, partitions)
            self.callback(self._tails[topic].consumer.close)
        return self._tails[topic]

    def decisions(self, count=0):
        """All of them, once there are this many."""
        return [json.loads(record.value) for record in self.tail(self.topics.decisions).wait_for(count)]

    def add_watchers(self):
        """For `probe`: a profile in every shard."""
        names = {shard_of(name, self.shards): name for name in (f"watcher{number}" for number in range(200))}
        self.profiles(*map(made_up.watch, names.values()))
        self._watchers |= {name.encode() for name in names.values()}

    def probe(self, meanwhile=lambda: None, **fields):
        """Waits until a new document in every partition is decided by every shard, and so is all that came before."""
        topic, tail, seen = self.topics.documents[0], self.tail(self.topics.decisions), []
        names = [f"probe-{uuid4().hex}" for _ in self.tail(topic).partitions]
        for partition, document in enumerate(made_up.beacons(*names)):
            self.producer.send(topic, encode(document | fields), partition=partition)

        def decided():
            meanwhile()
            watched = (record for record in tail.poll() if record.key in self._watchers)
            seen.extend(record for record in watched if json.loads(record.value)["doc_id"] in names)
            return len(seen) >= len(self._watchers) * len(names)

        eventually(decided, seconds=240)

    def wait_for_feedback(self):
        """Until all that was sent is in the journal."""
        last = encode({"profile_id": "nobody", "doc_id": uuid4().hex, "relevant": True})
        self.send(self.topics.feedback, last)
        eventually(lambda: last in [record.value for record in self.tail(self.topics.dead_letters).read()])

    def journal(self):
        """Its entries, by position."""
        records, entries = {record.offset: record for record in self.tail(self.topics.journal).read()}, {}
        for offset, record in records.items():
            if record.key != PIECE:
                pieces = [records[earlier].value for earlier in json.loads(record.key or "[]")]
                entries[offset] = unpack(b"".join([*pieces, record.value]), Entry)
        return entries

    def end_of(self, topic):
        tail = self.tail(topic)
        return sum(tail.consumer.end_offsets(tail.partitions).values())

    def snapshot_position(self):
        """That of the shard which is furthest behind, or -1 if any has none."""
        heads = Snapshots(self.redis, self.prefix, self.shards).heads()
        return min(head.position for head in heads.values()) if len(heads) == self.shards else -1

    def wait_for_snapshots(self):
        """Until all that is in the journal now is decided, published and stored. Returns that position."""
        end = self.end_of(self.topics.journal)
        eventually(lambda: self.snapshot_position() >= end)
        return end

    def expire_journal(self, position):
        self.admin.delete_records({TopicPartition(self.topics.journal, 0): position})

    def empty_redis(self):
        """Of this prefix's keys."""
        self.redis.unlink(*self.redis.keys(f"{self.prefix}:*"))


def encode(value):
    return json.dumps(value).encode()
