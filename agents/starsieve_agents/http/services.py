"""The long-running services that `serve` and the leading worker start."""

from functools import partial

from starsieve_agents.delivery.service import deliver
from starsieve_agents.http.access.profiles import deliverable
from starsieve_agents.http.api.common import address_guard
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.pipeline.services import Service
from starsieve_agents.sources.feeds.service import poll_sources


def services(settings: HttpSettings) -> dict[str, Service]:
    """By the name that the log gives them."""
    guard = address_guard(settings)
    return {
        "Polling the sources": partial(poll_sources, guard=guard),
        "Sending to the destinations": partial(deliver, guard=guard, narrow=deliverable),
    }
