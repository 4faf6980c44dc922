"""Webhooks, mail and digests, on `serve` and on two workers, against real receivers."""

import html
import json
import re
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import httpx

from delivery.receivers import SECRET
from serving import eventually, run


def put(http, name, url, profile, **fields):
    return http.ok("PUT", f"/api/destinations/{name}", {"url": url, "profiles": [profile], "secret": SECRET, **fields})


def send(http, profile, *numbers):
    documents = [{"id": f"{profile}-{number}", "text": f"{profile} report {number}"} for number in numbers]
    return http.ok("POST", "/api/documents", documents)["ids"]


def status_once(http, name, check):
    return eventually(lambda: check(status := http.ok("GET", f"/api/destinations/{name}")) and status)


def test_a_webhook_gets_each_new_decision_signed_and_a_flood_as_one_message(http, profile, web):
    send(http, profile, "earlier")
    eventually(lambda: http.decisions(profile))
    put(http, "hook", f"{web.url}/hook", profile)
    sent = send(http, profile, *range(300))
    eventually(lambda: len(web.doc_ids("/hook")) >= 300)
    assert web.doc_ids("/hook") == sent and len(web.requests) == 1
    assert web.hook("/hook")[0]["decisions"] == http.decisions(profile)[1:]
    status = status_once(http, "hook", lambda status: status["messages"])
    assert (status["decisions"], status["error"]) == (300, None)


def test_a_failing_receiver_gets_the_same_id_again_and_holds_up_nobody(http, profile, web):
    web.answers |= {"/down": (503, {}), "/hangs": lambda _: web.closing.wait() and b""}
    for name in ("hangs", "down", "up"):
        put(http, name, f"{web.url}/{name}", profile)
    first = send(http, profile, 1, 2)
    assert "503" in status_once(http, "down", lambda status: status["failures"])["error"]
    http.ok("DELETE", f"/api/documents/{first[1]}")
    later = send(http, profile, 3)
    eventually(lambda: web.doc_ids("/up")[-1:] == later)
    del web.answers["/down"]
    http.ok("POST", "/api/destinations/down/send")
    eventually(lambda: web.doc_ids("/down") == [first[0], *later])
    ids = [request.headers["webhook-id"] for request in web.asked("/down")]
    assert len(set(ids[:-1])) == 1 and len(ids) > 2 and ids[-1] != ids[0]
    assert status_once(http, "down", lambda status: status["messages"] == 2)["failing_since"] is None


def test_a_receiver_may_ask_for_smaller_messages_and_for_a_pause(http, profile, web):
    web.answers |= {
        "/small": lambda body: (413 if len(body) > 8000 else 200, {}),
        "/busy": (429, {"Retry-After": "900"}),
    }
    for name in ("small", "busy"):
        put(http, name, f"{web.url}/{name}", profile)
    sent = send(http, profile, *range(50))
    eventually(lambda: web.doc_ids("/small") == sent)
    assert status_once(http, "busy", lambda status: status["failures"])["next_attempt"] > time.time() + 800


def test_a_digest_comes_at_its_hour_with_links_that_judge_only_when_pressed(http, profile, web, mail):
    address, zone = f"{profile}@example.org", "Asia/Kathmandu"
    put(
        http,
        "daily",
        mail.url(address),
        profile,
        best=2,
        digest={"at": f"{datetime.now(ZoneInfo(zone)).hour:02}", "zone": zone},
    )
    story = f"{profile}: drought has cut the wheat harvest of the southern plains by a third, and millers are worried"
    documents = [
        {"id": f"{profile}/{n}", "title": "Drought <b>cuts</b> wheat", "text": f"{story} {n}"} for n in range(3)
    ]
    http.ok("POST", "/api/documents", documents)
    eventually(lambda: len(http.decisions(profile)) == 3)
    soon = {"at": f"{datetime.now(ZoneInfo(zone)) + timedelta(seconds=3):%H:%M:%S}", "zone": zone}
    due = http.ok("PUT", "/api/destinations/daily", {"profiles": [profile], "digest": soon})["next_digest"]
    put(http, "empty", f"{web.url}/empty", profile, digest=soon)
    (message,) = eventually(lambda: mail.to(address))
    assert time.time() >= due
    assert status_once(http, "daily", lambda status: status["messages"])["next_digest"] == due + 24 * 3600
    assert message["Subject"] == f"Your {profile} digest: 1 story"
    text, page = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    assert "1. Drought <b>cuts</b> wheat" in text and "Drought &lt;b&gt;cuts" in page
    assert "2 more reports" in text and "2 more reports" in page

    def judgements():
        return [one["relevant"] for one in http.ok("GET", f"/api/profiles/{profile}/report")["judgements"]]

    link = html.unescape(re.search(r'href="([^"]+relevant=false)"', page)[1])
    assert link.partition("?")[0] in text
    with httpx.Client(headers={"Sec-Fetch-Site": "cross-site"}, timeout=60) as stranger:
        assert "Drought &lt;b&gt;cuts" in stranger.get(f"{link}&utm_source=mail").text and judgements() == []
        assert "not relevant" in stranger.post(link, data={"relevant": "false"}).text and judgements() == [False]
        assert stranger.post(link, data={"relevant": "null"}).is_success and judgements() == []
        forged = re.sub(r"judge/(.)", lambda found: f"judge/{'B' if found[1] == 'A' else 'A'}", link)
        assert stranger.post(forged, data={"relevant": "true"}).status_code == 404
        http.ok("DELETE", "/api/destinations/daily/links")
        assert stranger.post(link, data={"relevant": "true"}).status_code == 404 and judgements() == []
    assert web.requests == [] and len(mail.to(address)) == 1


def test_a_backfill_is_one_mail_and_a_repeat_has_the_same_message_id(open_serve, word, mail):
    http, address = open_serve.http, f"{word}@example.org"
    headline = "News =?utf-8?q?=0D=0ABcc:_x@example.org?=\r\nBcc: y@example.org"
    http.ok("POST", "/api/documents", [{"title": headline, "text": f"{word} {number}"} for number in range(40)])
    put(http, word, mail.url(address), word)
    mail.refusing = True
    http.ok("PUT", f"/api/profiles/{word}", {"always": [word], "backfill": True})
    assert "did not take" in status_once(http, word, lambda status: status["failures"])["error"]
    mail.refusing = False
    assert status_once(http, word, lambda status: status["messages"])["decisions"] == 40
    (message,) = mail.to(address)
    assert message["Message-ID"] == mail.refused[-1][1]["Message-ID"]
    assert message["Bcc"] is None and "\n" not in message["Subject"]
    http.ok("DELETE", f"/api/destinations/{word}")


def test_secrets_show_nowhere(open_serve, word, web):
    http, where = open_serve.http, ("--url", open_serve.url, "--token", open_serve.token)
    web.answers |= {"/path-secret?key=query-secret": (500, {}), "/chat-secret": (401, {})}
    url = f"{web.url}/path-secret?key=query-secret".replace("//", "//me:password-secret@")
    made = run("destination", "add", "hook", url, "--profile", word, *where)
    chat = put(http, "chat", web.url.replace("http://", "json://me:password-secret@") + "/chat-secret", word)
    http.ok("PUT", f"/api/profiles/{word}", {"always": [word]})
    send(http, word, 1)
    for name in ("hook", "chat"):
        status_once(http, name, lambda status: status["failures"])
    eventually(lambda: "starsieve_destinations_failing 2.0" in http.get("/metrics").text)
    tested = run("destination", "test", "chat", *where)
    assert tested.returncode == 1 and "401" in tested.stderr
    web.answers.clear()
    http.ok("PUT", "/api/destinations/hook", {"url": http.ok("GET", "/api/destinations/hook")["url"]})
    eventually(lambda: web.hook("/path-secret?key=query-secret", made.stdout.strip()))
    shown = [made.stderr, json.dumps(chat), tested.stderr, run("destination", "list", *where).stdout, open_serve.log]
    assert not re.search(r"\w-secret|whsec_", "".join([*shown, http.get("/metrics").text]))
    assert run("destination", "delete", "hook", "chat", *where).returncode == 0


def test_bad_and_private_destinations_are_refused_by_default(serve, web, mail):
    for body, cause in [
        ({"url": web.url}, "--allow-private-fetch"),
        ({"url": mail.url("me@example.org")}, "--allow-private-fetch"),
        ({"url": web.url.replace("http", "json")}, "--allow-private-fetch"),
        ({"url": "syslog://"}, "starts with"),
        ({"url": "slack://private"}, "not a valid slack://"),
        ({"url": "slack://T1/B2/private?template=/a/file"}, "files on the server"),
        ({}, "needs a `url`"),
        ({"url": web.url, "profile": "grain"}, "profile"),
        ({"url": web.url, "digest": {"at": "25:00"}}, "digest.at"),
        ({"url": web.url, "digest": {"at": "8:00", "zone": "Berlin"}}, "time zone"),
    ]:
        response = serve.http.put("/api/destinations/refused", json=body)
        assert response.status_code == 422 and cause in response.text and 'private"' not in response.text, body
    assert serve.http.every("/api/destinations") == web.requests == []
