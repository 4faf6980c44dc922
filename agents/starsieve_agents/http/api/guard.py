"""Keeps strangers out, and other sites from driving a reader's browser."""

import hmac
import time
from typing import Any
from urllib.parse import urlsplit

from litestar.connection import ASGIConnection
from litestar.exceptions import NotAuthorizedException, PermissionDeniedException

from starsieve_agents.http.api.settings import HttpSettings, is_loopback

PROBES = ("/healthz", "/readyz")
SESSION = "/session"
COOKIE = "starsieve_session"
SESSION_SECONDS = 30 * 24 * 3600

Connection = ASGIConnection[Any, Any, Any, Any]


class Guard:
    def __init__(self, settings: HttpSettings) -> None:
        self._token = settings.token.reveal().encode() if settings.token else None
        self._allowed = {_hostname(f"//{name}") for name in settings.allowed_hosts} - {""}

    def __call__(self, connection: Connection, _handler: object) -> None:
        path = connection.scope["path"]
        if path in PROBES:
            return
        self._check_host(connection.headers.get("host", ""))
        self._check_origin(connection)
        if self._token is not None and path != SESSION and not self._signed_in(connection):
            raise NotAuthorizedException(
                "this needs the server's token: give --token, or send `Authorization: Bearer TOKEN`",
                headers={"WWW-Authenticate": "Bearer"},
            )

    def accepts(self, token: bytes) -> bool:
        return self._token is None or hmac.compare_digest(token, self._token)

    def new_session(self) -> str:
        """A cookie that every process with the same token accepts, and that does not hold the token."""
        return self._session(str(int(time.time()) + SESSION_SECONDS))

    def _session(self, expiry: str) -> str:
        return f"{expiry}.{hmac.digest(self._token or b'', expiry.encode(), 'sha256').hex()}"

    def _signed_in(self, connection: Connection) -> bool:
        scheme, _, token = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.accepts(token.strip().encode("latin-1"))
        cookie = connection.cookies.get(COOKIE, "")
        expiry = cookie.partition(".")[0]
        return hmac.compare_digest(cookie.encode(), self._session(expiry).encode()) and int(expiry) > time.time()

    def _check_host(self, host: str) -> None:
        # A site can point its own name at loopback. With a token it gains nothing by that.
        name = _hostname(f"//{host}")
        if self._token is None and not is_loopback(name) and name not in self._allowed:
            raise PermissionDeniedException(f"the host {host!r} is not this server's; see --allow-host")

    def _check_origin(self, connection: Connection) -> None:
        headers = connection.headers
        site, origin = headers.get("sec-fetch-site"), headers.get("origin")
        if site in ("same-origin", "none"):
            return
        if site is not None:
            followed_link = headers.get("sec-fetch-dest") == "document" and connection.scope["path"] == "/"
            foreign = not followed_link
        else:
            foreign = not (
                origin is None
                or origin.partition("://")[2] == headers.get("host")
                or _hostname(origin) in self._allowed
            )
        if foreign:
            raise PermissionDeniedException("requests from another site's pages are refused")


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
