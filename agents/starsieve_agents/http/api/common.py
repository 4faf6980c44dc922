"""What the routes share: their parameters, bodies and pages."""

import asyncio
import codecs
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from litestar import Request
from litestar.di import NamedDependency
from litestar.exceptions import ClientException
from litestar.params import PathParameter, QueryParameter, SkipValidation
from msgspec import Struct

from starsieve.errors import InvalidInput
from starsieve_agents.connections.private import Guard, is_public
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.pipeline import cloudevents
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.decoding import Record, decode
from starsieve_agents.pipeline.history.feed import PAGE_BYTES, Item
from starsieve_agents.pipeline.ingest import TRACE_HEADERS
from starsieve_agents.pipeline.journal import Event, Headers, Kind

Shape = TypeVar("Shape")

AnyRequest = Request[Any, Any, Any]
TheBackend = NamedDependency[SkipValidation[Backend]]
Id = Annotated[str, PathParameter(description="Percent-encoded, slashes too.")]
Limit = Annotated[int, QueryParameter(ge=1, le=1000)]

BATCH = 100_000  # messages in one request
JSON_LINES = ("application/x-ndjson", "application/jsonl", "application/jsonlines", "application/x-jsonlines")
LINE_OF_JSON = re.compile(rb"\{[^\n]*\}\r?\n[\r\n]*\{")  # in one JSON value, no object follows another without a comma


class Items(Struct, Generic[Shape]):
    items: list[Shape]
    next: str | None = None  # the cursor of the next page


class Accepted(Struct):
    accepted: int


def records(request: AnyRequest, body: bytes) -> list[Record]:
    """The messages of a body that holds one object, an array of them, or JSON Lines."""
    headers = _kept_headers(request)
    if cloudevents.is_text_event(dict(headers)):
        return [Record(body, headers=headers)]
    body = body.removeprefix(codecs.BOM_UTF8)
    if request.content_type[0] in JSON_LINES or LINE_OF_JSON.match(body):
        values = [line for line in body.splitlines() if line.strip()]
    elif body.lstrip().startswith(b"["):
        try:
            values = [bytes(raw) for raw in msgspec.json.decode(body, type=list[msgspec.Raw])]
        except (msgspec.DecodeError, RecursionError) as error:
            decode(body)  # names the cause better
            raise InvalidInput(f"the body is not valid JSON: {error}") from None
    else:
        values = [body]
    if len(values) > BATCH:
        raise InvalidInput(f"the request holds {len(values):,} messages; the limit is {BATCH:,}")
    return [Record(value, headers=headers) for value in values]


def _kept_headers(request: AnyRequest) -> Headers:
    """They are stored with their record, so credentials must not be among them."""
    named = [(name.decode("latin-1"), value) for name, value in request.scope["headers"]]
    kept = TRACE_HEADERS | {"content-type"} if "ce-specversion" in request.headers else TRACE_HEADERS
    return [(name, value) for name, value in named if name in kept or name.startswith("ce-")]


def all_or_nothing(backend: Backend, kind: Kind, given: Sequence[Record]) -> list[Event]:
    events = []
    for index, record in enumerate(given):
        try:
            events.append(backend.ingest.checked(kind, record))
        except InvalidInput as error:
            raise InvalidInput(f"item {index}: {error}" if len(given) > 1 else str(error)) from None
    return events


async def while_wanted(request: AnyRequest, work: Awaitable[Shape]) -> Shape:
    """The work is cancelled when the caller hangs up, as a browser does on Cancel."""

    async def hung_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, waiting = asyncio.ensure_future(work), asyncio.create_task(hung_up())
    try:
        await asyncio.wait([working, waiting], return_when=asyncio.FIRST_COMPLETED)
        if waiting.done():
            raise ClientException("the request was cancelled")
        return working.result()
    finally:
        working.cancel()
        waiting.cancel()


def address_guard(settings: HttpSettings) -> Guard | None:
    return None if settings.dashboard.allow_private_fetch else is_public


def public_url(request: AnyRequest) -> str:
    """The server's address as this caller knows it, for links that are followed from elsewhere."""
    configured: str = request.app.state.settings.public_url
    scheme, host, prefix = (
        request.headers.get(f"x-forwarded-{name}", "").partition(",")[0].strip() for name in ("proto", "host", "prefix")
    )
    seen = f"{'https' if scheme == 'https' else 'http'}://{host or request.headers.get('host', '')}/{prefix.strip('/')}"
    return (configured or seen).rstrip("/")


def paged(items: list[Shape], limit: int, cursor: Callable[[Shape], object]) -> Items[Shape]:
    """`items` holds one more than the limit if there is a next page."""
    return Items(items[:limit], str(cursor(items[limit - 1])) if len(items) > limit else None)


def cursors(before: str | None, after: str | None) -> dict[str, Any]:
    if before is not None and after is not None:
        raise InvalidInput("give `before` or `after`, not both")
    return {"before": before or None, "after": after}


def history_page(found: Iterable[Shape], limit: int, item: Callable[[Shape], Item]) -> Items[Shape]:
    """The first of them, up to the limit or to a page's bytes. It may block."""
    page, size = [], 0
    for one in found:
        page.append(one)
        if len(page) == limit or (size := size + len(item(one).json)) >= PAGE_BYTES:
            return Items(page, item(one).id)
    return Items(page)
