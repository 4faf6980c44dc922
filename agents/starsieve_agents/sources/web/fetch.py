"""One HTTP request, bounded in size, to an address that the guard allows."""

from contextlib import aclosing, suppress

import httpx

from starsieve_agents.sources.web.addresses import Guard, Refused, checked_addresses

AGENT = "starsieve"


def web_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """An absolute http or https URL without its fragment. Raises Refused."""
    try:
        url = base.join(text.strip()) if base else httpx.URL(text.strip())
        if url.scheme not in ("http", "https") or not url.host:
            raise Refused("only URLs that start with http:// or https:// are fetched")
        if url.userinfo:
            raise Refused("a URL with a user name or password is not fetched")
        if not 0 <= (url.port or 0) < 2**16:
            raise Refused("the port is out of range")
        return url.copy_with(fragment=None, raw_path=url.raw_path)
    except (httpx.InvalidURL, ValueError):
        raise Refused("this is not a valid URL") from None


class Fetcher:
    """Follows no redirect by itself. Without a guard, any address is reached, through the environment's proxy."""

    def __init__(self, guard: Guard | None) -> None:
        self._guard = guard
        # Connections are pooled by address, and one that was verified for one name must not serve another.
        unpooled = httpx.AsyncHTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))
        self._client = httpx.AsyncClient(transport=unpooled if guard else None, timeout=None)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def get(self, url: httpx.URL, max_bytes: int) -> httpx.Response:
        """Raises Refused. The caller sets the time limit."""
        try:
            async with aclosing(await self._open(url)) as response:
                body = await self._read(response, max_bytes) if response.is_success else b""
                response.headers.pop("content-encoding", None)
                return httpx.Response(response.status_code, headers=response.headers, content=body)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise Refused(f"the request failed: {str(error) or type(error).__name__}") from None

    async def _open(self, url: httpx.URL) -> httpx.Response:
        targets = [url]
        if self._guard:
            addresses = await checked_addresses(url.raw_host.decode(), self._guard)
            targets = [url.copy_with(host=str(address)) for address in addresses]
        for target in targets[:-1]:
            with suppress(httpx.ConnectError):
                return await self._send(url, target)
        return await self._send(url, targets[-1])

    async def _send(self, url: httpx.URL, target: httpx.URL) -> httpx.Response:
        headers = {"host": url.netloc.decode(), "user-agent": AGENT, "accept-encoding": "gzip"}
        request = httpx.Request("GET", target, headers=headers, extensions={"sni_hostname": url.raw_host.decode()})
        return await self._client.send(request, stream=True)

    async def _read(self, response: httpx.Response, max_bytes: int) -> bytes:
        # One layer of gzip swells a chunk by a bounded factor; other codings, or several, have no such bound.
        if response.headers.get("content-encoding", "identity").lower() not in ("identity", "gzip"):
            raise Refused("the answer is compressed in a way that was not asked for")
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > max_bytes:
                raise Refused(f"the page is larger than the limit of {max_bytes:,} bytes")
        return bytes(body)
