"""One HTTP request, bounded in size, to an address that the guard allows."""

import logging
import os
import ssl
import time
from base64 import b64encode
from collections.abc import Mapping
from contextlib import aclosing, suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache

import httpx

from starsieve_agents.connections.private import Guard, Refused, checked_addresses

AGENT = "starsieve"
LONGEST_WAIT_SECONDS = 24 * 3600

logging.getLogger("httpx").setLevel(logging.WARNING)  # below that it logs each URL, and a webhook's is a secret


def web_url(text: str, base: httpx.URL | None = None, *, credentials: bool = False) -> httpx.URL:
    """An absolute http or https URL without its fragment. Raises Refused."""
    try:
        url = base.join(text.strip()) if base else httpx.URL(text.strip())
        if url.scheme not in ("http", "https") or not url.host:
            raise Refused("only URLs that start with http:// or https:// are fetched")
        if url.userinfo and not credentials:
            raise Refused("a URL with a user name or password is not fetched")
        if not 0 <= (url.port or 0) < 2**16:
            raise Refused("the port is out of range")
        return url.copy_with(fragment=None, raw_path=url.raw_path)
    except (httpx.InvalidURL, ValueError):
        raise Refused("this is not a valid URL") from None


class ErrorStatus(Refused):
    """The server answered, but not with a success."""

    def __init__(self, answer: httpx.Response) -> None:
        super().__init__(f"the server answered {answer.status_code} {answer.reason_phrase}".rstrip())
        self.status = answer.status_code
        self.wait = 0.0  # the seconds that it asked for with Retry-After
        asked = answer.headers.get("retry-after", "").strip()
        with suppress(ValueError, OverflowError):
            moment = parsedate_tz(asked)
            self.wait = min(mktime_tz(moment) - time.time() if moment else int(asked), LONGEST_WAIT_SECONDS)


class Fetcher:
    """Follows no redirect by itself. Without a guard, any address is reached, through the environment's proxy.

    Its calls raise Refused, and the caller sets their time limit.
    """

    def __init__(self, guard: Guard | None) -> None:
        self._guard = guard
        verify = _authorities(os.environ.get("SSL_CERT_FILE"))
        # Connections are pooled by address, and one that was verified for one name must not serve another.
        limits = httpx.Limits(max_keepalive_connections=0 if guard else 20)
        self._client = httpx.AsyncClient(verify=verify, limits=limits, trust_env=not guard, timeout=None)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def get(self, url: httpx.URL, max_bytes: int, headers: Mapping[str, str] | None = None) -> httpx.Response:
        return await self._request("GET", url, headers or {}, None, max_bytes)

    async def post(self, url: httpx.URL, content: bytes, headers: Mapping[str, str]) -> httpx.Response:
        """The answer's body is not read."""
        return await self._request("POST", url, headers, content, 0)

    async def _request(
        self, method: str, url: httpx.URL, given: Mapping[str, str], content: bytes | None, max_bytes: int
    ) -> httpx.Response:
        headers = {"host": url.netloc.decode(), "user-agent": AGENT, "accept-encoding": "gzip", **given}
        if url.userinfo:
            headers["authorization"] = "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()

        async def send(host: str) -> httpx.Response:
            request = httpx.Request(
                method,
                url.copy_with(host=host, userinfo=b""),
                headers=httpx.Headers(headers, encoding="utf-8"),
                content=content,
                extensions={"sni_hostname": url.raw_host.decode()},
            )
            async with aclosing(await self._client.send(request, stream=True)) as response:
                body = await _read(response, max_bytes) if response.is_success and max_bytes else b""
            response.headers.pop("content-encoding", None)
            return httpx.Response(response.status_code, headers=response.headers, content=body)

        try:
            name = url.raw_host.decode()
            *earlier, last = map(str, await checked_addresses(name, self._guard)) if self._guard else [name]
            for host in earlier:
                with suppress(httpx.ConnectError):
                    return await send(host)
            return await send(last)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise Refused(f"the request failed: {str(error) or type(error).__name__}") from None


async def _read(response: httpx.Response, max_bytes: int) -> bytes:
    # One layer of gzip swells a chunk by a bounded factor; other codings, or several, have no such bound.
    if response.headers.get("content-encoding", "identity").lower() not in ("identity", "gzip"):
        raise Refused("the answer is compressed in a way that was not asked for")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > max_bytes:
            raise Refused(f"the page is larger than the limit of {max_bytes:,} bytes")
    return bytes(body)


@cache
def _authorities(_named_file: str | None) -> ssl.SSLContext:
    """Loading them takes as long as twenty requests."""
    return httpx.create_ssl_context()
