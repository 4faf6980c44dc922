from contextlib import ExitStack
from uuid import uuid4

import pytest

from access.company import TOKEN, Team
from access.provider import IdentityProvider
from delivery.receivers import Web
from serving import Serve


@pytest.fixture(scope="package")
def provider():
    with IdentityProvider() as running:
        yield running


@pytest.fixture(scope="package")
def guarded(tmp_path_factory, provider):
    options = ("--no-clustering", "--allow-private-fetch", "--log-level", "debug", *provider.options)
    with Serve(tmp_path_factory.mktemp("guarded"), *options, "--feedback-wait", 0, token=TOKEN) as server:
        yield server


@pytest.fixture
def word():
    return f"w{uuid4().hex[:12]}"


@pytest.fixture
def team(guarded):
    with ExitStack() as stack:
        yield Team(guarded, stack)


@pytest.fixture
def web():
    with Web() as server:
        yield server
