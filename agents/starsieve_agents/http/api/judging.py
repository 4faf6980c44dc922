"""The page behind a link that judges a story. Mail scanners fetch every link, so only the page's button judges."""

from contextlib import suppress
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qs

import msgspec
from litestar import MediaType, Response, get, post

from starsieve.errors import UnknownDocument, UnknownProfile
from starsieve.text.pages import Page
from starsieve_agents.delivery.links import Link
from starsieve_agents.delivery.pages import render
from starsieve_agents.delivery.stored import DESTINATIONS
from starsieve_agents.http.access.profiles import has_lapsed
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import AnyRequest, Id, TheBackend
from starsieve_agents.http.dashboard.policy import hash_source, page_headers
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.questions import NotHeld

STYLE = (files("starsieve_agents.delivery") / "templates/judge.css").read_text("utf-8")
HEADERS = page_headers(style_src=hash_source(STYLE), form_action="'self'") | {"referrer-policy": "no-referrer"}
FORM_BYTES = 1024
CHOICES = {"true": "Relevant", "false": "Not relevant"}
OUTCOMES = {
    "true": "Marked as relevant to {}",
    "false": "Marked as not relevant to {}",
    "null": "Taken back. Is this relevant to {}?",
}


@get("/judge/{token:str}", include_in_schema=False, needs=Need.NOTHING)
async def ask_for_judgement(token: Id, request: AnyRequest, backend: TheBackend) -> Response[str]:
    if (link := await _valid(backend, token)) is None:
        return _lapsed()
    page, chosen = await _document(backend, link), request.query_params.get("relevant")
    return _page(f"Is this relevant to {link.profile_id}?", page, buttons=CHOICES, chosen=chosen)


@post("/judge/{token:str}", include_in_schema=False, needs=Need.NOTHING, request_max_body_size=FORM_BYTES)
async def judge(token: Id, request: AnyRequest, backend: TheBackend) -> Response[str]:
    chosen = parse_qs((await request.body()).decode(errors="replace")).get("relevant", [""])[0]
    if (link := await _valid(backend, token)) is None:
        return _lapsed()
    page = await _document(backend, link)
    if chosen not in OUTCOMES:
        return _page(f"Is this relevant to {link.profile_id}?", page, status=422, buttons=CHOICES)
    feedback = {"profile_id": link.profile_id, "doc_id": link.doc_id, "relevant": msgspec.Raw(chosen)}
    feedback["by"] = f"(link from {link.destination})"  # whoever has the message can follow it; no name looks like this
    with suppress(UnknownProfile):
        if not await backend.ask(NotHeld(link.profile_id, [] if page else [link.doc_id])):
            events = [backend.ingest.checked("feedback", Record(msgspec.json.encode(feedback)))]
            await backend.attach_pages(events)
            await backend.submit(events)
            buttons = CHOICES if chosen == "null" else {"null": "Undo"}
            return _page(OUTCOMES[chosen].format(link.profile_id), page, buttons=buttons)
    return _page("This story can no longer be judged", note="The server no longer holds it.", status=410)


async def _valid(backend: Backend, token: str) -> Link | None:
    link = Link.claimed(token)
    destination = await backend.registry.get(DESTINATIONS, link.destination) if link else None
    if link and destination and link.signed(token, destination.link_key):
        return None if await has_lapsed(backend, destination.owner, link.profile_id, link.made) else link
    return None


async def _document(backend: Backend, link: Link) -> Page | None:
    with suppress(UnknownDocument):
        return await backend.document(link.doc_id)
    return None


def _lapsed() -> Response[str]:
    note = "It was revoked or cut short, or its profile or destination has been deleted."
    return _page("This link no longer works", note=note, status=404)


def _page(heading: str, page: Page | None = None, status: int = 200, **parts: Any) -> Response[str]:
    values = {"note": None, "buttons": None, "chosen": None, **parts}
    html = render("judge.html", heading=heading, page=page, style=STYLE, **values)
    return Response(html, status_code=status, media_type=MediaType.HTML, headers=HEADERS)


ROUTES = [ask_for_judgement, judge]
