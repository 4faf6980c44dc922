import pytest

from worker.deployment import Deployment

# A killed worker's place is free again after two seconds, and snapshots come at once.
QUICK = ("--no-clustering", "--session-timeout", 2, "--snapshot-interval", 0.3)


@pytest.fixture
def deployment(tmp_path, kafka, redis_server, prefix):
    with Deployment(tmp_path, kafka.address, redis_server.url, prefix, options=QUICK) as deployment:
        yield deployment
    for log in sorted(tmp_path.glob("worker-*.log")):
        print(log.name, log.read_text(), sep="\n")  # shown if the test has failed
