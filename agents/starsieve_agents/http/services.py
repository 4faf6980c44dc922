"""The long-running services that `serve` and the leading worker start."""

from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.pipeline.services import Service


def services(settings: HttpSettings) -> dict[str, Service]:
    """By the name that the log gives them."""
    return {}
