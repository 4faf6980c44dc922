from uuid import uuid4

import pytest

from starsieve_agents.connections import admin
from worker.processes import WorkerProcess


@pytest.fixture(scope="module")
def worker(tmp_path_factory, kafka, redis_server):
    prefix = f"ops{uuid4().hex[:8]}"
    options = ("--shards", 2, "--no-clustering", "--feedback-wait", 1)
    with WorkerProcess(tmp_path_factory.mktemp("worker"), kafka.address, redis_server.url, prefix, *options) as process:
        process.prefix = prefix
        yield process


@pytest.fixture
def impatient(monkeypatch):
    """For connections that are meant to fail."""
    monkeypatch.setattr(admin, "CONNECT_MS", 1200)
