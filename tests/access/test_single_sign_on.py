"""Sign-in at an OpenID Connect provider, which runs in this process."""

import asyncio
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode

import httpx
import msgspec
import pytest
from joserfc.jwk import RSAKey

from starsieve.errors import InvalidInput
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.http.access.oidc import Provider
from starsieve_agents.http.access.oidc_settings import OidcSettings
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.http.dashboard.settings import DashboardSettings


def settings(issuer="https://id.example.org", client_id="sieve", scope="openid", role_claim="roles", roles=()):
    return OidcSettings(issuer, client_id, None, None, scope, "email", role_claim, roles)


def who(browser):
    answer = browser.get("/api/info")
    return (answer.json()["name"], answer.json()["role"]) if answer.is_success else None


def test_a_person_signs_in_and_their_role_follows_the_claim(team, provider, word):
    laptop, phone, name = team.browser(), team.browser(), f"{word}@example.org"
    provider.employ(word, roles=["staff", "member"])
    assert provider.sign_in(laptop, word, "#/inbox?profile=grain").headers["location"] == "./#/inbox?profile=grain"
    assert who(laptop) == (name, "member")
    assert [cookie.name for cookie in laptop.cookies.jar if "starsieve" in cookie.name] == ["starsieve_session"]
    assert team.add(name=name).ok("GET", f"/api/profiles/{team.watch(laptop)}")["owner"] == name
    assert [one["kind"] for one in team.admin.ok("GET", "/api/keys")["items"] if one["name"] == name] == [
        "key",
        "person",
    ]

    provider.employ(word, roles="viewer")
    provider.sign_in(phone, word)
    assert who(laptop) == who(phone) == (name, "viewer")
    team.admin.ok("DELETE", f"/api/keys/{name}")
    provider.sign_in(phone, word)
    assert (who(laptop), who(phone)) == (None, (name, "viewer"))
    provider.employ(word, roles=[])
    assert "has no role here" in provider.sign_in(laptop, word).text
    assert who(laptop) is who(phone) is None
    assert "the-clients-secret" not in team.server.log


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"email_verified": False}, "has not verified"),
        ({"email": None}, "no claim `email`"),
        ({"email": "<b>*"}, "&lt;b&gt;*"),
        (None, "The provider refused"),
    ],
)
def test_a_refusal_is_a_page_that_names_its_cause(team, provider, word, claims, cause):
    browser = team.browser()
    provider.employ(word, roles=["admin"], **claims or {})
    answer = provider.sign_in(browser, word if claims else "")
    assert (answer.status_code, cause in answer.text, who(browser)) == (403, True, None)


def test_claims_that_the_id_token_lacks_are_asked_for(team, provider, word, monkeypatch):
    monkeypatch.setattr(provider, "brief", True)
    provider.employ(word, roles=["viewer"])
    provider.sign_in(browser := team.browser(), word)
    assert who(browser) == (f"{word}@example.org", "viewer")


@pytest.mark.parametrize("wrong", [{"aud": "another-client"}, {"iss": "https://other.example"}, {"exp": 1}, "signer"])
def test_a_wrong_id_token_signs_nobody_in(team, provider, word, monkeypatch, wrong):
    if wrong == "signer":
        monkeypatch.setattr(provider, "signer", RSAKey.generate_key(2048, {"kid": "one"}))
    else:
        monkeypatch.setattr(provider, "false_claims", wrong)
    provider.employ(word, roles=["admin"])
    answer = provider.sign_in(browser := team.browser(), word)
    assert (answer.status_code, who(browser)) == (502, None)
    assert re.search("invalid_claim|expired_token|bad_signature", answer.text)


def test_the_way_back_works_once_and_only_in_the_browser_that_left(team, provider, word):
    browser, other = team.browser(), team.browser()
    provider.employ(word, roles=["member"])
    asked = httpx.URL(other.get("/oidc").headers["location"]).params
    assert asked["code_challenge_method"] == "S256"
    first, second = (provider.way_back(browser, word) for _ in range(2))
    assert other.get(first).status_code == 401

    def kept(way_back, **changes):
        name = f"starsieve_attempt_{httpx.URL(way_back).params['state']}"
        attempt = msgspec.msgpack.decode(urlsafe_b64decode(browser.cookies[name] + "==")) | changes
        return {"Cookie": f"{name}={urlsafe_b64encode(msgspec.msgpack.encode(attempt)).decode()}"}

    assert "nonce" in other.get(second, headers=kept(second, nonce="of another attempt")).text
    copied = kept(first)
    assert browser.get(first).status_code == 303
    assert other.get(first, headers=copied).status_code == 502
    assert who(other) is None


def test_a_provider_that_fails_is_named(web):
    with pytest.raises(ServerError, match=f"sign-in at {web.url} failed: .*404"):
        asyncio.run(Provider(settings(web.url)).begin("https://example.org/oidc-callback", ""))


@pytest.mark.parametrize(
    ("options", "claims", "role"),
    [
        ({}, {"roles": ["viewer", "admin"]}, "admin"),
        ({}, {"roles": ["producer", "administrators", {"admin": 1}]}, None),
        ({}, {}, None),
        ({"role_claim": "realm_access.roles"}, {"realm_access": {"roles": ["member"]}}, "member"),
        ({"role_claim": "https://example.org/roles"}, {"https://example.org/roles": {"member": {}}}, "member"),
        ({"roles": ("cn=desk,ou=news=member",)}, {"roles": ["admin", "cn=desk,ou=news"]}, "member"),
        ({"roles": ("it=admin", "*=viewer")}, {}, "viewer"),
    ],
)
def test_roles_come_from_a_claim(options, claims, role):
    assert settings(**options).role_from(claims) == role


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"client_id": None}, "--oidc-client-id"),
        ({"scope": "email"}, "--oidc-scope"),
        ({"roles": ("staff",)}, "--oidc-role"),
        ({"roles": ("staff=producer",)}, "--oidc-role"),
        ({"issuer": "http://id.example.org"}, "--oidc-issuer"),
        ({"issuer": "id.example.org"}, "--oidc-issuer"),
    ],
)
def test_bad_settings_name_their_option(options, named):
    with pytest.raises(InvalidInput, match=named):
        HttpSettings("127.0.0.1", 0, None, (), DashboardSettings(), oidc=settings(**options))
