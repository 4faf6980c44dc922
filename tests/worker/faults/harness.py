"""Real workers with their default settings, under load, on servers of their own, with one fault after another."""

import random
import shutil
import time
from collections import defaultdict
from contextlib import ExitStack, closing, suppress
from functools import partial

import psutil
from kafka import KafkaProducer
from kafka.admin import ConfigResource, ConfigResourceType
from redis import RedisError

from serving import eventually
from starsieve_agents.connections.topics import DEFAULT_SHARDS
from starsieve_agents.stack.kafka import LocalKafka
from starsieve_agents.stack.redis import LocalRedis
from starsieve_agents.worker.settings import WorkerSettings
from worker.deployment import Deployment
from worker.faults import crashing, ending
from worker.faults.load import DATED_FROM, Load
from worker.faults.proxy import Proxy
from worker.oracle import check_against_the_library
from worker.processes import WorkerProcess

SHARDS = DEFAULT_SHARDS
PATIENCE = 240  # seconds
LAST_RECORDS, LAST_WINDOWS = 1200, 3  # their dates span five windows, however fast they are sent


class Harness(ExitStack):
    """Each fault is a method. When it returns, `inflict` waits until every shard decides again."""

    def __init__(self, folder, seed, rate):
        super().__init__()
        self.folder, self.chance = folder, random.Random(seed)
        self.workers, self.delays, self.expired = [], defaultdict(list), False
        with ExitStack() as undo:
            undo.callback(self.close)
            self._start_servers()
            self.deployment = self.enter_context(
                Deployment(folder, self.kafka.address, self.redis.url, "faults", SHARDS)
            )
            self.deployment.add_watchers()
            self.load = Load(self.deployment, seed, rate)
            self.load.start()
            self.callback(self.load.finish)
            self._add_worker()
            self._recover()
            self._back_up_redis()
            undo.pop_all()

    def _start_servers(self):
        self.kafka = LocalKafka(self.folder / "kafka", listeners={"PROXIED": "PLAINTEXT"})
        self.redis = LocalRedis(self.folder / "redis")
        self.to_kafka = Proxy(int(self.kafka.addresses["PROXIED"].rpartition(":")[2]))
        self.to_redis = Proxy(self.redis.port)
        advertised = f"PLAINTEXT://{self.kafka.address},PROXIED://{self.to_kafka.address}"
        self.kafka.settings["advertised.listeners"] = advertised
        for end in self.to_kafka.close, self.to_redis.close, self.kafka.kill, self.redis.kill:
            self.callback(end)
        self.kafka.start()
        self.redis.start()

    def faults(self):
        """By name, those that may come at any time."""
        plain = [
            self.kill,
            self.terminate,
            self.pause_until_replaced,
            self.scale_1_3_2,
            self.quick_handover,
            self.kill_clusterer,
            self.fence_transactions,
            self.refuse_output,
            self.refuse_journal,
            self.poison,
            self.kill_kafka,
            self.restart_kafka,
            self.restart_redis,
            self.empty_redis,
            self.roll_redis_back,
            self.empty_redis_during_a_handover,
            self.fill_redis,
            self.cut_kafka,
            self.cut_redis,
        ]
        steps = {f"kill_after_step_{step}": partial(self.kill_after, step) for step in crashing.STEPS}
        return {fault.__name__: fault for fault in plain} | steps

    def inflict(self, name):
        self._struck = time.monotonic()
        (self.faults().get(name) or getattr(self, name))()
        self._recover(name)

    def check(self):
        """Restarts from Redis alone, ends the load, and compares all with the library. Returns the oracle."""
        self.inflict("restart_from_redis_alone")
        windows = len(ending.windows(self.deployment))
        self.load.finish(LAST_RECORDS)
        self.deployment.wait_for_feedback()
        self._probe()
        self.deployment.wait_for_snapshots()
        oracle = check_against_the_library(self.deployment)
        ending.check_profiles(self.workers[0].http, oracle.sieve, exactly=True)
        ending.check_history(self.deployment, self.workers[0].http)
        # The clusterer gives way to every other process, and may have its kernels to compile.
        eventually(lambda: len(ending.windows(self.deployment)) >= windows + LAST_WINDOWS, 2 * PATIENCE)
        self._stop_all()
        ending.check_export(self.deployment, oracle.sieve)
        self.windows = ending.check_windows(self.deployment)
        return oracle

    # Workers

    def kill(self):
        time.sleep(self.chance.random())
        self._victim().kill()
        self._struck = time.monotonic()

    def kill_after(self, step):
        victim = self._victim()
        (self.folder / f"crash-{victim.process.pid}-{step}").touch()
        assert victim.wait(PATIENCE) == -9, victim.log
        self._struck = time.monotonic()

    def terminate(self):
        victim = self._victim()
        self._struck = time.monotonic()
        assert victim.stop() == 0, victim.log

    def pause_until_replaced(self):
        """On waking it still believes that it owns its shards, and may be in the middle of a transaction."""
        victim = self._victim()
        victim.pause()
        self._struck = time.monotonic()
        self._probe()
        self.delays["pause, until replaced"].append(time.monotonic() - self._struck)
        victim.resume()
        self.workers.append(victim)
        self._struck = time.monotonic()

    def scale_1_3_2(self):
        for wanted in 1, 3, 2:
            self._struck = time.monotonic()
            while len(self.workers) > wanted:
                assert self._victim().stop() == 0
            while len(self.workers) < wanted:
                self._add_worker()
            self._wait_for_workers()
            self._probe()

    def quick_handover(self):
        """A worker comes and goes, and so shards are given up and taken back between two snapshots."""
        if self.chance.random() < 0.5:
            assert self._victim().stop() == 0
            self._wait_for_workers()
        self._add_worker_and_wait_for_a_release()
        self._struck = time.monotonic()
        assert self.workers.pop().stop() == 0
        self._wait_for_workers()
        self.deployment.wait_for_snapshots()

    def kill_clusterer(self):
        """With whatever other processes the workers have started."""

        def children():
            started = (child for worker in self.workers for child in psutil.Process(worker.process.pid).children())
            living = (child for child in started if child.status() != psutil.STATUS_ZOMBIE)
            return [child for child in living if "--multiprocessing-fork" in child.cmdline()]

        for child in eventually(children, PATIENCE):
            child.kill()

    # Refusals and bad records

    def fence_transactions(self):
        """A stranger takes some shards' transactional ids, so their owners' next transactions are refused."""
        for shard in self.chance.sample(range(SHARDS), 3):
            with closing(
                KafkaProducer(bootstrap_servers=self.kafka.address, transactional_id=f"faults-shard-{shard}")
            ) as stranger:
                stranger.init_transactions()
        self._probe()
        self.deployment.wait_for_snapshots()

    def refuse_output(self):
        topics = self.deployment.topics
        topic = self.chance.choice([topics.decisions, topics.history])
        self._refuse_writes(topic, "max.message.bytes", 100, 2**20)  # a transaction's marker still fits

    def refuse_journal(self):
        self._refuse_writes(self.deployment.topics.journal, "message.timestamp.before.max.ms", 0, 2**63 - 1)

    def poison(self):
        self.load.poison()

    # Servers

    def kill_kafka(self):
        self._start_kafka_after(self.kafka.kill)

    def restart_kafka(self):
        self._start_kafka_after(self.kafka.stop)

    def restart_redis(self):
        self.redis.kill()
        time.sleep(2 * self.chance.random())
        self._back_up_redis()
        self._struck = time.monotonic()

    def empty_redis(self):
        self.deployment.redis.flushall()

    def roll_redis_back(self):
        self.redis.kill()
        shutil.rmtree(self.redis.folder)
        shutil.copytree(self.folder / "backup", self.redis.folder)
        self.redis.start()

    def fill_redis(self):
        """A worker dies meanwhile, so that its shards are loaded from a Redis that takes no writes."""
        failures = self.workers[0].metric("snapshot_failures_total")
        self.deployment.redis.config_set("maxmemory", 1)
        eventually(lambda: self.workers[0].metric("snapshot_failures_total") > failures, PATIENCE)
        self._victim().kill()
        self._struck = time.monotonic()
        self._probe()
        self.deployment.redis.config_set("maxmemory", 0)

    def empty_redis_during_a_handover(self):
        """The only copy of the shards that move is with the worker that has just given them up."""
        self.deployment.redis.config_set("maxmemory", 1)
        self.deployment.redis.unlink(*self.deployment.redis.keys("faults:snapshot:*"))
        self._add_worker_and_wait_for_a_release()
        time.sleep(self.chance.uniform(0, 5))
        self.deployment.redis.config_set("maxmemory", 0)
        self._struck = time.monotonic()

    def cut_kafka(self):
        self._cut(self.to_kafka)

    def cut_redis(self):
        self._cut(self.to_redis)

    # Faults that depend on whether the journal has expired

    def lose_redis_and_every_worker(self):
        assert not self.expired
        while self.workers:
            self._victim().kill()
        self.deployment.redis.flushall()
        self._struck = time.monotonic()
        self._add_worker()

    def expire_journal(self):
        """All that the snapshots have passed. From now on only Redis and the workers hold what was learned."""
        position = self.deployment.wait_for_snapshots()
        self.deployment.tail(self.deployment.topics.journal).read()
        self.deployment.expire_journal(position)
        self.expired, self._struck = True, time.monotonic()

    def restart_from_redis_alone(self):
        """Workers and servers stop, and the journal loses all that the snapshots have passed."""
        self._stop_all()
        self.deployment.tail(self.deployment.topics.journal).read()
        self.deployment.expire_journal(self.deployment.snapshot_position())
        self._back_up_redis()
        self.restart_kafka()
        self.expired = True

    def _start_kafka_after(self, end):
        """On a slow machine it may be away for so long that workers rightly exit. Then they are all replaced."""
        began = time.monotonic()
        end()
        self.kafka.start()
        self._struck = time.monotonic()
        if self.workers and self._struck - began > WorkerSettings.stall_seconds / 2:
            print(f"Kafka was away for {self._struck - began:.0f} s, so the workers are replaced", flush=True)
            while self.workers:
                self._victim().kill()

    def _refuse_writes(self, topic, setting, refusing, accepting):
        """For a while, with an error that producers do not retry."""
        for value, seconds in (refusing, self.chance.uniform(1, 3)), (accepting, 0):
            self.deployment.admin.alter_configs(
                [ConfigResource(ConfigResourceType.TOPIC, topic, {setting: str(value)})]
            )
            time.sleep(seconds)
        self._struck = time.monotonic()

    def _stop_all(self):
        while self.workers:
            victim = self._victim()
            assert victim.stop() == 0, victim.log

    def _add_worker_and_wait_for_a_release(self):
        releases = sum(worker.log.count("Released shards") for worker in self.workers)
        self._add_worker()
        eventually(lambda: sum(worker.log.count("Released shards") for worker in self.workers) > releases, PATIENCE)

    def _cut(self, proxy):
        proxy.stall()
        time.sleep(self.chance.uniform(0, 3))
        proxy.cut()
        self._struck = time.monotonic()

    def _back_up_redis(self):
        self.redis.stop()
        shutil.rmtree(self.folder / "backup", ignore_errors=True)
        shutil.copytree(self.redis.folder, self.folder / "backup")
        self.redis.start()

    def _victim(self):
        return self.workers.pop(self.chance.randrange(len(self.workers)))

    def _add_worker(self):
        servers = self.to_kafka.address, f"redis://{self.to_redis.address}"
        crashes = {"program": crashing.PROGRAM, "variables": {"CRASHES": str(self.folder)}}
        worker = WorkerProcess(self.folder, *servers, "faults", **crashes)
        self.workers.append(worker.launch())
        self.callback(worker.kill)

    def _wait_for_workers(self):
        def share_the_shards():
            self._check_workers()
            time.sleep(0.2)  # asking without a pause would slow the workers' start
            owned = [worker.metric("shards_owned") if worker.ready else 0 for worker in self.workers]
            return min(owned) >= SHARDS // len(owned) and sum(owned) == SHARDS

        eventually(share_the_shards, PATIENCE)

    def _check_workers(self):
        for worker in self.workers:
            assert worker.running, f"a worker has ended by itself:\n{worker.log[-3000:]}"

    def _recover(self, name=None):
        """Back to two workers, and to snapshots that are up to date."""
        while len(self.workers) < 2:
            self._add_worker()
        self._probe()
        if name:
            self.delays[name].append(time.monotonic() - self._struck)
        self._wait_for_workers()
        with suppress(RedisError):  # the connection from before a restart
            self.deployment.redis.ping()
        if self.expired:
            self.deployment.wait_for_snapshots()

    def _probe(self):
        self.deployment.probe(self._check_workers, time=DATED_FROM)  # undated, it would move the windows to today
