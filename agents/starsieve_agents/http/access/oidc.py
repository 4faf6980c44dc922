"""Sign-in at an OpenID Connect provider: the authorisation code flow with PKCE, by Authlib."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from authlib.integrations.base_client import BaseApp, FrameworkIntegration
from authlib.integrations.base_client.async_app import AsyncOAuth2Mixin
from authlib.integrations.base_client.async_openid import AsyncOpenIDMixin
from authlib.integrations.httpx_client import AsyncOAuth2Client
from msgspec import Struct

from starsieve.errors import InvalidInput
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.secret import reveal
from starsieve_agents.connections.tls import trusting
from starsieve_agents.http.access.accounts import checked_name
from starsieve_agents.http.access.oidc_settings import OidcSettings, claim
from starsieve_agents.http.access.roles import Role

log = logging.getLogger(__name__)

DISCOVERY = "/.well-known/openid-configuration"
REQUEST_SECONDS = 10


class Attempt(Struct):
    """A sign-in under way. The browser keeps it, so that any worker can finish it and strangers can store nothing."""

    state: str
    nonce: str
    code_verifier: str
    redirect_uri: str
    target: str


class _Client(AsyncOAuth2Mixin[Any], AsyncOpenIDMixin, BaseApp[Any]):
    client_cls = AsyncOAuth2Client


class Provider:
    """It is first asked when someone signs in, so a server starts, and keys work, while it is away."""

    def __init__(self, settings: OidcSettings) -> None:
        self._settings = settings
        self._client = _Client(
            FrameworkIntegration("oidc"),
            client_id=settings.client_id,
            client_secret=reveal(settings.client_secret),
            server_metadata_url=settings.issuer.removesuffix(DISCOVERY).rstrip("/") + DISCOVERY,
            client_kwargs={
                "scope": settings.scope,
                "code_challenge_method": "S256",
                "verify": trusting(settings.ca, "--oidc-ca"),
                "timeout": REQUEST_SECONDS,
            },
        )

    async def begin(self, redirect_uri: str, target: str) -> tuple[str, Attempt]:
        """Gives the address to send the browser to. Raises ServerError."""
        with self._explained():
            made = await self._client.create_authorization_url(redirect_uri)
        return made["url"], Attempt(made["state"], made["nonce"], made["code_verifier"], redirect_uri, target)

    async def finish(self, attempt: Attempt, code: str) -> tuple[str, Role | None]:
        """Who has signed in. Raises ServerError, or InvalidInput if the claims name nobody."""
        settings, client = self._settings, self._client
        with self._explained():
            token = await client.fetch_access_token(
                attempt.redirect_uri, code=code, code_verifier=attempt.code_verifier
            )
            if not (claims := dict(await client.parse_id_token(token, attempt.nonce) or {})):
                raise ValueError("it gave no ID token")
            # Some providers keep the ID token short, and give the rest only when asked.
            lacking = None in (claim(claims, settings.name_claim), claim(claims, settings.role_claim))
            if lacking and "userinfo_endpoint" in client.server_metadata:
                claims = await client.userinfo(token={**token, "userinfo": claims}) | claims
        if not isinstance(name := claim(claims, settings.name_claim), str):
            raise InvalidInput(f"the provider gave no claim `{settings.name_claim}`: see --oidc-name-claim")
        if settings.name_claim == "email" and claims.get("email_verified") in (False, "false"):
            raise InvalidInput(f"the provider has not verified the address {name}")
        return checked_name(name), settings.role_from(claims)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Authlib passes on whatever its HTTP, JSON and JOSE libraries raise
            cause = f"sign-in at {self._settings.issuer} failed: {str(error) or type(error).__name__}"
            log.warning("%s", cause)
            raise ServerError(cause) from None
