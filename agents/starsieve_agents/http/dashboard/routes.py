"""The dashboard's page and assets, with the organiser's routes."""

import mimetypes
from pathlib import Path

from litestar import MediaType, Response, Router, get
from litestar.datastructures import CacheControlHeader
from litestar.static_files import create_static_files_router
from litestar.types import ControllerRouterHandler

from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.dashboard import reading
from starsieve_agents.http.dashboard.files import send_files
from starsieve_agents.http.dashboard.policy import page_headers
from starsieve_agents.http.dashboard.settings import DashboardSettings
from starsieve_agents.http.dashboard.topics import organise, traces
from starsieve_agents.http.organiser.forms import form_dependencies
from starsieve_agents.http.organiser.routes import library_routes

HERE = Path(__file__).parent
OWN = dict.fromkeys(("script_src", "style_src", "font_src", "img_src", "connect_src"), "'self'")


@get("/", include_in_schema=False, sync_to_thread=True, needs=Need.READ)
def page() -> Response[bytes]:
    # With Trusted Types required and no policy allowed, the browser refuses to parse any string as markup.
    headers = page_headers(**OWN, require_trusted_types_for="'script'", trusted_types="'none'")
    return Response((HERE / "index.html").read_bytes(), media_type=MediaType.HTML, headers=headers)


def routes(settings: DashboardSettings) -> list[ControllerRouterHandler]:
    # The registry of Windows often calls scripts plain text, and browsers then refuse the modules.
    for suffix, kind in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(kind, suffix)
    fresh = CacheControlHeader(no_cache=True)  # modules of two versions must never meet
    assets = create_static_files_router("/assets", [HERE / "assets"], cache_control=fresh, opt={"needs": Need.READ})
    uploading = Router("/", route_handlers=[send_files, library_routes(settings)], dependencies=form_dependencies())
    return [page, assets, organise, traces, *reading.ROUTES, uploading]
