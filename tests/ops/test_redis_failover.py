"""Real primaries and replicas, of Redis and of Valkey."""

import asyncio
from contextlib import closing, suppress

import pytest
from redis import ConnectionError as RedisConnectionError
from redis import WatchError

from ops.commands import invoke, rows
from ops.replicated import PRIMARY_NAME, Sentinel, primary_and_replica, swap_roles
from programs import program
from serving import eventually
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.stack.server import free_port
from worker import made_up
from worker.deployment import Deployment
from worker.faults.proxy import Proxy
from worker.processes import WorkerProcess


def test_open_connections_follow_an_address_to_the_new_primary(tmp_path):
    def transaction(client):
        with client.pipeline() as pipe:
            pipe.watch("count")
            pipe.multi()
            pipe.incr("count").execute()

    async def write_across_a_failover():
        single, piped, watching = (settings.connect() for _ in range(3))
        async with settings.connect_async() as waiting:
            assert single.ping() and piped.ping() and watching.ping() and await waiting.ping()
            swap_roles(primary, replica)
            address.target_port = replica.port
            single.incr("count")
            piped.pipeline(transaction=False).incr("count").execute()
            with pytest.raises(WatchError):  # what it watched was on the other server
                transaction(watching)
            transaction(watching)
            return await waiting.incr("count")

    with primary_and_replica(tmp_path) as (primary, replica), closing(Proxy(primary.port)) as address:
        settings = RedisSettings(address.address)
        assert asyncio.run(write_across_a_failover()) == 4


def test_many_requests_can_wait_at_once(redis_server, prefix):
    async def ask_and_answer():
        async with RedisSettings(redis_server.url).connect_async() as client:
            waiting = asyncio.gather(*(client.blpop([prefix], timeout=60) for _ in range(150)))
            while not waiting.done() and (await client.info())["blocked_clients"] < 150:
                await asyncio.sleep(0.01)
            await client.rpush(prefix, *range(150))
            return await waiting

    assert len(set(map(tuple, asyncio.run(ask_and_answer())))) == 150


def stored_position(deployment):
    """A sentinel closes a replica's connections as it promotes it."""
    with suppress(RedisConnectionError):
        return deployment.wait_for_snapshots()


@pytest.mark.parametrize("server", ["redis-server", "valkey-server"])
def test_a_worker_follows_the_sentinels_when_the_primary_dies(tmp_path, kafka, prefix, server):
    with (
        primary_and_replica(tmp_path, program(server), "pr1mary-s3cret") as (primary, replica),
        Sentinel(tmp_path / "sentinel", program(server), primary, "pr1mary-s3cret", "s3ntinel-s3cret") as sentinel,
        Deployment(tmp_path, kafka.address, replica.url.replace("//", "//:pr1mary-s3cret@") + "/2", prefix, 2) as seen,
    ):
        url = f"redis://:pr1mary-s3cret@{PRIMARY_NAME}/2"
        watched = ["--redis-sentinels", f"127.0.0.1:{free_port()},{sentinel.address}"]  # the first is down
        doctor = ["doctor", "--kafka", kafka.address, "--prefix", prefix, "--redis"]
        assert "--redis-sentinel-password" in invoke(*doctor, url, *watched).stdout
        assert "is a sentinel" in invoke(*doctor, f"redis://:s3ntinel-s3cret@{sentinel.address}").stdout
        watched += ["--redis-sentinel-password", "s3ntinel-s3cret"]
        assert rows(*doctor, url, *watched)[-1]["found"].lower().startswith(server.removesuffix("-server"))

        options = "--shards", 2, "--no-clustering", "--snapshot-interval", 0.3
        with WorkerProcess(tmp_path, kafka.address, url, prefix, *watched, *options) as worker:
            worker.http.ok("POST", "/api/profiles", made_up.watch("reader"))
            seen.wait_for_snapshots()
            primary.kill()
            worker.http.ok("POST", "/api/documents", made_up.beacons("during"))
            position = eventually(lambda: stored_position(seen))
            assert worker.stop() == 0 and "s3cret" not in worker.log
        seen.expire_journal(position)
        with worker:
            worker.http.ok("POST", "/api/documents", made_up.beacons("after"))
            eventually(lambda: len(seen.decisions()) == 2)
            assert worker.http.ok("GET", "/api/profiles/reader/report")["summary"]["deliveries"] == 2
