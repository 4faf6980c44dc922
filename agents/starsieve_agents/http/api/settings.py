"""Where the HTTP server listens, and whom it lets in."""

from dataclasses import dataclass
from ipaddress import ip_address

from starsieve.errors import InvalidInput
from starsieve_agents.connections.secret import Secret
from starsieve_agents.http.dashboard.settings import DashboardSettings


@dataclass(frozen=True)
class HttpSettings:
    host: str
    port: int
    token: Secret | None
    allowed_hosts: tuple[str, ...]
    dashboard: DashboardSettings

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise InvalidInput(
                f"listening on {self.host!r} would let other machines in: set --token, or STARSIEVE_TOKEN"
            )


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
