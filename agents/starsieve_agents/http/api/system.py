"""Routes about the deployment: probes, figures, export and import, and signing in."""

import asyncio
import tempfile
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qs

from litestar import Response, delete, get, post
from litestar.datastructures import Cookie, State
from litestar.params import FromQuery
from litestar.response import Redirect, Stream
from msgspec import Struct

from starsieve_agents.connections.secret import redact
from starsieve_agents.http.api.common import Accepted, AnyRequest, TheBackend
from starsieve_agents.http.api.guard import COOKIE, SESSION, SESSION_SECONDS
from starsieve_agents.http.dashboard.sign_in import sign_in_page
from starsieve_agents.monitoring.metrics import CONTENT_TYPE
from starsieve_agents.pipeline.exports import export_profiles, import_profiles
from starsieve_agents.pipeline.operations import Operations, add_up

IMPORT_BYTES = 64 * 2**30
SIGN_IN_BYTES = 2**14


class Health(Struct):
    ok: bool
    detail: str


class Info(Struct):
    version: str
    token_required: bool


@get("/healthz")
async def healthz(backend: TheBackend) -> Response[Health]:
    """503 when this process is making no progress."""
    return _health(backend.problem())


@get("/readyz")
async def readyz(backend: TheBackend) -> Response[Health]:
    """503 also until its state is loaded."""
    return _health(backend.problem() or (None if backend.ready() else "state is loading"))


def _health(problem: str | None) -> Response[Health]:
    return Response(Health(problem is None, redact(problem or "ok")), status_code=200 if problem is None else 503)


@get("/metrics", media_type="text/plain")
async def metrics(state: State) -> Response[bytes]:
    """This process's metrics, for Prometheus."""
    return Response(state.metrics.render(), headers={"Content-Type": CONTENT_TYPE})


@get("/api/info")
async def info(state: State) -> Info:
    """The version, and whether a token is set."""
    return Info(version("starsieve"), state.settings.token is not None)


@get("/api/operations")
async def operations(backend: TheBackend) -> Operations:
    """Throughput, lag, latency, the funnel, shard owners and the costliest profiles, for the whole system."""
    dead_letters = await asyncio.to_thread(backend.history.dead_letters.count)
    return add_up(await backend.processes(), await backend.summaries(), dead_letters)


@get("/api/export", media_type="application/gzip")
async def export_file(backend: TheBackend, profile: FromQuery[list[str] | None] = None) -> Stream:
    """Every profile, or the named ones, with all that they have learned."""
    headers = {"Content-Disposition": 'attachment; filename="profiles.jsonl.gz"'}
    return Stream(await export_profiles(backend, profile or ()), media_type="application/gzip", headers=headers)


@post("/api/import", status_code=200, request_max_body_size=IMPORT_BYTES, body=bytes)
async def import_file(request: AnyRequest, backend: TheBackend) -> Accepted:
    """Add or replace the profiles of an export. If any part of it is unreadable, none is taken."""
    with tempfile.TemporaryFile() as file:
        async for chunk in request.stream():
            file.write(chunk)
        return Accepted(await import_profiles(backend, file))


@post(SESSION, request_max_body_size=SIGN_IN_BYTES, include_in_schema=False)
async def sign_in(request: AnyRequest, state: State) -> Response[Any]:
    form = parse_qs((await request.body()).decode(errors="replace"))
    if not state.guard.accepts(form.get("token", [""])[0].encode()):
        return sign_in_page(refused=True)
    cookie = Cookie(
        key=COOKIE,
        value=state.guard.new_session(),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="strict",
        secure="https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto")),
    )
    return Redirect("/", status_code=303, cookies=[cookie])


@delete(SESSION, include_in_schema=False)
async def sign_out() -> Response[None]:
    response = Response(None)
    response.delete_cookie(COOKIE)
    return response


ROUTES = [healthz, readyz, metrics, info, operations, export_file, import_file, sign_in, sign_out]
