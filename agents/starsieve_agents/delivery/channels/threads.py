"""Runs a library that blocks, and that opens its own connections, under the guard on addresses."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from functools import cache
from ipaddress import ip_address
from threading import Thread
from typing import Any

from starsieve_agents.connections.private import Guard, Private, Refused

LONGEST_SECONDS = 120

_check: ContextVar[Callable[[Any], None] | None] = ContextVar("check", default=None)


async def in_own_thread(work: Callable[[], None], guard: Guard | None) -> None:
    """A thread for each call, since in a pool the dead receivers would hold up the live ones."""
    outcome: Future[None] = Future()
    refusals: list[Private] = []

    def check(address: Any) -> None:
        # A Unix socket has a path, and is as private as can be.
        if guard and not (isinstance(address, tuple) and guard(ip_address(address[0]))):
            refusals.append(Private(str(address[0] if isinstance(address, tuple) else address)))
            raise PermissionError("a private address")

    def run() -> None:
        _check.set(check)
        if outcome.set_running_or_notify_cancel():
            try:
                work()
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(refusals[0] if refusals else error)

    if guard:
        _watch_connections()
    Thread(target=run, name="destination", daemon=True).start()
    try:
        await asyncio.wait_for(asyncio.wrap_future(outcome), LONGEST_SECONDS)
    except TimeoutError:
        raise Refused(f"no answer within {LONGEST_SECONDS} s") from None


@cache
def _watch_connections() -> None:
    """Python announces each connection with its resolved address, so no redirect or second look-up gets round this."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and (check := _check.get()):
            check(arguments[1])

    sys.addaudithook(hook)
