"""Which network addresses a fetch may reach."""

import asyncio
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from starsieve.errors import StarsieveError

Address = IPv4Address | IPv6Address
Guard = Callable[[Address], bool]

EARLY_SECONDS = 2
EARLY_AT_ONCE = 16
GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")
# Ranges that are not the public internet, though some supported Python releases call them global.
SPECIAL = [ip_network(text) for text in ("192.0.0.0/24", "168.63.129.16/32", "2002::/16")]


class Refused(StarsieveError):
    """A URL was not fetched, or its answer was not kept."""


class Private(Refused):
    def __init__(self, host: str) -> None:
        advice = "the operator can allow it with --allow-private-fetch"
        super().__init__(f"{host} is a private or loopback address; {advice}")


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in network for network in SPECIAL)


async def checked_addresses(host: str, guard: Guard) -> list[Address]:
    """Connect to these and not to the name, which could resolve to something else a moment later."""
    try:
        answers = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Refused(f"the host {host} was not found") from None
    addresses = [ip_address(answer[4][0]) for answer in answers]
    if not all(map(guard, addresses)):
        raise Private(host)
    return addresses


async def private_among(hosts: Iterable[str], guard: Guard | None) -> dict[str, Private]:
    """For an early answer. A name that is unknown, or slow to resolve, passes: the guard still checks each request."""
    found, turns = {}, asyncio.Semaphore(EARLY_AT_ONCE)

    async def check(host: str, guard: Guard) -> None:
        try:
            async with turns:
                await checked_addresses(host, guard)
        except Refused as refusal:
            if isinstance(refusal, Private):
                found[host] = refusal

    if guard:
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*(check(host, guard) for host in set(hosts))), EARLY_SECONDS)
    return found
