"""Routes that keep the destinations: webhooks, chat and e-mail. No answer holds a secret that was given."""

import asyncio
import re
import secrets
import time
from itertools import chain, islice
from typing import Annotated, Literal

from litestar import MediaType, Response, delete, get, post, put
from litestar.exceptions import HTTPException
from litestar.params import FromQuery
from msgspec import Meta, Struct, structs

from starsieve.errors import InvalidInput
from starsieve.messages import Name, Names, ProfileId, limits, parse
from starsieve_agents.connections.fetch import web_url
from starsieve_agents.connections.private import Refused, private_among
from starsieve_agents.delivery.batches import Stories
from starsieve_agents.delivery.channels import Channels, webhook
from starsieve_agents.delivery.channels.addresses import read_address
from starsieve_agents.delivery.message import Message
from starsieve_agents.delivery.pages import render
from starsieve_agents.delivery.service import hold_what_is_owed
from starsieve_agents.delivery.stored import DESTINATIONS, STANDINGS, Destination, Digest, standing_of
from starsieve_agents.http.access.accounts import acting_for
from starsieve_agents.http.access.edits import check_may_replace, check_version
from starsieve_agents.http.access.ownership import (
    all_seen,
    caller_of,
    check_manages,
    one_managed,
    one_seen,
    owner_after,
)
from starsieve_agents.http.access.profiles import check_not_hidden, deliverable, readable, without_access
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import AnyRequest, Id, Items, Limit, TheBackend, address_guard, paged, public_url
from starsieve_agents.http.dashboard.policy import page_headers
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.decoding import decode

NAME = re.compile(r"\w[\w .@+-]{0,99}")
PREVIEWED = 1000  # the latest decisions

Url = Annotated[str, Meta(max_length=limits.URL_CHARACTERS)]


class NewDestination(Struct, forbid_unknown_fields=True):
    """When one is changed, its `url`, `secret`, `link_base`, `owner` and `shared_with` stay unless given."""

    url: Url | None = None
    profiles: Annotated[list[ProfileId], Meta(min_length=1, max_length=10_000)] | None = None
    digest: Digest | None = None
    best: Annotated[int, Meta(ge=1, le=200)] = 10
    secret: Annotated[str, Meta(max_length=200)] | None = None
    link_base: Url | None = None
    owner: Name | None = None
    shared_with: Names | None = None


class DestinationStatus(Struct, omit_defaults=True):
    id: str
    version: str  # for `If-Match`
    url: str  # without its secrets
    webhook: bool
    profiles: list[str] | None
    digest: Digest | None
    best: int
    link_base: str
    owner: str | None
    shared_with: list[str]
    messages: int
    decisions: int
    last_success: float | None
    next_digest: float | None
    failures: int
    failing_since: float | None
    next_attempt: float | None
    error: str | None
    expired: float | None
    secret: str | None = None  # only in the answer that has made one up


@get("/api/destinations", needs=Need.READ)
async def list_destinations(
    request: AnyRequest, backend: TheBackend, after: FromQuery[str] = "", limit: Limit = 50
) -> Items[DestinationStatus]:
    """Destinations in order of id, with how their messages went."""
    destinations = await all_seen(request, backend, DESTINATIONS)
    page = paged([name for name in destinations if name > after], limit, str)
    return Items([await _status(request, backend, name, destinations[name]) for name in page.items], page.next)


@get("/api/destinations/{id:str}", needs=Need.READ)
async def get_destination(id: Id, request: AnyRequest, backend: TheBackend) -> DestinationStatus:
    """One destination, with how its messages went."""
    return await _status(request, backend, id, await one_seen(request, backend, DESTINATIONS, id))


@put("/api/destinations/{id:str}", body=NewDestination, needs=Need.WRITE)
async def put_destination(id: Id, request: AnyRequest, backend: TheBackend) -> DestinationStatus:
    """Create a destination, which gets the decisions from now on, or change one, which keeps its position."""
    if not NAME.fullmatch(id):
        raise InvalidInput("a destination's id is up to 100 letters, digits, spaces and `_.@+-`")
    new, old = parse(decode(await request.body()), NewDestination), await backend.registry.get(DESTINATIONS, id)
    caller, thing = caller_of(request), f"the destination {id!r}"
    if old:
        check_manages(caller, old, thing)
    if not (url := old.url if old and new.url in (None, old.shown) else (new.url or "").strip()):
        raise InvalidInput("a destination needs a `url`")
    address = await asyncio.to_thread(read_address, url)
    guard = address_guard(request.app.state.settings)
    if private := await private_among(filter(None, [address.server]), guard):
        raise InvalidInput(str(private.popitem()[1]))
    await check_not_hidden(backend, caller, new.profiles or [])
    now = time.time()
    destination = Destination(
        url=url,
        shown=address.shown,
        webhook=address.webhook,
        secret=webhook.checked_secret(new.secret) if new.secret else old.secret if old else webhook.new_secret(),
        link_key=old.link_key if old else secrets.token_bytes(),
        link_base=_link_base(new.link_base or (old.link_base if old else public_url(request))),
        profiles=new.profiles and list(dict.fromkeys(new.profiles)),
        digest=new.digest,
        best=new.best,
        owner=owner_after(caller, new.owner, old),
        shared_with=old.shared_with if old and new.shared_with is None else new.shared_with or [],
        added=old.added if old else now,
        start=old.start if old else await backend.history.outbox.end(),
        saved=now,
        asked=old.asked if old else 0,
    )

    def save(current: Destination | None) -> Destination:
        if current:  # someone else may have taken the id meanwhile
            check_manages(caller, current, thing)
            check_may_replace(request, thing)
        check_version(request, thing, _version(current) if current else None)
        return destination

    await backend.registry.update(DESTINATIONS, id, save)
    await hold_what_is_owed(backend)
    status = await _status(request, backend, id, destination)
    if address.webhook and not new.secret and not (old and old.webhook):
        status.secret = destination.secret
    return status


@delete("/api/destinations/{id:str}", needs=Need.WRITE)
async def delete_destination(id: Id, request: AnyRequest, backend: TheBackend) -> None:
    """Delete a destination. What waits for it is not sent, and the links in its messages stop working."""
    await one_managed(request, backend, DESTINATIONS, id)
    await backend.registry.put(DESTINATIONS, {id: None})


@post("/api/destinations/{id:str}/send", status_code=204, needs=Need.WRITE)
async def send_now(id: Id, request: AnyRequest, backend: TheBackend) -> None:
    """Send what waits now: ahead of the digest's hour, or of the next attempt."""
    await _change(request, backend, id, asked=time.time())


@delete("/api/destinations/{id:str}/links", needs=Need.WRITE)
async def revoke_links(id: Id, request: AnyRequest, backend: TheBackend) -> None:
    """Revoke the judging links in every message sent so far."""
    await _change(request, backend, id, link_key=secrets.token_bytes())


@post("/api/destinations/{id:str}/test", status_code=204, needs=Need.WRITE)
async def test_destination(id: Id, request: AnyRequest, backend: TheBackend) -> None:
    """Send a message without decisions, and wait for the outcome. A failure is a 502 with the cause."""
    destination = await one_managed(request, backend, DESTINATIONS, id)
    channels = Channels(address_guard(request.app.state.settings))
    try:
        await channels.send(Message(f"msg_{secrets.token_hex(16)}", time.time(), id, destination, Stories()))
    except Refused as error:
        raise HTTPException(str(error), status_code=502) from None
    finally:
        await channels.aclose()


@get("/api/destinations/{id:str}/preview", media_type=MediaType.HTML, needs=Need.WRITE)
async def preview_destination(
    id: Id, request: AnyRequest, backend: TheBackend, format: FromQuery[Literal["html", "text"]] = "html"
) -> Response[str]:
    """The e-mail that the latest decisions of its profiles would make. Nothing is sent."""
    destination = await one_managed(request, backend, DESTINATIONS, id)
    profiles, stories = await deliverable(backend, destination.owner, destination.profiles), Stories()

    def fill() -> str:
        for item in reversed(list(islice(chain.from_iterable(backend.history.decisions.pages(profiles)), PREVIEWED))):
            stories.add(item)
        message = Message("", time.time(), id, destination, stories)
        return render("mail.html" if format == "html" else "mail.txt", message=message)

    media_type = MediaType.HTML if format == "html" else MediaType.TEXT
    headers = page_headers(style_src="'unsafe-inline'")
    return Response(await asyncio.to_thread(fill), media_type=media_type, headers=headers)


async def _change(request: AnyRequest, backend: Backend, name: str, **changes: object) -> None:
    await one_managed(request, backend, DESTINATIONS, name)
    await backend.registry.update(DESTINATIONS, name, lambda old: old and structs.replace(old, **changes))


def _link_base(given: str) -> str:
    try:
        return str(web_url(given).copy_with(query=None)).rstrip("/")
    except Refused:
        raise InvalidInput("`link_base` is this server's address, such as https://starsieve.example.org") from None


def _version(destination: Destination) -> str:
    return f"{destination.saved:.6f}"


async def _status(request: AnyRequest, backend: Backend, name: str, destination: Destination) -> DestinationStatus:
    standing = standing_of(destination, await backend.registry.get(STANDINGS, name))
    caller, profiles = caller_of(request), destination.profiles
    if profiles and not caller.manages(destination):
        profiles = sorted(await readable(backend, caller, profiles) or ())
    return DestinationStatus(
        id=name,
        version=_version(destination),
        url=destination.shown,
        webhook=destination.webhook,
        profiles=profiles,
        digest=destination.digest,
        best=destination.best,
        link_base=destination.link_base,
        owner=destination.owner,
        shared_with=destination.shared_with,
        messages=standing.messages,
        decisions=standing.decisions,
        last_success=standing.last_success,
        next_digest=standing.next_digest(destination),
        failures=standing.failures,
        failing_since=standing.failing_since,
        next_attempt=standing.next_attempt,
        error=standing.error
        if await acting_for(backend.registry, destination.owner)
        else without_access(destination.owner),
        expired=standing.expired,
    )


ROUTES = [
    *(list_destinations, get_destination, put_destination, delete_destination),
    *(send_now, revoke_links, test_destination, preview_destination),
]
