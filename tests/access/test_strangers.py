"""Those who have no key, and other sites' pages."""

import re

import pytest

from access.company import TOKEN
from serving import Http, run


def test_only_loopback_without_a_token(tmp_path):
    result = run("serve", "--data", tmp_path, "--host", "0.0.0.0", "--port", 0)
    assert result.returncode == 1
    assert re.fullmatch(r"Error: .*--token.*\n", result.stderr)


@pytest.mark.parametrize("token", [None, "wrong", TOKEN[:-1], "sieve_", "sieve_" + "0" * 80])
def test_every_route_but_the_probes_needs_the_token(guarded, token):
    described = guarded.http.ok("GET", "/api/openapi.json")["paths"]
    routes = {(method, re.sub(r"{\w+}", "1", path)) for path, methods in described.items() for method in methods}
    routes |= {("get", path) for path in ("/", "/api/openapi.json", "/assets/styles/theme.css")}
    assert len(routes) > 25
    with Http(guarded.url, token) as stranger:
        assert {path for method, path in routes if stranger.request(method, path).status_code != 401} == {
            "/healthz",
            "/readyz",
        }


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Host": "rebound.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
    ],
)
def test_other_sites_cannot_drive_a_loopback_server(serve, headers, status):
    assert serve.http.post("/api/documents", content=b"[]", headers=headers).status_code == status


def test_a_link_from_another_site_opens_the_dashboard(serve):
    assert (
        serve.http.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status_code == 200
    )
