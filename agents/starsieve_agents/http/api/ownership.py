"""Whose a source, a destination or a feed address is, and whose decisions someone may read. Every check is here."""

import asyncio
from collections.abc import Collection, Mapping
from typing import Protocol, TypeVar

from litestar.exceptions import NotFoundException

from starsieve.errors import UnknownProfile
from starsieve_agents.http.api.common import AnyRequest
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.registry.base import Table


class Owned(Protocol):
    owner: str | None


Thing = TypeVar("Thing", bound=Owned)


def caller(request: AnyRequest) -> str | None:
    """The owner of what this request makes. None is the operator, who may see and change everything."""
    owner: str | None = request.state.get("owner")
    return owner


async def readable_profiles(backend: Backend, owner: str | None) -> Collection[str] | None:
    """None: all of them. It is asked again for each message and each reading, since leave can be taken back."""
    return None if owner is None else ()


async def narrowed(backend: Backend, owner: str | None, wanted: Collection[str] | None) -> Collection[str] | None:
    """Those of the wanted profiles that the owner may read."""
    readable = await readable_profiles(backend, owner)
    return wanted if readable is None else readable if wanted is None else [one for one in wanted if one in readable]


async def check_readable(request: AnyRequest, backend: Backend, profiles: Collection[str]) -> None:
    if hidden := set(profiles).difference(await narrowed(backend, caller(request), profiles) or ()):
        raise UnknownProfile(f"no profile has the id {min(hidden)!r}")


async def has_lapsed(backend: Backend, owner: str | None, profile: str, made: float) -> bool:
    """Of a link or an address: its profile has been deleted since it was made, or is no longer the owner's to read."""
    deleted = await asyncio.to_thread(backend.history.deleted_at, profile)
    return deleted >= made or not await narrowed(backend, owner, [profile])


def may_manage(request: AnyRequest, thing: Owned) -> bool:
    return caller(request) in (None, thing.owner)


async def owned(request: AnyRequest, backend: Backend, table: Table[Thing]) -> Mapping[str, Thing]:
    """In order of id."""
    things = await backend.registry.items(table)
    return {key: things[key] for key in sorted(things) if may_manage(request, things[key])}


async def one_owned(request: AnyRequest, backend: Backend, table: Table[Thing], key: str) -> Thing:
    thing = await backend.registry.get(table, key)
    if thing is None or not may_manage(request, thing):
        raise NotFoundException(f"none of the {table.name.replace('-', ' ')} has the id {key!r}")
    return thing
