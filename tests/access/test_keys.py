"""Keys and sessions, from their making to their end."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from access.company import TOKEN, Team
from serving import Http, Serve, eventually, run, sent_events
from starsieve_agents.http.access import sessions
from starsieve_agents.http.access.roles import OPERATOR
from starsieve_agents.pipeline.history import Database
from starsieve_agents.pipeline.registry.sqlite import SqliteRegistry
from worker.deployment import Deployment


def status(client, **options):
    return client.get("/api/info", **options).status_code


def cookie_of(browser):
    return {"Cookie": f"starsieve_session={browser.cookies['starsieve_session']}"}


def test_a_key_is_added_listed_and_revoked_by_commands_and_stored_nowhere(team, word):
    def key(*arguments, token=TOKEN):
        return run("key", *arguments, "--url", team.server.url, STARSIEVE_TOKEN=token)

    made = key("add", f"{word} Ünï", "--role", "member").stdout.strip()
    browser = team.browser(made)
    assert browser.ok("GET", "/api/info").items() >= {"name": f"{word} Ünï", "role": "member"}.items()
    assert "needs the role admin" in key("list", token=made).stderr
    listed = key("list", "--json").stdout
    assert [one["role"] for one in map(json.loads, listed.splitlines()) if word in one["name"]] == ["member"]
    stored = b"".join(path.read_bytes() for path in team.server.data.iterdir() if path.is_file())
    assert word.encode() in stored
    for secret in (made[-64:], TOKEN, browser.cookies["starsieve_session"]):
        assert secret not in listed + team.server.log and secret.encode() not in stored
    assert key("revoke", f"{word} Ünï").returncode == 0
    assert status(browser) == status(browser, headers={"Authorization": f"Bearer {made}"}) == 401


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"role": "root"}, "role"),
        *(({"name": name}, "is no name") for name in ("", "*", "..", "a/b", "ann ", "a\n", "(link)", "a" * 257)),
    ],
)
def test_a_bad_key_is_refused(guarded, word, fields, cause):
    answer = guarded.http.post("/api/keys", json={"name": word, "role": "member"} | fields)
    assert answer.status_code == 422 and cause in answer.json()["detail"]


def test_a_new_key_of_the_same_name_has_its_profiles_but_not_its_sessions(team):
    old = team.add()
    profile, browser = team.watch(old), team.browser(old.key)
    assert team.admin.post("/api/keys", json={"name": old.name.upper(), "role": "admin"}).status_code == 409
    team.admin.ok("DELETE", f"/api/keys/{old.name}")
    assert team.admin.delete(f"/api/keys/{old.name}").status_code == 404
    assert team.add(name=old.name).get(f"/api/profiles/{profile}").is_success
    assert status(old) == status(browser) == 401


def test_signing_out_ends_that_session_and_its_stream(team):
    browser, other = team.browser(), team.browser(TOKEN)
    assert "<form" in browser.get("/").text
    assert browser.post("/session", data={"token": "wrong"}).status_code == 401
    assert browser.post("/session", data={"token": team.add("producer").key}).status_code == 403
    given = browser.post("/session", data={"token": TOKEN}).headers["set-cookie"].lower()
    assert "httponly" in given and "samesite=strict" in given and "secure" not in given
    copied = cookie_of(browser)
    with browser.stream("GET", "/api/decisions/stream") as stream:
        assert stream.status_code == 200
        browser.ok("DELETE", "/session")
        assert list(sent_events(stream)) == []
    assert (status(browser), status(browser, headers=copied), status(other)) == (401, 401, 200)


@pytest.mark.parametrize(
    ("target", "location"),
    [
        ("#/inbox?profile=a%20b", "./#/inbox?profile=a%20b"),
        ("api/decisions?format=csv", "./api/decisions?format=csv"),
        ("//other.example", "./other.example"),
        ("https://other.example", "./https://other.example"),
        ("\\other.example\r\nX: y", "./%5Cother.example%0D%0AX:%20y"),
        ("a/%2E./../other-tool", "./"),
    ],
)
def test_signing_in_leads_to_the_target_and_never_away(team, target, location):
    assert team.browser().post("/session", data={"token": TOKEN, "next": target}).headers["location"] == location


def test_sessions_expire_and_do_not_pile_up(monkeypatch):
    async def story():
        registry = SqliteRegistry(Database())
        held = sessions.Sessions(registry, b"token")

        async def caller(cookie):
            return await held.caller(SimpleNamespace(headers={"cookie": f"a=b; {sessions.COOKIE}={cookie}"}))

        cookies = [(await held.open("key", None))[0] for _ in range(sessions.MOST_FOR_A_NAME + 1)]
        assert [await caller(cookie) for cookie in cookies[:2]] == [None, OPERATOR]
        later = time.time() + sessions.KEY_SECONDS + 1
        monkeypatch.setattr(sessions, "time", SimpleNamespace(time=lambda: later))
        assert await caller(cookies[-1]) is None
        await held.open("key", None)
        assert len(await registry.items(sessions.SESSIONS)) == 1

    asyncio.run(story())


def test_keys_outlast_a_restart_and_a_forgotten_token_opens_no_proxy(tmp_path):
    with Serve(tmp_path, "--no-clustering", token=TOKEN) as server, ExitStack() as stack:
        team = Team(server, stack)
        ann, revoked = team.add(), team.add()
        anns, operators = cookie_of(team.browser(ann.key)), cookie_of(team.browser(TOKEN))
        team.admin.ok("DELETE", f"/api/keys/{revoked.name}")
        server.kill()
        server.token = None
        http, proxied = server.start().http, {"X-Forwarded-For": "192.0.2.1"}
        assert http.ok("GET", "/api/info")["role"] == "admin"
        assert status(http, headers=proxied) == status(http, headers=proxied | operators) == 401
        assert status(http, headers={"Authorization": f"Bearer {revoked.key}"}) == 401
        for credentials in (anns, {"Authorization": f"Bearer {ann.key}"}):
            assert http.get("/api/info", headers=proxied | credentials).json()["name"] == ann.name
        assert "--token" in http.ok("POST", "/api/keys", {"name": "new", "role": "viewer"})["note"]


def test_workers_agree_at_once(tmp_path, kafka, redis_server, prefix, web, word):
    options = ("--no-clustering", "--allow-private-fetch")
    with Deployment(tmp_path, kafka.address, redis_server.url, prefix, options=options) as stack:
        one, other = workers = [stack.worker(token=TOKEN).launch() for _ in range(2)]
        for worker in workers:
            worker.wait_until_ready()
        eventually(lambda: [worker.metric("shards_owned") for worker in workers if worker.ready] == [2, 2])
        team = Team(one, stack)
        ann, bob = team.add(), team.add()
        ann_there, bob_there = (stack.enter_context(Http(other.url, member.key)) for member in (ann, bob))

        web.answers["/hook"] = b"ok"
        secret = ann.ok("PUT", "/api/destinations/all", {"url": f"{web.url}/hook"})["secret"]
        anns = [team.watch(client) for client in (ann, ann_there) * 3]
        bobs = team.watch(bob)
        assert {found["id"] for found in ann_there.every("/api/profiles")} == set(anns)
        assert {bob_there.get(f"/api/profiles/{name}").status_code for name in anns} == {404}

        def delivered():
            return {found["profile_id"] for message in web.hook("/hook", secret) for found in message["decisions"]}

        eventually(lambda: delivered() == set(anns))
        ann.ok("POST", "/api/feedback", {"profile_id": anns[0], "doc_id": f"{anns[0]}-doc", "relevant": True})
        assert ann.ok("GET", f"/api/profiles/{anns[0]}/report")["judgements"][0]["by"] == ann.name

        def race(clients, name, headers=None):
            def put(client):
                return client.put(f"/api/profiles/{name}", json={"always": [f"n{id(client)}"]}, headers=headers)

            with ThreadPoolExecutor(2) as pool:
                return sorted(answer.status_code for answer in pool.map(put, clients))

        for name in anns[:3]:
            assert race([ann, bob_there], f"new-{name}") == [200, 403]
            assert race([ann, ann_there], name, {"If-Match": ann.get(f"/api/profiles/{name}").headers["etag"]}) == [
                200,
                412,
            ]

        session, stranger = cookie_of(team.browser(bob.key)), team.browser(url=other.url)
        with stranger.stream("GET", f"/api/decisions/stream?profile={bobs}&after=", headers=session) as stream:
            events = sent_events(stream)
            assert next(events)["profile_id"] == bobs
            team.admin.ok("DELETE", f"/api/keys/{bob.name}")
            assert status(bob_there) == status(stranger, headers=session) == 401
            team.mention(bobs, word)
            assert list(events) == []
