"""The OpenID Connect provider, and how its claims become a name and a role."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starsieve.errors import InvalidInput
from starsieve_agents.connections.secret import Secret
from starsieve_agents.http.access.roles import READERS, Role

ANYONE = "*"


@dataclass(frozen=True)
class OidcSettings:
    issuer: str
    client_id: str | None
    client_secret: Secret | None
    ca: Path | None
    scope: str
    name_claim: str
    role_claim: str
    roles: tuple[str, ...]  # VALUE=ROLE

    def __post_init__(self) -> None:
        if not self.client_id:
            raise InvalidInput("--oidc-issuer needs --oidc-client-id")
        if "openid" not in self.scope.split():
            raise InvalidInput("--oidc-scope must include `openid`")
        for rule in self.roles:
            value, _, role = rule.rpartition("=")
            if not value or role not in READERS:
                raise InvalidInput(f"--oidc-role takes VALUE=ROLE, with one of {', '.join(READERS)}; not {rule!r}")

    def role_from(self, claims: Mapping[str, Any]) -> Role | None:
        """Once there are rules, a group that merely happens to be called `admin` gives nothing."""
        claimed = claim(claims, self.role_claim)
        values = [ANYONE, *(claimed if isinstance(claimed, list | dict) else [claimed])]
        rules = self.roles or [f"{role}={role}" for role in READERS]
        given = {role for value, _, role in (rule.rpartition("=") for rule in rules) if value in values}
        return next((role for role in READERS if role in given), None)


def claim(claims: Mapping[str, Any], name: str) -> Any:
    """A name is tried whole, since some are URLs, and then as a path such as `realm_access.roles`."""
    found: Any = claims
    for key in [name] if name in claims else name.split("."):
        found = found.get(key) if isinstance(found, Mapping) else None
    return found
