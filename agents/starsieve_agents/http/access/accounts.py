"""Keys, and the people who have signed in through the provider. They are in the registry, so all workers agree."""

import hmac
import re
import secrets
import time
from hashlib import sha256
from typing import Literal

from msgspec import Struct

from starsieve.errors import InvalidInput, StarsieveError
from starsieve_agents.http.access.roles import ALLOWED, OPERATOR, Caller, Need, Role, folded
from starsieve_agents.pipeline.registry.base import Registry, Table

KEY_PREFIX = "sieve_"  # so that a key which has leaked can be searched for
SLOT_DIGITS = 16
NAME = re.compile(r"\w[\w .@+'|:=#-]{0,255}(?<! )")

Kind = Literal["key", "person"]


class Account(Struct):
    name: str
    role: Role
    added: float
    digest: bytes  # of the key; random for a person. Sessions are bound to it, and end with it.

    @property
    def caller(self) -> Caller:
        return Caller(self.name, self.role)


class NameTaken(StarsieveError):
    """Nothing was changed."""


ACCOUNTS: dict[Kind, Table[Account]] = {"key": Table("keys", Account), "person": Table("people", Account)}


def slot_of(name: str) -> str:
    """Where a name's account is stored. A key begins with it, so that one look-up finds an account by either."""
    return sha256(folded(name)).hexdigest()[:SLOT_DIGITS]


def checked_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise InvalidInput(
            f"{name[:300]!r} is no name: one starts with a letter or digit, and has up to 256 of them, "
            "spaces and `_.@+'|:=#-`"
        )
    return name


async def add_key(registry: Registry, name: str, role: Role) -> tuple[Account, str]:
    """Gives the key, which is not stored. Its 256 random bits need no slow hash."""
    key = f"{KEY_PREFIX}{slot_of(checked_name(name))}{secrets.token_hex(32)}"
    account = Account(name, role, time.time(), sha256(key.encode()).digest())

    def claim(old: Account | None) -> Account:
        if old and old != account:
            raise NameTaken(f"{old.name!r} has a key already: revoke it first, or choose another name")
        return account

    await registry.update(ACCOUNTS["key"], slot_of(name), claim)
    return account, key


async def account_of_key(registry: Registry, key: bytes) -> Account | None:
    account = await registry.get(ACCOUNTS["key"], key[len(KEY_PREFIX) :][:SLOT_DIGITS].decode("latin-1"))
    return account if account and hmac.compare_digest(sha256(key).digest(), account.digest) else None


async def admit_person(registry: Registry, name: str, role: Role) -> Account:
    """The role that the provider has just given also applies to the person's other sessions."""
    account = Account(name, role, time.time(), secrets.token_bytes())

    def keep(old: Account | None) -> Account:
        if old:
            account.added, account.digest = old.added, old.digest
        return account

    await registry.update(ACCOUNTS["person"], slot_of(name), keep)
    return account


async def accounts_named(registry: Registry, name: str) -> dict[Kind, Account]:
    return {kind: found for kind, table in ACCOUNTS.items() if (found := await registry.get(table, slot_of(name)))}


async def all_accounts(registry: Registry) -> list[tuple[Kind, Account]]:
    return [(kind, one) for kind, table in ACCOUNTS.items() for one in (await registry.items(table)).values()]


async def remove(registry: Registry, kind: Kind, name: str) -> None:
    await registry.put(ACCOUNTS[kind], {slot_of(name): None})


async def acting_for(registry: Registry, owner: str | None) -> Caller | None:
    """With whose rights a destination, a feed address or a link works now. None once its owner could not make it."""
    if owner is None:
        return OPERATOR
    roles = [account.role for account in (await accounts_named(registry, owner)).values()]
    return next((Caller(owner, role) for role in ALLOWED[Need.WRITE] if role in roles), None)
