"""One Redis server, set up as a worker needs it: persistent, and never evicting."""

from collections.abc import Mapping
from pathlib import Path

from starsieve_agents.stack.programs import require
from starsieve_agents.stack.server import LOOPBACK, Server


class LocalRedis(Server):
    """`settings` are lines of redis.conf. `program` may be the path of Valkey's server."""

    name = "Redis"

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        settings: Mapping[str, object] | None = None,
        program: str | None = None,
    ) -> None:
        super().__init__(folder, port)
        self.settings, self._program = dict(settings or {}), program
        self.url = f"redis://{LOOPBACK}:{self.port}"

    def _prepare(self) -> list[str]:
        settings = {
            "bind": LOOPBACK,
            "port": self.port,
            "appendonly": "yes",
            "save": '""',
            "maxmemory-policy": "noeviction",
            **self.settings,
        }
        configuration = self.folder / "redis.conf"
        configuration.write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
        return [self._program or require("redis-server"), str(configuration)]

    def _is_ready(self, output: str) -> bool:
        return "Ready to accept connections" in output
