"""Routes that read the history: decisions, clusters and dead letters."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated

import msgspec
from litestar import Response, get, post
from litestar.exceptions import NotFoundException
from litestar.params import FromQuery, HeaderParameter
from litestar.response import Stream

from starsieve.errors import InvalidInput
from starsieve.messages import Decision
from starsieve.windows.messages import ClusterMessage
from starsieve_agents.http.api.common import AnyRequest, Id, Items, Limit, TheBackend, paged
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.dead_letters import DeadLetter, DeadLetterSummary
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.history import Window
from starsieve_agents.pipeline.history.feed import PAGE_BYTES, Feed, Item
from starsieve_agents.pipeline.journal import Judged
from starsieve_agents.pipeline.questions import GetProfile

KEEPALIVE_SECONDS = 15

MaybeText = FromQuery[str | None]


@get("/api/decisions", sync_to_thread=True)
def list_decisions(
    backend: TheBackend, profile: MaybeText = None, before: MaybeText = None, after: MaybeText = None, limit: Limit = 50
) -> Items[Decision]:
    """Newest first, or oldest first with `after` (empty: from the start). A cursor is a decision's id."""
    page = _page(backend.history.decisions, profile or None, before, after, limit)
    return Items([msgspec.json.decode(item.json, type=Decision) for item in page.items], page.next)


@get("/api/decisions/stream", media_type="text/event-stream")
async def stream_decisions(
    request: AnyRequest,
    backend: TheBackend,
    profile: MaybeText = None,
    after: MaybeText = None,
    last_event_id: Annotated[str | None, HeaderParameter(name="Last-Event-ID")] = None,
) -> Stream:
    """Server-sent events, one for each decision: from now, or from after a decision's id."""

    async def events() -> AsyncIterator[bytes]:
        due = 0.0
        async for items in backend.history.decisions.follow(profile or None, last_event_id or after):
            if request.app.state.stopping.is_set():
                return
            if items or time.monotonic() > due:
                due = time.monotonic() + KEEPALIVE_SECONDS
                yield b"".join(b"id: %s\ndata: %s\n\n" % (item.id.encode(), item.json) for item in items) or b":\n\n"

    return Stream(events(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


@get("/api/windows", sync_to_thread=True)
def list_windows(backend: TheBackend, before: FromQuery[int | None] = None, limit: Limit = 50) -> Items[Window]:
    """Clustered windows, newest first."""
    return paged(backend.history.windows(before, limit + 1), limit, lambda one: one.window)


@get("/api/clusters", sync_to_thread=True)
def list_clusters(backend: TheBackend, window: FromQuery[int | None] = None) -> Items[ClusterMessage]:
    """The clusters of one window, by default the latest."""
    if window is None:
        return Items(
            [message for one in backend.history.windows(limit=1) for message in backend.history.window(one.window)]
        )
    if not (messages := backend.history.window(window)):
        raise NotFoundException(f"window {window} has not been clustered, or is no longer held")
    return Items(messages)


@get("/api/dead-letters", sync_to_thread=True)
def list_dead_letters(
    backend: TheBackend, before: MaybeText = None, after: MaybeText = None, limit: Limit = 50
) -> Items[DeadLetterSummary]:
    """Refused records with their causes, in the same order as decisions."""
    page = _page(backend.history.dead_letters, None, before, after, limit)
    return Items([msgspec.json.decode(item.json, type=DeadLetter).summary() for item in page.items], page.next)


@get("/api/dead-letters/{id:str}", media_type="application/octet-stream", sync_to_thread=True)
def get_dead_letter(id: Id, backend: TheBackend) -> Response[bytes]:
    """The record's original bytes."""
    return Response(_dead_letter(backend, id).original.value or b"", media_type="application/octet-stream")


@post("/api/dead-letters/{id:str}/replay", status_code=204)
async def replay_dead_letter(id: Id, backend: TheBackend) -> None:
    """Take the record in again. If it is still refused, the answer names the cause and the dead letter stays."""
    original = (await asyncio.to_thread(_dead_letter, backend, id)).original
    if original.truncated:
        raise InvalidInput("the record was past the size limit, so only its start was kept")
    record = Record(original.value, original.key, original.headers, original.source)
    event = await asyncio.to_thread(backend.ingest.checked, original.kind, record)
    if isinstance(event, Judged):
        await backend.ask(GetProfile(event.feedback.profile_id))
    await backend.submit([event])
    await asyncio.to_thread(backend.history.drop_dead_letter, id)


def _page(feed: Feed, key: str | None, before: str | None, after: str | None, limit: int) -> Items[Item]:
    if before is not None and after is not None:
        raise InvalidInput("give `before` or `after`, not both")
    items = feed.page(key, before=before or None, after=after, limit=limit)
    may_go_on = len(items) == limit or sum(len(item.json) for item in items) >= PAGE_BYTES
    return Items(items, items[-1].id if may_go_on else None)


def _dead_letter(backend: Backend, letter_id: str) -> DeadLetter:
    if (item := backend.history.dead_letters.get(letter_id)) is None:
        raise NotFoundException(f"no dead letter has the id {letter_id!r}")
    return msgspec.json.decode(item.json, type=DeadLetter)


ROUTES = [
    *(list_decisions, stream_decisions, list_windows, list_clusters),
    *(list_dead_letters, get_dead_letter, replay_dead_letter),
]
