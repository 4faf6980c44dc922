"""Routes that take documents and feedback in, and that show or erase one document."""

import asyncio
from contextlib import suppress
from urllib.parse import unquote

import msgspec
import orjson
from litestar import Response, delete, get, post
from msgspec import Struct
from msgspec.structs import replace

from starsieve.errors import InvalidInput
from starsieve.messages import Document, DocumentId, Feedback
from starsieve.messages.fields import wrapped_list
from starsieve.text.pages import Page
from starsieve_agents.http.access.edits import check_versions
from starsieve_agents.http.access.ownership import caller_of
from starsieve_agents.http.access.profiles import check_readable
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import AnyRequest, Id, TheBackend, all_or_nothing, records
from starsieve_agents.pipeline.decoding import Record, decode
from starsieve_agents.pipeline.ingest import Ingest, unread_in
from starsieve_agents.pipeline.journal import Arrived, Event, Judged, Rejected, erasure
from starsieve_agents.pipeline.questions import NotHeld


class Refusal(Struct):
    index: int
    cause: str


class Receipt(Struct, omit_defaults=True):
    accepted: int
    ids: list[DocumentId]
    rejected: list[Refusal]
    detail: str | None = None
    unread: list[str] = []  # fields that hold text and were not read


class FeedbackReceipt(Struct, omit_defaults=True):
    accepted: int
    waiting: list[DocumentId]  # not held now: these judgements wait for their documents
    unread: list[str] = []


@post("/api/documents", status_code=200, body=Document | list[Document], needs=Need.SEND)
async def send_documents(request: AnyRequest, backend: TheBackend) -> Response[Receipt]:
    """Take one document, an array or JSON Lines. Any that are refused become dead letters, and the status is 422."""
    body = await request.body()
    events = await asyncio.to_thread(lambda: _documents(backend.ingest, records(request, body)))
    arrived = [event for event in events if isinstance(event, Arrived)]
    refusals = [Refusal(index, event.cause) for index, event in enumerate(events) if isinstance(event, Rejected)]
    if events:
        await backend.submit(events)
    receipt = Receipt(len(arrived), [event.page.id for event in arrived], refusals, unread=unread_in(events))
    if refusals:
        place = f"{len(refusals)} of {len(events)} were refused; item {refusals[0].index}: " if len(events) > 1 else ""
        receipt.detail = place + refusals[0].cause
    return Response(receipt, status_code=422 if refusals else 200)


@get("/api/documents/{id:str}", needs=Need.READ)
async def get_document(id: Id, backend: TheBackend) -> Page:
    """A document that is among the recent ones, or has a decision in the history."""
    return await backend.document(unquote(id))


@delete("/api/documents/{id:str}", needs=Need.ADMIN)
async def erase_document(id: Id, backend: TheBackend) -> None:
    """Erase a document from the state, from every profile, from the history, the dead letters and the libraries."""
    await backend.submit([erasure(unquote(id))])


@post("/api/feedback", status_code=200, body=Feedback | list[Feedback], needs=Need.WRITE)
async def send_feedback(request: AnyRequest, backend: TheBackend) -> FeedbackReceipt:
    """Take one judgement or an array, in order: all of them, or none if one is refused."""
    body = await request.body()
    events = await asyncio.to_thread(lambda: all_or_nothing(backend, "feedback", records(request, body)))
    caller, by_profile = caller_of(request), dict[str, list[Judged]]()
    for event in events:
        assert isinstance(event, Judged)
        by_profile.setdefault(event.feedback.profile_id, []).append(event)
        if caller.role != "admin" or not event.feedback.by:  # an admin's program may pass on what others have judged
            _sign(event, caller.name)
    await check_readable(backend, caller, by_profile)
    await check_versions(request, backend, by_profile)
    await backend.attach_pages(events)
    waiting: list[DocumentId] = []
    for profile_id, judgements in by_profile.items():
        by_id_alone = [judged.feedback.doc_id for judged in judgements if judged.page is None]
        waiting += await backend.ask(NotHeld(profile_id, by_id_alone))
    if events:
        await backend.submit(events)
    return FeedbackReceipt(len(events), waiting, unread_in(events))


def _sign(judged: Judged, name: str | None) -> None:
    if name:
        judged.feedback.by = name
        if judged.page is None:  # it may become a dead letter, and be replayed from its original
            judged.original.value, judged.original.headers = msgspec.json.encode(judged.feedback), []


def _documents(ingest: Ingest, given: list[Record]) -> list[Event]:
    """A wrapper such as {"title": "News", "items": [...]} stands for its items."""
    events = [ingest.event("document", record) for record in given]
    if len(events) == 1 and isinstance(events[0], Rejected):
        with suppress(InvalidInput):
            if wrapped := wrapped_list(decode(given[0].value or b""), ingest.mapping.content_names):
                return [ingest.event("document", replace(given[0], value=orjson.dumps(item))) for item in wrapped[1]]
    return events


ROUTES = [send_documents, get_document, erase_document, send_feedback]
