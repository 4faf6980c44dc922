"""A browser's sessions. The cookie is random and only its hash is stored, so reading the registry signs nobody in."""

import hmac
import re
import secrets
import time
from hashlib import sha256

from msgspec import Struct

from starsieve_agents.http.access.accounts import ACCOUNTS, Account, Kind, slot_of
from starsieve_agents.http.access.ownership import Connection
from starsieve_agents.http.access.roles import OPERATOR, Caller
from starsieve_agents.pipeline.registry.base import Registry, Table

COOKIE = "starsieve_session"
KEY_SECONDS = 30 * 24 * 3600
PERSON_SECONDS = 12 * 3600  # then the provider is asked again whether they still belong
MOST_FOR_A_NAME = 100


class Session(Struct):
    account: tuple[Kind, str] | None  # its table and slot; None for --token
    proof: bytes  # of what it was opened with: a new key of the same name, or a new token, does not revive it
    expires: float


SESSIONS = Table("sessions", Session)


class Sessions:
    def __init__(self, registry: Registry, token: bytes | None) -> None:
        self._registry, self._token = registry, token

    async def open(self, kind: Kind, account: Account | None) -> tuple[str, int]:
        """Gives the cookie, and the seconds for which it is good. Without an account it is the token's session."""
        cookie, now = secrets.token_urlsafe(32), time.time()
        seconds = PERSON_SECONDS if kind == "person" else KEY_SECONDS
        proof = _proof(cookie, account.digest if account else self._token or b"")
        new = Session((kind, slot_of(account.name)) if account else None, proof, now + seconds)
        held = await self._registry.items(SESSIONS)
        own = sorted((key for key in held if held[key].account == new.account), key=lambda key: -held[key].expires)
        ended = [key for key in held if held[key].expires < now] + own[MOST_FOR_A_NAME - 1 :]
        await self._registry.put(SESSIONS, {**dict.fromkeys(ended), _stored_as(cookie): new})
        return cookie, seconds

    async def caller(self, request: Connection) -> Caller | None:
        cookie = _cookie_of(request)
        session = await self._registry.get(SESSIONS, _stored_as(cookie)) if cookie else None
        if session is None or session.expires < time.time():
            return None
        caller, secret = OPERATOR, self._token
        if session.account:
            if (account := await self._registry.get(ACCOUNTS[session.account[0]], session.account[1])) is None:
                return None
            caller, secret = account.caller, account.digest
        return caller if secret and hmac.compare_digest(session.proof, _proof(cookie, secret)) else None

    async def end(self, request: Connection) -> None:
        await self._registry.put(SESSIONS, {_stored_as(_cookie_of(request)): None})


def _cookie_of(request: Connection) -> str:
    """A browser sends that of the longest path first, and may also hold one of a server at a shorter prefix."""
    found = re.search(rf"(?:^|;)\s*{COOKIE}=([^;]*)", request.headers.get("cookie", ""))
    return found[1] if found else ""


def _stored_as(cookie: str) -> str:
    return sha256(cookie.encode()).hexdigest()


def _proof(cookie: str, secret: bytes) -> bytes:
    return hmac.digest(cookie.encode(), secret, "sha256")
