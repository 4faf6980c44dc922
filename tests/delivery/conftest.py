from uuid import uuid4

import pytest

from delivery.receivers import MailServer, Web
from serving import Serve, eventually
from worker.deployment import Deployment

OPTIONS = ("--no-clustering", "--allow-private-fetch")


@pytest.fixture(scope="package")
def open_serve(tmp_path_factory):
    """It may reach loopback, and needs a token."""
    with Serve(tmp_path_factory.mktemp("open"), *OPTIONS, token="the-operators-token") as server:
        yield server


@pytest.fixture(scope="package")
def cluster(tmp_path_factory, kafka, redis_server):
    """Two workers, in `workers`. A test that stops one starts it again."""
    folder, prefix = tmp_path_factory.mktemp("cluster"), f"test{uuid4().hex[:8]}"
    options = (*OPTIONS, "--session-timeout", 3)
    with Deployment(folder, kafka.address, redis_server.url, prefix, options=options) as deployment:
        deployment.workers = [deployment.worker().launch() for _ in range(2)]
        for worker in deployment.workers:
            worker.wait_until_ready()
        eventually(lambda: [worker.metric("shards_owned") for worker in deployment.workers] == [2, 2])
        yield deployment


@pytest.fixture(params=["serve", "workers"])
def http(request):
    if request.param == "serve":
        return request.getfixturevalue("open_serve").http
    return request.getfixturevalue("cluster").workers[0].http


@pytest.fixture
def word():
    return f"w{uuid4().hex[:12]}"


@pytest.fixture
def profile(http, word):
    """It delivers every document that holds its id. Sources and destinations go when the test ends."""
    http.ok("PUT", f"/api/profiles/{word}", {"always": [word]})
    yield word
    for path in ("/api/sources", "/api/destinations"):
        for one in http.every(path):
            http.ok("DELETE", f"{path}/{one['id']}")


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture(scope="package")
def mail():
    with MailServer() as server:
        yield server
