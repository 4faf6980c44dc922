"""Routes that read past and live decisions."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import islice
from typing import Annotated, Literal

from litestar import Response, get
from litestar.exceptions import ClientException
from litestar.params import FromQuery, HeaderParameter, QueryParameter
from litestar.response import Stream

from starsieve.errors import InvalidInput
from starsieve.messages import Decision
from starsieve_agents.delivery.listings import ATOM, as_atom, as_csv
from starsieve_agents.http.access.ownership import caller_of
from starsieve_agents.http.access.profiles import readable
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import AnyRequest, Items, TheBackend, cursors, history_page, public_url
from starsieve_agents.pipeline.backend import Backend, Unavailable
from starsieve_agents.pipeline.history.feed import Item
from starsieve_agents.pipeline.history.search import Criteria

KEEPALIVE_SECONDS = 15
IDLE_CHECK_SECONDS = 0.5  # how soon a stream that has nothing to send notices that its key is revoked
PAGE = 50
SEARCHED_AT_ONCE = 250

Profiles = Annotated[list[str] | None, QueryParameter(description="Repeatable. By default, all.")]


@get("/api/decisions", needs=Need.READ)
async def list_decisions(
    request: AnyRequest,
    backend: TheBackend,
    profile: Profiles = None,
    q: FromQuery[str] = "",
    since: FromQuery[str] = "",
    until: FromQuery[str] = "",
    format: FromQuery[Literal["json", "csv", "atom"]] = "json",
    before: FromQuery[str | None] = None,
    after: FromQuery[str | None] = None,
    limit: Annotated[int | None, QueryParameter(ge=1, le=1000)] = None,
) -> Response[Items[Decision] | bytes]:
    """Newest first, or oldest first with `after` (empty: from the start). A cursor is a decision's id.

    `q` is a query, and `since` and `until` bound the document's time. CSV has every match, unless a `limit` is given.
    """
    try:
        criteria = await asyncio.to_thread(Criteria, q, since, until)
    except InvalidInput as error:
        raise ClientException(str(error)) from None
    feed, wanted = backend.history.decisions, _named(profile)
    at_once = SEARCHED_AT_ONCE if criteria or format == "csv" else limit or PAGE
    pages = feed.pages(await readable(backend, caller_of(request), wanted), **cursors(before, after), limit=at_once)
    found = criteria.select(feed, pages)
    if format == "csv":
        await feed.upstream.catch_up()  # a failure is told before the file begins
        headers = {"Content-Disposition": 'attachment; filename="decisions.csv"'}
        return Stream(as_csv(islice(found, limit)), media_type="text/csv", headers=headers)  # type: ignore[return-value]
    page = await asyncio.to_thread(history_page, found, limit or PAGE, lambda one: one.item)
    if format == "atom":
        url = f"{public_url(request)}/api/decisions?{request.url.query}"
        return Response(as_atom(", ".join(wanted or ["all profiles"]), url, page.items), media_type=ATOM)
    return Response(Items([one.decision for one in page.items], page.next))


@get("/api/decisions/stream", media_type="text/event-stream", needs=Need.READ)
async def stream_decisions(
    request: AnyRequest,
    backend: TheBackend,
    profile: Profiles = None,
    after: FromQuery[str | None] = None,
    last_event_id: Annotated[str | None, HeaderParameter(name="Last-Event-ID")] = None,
) -> Stream:
    """Server-sent events, one for each decision: from now, or from after a decision's id."""

    async def events() -> AsyncIterator[bytes]:
        due = checked = 0.0
        async for items in backend.history.decisions.follow(_named(profile), last_event_id or after):
            if request.app.state.stopping.is_set():
                return
            if items or time.monotonic() > checked + IDLE_CHECK_SECONDS:
                if (allowed := await _still_allowed(request, backend, items)) is None:
                    return
                items, checked = allowed, time.monotonic()
            if items or time.monotonic() > due:
                due = time.monotonic() + KEEPALIVE_SECONDS
                yield b"".join(b"id: %s\ndata: %s\n\n" % (item.id.encode(), item.json) for item in items) or b":\n\n"

    return Stream(events(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


async def _still_allowed(request: AnyRequest, backend: Backend, items: list[Item]) -> list[Item] | None:
    """None ends the stream. A client that may still read connects again, and goes on after the last id that it got."""
    with suppress(Unavailable):
        if (caller := await request.app.state.guard.identify(request)) and caller.may(Need.READ):
            profiles = await readable(backend, caller, {item.key for item in items}, patient=True) or ()
            return [item for item in items if item.key in profiles]
    return None


def _named(profiles: list[str] | None) -> list[str] | None:
    return list(filter(None, profiles or [])) or None


ROUTES = [list_decisions, stream_decisions]
