"""Which profiles someone may read. Their own fields say so, and are looked up each time: leave can be taken back."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cache

from starsieve.errors import StarsieveError, UnknownProfile
from starsieve.filtering.reports import Summary
from starsieve_agents.http.access.accounts import acting_for
from starsieve_agents.http.access.roles import Caller, readers_of
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.questions import GetSummary

FEW = 4  # profiles, which are asked about one by one; for more, all are listed
REST = 4  # times as long as a listing took, before a stream or a destination causes the next
LONGEST_REST_SECONDS = 2


class Directory:
    """The profiles of each reader. Those who ask at about the same time share one listing, begun after they asked."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._turn = backend, asyncio.Lock()
        self._summaries: list[Summary] = []
        self._by_reader: dict[bytes, set[str]] = {}
        self._begun = self._rested = -math.inf

    async def profiles_of(self, caller: Caller, patient: bool) -> set[str]:
        asked = time.monotonic()
        if patient and self._rested > asked:
            await asyncio.sleep(self._rested - asked)
        async with self._turn:
            if self._begun <= asked:
                await self._list()
        return set().union(*(self._by_reader.get(name, ()) for name in caller.known_as))

    async def _list(self) -> None:
        begun = time.monotonic()
        if (summaries := await self._backend.summaries()) is not self._summaries:
            self._summaries, self._by_reader = summaries, defaultdict(set)
            for summary in summaries:
                for name in readers_of(summary):
                    self._by_reader[name].add(summary.id)
        ended = time.monotonic()
        self._begun, self._rested = begun, ended + min(REST * (ended - begun), LONGEST_REST_SECONDS)


_directory = cache(Directory)


async def existing(backend: Backend, ids: Collection[str]) -> dict[str, Summary]:
    if len(wanted := set(ids)) > FEW:
        return {summary.id: summary for summary in await backend.summaries() if summary.id in wanted}
    found = {}
    for profile_id in wanted:
        with suppress(UnknownProfile):
            found[profile_id] = await backend.ask(GetSummary(profile_id))
    return found


async def readable(
    backend: Backend, caller: Caller, wanted: Collection[str] | None, patient: bool = False
) -> Collection[str] | None:
    """Those of the wanted profiles that the caller may read. None stands for all, in the question and the answer."""
    if caller.sees_all:
        return wanted
    if wanted is not None and len(wanted) <= FEW:
        return {key for key, summary in (await existing(backend, wanted)).items() if caller.sees(summary)}
    own = await _directory(backend).profiles_of(caller, patient)
    return own if wanted is None else own.intersection(wanted)


async def check_readable(backend: Backend, caller: Caller, ids: Collection[str]) -> None:
    """A hidden profile gets the very answer of one that does not exist."""
    _refuse(set(ids).difference(await readable(backend, caller, ids) or ()))


async def hidden_among(backend: Backend, caller: Caller, ids: Collection[str]) -> set[str]:
    """Those that exist, and that the caller may not read."""
    found = {} if caller.sees_all else await existing(backend, ids)
    return {key for key, summary in found.items() if not caller.sees(summary)}


async def check_not_hidden(backend: Backend, caller: Caller, ids: Collection[str]) -> None:
    """For what may name a profile that is yet to be made."""
    _refuse(await hidden_among(backend, caller, ids))


def _refuse(ids: set[str]) -> None:
    if ids:
        raise UnknownProfile(f"no profile has the id {min(ids)!r}")


def without_access(owner: str | None) -> str:
    return f"its owner {owner!r} is no longer a member; an admin can give it another `owner`"


async def deliverable(backend: Backend, owner: str | None, wanted: Collection[str] | None) -> Collection[str] | None:
    """For a destination. While its owner has no access this raises, so that it waits and loses nothing."""
    if (caller := await acting_for(backend.registry, owner)) is None:
        raise StarsieveError(without_access(owner))
    return await readable(backend, caller, wanted, patient=True)


async def has_lapsed(backend: Backend, owner: str | None, profile: str, made: float) -> bool:
    """Of a link or an address: its profile has been deleted since it was made, or is no longer the owner's to read."""
    caller = await acting_for(backend.registry, owner)
    deleted = await asyncio.to_thread(backend.history.deleted_at, profile)
    return caller is None or deleted >= made or not await readable(backend, caller, [profile])
