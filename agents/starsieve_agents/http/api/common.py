"""What the routes share: their parameters, bodies and pages."""

import codecs
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from litestar import Request
from litestar.di import NamedDependency
from litestar.params import PathParameter, QueryParameter, SkipValidation
from msgspec import Struct

from starsieve.errors import InvalidInput
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.decoding import Record, decode
from starsieve_agents.pipeline.ingest import TRACE_HEADERS
from starsieve_agents.pipeline.journal import Event, Kind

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
    # Headers are stored with their record, so credentials must not be among them.
    named = ((name.decode("latin-1"), value) for name, value in request.scope["headers"])
    headers = [(name, value) for name, value in named if name in TRACE_HEADERS or name.startswith("ce-")]
    return [Record(value, headers=headers) for value in values]


def all_or_nothing(backend: Backend, kind: Kind, given: Sequence[Record]) -> list[Event]:
    events = []
    for index, record in enumerate(given):
        try:
            events.append(backend.ingest.checked(kind, record))
        except InvalidInput as error:
            raise InvalidInput(f"item {index}: {error}" if len(given) > 1 else str(error)) from None
    return events


def paged(items: list[Shape], limit: int, cursor: Callable[[Shape], object]) -> Items[Shape]:
    """`items` holds one more than the limit if there is a next page."""
    return Items(items[:limit], str(cursor(items[limit - 1])) if len(items) > limit else None)
