"""What a destination's URL means, and what may be shown of it."""

import re
from typing import NamedTuple

from starsieve.errors import InvalidInput
from starsieve_agents.connections.fetch import web_url
from starsieve_agents.connections.private import Refused
from starsieve_agents.connections.secret import MASK

# These services hand out https addresses, and take only their own kind of message there.
CHAT_HOOKS = re.compile(
    r"https://(hooks\.slack\.com|discord(app)?\.com|chat\.googleapis\.com|[\w.-]+\.(logic\.azure|powerplatform)\.com)[:/]"
)


class Address(NamedTuple):
    webhook: bool
    shown: str
    server: str | None


def read_address(url: str) -> Address:
    """Raises InvalidInput. It may block while Apprise loads."""
    if url.lower().startswith(("http://", "https://")) and not CHAT_HOOKS.match(url):
        try:
            parts = web_url(url, credentials=True)
        except Refused as error:
            raise InvalidInput(str(error)) from None
        return Address(True, f"{parts.scheme}://{parts.netloc.decode()}/{MASK}", parts.raw_host.decode())
    from starsieve_agents.delivery.channels import services

    service = services.service_at(url)
    return Address(False, services.shown(url, service), services.server_of(url, service))
