"""Who is let in."""

import re

import pytest

from serving import Http, Serve, run

TOKEN = "correct-horse-battery"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Serve(tmp_path_factory.mktemp("guarded"), "--no-clustering", "--log-level", "debug", token=TOKEN) as server:
        yield server


def test_only_loopback_without_a_token(tmp_path):
    result = run("serve", "--data", tmp_path, "--host", "0.0.0.0", "--port", 0)
    assert result.returncode == 1
    assert re.fullmatch(r"Error: .*--token.*\n", result.stderr)


@pytest.mark.parametrize("token", [None, "wrong"])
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


def test_a_browser_signs_in_and_out_and_the_token_shows_nowhere(guarded):
    with Http(guarded.url) as browser:
        assert "<form" in browser.get("/").text
        assert browser.post("/session", data={"token": "wrong"}).status_code == 401
        signed_in = browser.post("/session", data={"token": TOKEN})
        cookie = signed_in.headers["set-cookie"]
        assert (signed_in.status_code, "HttpOnly" in cookie, "samesite=strict" in cookie.lower()) == (303, True, True)
        with browser.stream("GET", "/api/decisions/stream") as stream:
            assert stream.status_code == 200
        assert TOKEN not in cookie + guarded.log + browser.get("/").text + browser.get("/api/info").text

        longer = {"Cookie": "starsieve_session=9" + browser.cookies["starsieve_session"]}
        browser.delete("/session")
        assert browser.get("/api/info").status_code == 401
        assert browser.get("/api/info", headers=longer).status_code == 401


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
