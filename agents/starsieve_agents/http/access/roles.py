"""Roles, and what each allows. A route says what it needs with `needs=`; one that does not is for admins alone."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Literal, NamedTuple, Protocol, get_args

Role = Literal["admin", "member", "viewer", "producer", "metrics"]
ROLES: tuple[Role, ...] = get_args(Role)
READERS = ROLES[:3]  # those with a use for the dashboard; of several, a person gets the first
EVERY_MEMBER = "*"


class Need(Enum):
    NOTHING = auto()  # a probe, or an address that holds a secret of its own; it may be linked from anywhere
    SAME_SITE = auto()  # no key, but not for another site's page
    ANY_ROLE = auto()
    READ = auto()
    WRITE = auto()  # change what one owns, and judge
    SEND = auto()
    METRICS = auto()
    ADMIN = auto()


ALLOWED: dict[Need, Sequence[Role]] = {
    Need.ANY_ROLE: ROLES,
    Need.READ: READERS,
    Need.WRITE: ("admin", "member"),
    Need.SEND: ("admin", "member", "producer"),
    Need.METRICS: ("admin", "metrics"),
    Need.ADMIN: ("admin",),
}


class Owned(Protocol):
    owner: str | None


class Shared(Owned, Protocol):
    shared_with: list[str]


def folded(name: str) -> bytes:
    """Names are compared without the case of ASCII letters. Folding others would let `K` (kelvin) pass for `k`."""
    return name.encode().lower()


def readers_of(thing: Shared) -> set[bytes]:
    return {folded(name) for name in (thing.owner, *thing.shared_with) if name}


class Caller(NamedTuple):
    name: str | None  # None for --token, and for anyone on a server that asks for no key
    role: Role

    def may(self, need: Need) -> bool:
        return self.role in ALLOWED[need]

    @property
    def sees_all(self) -> bool:
        return self.role in ("admin", "viewer")

    @property
    def known_as(self) -> set[bytes]:
        """The entries of `readers_of` that let this caller in."""
        return {folded(self.name), folded(EVERY_MEMBER)} if self.name and self.role == "member" else set()

    def is_named(self, name: str | None) -> bool:
        return bool(self.name and name and folded(name) == folded(self.name))

    def sees(self, thing: Shared) -> bool:
        return self.sees_all or not self.known_as.isdisjoint(readers_of(thing))

    def manages(self, thing: Owned) -> bool:
        return self.role == "admin" or (self.role == "member" and self.is_named(thing.owner))


OPERATOR = Caller(None, "admin")
