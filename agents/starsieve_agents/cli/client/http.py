"""Requests to the HTTP API, with errors that say what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import httpx
import msgspec

from starsieve.errors import InvalidInput
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.secret import Secret
from starsieve_agents.http.api.settings import is_loopback

# A server that has just started may be compiling, or loading its state.
TIMEOUT = httpx.Timeout(120, connect=4)
GREETING_TIMEOUT = httpx.Timeout(5, connect=4)


class Refusal(ServerError):
    """The server answered with an error status."""

    def __init__(self, status: int, body: dict[str, Any]) -> None:
        super().__init__(str(body["detail"]))
        self.status, self.body = status, body


def segment(name: object) -> str:
    """An id as one step of a path. Dots are escaped too, or `..` would be resolved."""
    return quote(str(name), safe="").replace(".", "%2E")


class Api:
    def __init__(self, url: str, token: Secret | None) -> None:
        try:
            base = httpx.URL(url if "://" in url else f"http://{url}")
        except httpx.InvalidURL:
            base = httpx.URL()
        if base.scheme not in ("http", "https") or not base.host or "@" in url or not 0 <= (base.port or 0) < 2**16:
            raise InvalidInput("--url takes http://HOST:PORT or https://HOST:PORT; give the token with --token")
        self.url = str(base).rstrip("/")
        headers = {b"authorization": f"Bearer {token.reveal().strip()}".encode()} if token else {}
        # A proxy from the environment has no business with loopback. Loading authorities takes a tenth of a second.
        local = base.scheme == "http" and is_loopback(base.host)
        self._client = httpx.Client(
            base_url=base, headers=headers, timeout=TIMEOUT, trust_env=not local, verify=not local
        )
        self._greeted = False

    def close(self) -> None:
        self._client.close()

    def json(self, method: str, path: str, **request: Any) -> Any:
        """The decoded answer, or None if it is empty. `json` may hold Structs; the rest goes to httpx."""
        if "json" in request:
            request["content"] = msgspec.json.encode(request.pop("json"))
            request["headers"] = {"content-type": "application/json"}
        with self.stream(method, path, **request) as response:
            return self._decoded(response) if response.read() else None

    def items(self, path: str, **params: str) -> Iterator[list[Any]]:
        """Every page of a list, forwards."""
        after = ""
        while after is not None:
            page = self.json("GET", path, params={**params, "after": after, "limit": 1000})
            yield page["items"]
            after = page["next"]

    @contextmanager
    def stream(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        if not self._greeted:
            # A quick question first: something else on that port may never answer.
            self._greeted = True
            self.json("GET", "/api/info", timeout=GREETING_TIMEOUT)
        try:
            with self._client.stream(method, path, **request) as response:
                if not response.is_success:
                    response.read()
                    body = self._decoded(response)
                    raise Refusal(response.status_code, body) if "detail" in body else self._stranger(response)
                yield response
        except httpx.HTTPError as error:
            raise ServerError(
                f"no answer from starsieve at {self.url} ({str(error) or type(error).__name__}): "
                "start `starsieve serve` or a worker, or give its --url, or --kafka"
            ) from None

    def _decoded(self, response: httpx.Response) -> dict[str, Any]:
        try:
            return msgspec.json.decode(response.content, type=dict)
        except msgspec.DecodeError:
            raise self._stranger(response) from None

    def _stranger(self, response: httpx.Response) -> ServerError:
        return ServerError(f"{self.url} does not answer as starsieve does (status {response.status_code}): check --url")
