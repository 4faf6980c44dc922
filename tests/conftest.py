import pytest

from serving import Serve

pytest_plugins = ["servers"]


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """One `starsieve serve` for the whole session. Tests keep apart by the ids of their profiles and documents."""
    with Serve(tmp_path_factory.mktemp("serve"), "--feedback-wait", 1, "--no-clustering") as server:
        yield server


def pytest_ignore_collect(collection_path):
    """Doctests are for the library. Collecting them here would run the scripts that remake fixtures."""
    return (collection_path.suffix == ".py" and not collection_path.name.startswith("test_")) or None


def pytest_collection_modifyitems(items):
    """The long tests start first, so that none is left running alone at the end."""
    items.sort(key=lambda item: item.path.parent.name != "worker")
