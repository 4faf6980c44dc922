"""Two shard owners, driven through release, join, snapshot, failure and restore in any order.

Redis is real. The journal and the output are in memory, so that each failure comes exactly when it is ordered.
"""

import asyncio
import json
import random
from collections import defaultdict
from types import SimpleNamespace
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as some
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from starsieve import Filter
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.topics import Topics
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.monitoring.watchdog import Watchdog
from starsieve_agents.pipeline.deciding import owner as owner_module
from starsieve_agents.pipeline.deciding.decider import Decider, shard_of
from starsieve_agents.pipeline.deciding.owner import ShardOwner
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Entry, Erased, ProfileDeleted, Tick, packed_entries, unpack
from starsieve_agents.pipeline.ports import Fenced, Journalled
from starsieve_agents.worker.agents.app import profiles_table
from starsieve_agents.worker.compat.faust_internals import WorkerApp
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.snapshots import Snapshots
from worker import made_up

SHARDS, PROFILES = {0, 1, 2}, 6
either = some.sampled_from([0, 1])


def event(kind, message):
    return Ingest(feedback_wait=3).checked(kind, Record(json.dumps(message).encode()))


class Broker:
    """The journal, the output and the catalogue."""

    pause = start = 0

    def __init__(self, topics):
        self.topics = {topics.journal: SimpleNamespace(id="journal")}
        self.entries, self.output, self.positions, self.epochs = [], defaultdict(list), {}, defaultdict(int)
        self.faults = {}  # by shard: whether its next transaction fails "before" or "after" the commit

    end = property(lambda self: len(self.entries))

    async def starts(self, partitions):
        return dict.fromkeys(partitions, self.start)

    async def ends(self, partitions):
        return dict.fromkeys(partitions, self.end)

    async def read(self, position, seconds):
        await asyncio.sleep(0.001)
        return [Journalled(*entry) for entry in enumerate(self.entries)][position : position + 3]

    async def forget(self, forgettings):
        pass

    async def take_over(self, shard):
        self.epochs[shard] += 1
        epoch = self.epochs[shard]

        async def publish(output, position, thorough):
            if epoch != self.epochs[shard]:
                raise Fenced
            if (fault := self.faults.pop(shard, None)) != "before":
                self.output[shard] += flattened(output)
                self.positions[shard] = position
            if fault:
                raise OSError("the transaction failed")

        return SimpleNamespace(position=self.positions.get(shard), publish=publish, close=lambda: asyncio.sleep(0))


def flattened(output):
    return [one for decided in output for one in (*decided.decisions, *decided.dead_letters)]


def in_order(published):
    return sorted(published, key=lambda one: type(one).__name__)


def beliefs(decider, shard):
    sieve = decider.sieve
    return {
        name: (sieve.profile(name), sieve.report(name))
        for name in sieve.profile_ids()
        if shard_of(name, len(SHARDS)) == shard
    }


class Owners(RuleBasedStateMachine):
    def __init__(self, redis_url):
        super().__init__()
        topics = Topics.named(f"test{uuid4().hex[:8]}")
        self.settings = WorkerSettings(KafkaSettings("localhost"), RedisSettings(redis_url), topics, len(SHARDS))
        self.redis, self.broker, self.loop = self.settings.redis.connect(), Broker(topics), asyncio.new_event_loop()
        self.oracle, self.expected, self.history = Decider(Filter(), SHARDS, len(SHARDS)), defaultdict(list), {}
        self.chance, self.documents = random.Random(0), 0
        self.owners = [self.run(self.new_owner(SHARDS)), self.run(self.new_owner(set()))]
        self.append([event("profile", profile) for profile in made_up.profiles(PROFILES)])
        self.traffic()
        self.work(0)
        self.snapshot(0)

    def run(self, work):
        return self.loop.run_until_complete(work)

    async def new_owner(self, shards):
        store = profiles_table(WorkerApp(self.settings), self.broker, metrics := Metrics(), uuid4().hex)
        owner = ShardOwner(self.broker, store, self.broker, metrics, Watchdog(60), len(SHARDS), 3600)
        owner.wanted, owner._snapshot_at = shards, float("inf")
        return owner

    def append(self, events):
        for packed in packed_entries(float(self.broker.end), events):
            self.broker.entries.append(packed)
            for shard, decided in self.oracle.apply(unpack(packed, Entry)).items():
                self.expected[shard] += flattened([decided])
            self.history[self.broker.end] = {shard: beliefs(self.oracle, shard) for shard in SHARDS}

    @rule()
    def traffic(self):
        names = [f"d{self.documents + number}" for number in range(12)]
        self.documents += len(names)
        self.append(
            [event("document", made_up.document(self.chance, name, self.chance.randrange(PROFILES))) for name in names]
        )
        judged = {"profile_id": f"p{self.chance.randrange(PROFILES)}", "relevant": self.chance.random() < 0.7}
        self.append([event("feedback", judged | {"doc_id": f"d{self.chance.randrange(self.documents + 6)}"}), Tick()])

    @rule(number=some.integers(0, PROFILES - 1), change=some.sampled_from(["edit", "delete", "replace", "erase"]))
    def change(self, number, change):
        put = event("profile", made_up.profile(self.chance, f"p{number}", number))
        delete, erase = ProfileDeleted(f"p{number}"), Erased(f"d{self.chance.randrange(self.documents)}")
        self.append({"edit": [put], "delete": [delete], "replace": [delete, put], "erase": [erase]}[change])

    @rule(shards=some.sets(some.sampled_from(sorted(SHARDS))), first=either)
    def assign(self, shards, first):
        """The other owner hears of it only when it next runs, so it may be fenced."""
        self.owners[0].wanted, self.owners[1].wanted = shards, SHARDS - shards
        self.work(first)

    @rule(number=either)
    def work(self, number):
        """Until it has caught up, and its cohorts have joined."""
        owner = self.owners[number]
        for _ in range(2000):
            self.run(owner.step())
            if owner.ready and len(owner.cohorts) <= 1 and (not owner.held or owner.position == self.broker.end):
                return
        pytest.fail("the owner does not catch up")

    @rule(number=either, steps=some.integers(1, 4))
    def work_a_little(self, number, steps):
        for _ in range(steps):
            self.run(self.owners[number].step())

    @rule(shard=some.sampled_from(sorted(SHARDS)), when=some.sampled_from(["before", "after"]))
    def refuse_a_transaction(self, shard, when):
        self.broker.faults[shard] = when
        self.traffic()

    @rule(number=either)
    def snapshot(self, number):
        """Whatever Redis then holds of a shard is what the journal had made of it at that position."""
        owner = self.owners[number]
        owner.save_soon()
        self.run(owner.step())
        self.run(owner.store.flush())
        for shard, state in Snapshots(self.redis, self.settings.topics.prefix, len(SHARDS)).load(SHARDS).items():
            assert state.position <= self.broker.positions[shard]
            assert beliefs(Decider.restore(state.common, state.profiles), shard) == self.history[state.position][shard]

    @rule(number=either)
    def crash(self, number):
        self.run(self.owners[number].close())
        self.owners[number] = self.run(self.new_owner(self.owners[number].wanted))

    @rule()
    def empty_redis(self):
        if keys := self.redis.keys(f"{self.settings.topics.prefix}:*"):
            self.redis.unlink(*keys)

    def teardown(self):
        try:
            for number in 0, 1:
                self.snapshot(number)
                self.crash(number)
            self.broker.faults.clear()
            self.traffic()
            self.assign(SHARDS, 0)
            self.snapshot(0)
            for shard in SHARDS:
                assert in_order(self.broker.output[shard]) == in_order(self.expected[shard])
            assert any(self.expected.values())
        finally:
            for owner in self.owners:
                self.run(owner.close())
            self.empty_redis()
            self.run(asyncio.sleep(0.01))
            self.loop.close()


def test_nothing_is_lost_or_repeated_whatever_the_order(redis_server, monkeypatch):
    monkeypatch.setattr(owner_module, "RETRY_SECONDS", 0)
    quick = settings(
        max_examples=12,
        stateful_step_count=30,
        derandomize=True,
        database=None,
        deadline=None,
        phases=["generate"],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Owners(redis_server.url), settings=quick)


def test_no_state_counts_as_lost_while_redis_refuses_the_last_copy(redis_server):
    owners = Owners(redis_server.url)
    holder, heir = (owner.store for owner in owners.owners)
    owners.broker.start = 1
    owners.redis.config_set("maxmemory", 1)
    try:
        owners.empty_redis()
        for refused in holder.flush(), heir.load([0]):
            with pytest.raises(ServerError, match="memory"):
                owners.run(refused)
        assert holder.holds_last_copy()
    finally:
        owners.redis.config_set("maxmemory", 0)
    owners.run(holder.flush())
    assert not holder.holds_last_copy()
    assert owners.run(heir.load([0]))[0].position == owners.broker.end
    owners.teardown()
