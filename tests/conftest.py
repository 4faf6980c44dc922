import pytest

from serving import Serve

pytest_plugins = ["servers"]


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """One `starsieve serve` for the whole session. Tests keep apart by the ids of their profiles and documents."""
    with Serve(tmp_path_factory.mktemp("serve"), "--feedback-wait", 1, "--no-clustering") as server:
        yield server
