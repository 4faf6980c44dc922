import pytest

from organiser.website import Website


@pytest.fixture
def site():
    with Website() as website:
        yield website
