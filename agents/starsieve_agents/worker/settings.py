"""What a worker is told at its start."""

import sys
from dataclasses import dataclass
from typing import Literal

from starsieve.errors import StarsieveError
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.topics import DEFAULT_SHARDS, Topics

MOST_SHARDS = 256

Start = Literal["earliest", "latest"] | float  # epoch seconds


def require_unix() -> None:
    if sys.platform == "win32":
        raise StarsieveError("this command needs Linux or macOS, as Faust does; `starsieve serve` runs on Windows")


@dataclass(frozen=True)
class WorkerSettings:
    kafka: KafkaSettings
    redis: RedisSettings
    topics: Topics
    shards: int = DEFAULT_SHARDS
    start: Start = "earliest"
    session_seconds: float = 6.0  # the least that a broker allows by default
    snapshot_seconds: float = 5.0
    stall_seconds: float = 60.0

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.topics.profiles, *self.topics.documents, self.topics.feedback)

    def shard_name(self, shard: int) -> str:
        """The shard's transactional id, and the group that holds its position."""
        return f"{self.topics.prefix}-shard-{shard}"
