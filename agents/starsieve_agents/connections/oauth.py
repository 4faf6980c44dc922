"""Bearer tokens for SASL OAUTHBEARER, in the shapes that kafka-python and aiokafka ask for."""

import asyncio
import threading
import time
from contextlib import suppress
from functools import cache
from urllib.parse import quote_plus

import aiokafka.abc
import aiokafka.errors
import httpx
import msgspec
from kafka.errors import KafkaConnectionError
from kafka.net.sasl import oauth

from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.secret import reveal
from starsieve_agents.connections.tls import trusting

REQUEST_SECONDS = 5
RENEWED_AFTER = 0.5  # of its life: a broker ends a connection when the token that opened it expires


class Grant(msgspec.Struct):
    """A token endpoint's answer."""

    access_token: str
    expires_in: float = 60  # it is optional


class Tokens:
    """Thread-safe. Raises ServerError."""

    def __init__(self, kafka: KafkaSettings) -> None:
        self._kafka, self._lock = kafka, threading.Lock()
        self._token = ""
        self._renew_at = self._expires_at = 0.0

    def current(self) -> str:
        if file := self._kafka.token_file:  # whoever writes it renews it
            try:
                return file.read_text(encoding="utf-8-sig").strip()
            except (OSError, UnicodeError) as error:
                raise ServerError(f"cannot read --kafka-token-file: {error}") from None
        with self._lock:
            if (now := time.time()) >= self._expires_at:
                self._renew(now)
            elif now >= self._renew_at:
                with suppress(ServerError):  # the old one still serves
                    self._renew(now)
            return self._token

    def _renew(self, now: float) -> None:
        """By the client credentials grant of RFC 6749."""
        kafka = self._kafka
        try:
            response = httpx.post(
                kafka.token_url or "",
                data={"grant_type": "client_credentials"} | ({"scope": kafka.scope} if kafka.scope else {}),
                auth=(quote_plus(kafka.username or ""), quote_plus(reveal(kafka.password) or "")),
                verify=trusting(kafka.token_ca, "--kafka-token-ca"),
                timeout=REQUEST_SECONDS,
            )
            if not response.is_success:
                raise ServerError(
                    f"{kafka.token_url} gives no token for Kafka: check --kafka-username, --kafka-password and "
                    f"--kafka-scope (status {response.status_code}: {response.text[:200]})"
                )
            grant = msgspec.json.decode(response.content, type=Grant, strict=False)
        except (httpx.HTTPError, httpx.InvalidURL, msgspec.DecodeError) as error:
            raise ServerError(f"cannot get a token for Kafka from {kafka.token_url}: {error}") from None
        self._token = grant.access_token
        self._renew_at, self._expires_at = now + RENEWED_AFTER * grant.expires_in, now + grant.expires_in


tokens_for = cache(Tokens)  # all clients of a process share them


class _Provider:
    def __init__(self, kafka: KafkaSettings) -> None:
        self._kafka = kafka

    def extensions(self) -> dict[str, str]:
        return dict(each.split("=", 1) for each in self._kafka.extensions)

    def _token(self, passing: type[Exception]) -> str:
        """`passing` is the error after which the library tries again."""
        try:
            return tokens_for(self._kafka).current()
        except ServerError as error:
            raise passing(str(error)) from None


class BlockingProvider(_Provider, oauth.AbstractTokenProvider):  # type: ignore[misc]
    def token(self) -> str:
        return self._token(KafkaConnectionError)


class AsyncProvider(_Provider, aiokafka.abc.AbstractTokenProvider):  # type: ignore[misc]
    async def token(self) -> str:
        return await asyncio.to_thread(self._token, aiokafka.errors.KafkaConnectionError)
