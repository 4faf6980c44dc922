"""Puts the routes, the guard and the dashboard together."""

import logging
from functools import cache
from threading import Event
from typing import Any
from urllib.parse import unquote, urlsplit

from litestar import Litestar, Response, get
from litestar.datastructures import State
from litestar.di import Provide
from litestar.exceptions import ClientException, HTTPException, NotAuthorizedException
from litestar.response.redirect import ASGIRedirectResponse
from litestar.routes import HTTPRoute
from litestar.types import ASGIApp, ControllerRouterHandler, Receive, Scope, Send

from starsieve.errors import InvalidInput, StarsieveError
from starsieve.messages import limits
from starsieve_agents.connections.secret import redact
from starsieve_agents.http.access.guard import Guard
from starsieve_agents.http.access.oidc import Provider
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api import (
    decisions,
    destinations,
    documents,
    feeds,
    judging,
    keys,
    outputs,
    profiles,
    signing_in,
    sources,
    system,
)
from starsieve_agents.http.api.common import AnyRequest
from starsieve_agents.http.api.openapi import describe
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.http.dashboard.routes import routes as dashboard_routes
from starsieve_agents.http.dashboard.settings import DashboardSettings
from starsieve_agents.http.dashboard.sign_in import sign_in_page
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.pipeline.backend import Backend

log = logging.getLogger(__name__)

HEADERS = {"X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY", "Cache-Control": "no-store"}
PATHS_WITH_IDS = ("/api/profiles/", "/api/documents/")


def all_routes(dashboard: DashboardSettings) -> list[ControllerRouterHandler]:
    modules = documents, profiles, decisions, outputs, sources, destinations, feeds, judging, system, keys, signing_in
    return [*(route for module in modules for route in module.ROUTES), *dashboard_routes(dashboard)]


def build_app(backend: Backend, settings: HttpSettings, metrics: Metrics, stopping: Event) -> ASGIApp:
    """Live streams end when `stopping` is set."""
    guard = Guard(backend, settings)

    async def provide_backend() -> Backend:
        return backend

    async def check(connection: Any, handler: Any) -> None:
        await guard(connection, handler)
        _refuse_unknown_parameters(connection, handler)

    routes = all_routes(settings.dashboard)
    shared: dict[str, Any] = {"dependencies": {"backend": Provide(provide_backend)}, "logging_config": None}
    description = cache(lambda: describe(route_handlers=routes, **shared))

    @get("/api/openapi.json", sync_to_thread=True, needs=Need.ANY_ROLE)
    def openapi() -> dict[str, Any]:
        return description()

    provider = settings.oidc and Provider(settings.oidc)
    app = Litestar(
        [*routes, openapi],
        guards=[check],
        state=State(
            {"guard": guard, "provider": provider, "metrics": metrics, "settings": settings, "stopping": stopping}
        ),
        exception_handlers={Exception: _explain},
        request_max_body_size=limits.RECORD_BYTES,
        response_headers=HEADERS,
        openapi_config=None,
        **shared,
    )

    # A proxy may pass the prefix on, or take it off. One that a route begins with can only have been taken off.
    prefix = urlsplit(settings.public_url).path.rstrip("/")
    if any(f"{route.path}/".startswith(f"{prefix}/") for route in app.routes):
        prefix = ""

    async def with_own_path(scope: Scope, receive: Receive, send: Send) -> None:
        if prefix and scope["path"] == unquote(prefix):  # the page's relative addresses need the slash
            return await ASGIRedirectResponse(f"{prefix}/")(scope, receive, send)
        if prefix and scope["raw_path"].startswith(f"{prefix}/".encode()):
            scope["raw_path"] = scope["raw_path"][len(prefix) :]
            scope["path"] = unquote(scope["raw_path"])
        # Ids are often URLs. Decoded before routing, their slashes would split the path; so the routes decode them.
        if scope["path"].startswith(PATHS_WITH_IDS):
            scope["path"] = scope["raw_path"].decode("latin-1")
        return await app(scope, receive, send)

    return with_own_path


def _refuse_unknown_parameters(request: AnyRequest, handler: Any) -> None:
    """A misspelt filter would otherwise give a wrong answer. Pages are spared: links to them gather parameters."""
    if handler.resolve_include_in_schema() and request.scope["query_string"]:
        known = _parameters(request.app, handler)
        if unknown := sorted(set(request.query_params) - set(known)):
            takes = ", ".join(f"`{name}`" for name in known) or "none"
            raise ClientException(f"the parameter `{unknown[0]}` is unknown; this route takes {takes}")


def _parameters(app: Litestar, handler: Any) -> list[str]:
    routes = (route for route in app.routes if isinstance(route, HTTPRoute))
    model = next(model for route in routes for one, model in route.route_handler_map.values() if one.fn is handler.fn)
    return sorted(parameter.field_alias for parameter in model.expected_query_params)


def _explain(request: AnyRequest, error: Exception) -> Response[Any]:
    """Every failure as JSON that names its cause."""
    headers: dict[str, str] = {}
    opened = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
    if isinstance(error, NotAuthorizedException) and (opened or request.scope["path"] == "/"):
        target = b"?".join(filter(None, [request.scope["raw_path"][1:], request.scope["query_string"]]))
        return sign_in_page(request, target.decode("latin-1") if request.scope["path"] != "/" else "")
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers or {}
        if status == 413:
            detail = (
                f"the body is larger than the limit of {request.route_handler.resolve_request_max_body_size():,} bytes"
            )
        elif isinstance(error.extra, list):
            detail = "; ".join(f"`{fault.get('key')}`: {fault.get('message')}" for fault in error.extra)
    elif isinstance(error, StarsieveError):
        status, detail = (
            422 if isinstance(error, InvalidInput) else 404 if isinstance(error, LookupError) else 503,
            str(error),
        )
    else:
        log.error("%s failed", request.scope["path"], exc_info=error)
        status, detail = 500, "an internal error; the server's log has its cause"
    # Only the server's own failures can quote a secret. To mask one in echoed input would confirm a guess.
    return Response(
        {"detail": redact(detail) if status >= 500 else detail}, status_code=status, headers=HEADERS | headers
    )
