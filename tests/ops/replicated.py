"""A Redis or Valkey primary with a replica, and a sentinel that watches them."""

from contextlib import contextmanager

from serving import eventually
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.stack.redis import LocalRedis
from starsieve_agents.stack.server import LOOPBACK, Server

PRIMARY_NAME = "Sieve"


@contextmanager
def primary_and_replica(folder, program=None, password=None):
    settings = {"repl-diskless-sync-delay": 0} | ({"requirepass": password, "masterauth": password} if password else {})
    with LocalRedis(folder / "primary", settings=settings, program=program) as primary:
        following = settings | {"replicaof": f"{LOOPBACK} {primary.port}"}
        with LocalRedis(folder / "replica", settings=following, program=program) as replica:
            with RedisSettings(replica.url).connect(password=password) as client:
                eventually(lambda: client.info()["master_link_status"] == "up")
            yield primary, replica


def swap_roles(primary, replica):
    """As a managed service does it. The old primary keeps its clients."""
    with RedisSettings(replica.url).connect() as promoted, RedisSettings(primary.url).connect() as demoted:
        promoted.replicaof("NO", "ONE")
        demoted.replicaof(LOOPBACK, replica.port)


class Sentinel(Server):
    name = "Sentinel"

    def __init__(self, folder, program, primary, password, own_password):
        super().__init__(folder, None)
        self.address, self._program = f"{LOOPBACK}:{self.port}", program
        self._lines = [
            f"bind {LOOPBACK}",
            f"port {self.port}",
            f"requirepass {own_password}",
            f"sentinel monitor {PRIMARY_NAME} {LOOPBACK} {primary.port} 1",
            f"sentinel auth-pass {PRIMARY_NAME} {password}",
            f"sentinel down-after-milliseconds {PRIMARY_NAME} 1000",
            f"sentinel failover-timeout {PRIMARY_NAME} 3000",
        ]

    def _prepare(self):
        (self.folder / "sentinel.conf").write_text("\n".join(self._lines))
        return [self._program, "sentinel.conf", "--sentinel"]

    def _is_ready(self, output):
        return "+slave" in output
