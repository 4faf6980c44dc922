"""Routes that keep the list of feeds which the server polls."""

import asyncio
import time
from hashlib import blake2b
from typing import Annotated, Literal

import httpx
import msgspec
from litestar import Response, delete, get, post
from litestar.params import FromQuery
from msgspec import Meta, Struct, structs

from starsieve.errors import InvalidInput
from starsieve.messages import Name, Names, limits, parse
from starsieve_agents.connections.fetch import web_url
from starsieve_agents.connections.private import Refused, private_among
from starsieve_agents.http.access.ownership import all_seen, caller_of, one_managed, one_seen, owner_after
from starsieve_agents.http.access.roles import Caller, Need, folded
from starsieve_agents.http.api.common import AnyRequest, Id, Items, Limit, TheBackend, address_guard, paged
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.decoding import decode
from starsieve_agents.sources.feeds.opml import read_opml, write_opml
from starsieve_agents.sources.feeds.stored import POLLS, SOURCES, FeedSource, PollState, state_of

MOST_SOURCES = 20_000
EVERY_SECONDS = 300


class NewSource(Struct, forbid_unknown_fields=True):
    url: Annotated[str, Meta(max_length=limits.URL_CHARACTERS)]
    every: Annotated[float, Meta(ge=0.1, le=30 * 24 * 3600)] = EVERY_SECONDS
    title: Annotated[str, Meta(max_length=1000)] | None = None
    articles: bool = False
    encoding: str | None = None
    owner: Name | None = None  # the caller, unless an admin names another
    shared_with: Names | None = None  # if left out, it stays as it was


class SourceStatus(Struct):
    id: str
    url: str
    every: float
    title: str | None
    articles: bool
    encoding: str | None
    owner: str | None
    shared_with: list[str]
    address: str | None  # where the feed was found, if not at `url`
    documents: int
    last_success: float | None
    next_poll: float
    failures: int
    error: str | None


class Sources(Items[SourceStatus], kw_only=True):
    total: int


class RefusedSource(Struct):
    index: int
    cause: str


class Added(Struct, omit_defaults=True):
    items: list[SourceStatus]
    rejected: list[RefusedSource]
    detail: str | None = None


@get("/api/sources", needs=Need.READ)
async def list_sources(
    request: AnyRequest,
    backend: TheBackend,
    after: FromQuery[str] = "",
    limit: Limit = 50,
    format: FromQuery[Literal["json", "opml"]] = "json",
) -> Response[Sources | bytes]:
    """Sources in order of id, with how their polls went. As OPML, all of them."""
    sources = await all_seen(request, backend, SOURCES)
    if format == "opml":
        listed = await _statuses(request, backend, dict(sources))
        headers = {"Content-Disposition": 'attachment; filename="sources.opml"'}
        return Response(write_opml((one.url, one.title) for one in listed), media_type="text/x-opml", headers=headers)
    page = paged([key for key in sources if key > after], limit, str)
    listed = await _statuses(request, backend, {key: sources[key] for key in page.items})
    return Response(Sources(listed, page.next, total=len(sources)))


@post("/api/sources", status_code=200, body=NewSource | list[NewSource], needs=Need.WRITE)
async def add_sources(
    request: AnyRequest,
    backend: TheBackend,
    every: FromQuery[float | None] = None,
    articles: FromQuery[bool | None] = None,
) -> Response[SourceStatus | Added]:
    """Add or change one source, an array, or an OPML file's. If some are refused, the rest are taken, with 422."""
    given = await asyncio.to_thread(_given, await request.body())
    defaults = {name: value for name, value in (("every", every), ("articles", articles)) if value is not None}
    checked: dict[int, tuple[NewSource, httpx.URL]] = {}
    causes: dict[int, str] = {}
    for index, fields in enumerate(given if isinstance(given, list) else [given]):
        try:
            checked[index] = _checked(defaults | fields if isinstance(fields, dict) else fields)
        except (InvalidInput, Refused) as error:
            causes[index] = str(error)
    hosts = (url.raw_host.decode() for _, url in checked.values())
    private = await private_among(hosts, address_guard(request.app.state.settings))
    for index, (_, url) in list(checked.items()):
        if refusal := private.get(url.raw_host.decode()):
            causes[index] = str(refusal)
            del checked[index]
    added = await _statuses(request, backend, await _save(backend, caller_of(request), list(checked.values())))
    if not isinstance(given, list):
        if causes:
            raise InvalidInput(causes[0])
        return Response(added[0])
    rejected = [RefusedSource(index, causes[index]) for index in sorted(causes)]
    detail = (
        f"{len(causes)} of {len(given)} were refused; item {min(causes)}: {causes[min(causes)]}" if causes else None
    )
    return Response(Added(added, rejected, detail), status_code=422 if causes else 200)


@get("/api/sources/{id:str}", needs=Need.READ)
async def get_source(id: Id, request: AnyRequest, backend: TheBackend) -> SourceStatus:
    """One source, with how its polls went."""
    return (await _statuses(request, backend, {id: await one_seen(request, backend, SOURCES, id)}))[0]


@delete("/api/sources/{id:str}", needs=Need.WRITE)
async def delete_source(id: Id, request: AnyRequest, backend: TheBackend) -> None:
    """Stop polling a source. Its documents stay."""
    await one_managed(request, backend, SOURCES, id)
    await backend.registry.put(SOURCES, {id: None})


@post("/api/sources/{id:str}/poll", status_code=204, needs=Need.WRITE)
async def poll_source(id: Id, request: AnyRequest, backend: TheBackend) -> None:
    """Make a source due now."""
    await one_managed(request, backend, SOURCES, id)
    await backend.registry.update(SOURCES, id, lambda source: source and structs.replace(source, asked=time.time()))


def _given(body: bytes) -> object:
    if b"<" in body.lstrip()[:5]:  # perhaps after a byte-order mark
        return [{"url": url, "title": title and title[:1000]} for url, title in read_opml(body)]
    return decode(body)


def _checked(fields: object) -> tuple[NewSource, httpx.URL]:
    source = parse(fields, NewSource)
    try:
        b"a".decode(source.encoding or "ascii", "replace")
    except (LookupError, ValueError):
        raise InvalidInput(f"{source.encoding!r} is not a text encoding") from None
    # People type a site's bare name, and older readers export feed://.
    address = source.url.strip().replace("feed://", "http://", 1).removeprefix("feed:")
    return source, web_url(address if "://" in address else f"https://{address}", credentials=True)


async def _save(backend: Backend, caller: Caller, given: list[tuple[NewSource, httpx.URL]]) -> dict[str, FeedSource]:
    held, now, saved = await backend.registry.items(SOURCES), time.time(), {}
    for new, url in given:
        owner = owner_after(caller, new.owner, None)
        if new.owner is None and caller.role == "admin" and _key(None, url) in held:
            owner = None  # the deployment has it already
        key = _key(owner, url)
        old = held.get(key)
        # What the API shows has no password, so sending that back must not drop it.
        address = old.url if old and not url.userinfo else str(url)
        fields = structs.asdict(structs.replace(new, url=address, title=new.title or (old and old.title), owner=owner))
        if new.shared_with is None:
            fields["shared_with"] = old.shared_with if old else []
        saved[key] = FeedSource(**fields, added=old.added if old else now, asked=now)
    if len(held.keys() | saved.keys()) > MOST_SOURCES:
        raise InvalidInput(f"that would make more than {MOST_SOURCES:,} sources, which is the limit")
    await backend.registry.put(SOURCES, saved)
    return saved


def _key(owner: str | None, url: httpx.URL) -> str:
    named = [owner and folded(owner).decode(), _without_password(str(url))]
    return blake2b(msgspec.json.encode(named), digest_size=6).hexdigest()


async def _statuses(request: AnyRequest, backend: Backend, sources: dict[str, FeedSource]) -> list[SourceStatus]:
    stored = await backend.registry.items(POLLS, sources)
    statuses = [_status(key, source, state_of(source, stored.get(key))) for key, source in sources.items()]
    return [status if caller_of(request).manages(status) else _for_others(status) for status in statuses]


def _for_others(status: SourceStatus) -> SourceStatus:
    """The query of a private feed's address is often its password, and an error may quote it."""
    url, error = status.url.partition("?")[0], status.error and "the last poll failed"
    return structs.replace(status, url=url, address=None, error=error)


def _status(key: str, source: FeedSource, state: PollState) -> SourceStatus:
    return SourceStatus(
        id=key,
        url=_without_password(source.url),
        every=source.every,
        title=source.title or state.title,
        articles=source.articles,
        encoding=source.encoding,
        owner=source.owner,
        shared_with=source.shared_with,
        address=state.memory.address and _without_password(state.memory.address),
        documents=state.documents,
        last_success=state.last_success,
        next_poll=state.next_poll if state.asked == source.asked else source.asked,
        failures=state.failures,
        error=state.error,
    )


def _without_password(url: str) -> str:
    return str(httpx.URL(url).copy_with(userinfo=b""))


ROUTES = [list_sources, add_sources, get_source, delete_source, poll_source]
