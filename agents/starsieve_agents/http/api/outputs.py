"""Routes that read the history: clusters and dead letters."""

import asyncio
from itertools import chain

import msgspec
from litestar import Response, get, post
from litestar.exceptions import NotFoundException
from litestar.params import FromQuery

from starsieve.errors import InvalidInput
from starsieve.windows.messages import ClusterMessage
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import Id, Items, Limit, TheBackend, cursors, history_page, paged
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.dead_letters import DeadLetter, DeadLetterSummary
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.history import Window
from starsieve_agents.pipeline.journal import Judged
from starsieve_agents.pipeline.questions import NotHeld

MaybeText = FromQuery[str | None]


@get("/api/windows", sync_to_thread=True, needs=Need.READ)
def list_windows(backend: TheBackend, before: FromQuery[int | None] = None, limit: Limit = 50) -> Items[Window]:
    """Clustered windows, newest first."""
    return paged(backend.history.windows(before, limit + 1), limit, lambda one: one.window)


@get("/api/clusters", sync_to_thread=True, needs=Need.READ)
def list_clusters(backend: TheBackend, window: FromQuery[int | None] = None) -> Items[ClusterMessage]:
    """The clusters of one window, by default the latest."""
    if window is None:
        return Items(
            [message for one in backend.history.windows(limit=1) for message in backend.history.window(one.window)]
        )
    if not (messages := backend.history.window(window)):
        raise NotFoundException(f"window {window} has not been clustered, or is no longer held")
    return Items(messages)


@get("/api/dead-letters", sync_to_thread=True, needs=Need.ADMIN)
def list_dead_letters(
    backend: TheBackend, before: MaybeText = None, after: MaybeText = None, limit: Limit = 50
) -> Items[DeadLetterSummary]:
    """Refused records with their causes, in the same order as decisions."""
    pages = backend.history.dead_letters.pages(**cursors(before, after), limit=limit)
    page = history_page(chain.from_iterable(pages), limit, lambda item: item)
    return Items([msgspec.json.decode(item.json, type=DeadLetter).summary() for item in page.items], page.next)


@get("/api/dead-letters/{id:str}", media_type="application/octet-stream", sync_to_thread=True, needs=Need.ADMIN)
def get_dead_letter(id: Id, backend: TheBackend) -> Response[bytes]:
    """The record's original bytes."""
    return Response(_dead_letter(backend, id).original.value or b"", media_type="application/octet-stream")


@post("/api/dead-letters/{id:str}/replay", status_code=204, needs=Need.ADMIN)
async def replay_dead_letter(id: Id, backend: TheBackend) -> None:
    """Take the record in again. If it is still refused, the answer names the cause and the dead letter stays."""
    original = (await asyncio.to_thread(_dead_letter, backend, id)).original
    if original.truncated:
        raise InvalidInput("the dead letter does not hold a whole record, so it cannot be replayed")
    record = Record(original.value, original.key, original.headers, original.source)
    event = await asyncio.to_thread(backend.ingest.checked, original.kind, record)
    if isinstance(event, Judged):
        await backend.attach_pages([event])
        if await backend.ask(NotHeld(event.feedback.profile_id, [event.feedback.doc_id])) and event.page is None:
            raise InvalidInput("its document is still not held")
    await backend.submit([event])
    await asyncio.to_thread(backend.history.drop_dead_letter, id)


def _dead_letter(backend: Backend, letter_id: str) -> DeadLetter:
    if (item := backend.history.dead_letters.get(letter_id)) is None:
        raise NotFoundException(f"no dead letter has the id {letter_id!r}")
    return msgspec.json.decode(item.json, type=DeadLetter)


ROUTES = [list_windows, list_clusters, list_dead_letters, get_dead_letter, replay_dead_letter]
