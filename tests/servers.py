"""One real Kafka and one real Redis for the whole test session. Tests keep apart by prefix."""

from uuid import uuid4

import pytest

from starsieve_agents.stack.kafka import LocalKafka
from starsieve_agents.stack.redis import LocalRedis


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    server = LocalKafka(tmp_path_factory.mktemp("kafka")).start()
    yield server
    server.kill()


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with LocalRedis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def prefix():
    return f"test{uuid4().hex[:8]}"
