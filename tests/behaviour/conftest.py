from contextlib import closing

import pytest

from behaviour.deployments import Embedded, OnKafka, unique_word
from starsieve_agents.connections.topics import Topics
from worker.processes import WorkerProcess


@pytest.fixture(scope="package")
def embedded(serve):
    return Embedded(serve.http)


@pytest.fixture(scope="package")
def on_kafka(tmp_path_factory, kafka, redis_server):
    topics = Topics.named(unique_word())
    options = ("--feedback-wait", 1, "--no-clustering", "--snapshot-interval", 0.5)
    with (
        WorkerProcess(
            tmp_path_factory.mktemp("worker"), kafka.address, redis_server.url, topics.prefix, *options
        ) as worker,
        closing(OnKafka(worker, kafka.address, topics)) as deployment,
    ):
        yield deployment


@pytest.fixture(params=["embedded", "on_kafka"])
def system(request):
    return request.getfixturevalue(request.param)
