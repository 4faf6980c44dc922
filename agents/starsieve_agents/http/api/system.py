"""Routes about the deployment: probes, figures, export and import."""

import asyncio
import tempfile
from importlib.metadata import version

from litestar import Response, get, post
from litestar.datastructures import State
from litestar.params import FromQuery
from litestar.response import Stream
from msgspec import Struct

from starsieve_agents.connections.secret import redact
from starsieve_agents.http.access.ownership import caller_of
from starsieve_agents.http.access.profiles import check_readable, readable
from starsieve_agents.http.access.roles import Need, Role
from starsieve_agents.http.api.common import Accepted, AnyRequest, TheBackend
from starsieve_agents.monitoring.metrics import CONTENT_TYPE
from starsieve_agents.pipeline.exports import export_profiles, import_profiles
from starsieve_agents.pipeline.operations import Operations, add_up

IMPORT_BYTES = 64 * 2**30


class Health(Struct):
    ok: bool
    detail: str


class Info(Struct):
    version: str
    token_required: bool  # so a browser can sign out
    name: str | None
    role: Role


@get("/healthz", needs=Need.NOTHING)
async def healthz(backend: TheBackend) -> Response[Health]:
    """503 when this process is making no progress."""
    return _health(backend.problem())


@get("/readyz", needs=Need.NOTHING)
async def readyz(backend: TheBackend) -> Response[Health]:
    """503 also until its state is loaded."""
    return _health(backend.problem() or (None if backend.ready() else "state is loading"))


def _health(problem: str | None) -> Response[Health]:
    return Response(Health(problem is None, redact(problem or "ok")), status_code=200 if problem is None else 503)


@get("/metrics", media_type="text/plain", needs=Need.METRICS)
async def metrics(state: State) -> Response[bytes]:
    """This process's metrics, for Prometheus."""
    return Response(state.metrics.render(), headers={"Content-Type": CONTENT_TYPE})


@get("/api/info", needs=Need.ANY_ROLE)
async def info(request: AnyRequest, state: State) -> Info:
    """The version, whether a key is asked for, and who is asking."""
    caller = caller_of(request)
    return Info(version("starsieve"), state.settings.asks_for_keys or caller.name is not None, *caller)


@get("/api/operations", needs=Need.READ)
async def operations(request: AnyRequest, backend: TheBackend) -> Operations:
    """Throughput, lag, latency, the funnel, shard owners and the costliest profiles, for the whole system."""
    caller = caller_of(request)
    dead_letters = await asyncio.to_thread(backend.history.dead_letters.count) if caller.may(Need.ADMIN) else 0
    summaries, processes = list(filter(caller.sees, await backend.summaries())), await backend.processes()
    return add_up(processes, summaries, dead_letters)


@get("/api/export", media_type="application/gzip", needs=Need.READ)
async def export_file(request: AnyRequest, backend: TheBackend, profile: FromQuery[list[str] | None] = None) -> Stream:
    """Every profile, or the named ones, with all that they have learned."""
    await check_readable(backend, caller_of(request), profile or [])
    chosen = profile or await readable(backend, caller_of(request), None)
    headers = {"Content-Disposition": 'attachment; filename="profiles.jsonl.gz"'}
    return Stream(await export_profiles(backend, chosen), media_type="application/gzip", headers=headers)


@post("/api/import", status_code=200, request_max_body_size=IMPORT_BYTES, body=bytes, needs=Need.ADMIN)
async def import_file(request: AnyRequest, backend: TheBackend) -> Accepted:
    """Add or replace the profiles of an export. If any part of it is unreadable, none is taken."""
    with tempfile.TemporaryFile() as file:
        async for chunk in request.stream():
            file.write(chunk)
        return Accepted(await import_profiles(backend, file))


ROUTES = [healthz, readyz, metrics, info, operations, export_file, import_file]
