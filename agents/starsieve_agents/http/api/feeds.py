"""Addresses at which a feed reader gets a profile's deliveries. The address is its own key, and can be revoked."""

import asyncio
import hmac
import secrets
import time
from itertools import chain

from litestar import Response, delete, get, post
from litestar.exceptions import NotFoundException
from litestar.params import FromQuery
from msgspec import Struct

from starsieve.messages import ProfileId, parse
from starsieve_agents.delivery.listings import ATOM, as_atom
from starsieve_agents.http.access.ownership import caller_of
from starsieve_agents.http.access.profiles import check_readable, has_lapsed
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import AnyRequest, Id, Items, TheBackend, history_page, public_url
from starsieve_agents.pipeline.decoding import decode
from starsieve_agents.pipeline.history.search import Found
from starsieve_agents.pipeline.questions import GetProfile
from starsieve_agents.pipeline.registry.base import Table

ENTRIES = 100


class NewFeedAddress(Struct, forbid_unknown_fields=True):
    profile: ProfileId


class StoredAddress(Struct):
    profile: str
    secret: str
    owner: str | None
    added: float


class FeedAddress(Struct):
    id: str
    profile: str
    url: str
    owner: str | None
    added: float


ADDRESSES = Table("feed-addresses", StoredAddress)


@get("/api/feeds", needs=Need.READ)
async def list_feeds(request: AnyRequest, backend: TheBackend, profile: FromQuery[str] = "") -> Items[FeedAddress]:
    """The feed addresses that work, of one profile or of all. They are secrets, so only owners and admins see them."""
    return Items(
        [
            _shown(request, key, one)
            for key, one in sorted((await backend.registry.items(ADDRESSES)).items())
            if caller_of(request).manages(one)
            and profile in ("", one.profile)
            and not await has_lapsed(backend, one.owner, one.profile, one.added)
        ]
    )


@post("/api/feeds", status_code=200, body=NewFeedAddress, needs=Need.WRITE)
async def add_feed(request: AnyRequest, backend: TheBackend) -> FeedAddress:
    """Make an address for a profile's Atom feed. Whoever has it can read the profile's deliveries."""
    profile = parse(decode(await request.body()), NewFeedAddress).profile
    await check_readable(backend, caller_of(request), [profile])
    await backend.ask(GetProfile(profile))
    key = secrets.token_hex(6)
    address = StoredAddress(profile, secrets.token_hex(16), caller_of(request).name, time.time())
    await backend.registry.put(ADDRESSES, {key: address})
    return _shown(request, key, address)


@delete("/api/feeds/{id:str}", needs=Need.WRITE)
async def revoke_feed(id: Id, request: AnyRequest, backend: TheBackend) -> None:
    """Revoke a feed address."""
    address = await backend.registry.get(ADDRESSES, id)
    if address is None or not caller_of(request).manages(address):
        raise NotFoundException(f"none of the feed addresses has the id {id!r}")
    await backend.registry.put(ADDRESSES, {id: None})


@get("/feeds/{token:str}", include_in_schema=False, needs=Need.NOTHING)
async def read_feed(token: Id, request: AnyRequest, backend: TheBackend) -> Response[bytes]:
    key, _, secret = token.removesuffix(".atom").partition("-")
    address = await backend.registry.get(ADDRESSES, key)
    if (
        address is None
        or not hmac.compare_digest(secret.encode(), address.secret.encode())
        or await has_lapsed(backend, address.owner, address.profile, address.added)
    ):
        raise NotFoundException("there is no feed at this address, or it has been revoked")

    def atom() -> bytes:
        latest = map(Found.of, chain.from_iterable(backend.history.decisions.pages(address.profile, limit=ENTRIES)))
        delivered = history_page((one for one in latest if one.decision.relevant), ENTRIES, lambda one: one.item)
        return as_atom(address.profile, _shown(request, key, address).url, delivered.items)

    return Response(await asyncio.to_thread(atom), media_type=ATOM)


def _shown(request: AnyRequest, key: str, address: StoredAddress) -> FeedAddress:
    url = f"{public_url(request)}/feeds/{key}-{address.secret}.atom"
    return FeedAddress(key, address.profile, url, address.owner, address.added)


ROUTES = [list_feeds, add_feed, revoke_feed, read_feed]
