"""Routes that make, list and revoke keys."""

import logging

from litestar import delete, get, post
from litestar.exceptions import HTTPException, NotFoundException
from litestar.params import FromPath
from msgspec import Struct

from starsieve.messages import parse
from starsieve_agents.http.access import accounts
from starsieve_agents.http.access.ownership import caller_of
from starsieve_agents.http.access.roles import Need, Role, folded
from starsieve_agents.http.api.common import AnyRequest, Items, TheBackend
from starsieve_agents.pipeline.decoding import decode

log = logging.getLogger(__name__)

OPEN_SERVER = "This server lets anyone on its machine in without a key. Start it with --token to ask everyone for one."


class NewKey(Struct, forbid_unknown_fields=True):
    name: str
    role: Role


class KeyStatus(Struct, omit_defaults=True):
    name: str
    role: Role
    kind: accounts.Kind
    added: float
    key: str | None = None  # only in the answer that has made it
    note: str | None = None


@get("/api/keys", needs=Need.ADMIN)
async def list_keys(backend: TheBackend) -> Items[KeyStatus]:
    """The keys, and the people who have signed in through the provider, in order of name."""
    found = [
        KeyStatus(one.name, one.role, kind, one.added) for kind, one in await accounts.all_accounts(backend.registry)
    ]
    return Items(sorted(found, key=lambda one: folded(one.name)))


@post("/api/keys", status_code=200, body=NewKey, needs=Need.ADMIN)
async def add_key(request: AnyRequest, backend: TheBackend) -> KeyStatus:
    """Make a key. Only this answer has it."""
    new = parse(decode(await request.body()), NewKey)
    try:
        account, key = await accounts.add_key(backend.registry, new.name, new.role)
    except accounts.NameTaken as error:
        raise HTTPException(str(error), status_code=409) from None
    log.info("%s made a key for %s, as %s", caller_of(request).name or "The operator", new.name, new.role)
    note = None if request.app.state.settings.asks_for_keys else OPEN_SERVER
    return KeyStatus(account.name, account.role, "key", account.added, key, note)


@delete("/api/keys/{name:str}", needs=Need.ADMIN)
async def revoke_key(name: FromPath[str], request: AnyRequest, backend: TheBackend) -> None:
    """Revoke a name's key, and end its sessions and streams. What it owns stays."""
    if not (found := await accounts.accounts_named(backend.registry, name)):
        raise NotFoundException(f"no key or person has the name {name!r}")
    for kind in found:
        await accounts.remove(backend.registry, kind, name)
    log.info("%s revoked the access of %s", caller_of(request).name or "The operator", name)


ROUTES = [list_keys, add_key, revoke_key]
