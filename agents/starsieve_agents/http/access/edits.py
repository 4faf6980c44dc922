"""What is checked before a thing is changed: that it is the caller's, and still the version that they saw."""

from collections.abc import Collection, Sequence
from hashlib import blake2b

import msgspec
from litestar.exceptions import HTTPException
from litestar.status_codes import HTTP_412_PRECONDITION_FAILED
from msgspec.structs import replace

from starsieve.errors import UnknownProfile
from starsieve.messages import Profile
from starsieve_agents.http.access.accounts import all_accounts
from starsieve_agents.http.access.ownership import Connection, caller_of, check_manages, owner_after
from starsieve_agents.http.access.profiles import existing
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.journal import Event, ProfilePut, profile_of
from starsieve_agents.pipeline.questions import GetProfile


def version_of(profile: Profile) -> str:
    """Its ETag, which is the same on every worker."""
    return f'"{blake2b(msgspec.json.encode(profile, order="deterministic"), digest_size=12).hexdigest()}"'


async def submit_edits(request: Connection, backend: Backend, edits: Sequence[Event]) -> None:
    """Puts and deletions: all of them, or none. Each put is given its owner."""
    caller, ids = caller_of(request), [str(profile_of(edit)) for edit in edits]
    conditional = "if-match" in request.headers or "if-none-match" in request.headers
    if caller.name is None and not conditional and not await all_accounts(backend.registry):
        await backend.submit(edits)  # nobody can own anything, so a bulk load need not look up what it replaces
        return
    async with backend.editing():
        old = await existing(backend, ids)
        for profile_id, edit in zip(ids, edits, strict=True):
            if profile_id in old:
                check_manages(caller, old[profile_id], f"the profile {profile_id!r}")
            if isinstance(edit, ProfilePut):
                edit.profile = replace(edit.profile, owner=owner_after(caller, edit.profile.owner, old.get(profile_id)))
        if old:
            check_may_replace(request, f"a profile with the id {min(old)!r}")
        await check_versions(request, backend, ids)
        await backend.submit(edits)


async def check_versions(request: Connection, backend: Backend, ids: Collection[str]) -> None:
    for profile_id in sorted(set(ids)) if "if-match" in request.headers else ():
        try:
            version = version_of(await backend.ask(GetProfile(profile_id)))
        except UnknownProfile:
            version = None
        check_version(request, f"the profile {profile_id!r}", version)


def check_version(request: Connection, thing: str, version: str | None) -> None:
    """Against `If-Match`, if the request has it. A thing that does not exist has no version."""
    if (header := request.headers.get("if-match")) is None:
        return
    if version is None:
        raise _outdated(f"{thing} has been deleted since it was read")
    # A proxy that compresses marks an ETag as weak.
    accepted = {tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")}
    if accepted.isdisjoint(("*", version.strip('"'))):
        raise _outdated(f"{thing} has been changed since it was read")


def check_may_replace(request: Connection, thing: str) -> None:
    if request.headers.get("if-none-match") == "*":
        raise _outdated(f"{thing} exists already")


def _outdated(cause: str) -> HTTPException:
    return HTTPException(f"{cause}, so nothing was saved", status_code=HTTP_412_PRECONDITION_FAILED)
