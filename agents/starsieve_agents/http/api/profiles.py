"""Routes that edit profiles and ask about them."""

import asyncio
from urllib.parse import quote, unquote
from uuid import uuid4

from litestar import Response, delete, get, post, put
from litestar.params import FromQuery
from msgspec import Struct
from msgspec.structs import replace

from starsieve.errors import InvalidInput, UnknownDocument
from starsieve.filtering.reports import Report, Suggestion, Summary, Verdict
from starsieve.messages import Decision, Document, DocumentId, Profile, parse
from starsieve.query.conditions import compile_conditions
from starsieve.text.pages import accept
from starsieve_agents.http.access.edits import submit_edits, version_of
from starsieve_agents.http.access.ownership import caller_of
from starsieve_agents.http.access.profiles import hidden_among
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import (
    AnyRequest,
    Id,
    Items,
    Limit,
    TheBackend,
    all_or_nothing,
    paged,
    records,
)
from starsieve_agents.pipeline.decoding import Record, decode
from starsieve_agents.pipeline.ingest import unread_in
from starsieve_agents.pipeline.journal import ProfileDeleted, ProfilePut
from starsieve_agents.pipeline.mapping import payload
from starsieve_agents.pipeline.questions import GetProfile, GetReport, NearMisses, Preview, Rank, WhyNot, WorthJudging


class Profiles(Items[Summary], kw_only=True):
    total: int


class Previewed(Items[Decision], kw_only=True):
    notes: list[str]  # how the definition was read, where that may surprise


class ProfilesReceipt(Struct, omit_defaults=True):
    accepted: int
    unread: list[str] = []  # fields of examples that hold text and were not read


class DocumentInQuestion(Struct):
    """Names a recent document by its id, or gives one."""

    doc_id: DocumentId | None = None
    document: Document | None = None


@get("/api/profiles", needs=Need.READ)
async def list_profiles(
    request: AnyRequest, backend: TheBackend, q: FromQuery[str] = "", after: FromQuery[str] = "", limit: Limit = 50
) -> Profiles:
    """Profiles in order of id. `q` keeps those whose id or keywords hold it."""
    wanted, seen = q.casefold(), filter(caller_of(request).sees, await backend.summaries())
    found = [one for one in seen if wanted in f"{one.id}\n{one.keywords}".casefold()]
    page = paged(sorted((one for one in found if one.id > after), key=lambda one: one.id), limit, lambda one: one.id)
    return Profiles(page.items, page.next, total=len(found))


@post("/api/profiles", status_code=200, body=Profile | list[Profile], needs=Need.WRITE)
async def put_profiles(request: AnyRequest, backend: TheBackend) -> ProfilesReceipt:
    """Create or edit one profile or an array: all of them, or none if one is refused."""
    body = await request.body()
    if events := await asyncio.to_thread(lambda: all_or_nothing(backend, "profile", records(request, body))):
        await submit_edits(request, backend, events)
    return ProfilesReceipt(len(events), unread_in(events))


@get("/api/profiles/{id:str}", needs=Need.READ)
async def get_profile(id: Id, backend: TheBackend) -> Response[Profile]:
    """The profile as it was given. Its ETag names this version."""
    profile = await backend.ask(GetProfile(unquote(id)))
    return Response(profile, headers={"ETag": version_of(profile)})


@put("/api/profiles/{id:str}", body=Profile, needs=Need.WRITE)
async def put_profile(id: Id, request: AnyRequest, backend: TheBackend) -> Response[Profile]:
    """Create a profile, or edit it and keep its feedback. The body need not repeat the id.

    With `If-Match`, it is saved only over that version; with `If-None-Match: *`, only if it is new.
    """
    event = await asyncio.to_thread(
        backend.ingest.checked, "profile", Record(await request.body(), unquote(id).encode())
    )
    assert isinstance(event, ProfilePut)
    await submit_edits(request, backend, [event])
    lists = {"Starsieve-Unread": event.unread, "Starsieve-Notes": await _notes(event.profile)}
    headers = {name: ",".join(map(quote, items)) for name, items in lists.items() if items}
    return Response(event.profile, headers=headers | {"ETag": version_of(event.profile)})


@delete("/api/profiles/{id:str}", needs=Need.WRITE)
async def delete_profile(id: Id, request: AnyRequest, backend: TheBackend) -> None:
    """Delete a profile with all that it has learned, and its decisions in the history."""
    profile = await backend.ask(GetProfile(unquote(id)))
    await submit_edits(request, backend, [ProfileDeleted(profile.id)])


@get("/api/profiles/{id:str}/report", needs=Need.READ)
async def report(id: Id, backend: TheBackend) -> Report:
    """The profile's learned terms, star graph and judgements."""
    return await backend.ask(GetReport(unquote(id)))


@get("/api/profiles/{id:str}/rank", needs=Need.READ)
async def rank(id: Id, backend: TheBackend, limit: Limit = 20) -> Items[Suggestion]:
    """The best of the recent documents, delivered or not."""
    return Items(await backend.ask(Rank(unquote(id), limit)))


@get("/api/profiles/{id:str}/near-misses", needs=Need.READ)
async def near_misses(id: Id, backend: TheBackend, limit: Limit = 20) -> Items[Suggestion]:
    """Documents that were nearly delivered."""
    return Items(await backend.ask(NearMisses(unquote(id), limit)))


@get("/api/profiles/{id:str}/questions", needs=Need.READ)
async def questions(id: Id, backend: TheBackend, limit: Limit = 5) -> Items[Suggestion]:
    """The star centres whose judgement would teach the most."""
    return Items(await backend.ask(WorthJudging(unquote(id), limit)))


@post("/api/profiles/{id:str}/why-not", status_code=200, body=DocumentInQuestion, needs=Need.READ)
async def why_not(id: Id, request: AnyRequest, backend: TheBackend) -> Verdict:
    """Which stage turns a document down. Changes nothing."""
    question = parse(decode(await request.body()), DocumentInQuestion)
    document = question.doc_id if question.document is None else await asyncio.to_thread(accept, question.document)
    if document is None:
        raise InvalidInput("give a `doc_id` or a `document`")
    try:
        return await backend.ask(WhyNot(unquote(id), document))
    except UnknownDocument:
        if question.doc_id is None:
            raise
        return await backend.ask(WhyNot(unquote(id), await backend.document(question.doc_id)))


@post("/api/preview", status_code=200, body=Profile, needs=Need.WRITE)
async def preview(request: AnyRequest, backend: TheBackend) -> Previewed:
    """What a new or edited profile would have delivered from recent traffic. Changes nothing; the id is optional."""
    fields = payload(await asyncio.to_thread(decode, await request.body()))
    profile = parse({**fields, "id": fields.get("id") or "(preview)"}, Profile)
    # Under the id of a profile that the caller may not read, it is previewed as a new one, without that one's feedback.
    hidden = await hidden_among(backend, caller_of(request), [profile.id])
    tried = replace(profile, id=uuid4().hex) if hidden else profile
    decisions = [replace(one, profile_id=profile.id) for one in await backend.ask(Preview(tried.id, tried))]
    return Previewed(decisions, notes=await _notes(profile))


async def _notes(profile: Profile) -> list[str]:
    return list((await asyncio.to_thread(compile_conditions, profile)).notes)


ROUTES = [
    *(list_profiles, put_profiles, get_profile, put_profile, delete_profile),
    *(report, rank, near_misses, questions, why_not, preview),
]
