"""Real workers under load, on servers of their own, with one fault after another."""

import random
import shutil
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from functools import partial

from redis import RedisError

from serving import eventually
from starsieve_agents.stack.kafka import LocalKafka
from starsieve_agents.stack.redis import LocalRedis
from worker.deployment import Deployment
from worker.faults import crashing
from worker.faults.load import Load
from worker.faults.proxy import Proxy
from worker.oracle import check_against_the_library
from worker.processes import WorkerProcess

SHARDS = 8
PATIENCE = 120  # seconds


class Harness(ExitStack):
    """Each fault is a method. When it returns, `inflict` waits until every shard decides again."""

    def __init__(self, folder, seed, rate, options=()):
        super().__init__()
        self.folder, self.chance, self.options = folder, random.Random(seed), options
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
        """Ends the load, and compares all output with the library's. Returns the oracle."""
        self.load.finish()
        self.deployment.wait_for_feedback()
        self._probe()
        self.deployment.wait_for_snapshots()
        return check_against_the_library(self.deployment)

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

    # Servers

    def kill_kafka(self):
        self.kafka.kill()
        self.kafka.start()
        self._struck = time.monotonic()

    def restart_kafka(self):
        self.kafka.stop()
        self.kafka.start()
        self._struck = time.monotonic()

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
        releases = sum(worker.log.count("Released shards") for worker in self.workers)
        self._add_worker()
        eventually(lambda: sum(worker.log.count("Released shards") for worker in self.workers) > releases, PATIENCE)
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
        options = ("--shards", SHARDS, "--feedback-wait", 86_400, *self.options)
        servers = self.to_kafka.address, f"redis://{self.to_redis.address}"
        crashes = {"program": crashing.PROGRAM, "variables": {"CRASHES": str(self.folder)}}
        worker = WorkerProcess(self.folder, *servers, "faults", *options, **crashes)
        self.workers.append(worker.launch())
        self.callback(worker.kill)

    def _wait_for_workers(self):
        def share_the_shards():
            self._check_workers()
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
        self.deployment.probe(meanwhile=self._check_workers)
