"""The one check before every route: where the request comes from, who makes it, and whether their role allows it."""

import hmac
from urllib.parse import unquote, urlsplit

from litestar.exceptions import NotAuthorizedException, PermissionDeniedException
from litestar.handlers import BaseRouteHandler

from starsieve_agents.http.access.accounts import KEY_PREFIX, account_of_key, all_accounts
from starsieve_agents.http.access.ownership import Connection
from starsieve_agents.http.access.profiles import check_readable
from starsieve_agents.http.access.roles import ALLOWED, OPERATOR, Caller, Need
from starsieve_agents.http.access.sessions import Sessions
from starsieve_agents.http.api.settings import HttpSettings, is_loopback
from starsieve_agents.pipeline.backend import Backend

ONE_PROFILE = "/api/profiles/"
FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


class Guard:
    def __init__(self, backend: Backend, settings: HttpSettings) -> None:
        self._backend, self._settings = backend, settings
        self._token = settings.token.reveal().encode() if settings.token else None
        self._allowed = {_hostname(f"//{name}") for name in settings.allowed_hosts} | {_hostname(settings.public_url)}
        self._allowed.discard("")
        self.sessions = Sessions(backend.registry, self._token)

    async def __call__(self, connection: Connection, handler: BaseRouteHandler) -> None:
        need = handler.opt.get("needs", Need.ADMIN)
        if need is Need.NOTHING:
            return
        self._check_host(connection.headers.get("host", ""))
        self._check_origin(connection)
        if need is Need.SAME_SITE:
            return
        if (caller := await self.identify(connection)) is None:
            raise NotAuthorizedException(
                "this needs a valid key or the server's token: give --token, or send `Authorization: Bearer KEY`",
                headers={"WWW-Authenticate": "Bearer"},
            )
        if not caller.may(need):
            roles = " or ".join(ALLOWED[need])
            raise PermissionDeniedException(f"this needs the role {roles}, and {caller.name!r} is a {caller.role}")
        connection.state["caller"] = caller
        # Every route about one profile, present or future. Only a PUT may name one that does not exist.
        path = connection.scope["path"]
        if path.startswith(ONE_PROFILE) and (connection.scope.get("method"), path.count("/")) != ("PUT", 3):
            await check_readable(self._backend, caller, [unquote(connection.path_params["id"])])

    async def identify(self, connection: Connection) -> Caller | None:
        """As of now: what goes on for long asks again."""
        scheme, _, credentials = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if self.is_token(given := credentials.strip().encode("latin-1")):
                return OPERATOR
            if given.startswith(KEY_PREFIX.encode()):
                account = await account_of_key(self._backend.registry, given)
                return account.caller if account else None
        elif caller := await self.sessions.caller(connection):
            return caller
        return OPERATOR if await self._needs_no_key(connection) else None

    def is_token(self, given: bytes) -> bool:
        return self._token is not None and hmac.compare_digest(given, self._token)

    async def _needs_no_key(self, connection: Connection) -> bool:
        """A server that has keys, and is started without its token, must not open to all who reach its proxy."""
        if self._settings.asks_for_keys:
            return False
        headers = connection.headers
        direct = is_loopback(_hostname(f"//{headers.get('host', '')}")) and not any(map(headers.get, FORWARDED))
        return direct or not await all_accounts(self._backend.registry)

    def _check_host(self, host: str) -> None:
        # A site can point its own name at loopback. Where keys are asked for, it gains nothing by that.
        name = _hostname(f"//{host}")
        if not self._settings.asks_for_keys and not is_loopback(name) and name not in self._allowed:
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
                or origin.partition("://")[2] in (headers.get("host"), headers.get("x-forwarded-host"))
                or _hostname(origin) in self._allowed
            )
        if foreign:
            raise PermissionDeniedException("requests from another site's pages are refused")


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
