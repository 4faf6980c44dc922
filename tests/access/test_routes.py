"""Every route under every role. A new route fails here until it says what it needs, and is listed below."""

import gzip
import re

import pytest
from litestar import Litestar
from litestar.di import Provide

from access.company import TOKEN
from serving import Http
from starsieve_agents.http.access.roles import ROLES, Need
from starsieve_agents.http.api.app import all_routes
from starsieve_agents.http.dashboard.settings import DashboardSettings

WHO_MAY = {
    "admin member viewer producer metrics": "GET /healthz, GET /readyz, GET /api/info",
    "admin metrics": "GET /metrics",
    "admin member producer": "POST /api/documents, POST /api/files",
    "admin member viewer": """
        GET /api/documents/{id}, GET /api/profiles, GET /api/profiles/{id}, GET /api/profiles/{id}/report,
        GET /api/profiles/{id}/rank, GET /api/profiles/{id}/near-misses, GET /api/profiles/{id}/questions,
        POST /api/profiles/{id}/why-not, GET /api/decisions, GET /api/decisions/stream, GET /api/feeds,
        GET /api/windows, GET /api/clusters, GET /api/traces, POST /api/topics, GET /api/operations, GET /api/export,
        GET /api/sources, GET /api/sources/{id}, GET /api/destinations, GET /api/destinations/{id},
        GET /api/libraries, GET /api/libraries/{name}, GET /api/libraries/{name}/file,
        GET /api/libraries/{name}/titles, GET /api/libraries/{name}/document,
        GET /api/recent, POST /api/query-check, POST /api/highlights, POST /api/standings,
        POST /api/folds""",
    "admin member": """
        POST /api/profiles, PUT /api/profiles/{id}, DELETE /api/profiles/{id}, POST /api/preview, POST /api/feedback,
        POST /api/feeds, DELETE /api/feeds/{id}, POST /api/sources, DELETE /api/sources/{id},
        POST /api/sources/{id}/poll, PUT /api/destinations/{id}, DELETE /api/destinations/{id},
        POST /api/destinations/{id}/send, POST /api/destinations/{id}/test, GET /api/destinations/{id}/preview,
        DELETE /api/destinations/{id}/links, PUT /api/libraries/{name}, DELETE /api/libraries/{name},
        DELETE /api/libraries/{name}/document, POST /api/libraries/{name}/files, POST /api/libraries/{name}/web,
        POST /api/libraries/{name}/websearch, POST /api/libraries/{name}/remove,
        POST /api/libraries/{name}/reorganise""",
    "admin": """
        DELETE /api/documents/{id}, POST /api/import, GET /api/dead-letters, GET /api/dead-letters/{id},
        POST /api/dead-letters/{id}/replay, GET /api/keys, POST /api/keys, DELETE /api/keys/{name}""",
}
EXPECTED = {tuple(route.split()): roles.split() for roles, routes in WHO_MAY.items() for route in routes.split(",")}
WITHOUT_A_KEY = {"/healthz", "/readyz", "/session", "/oidc", "/oidc-callback", "/feeds/{token}", "/judge/{token}"}


@pytest.fixture(scope="module")
def described(guarded):
    paths = guarded.http.ok("GET", "/api/openapi.json")["paths"]
    return {(method.upper(), path): operation for path in paths for method, operation in paths[path].items()}


def call(client, method, path, name, **options):
    """The status and the body. Of a stream, only what is there at once."""
    with client.stream(method, re.sub(r"{\w+}", name, path), **options) as response:
        kind = response.headers.get("content-type", "")
        body = next(response.iter_bytes()) if "event-stream" in kind else response.read()
        return response.status_code, (gzip.decompress(body) if "gzip" in kind else body).decode(errors="replace")


def test_every_route_says_what_it_needs_and_few_need_no_key():
    dependencies = {"backend": Provide(lambda: None, sync_to_thread=False)}
    app = Litestar(all_routes(DashboardSettings()), dependencies=dependencies, openapi_config=None, logging_config=None)
    needs = [
        (route.path_format, handler.opt.get("needs"))
        for route in app.routes
        for handler in route.route_handlers
        if handler.http_methods != {"OPTIONS"}
    ]
    assert [path for path, need in needs if not isinstance(need, Need)] == []
    assert {path for path, need in needs if need in (Need.NOTHING, Need.SAME_SITE)} == WITHOUT_A_KEY


@pytest.mark.parametrize("role", ROLES)
def test_each_role_reaches_exactly_its_routes(team, described, role, word):
    assert described.keys() == EXPECTED.keys()
    client = team.add(role)
    statuses = {route: call(client, *route, word)[0] for route in described}
    refused = {route for route, status in statuses.items() if status == 403}
    assert refused == {route for route, roles in EXPECTED.items() if role not in roles}
    assert {route: status for route, status in statuses.items() if status == 401 or status >= 500} == {}
    assert refused == {route for route in described if role not in described[route].get("x-roles", ROLES)}


def test_no_route_shows_or_changes_what_is_another_members(team, described, web, word):
    ann, bob = team.add(), team.add()
    ann.ok("PUT", f"/api/profiles/{word}", {"keywords": "zyzzyva merger", "always": ["aardwolf"]})
    team.mention("aardwolf", "story")
    ann.ok("POST", "/api/feedback", {"profile_id": word, "doc_id": "story", "relevant": True})
    ann.ok("PUT", f"/api/destinations/{word}", {"url": f"{web.url}/zyzzyva", "digest": {"at": "08:00", "zone": "UTC"}})
    ann.ok("PUT", f"/api/libraries/{word}")
    source = ann.ok("POST", "/api/sources", {"url": f"{web.url}/zyzzyva.xml"})["id"]
    feed = ann.ok("POST", "/api/feeds", {"profile": word})["id"]
    team.admin.post("/api/documents", content=b"{zyzzyva")
    secrets = "zyzzyva", ann.name, word, source, feed

    def belongings():
        things = [f"profiles/{word}", f"profiles/{word}/report", "feeds", "libraries", f"decisions?profile={word}"]
        lists = [[one["id"] for one in ann.every(f"/api/{kind}")] for kind in ("sources", "destinations")]
        return [ann.get(f"/api/{thing}").raise_for_status().json() for thing in things], lists

    before = belongings()
    for (method, path), operation in described.items():
        known = {parameter["name"] for parameter in operation.get("parameters", [])}
        variants = [{}, {"profile": word}, {"after": ""}, {"q": "aardwolf"}, {"q": "zyzzyva"}]
        variants += [{"format": name} for name in ("csv", "atom", "opml")]
        for name in (word, source, feed) if "{" in path else ("",):
            for params in (variant for variant in variants if variant.keys() <= known):
                status, body = call(bob, method, path, name, params=params)
                typed = [name, *params.values()]
                shown = [secret for secret in secrets if secret in body and (status < 400 or secret not in typed)]
                assert shown == [], (method, path, params, body)
                if method == "GET" and path.startswith("/api/profiles/"):
                    unknown = call(bob, method, path, "never-made", params=params)
                    assert (status, body.replace(name, "never-made")) == unknown
    assert belongings() == before
    assert [list(member.ok("POST", "/api/standings", [word])) for member in (ann, bob)] == [[word], []]
    with Http(team.server.url, TOKEN) as admin:  # the walk would notice
        assert word in call(admin, "GET", "/api/export", "")[1]
    for path in (f"sources/{source}", f"destinations/{word}"):
        ann.ok("DELETE", f"/api/{path}")
