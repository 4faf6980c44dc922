"""Where the HTTP server listens, and whom it lets in."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starsieve.errors import InvalidInput
from starsieve_agents.connections.secret import Secret
from starsieve_agents.http.access.oidc_settings import OidcSettings
from starsieve_agents.http.dashboard.settings import DashboardSettings

BASE_URL = re.compile(r"https?://(\[[\da-fA-F:]+\]|[\w.-]+)(:\d+)?(/[\w.~%/-]*)?", re.ASCII)


@dataclass(frozen=True)
class HttpSettings:
    host: str
    port: int
    token: Secret | None
    allowed_hosts: tuple[str, ...]
    dashboard: DashboardSettings
    public_url: str = ""  # the address behind a proxy, with its path prefix
    oidc: OidcSettings | None = None

    def __post_init__(self) -> None:
        if not self.asks_for_keys and not is_loopback(self.host):
            raise InvalidInput(
                f"listening on {self.host!r} would let other machines in: set --token, or STARSIEVE_TOKEN"
            )
        if self.public_url and not BASE_URL.fullmatch(self.public_url):
            raise InvalidInput("--public-url takes an address such as https://tools.example.org/starsieve")
        if self.oidc and not _is_confidential(self.oidc.issuer):
            raise InvalidInput("--oidc-issuer takes an https:// address, or an http:// one on loopback")

    @property
    def asks_for_keys(self) -> bool:
        """Otherwise whoever reaches the server without one is an admin."""
        return bool(self.token or self.oidc)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_confidential(url: str) -> bool:
    return bool(BASE_URL.fullmatch(url)) and (url.startswith("https:") or is_loopback(urlsplit(url).hostname or ""))
