"""Who may see and change what the registry holds: sources, destinations and feed addresses."""

from collections.abc import Mapping
from typing import Any, TypeVar

from litestar.connection import ASGIConnection
from litestar.exceptions import NotFoundException, PermissionDeniedException

from starsieve_agents.http.access.roles import Caller, Owned, Shared
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.registry.base import Table

Connection = ASGIConnection[Any, Any, Any, Any]
Thing = TypeVar("Thing", bound=Shared)


def caller_of(request: Connection) -> Caller:
    """As the guard has found. It fails on a route that the guard lets everyone reach."""
    caller: Caller = request.state["caller"]
    return caller


def owner_after(caller: Caller, given: str | None, old: Owned | None) -> str | None:
    """Of something that is saved with `given` as its owner. Only an admin names another, or with "" none."""
    if given is None:
        return old.owner if old else caller.name
    if caller.role != "admin" and not caller.is_named(given):
        raise PermissionDeniedException(f"only an admin can name another `owner` than {caller.name!r}")
    return given or None


def check_manages(caller: Caller, thing: Shared, what: str) -> None:
    """`what` is, for example, "the profile 'grain'"."""
    if not caller.sees(thing):
        raise PermissionDeniedException(f"{what} is someone else's: choose another id")
    if not caller.manages(thing):
        raise PermissionDeniedException(f"{what} is shared with you, and only its owner or an admin can change it")


async def all_seen(request: Connection, backend: Backend, table: Table[Thing]) -> Mapping[str, Thing]:
    """In order of id."""
    caller, things = caller_of(request), await backend.registry.items(table)
    return {key: things[key] for key in sorted(things) if caller.sees(things[key])}


async def one_seen(request: Connection, backend: Backend, table: Table[Thing], key: str) -> Thing:
    thing = await backend.registry.get(table, key)
    if thing is None or not caller_of(request).sees(thing):
        raise NotFoundException(f"none of the {table.name} has the id {key!r}")
    return thing


async def one_managed(request: Connection, backend: Backend, table: Table[Thing], key: str) -> Thing:
    thing = await one_seen(request, backend, table, key)
    check_manages(caller_of(request), thing, repr(key))
    return thing
