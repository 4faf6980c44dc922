"""Add Websearch: ask a SearXNG instance which pages to fetch."""

import httpx
import msgspec
from msgspec import Struct

from starsieve.errors import InvalidInput
from starsieve_agents.connections.fetch import AGENT
from starsieve_agents.connections.private import Refused

MOST_RESULTS = 200
MOST_RESULT_PAGES = 20
SECONDS = 20


class _Result(Struct):
    url: str | None = None


class _Reply(Struct):
    results: list[_Result]
    unresponsive_engines: list[list[str]] = []  # each engine's name, and what went wrong


async def search(endpoint: str, query: str, count: int) -> list[str]:
    """The URLs of the first results. The endpoint is the operator's own choice, so no guard applies to it."""
    urls: dict[str, None] = {}
    async with httpx.AsyncClient(timeout=SECONDS, follow_redirects=True, headers={"user-agent": AGENT}) as client:
        for number in range(1, MOST_RESULT_PAGES + 1):
            reply = await _ask(client, endpoint, {"q": query, "format": "json", "pageno": str(number)})
            fresh = [result.url for result in reply.results if result.url and result.url not in urls]
            urls |= dict.fromkeys(fresh)
            if not fresh or len(urls) >= count:
                break
    if not urls:
        failures = ", ".join(": ".join(engine) for engine in reply.unresponsive_engines)
        raise InvalidInput("the search found nothing" + (f"; these engines failed: {failures}" if failures else ""))
    return list(urls)[:count]


async def _ask(client: httpx.AsyncClient, endpoint: str, parameters: dict[str, str]) -> _Reply:
    # No message quotes the endpoint: it may hold a password.
    try:
        url = httpx.URL(endpoint)
        url = url.copy_with(path=url.path.rstrip("/").removesuffix("/search") + "/search")
        response = await client.get(url.copy_merge_params(parameters))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Refused(f"SearXNG could not be reached ({type(error).__name__}); check --searxng") from None
    if response.status_code == httpx.codes.FORBIDDEN:
        raise Refused("SearXNG refused to answer in JSON: add `json` to `search.formats` in its settings.yml")
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        raise Refused("SearXNG answered HTTP 429: add this machine to `pass_ip` in its limiter.toml")
    if not response.is_success:
        raise Refused(f"SearXNG answered HTTP {response.status_code}")
    try:
        return msgspec.json.decode(response.content, type=_Reply)
    except msgspec.DecodeError as error:
        raise Refused(f"the answer is not SearXNG's JSON ({error}); check --searxng") from None
