"""What a message says, in each channel's form."""

import asyncio
import json
import re
from datetime import datetime
from ipaddress import ip_address

import msgspec
import pytest
import requests
from msgspec.structs import replace

from starsieve.messages import Decision, Star, Why
from starsieve_agents.connections.private import Private, is_public
from starsieve_agents.delivery import batches
from starsieve_agents.delivery.batches import Stories
from starsieve_agents.delivery.channels import Channels
from starsieve_agents.delivery.channels.addresses import read_address
from starsieve_agents.delivery.channels.webhook import new_secret
from starsieve_agents.delivery.message import Message
from starsieve_agents.delivery.pages import render
from starsieve_agents.delivery.stored import Destination, Digest
from starsieve_agents.pipeline.history.feed import Item

HOSTILE = "<!channel> <@U1> @everyone &lt;!here&gt; [x](http://x.example) *b* _i_ `c` <script>"
SLACK = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"
DISCORD = f"https://discord.com/api/webhooks/{'1' * 24}/{'t' * 64}"
CHATS = [SLACK, DISCORD, "tgram://123456789:abcdefg_hijklmnop/100", "workflows://127.0.0.1/a/b", "mmost://127.0.0.1/a"]


def decision(number, centre=None, **fields):
    plain = {"profile_id": "grain", "relevant": True, "score": 0.5, "duplicate_of": None, "title": f"Story {number}"}
    plain |= {"snippet": "Some words " * 20, "url": f"https://example.org/{number}", "time": None, "meta": None}
    star, why = Star(number if centre is None else centre, 1, "center"), Why(["words"], None)
    return Decision(id=f"d{number}", doc_id=number, novel=True, star=star, why=why, source=None, **plain | fields)


def message(decisions, url="http://127.0.0.1/", best=10):
    stories, address = Stories(), read_address(url)
    for one in decisions:
        stories.add(Item(one.id, one.profile_id, str(one.doc_id), msgspec.json.encode(one)))
    keys = {"secret": new_secret(), "link_key": b"key", "link_base": "https://sieve.example.org"}
    rest = {"profiles": None, "digest": Digest("8"), "owner": None, "added": 0, "start": 0, "saved": 0}
    destination = Destination(url=url, shown=address.shown, webhook=address.webhook, best=best, **keys, **rest)
    return Message("msg_1", 1.7e9, "daily", destination, stories)


def send(one, guard=None):
    async def run():
        channels = Channels(guard)
        try:
            await channels.send(one)
        finally:
            await channels.aclose()

    asyncio.run(run())


@pytest.fixture
def chat(monkeypatch):
    """The bodies that Apprise would post. Nothing connects."""
    bodies = []

    def answer(_adapter, request, **_):
        bodies.append(json.dumps(json.loads(request.body), ensure_ascii=False))
        response = requests.Response()
        response.status_code, response._content, response.request = 200, b"ok", request
        return response

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", answer)
    return bodies


def test_a_story_is_one_entry_and_its_best_telling_leads():
    def telling(number, centre, **fields):
        return decision(number, centre, title=f"Drought cuts the wheat harvest{', again' * (number > 1)}", **fields)

    digest = message(
        [
            *(telling(1, 1), telling(2, 1, score=0.9), telling(3, 2), decision(4, duplicate_of="d3")),
            *(decision(5, score=0.7), decision(6, relevant=False, score=0.99), decision(7, score=0.1)),
            replace(decision(1, profile_id="other", score=0.6), id="other"),
        ],
        best=3,
    )
    assert [(story.lead.doc_id, story.repeats) for story in digest.stories] == [(2, 3), (5, 0), (1, 0)]
    assert [other.doc_id for other in digest.stories[0].others] == [1, 4]
    assert digest.subject == "Your grain and other digest: 4 stories"
    assert render("mail.txt", message=digest).startswith("The best 3 of 4 stories, from 7 reports.")


def test_repeats_under_other_headlines_keep_their_headlines_and_links(chat):
    digest = message([decision(number, duplicate_of="d0" if number else None) for number in range(8)], SLACK)
    send(digest)
    assert digest.count == 1
    for body in (render("mail.txt", message=digest), render("mail.html", message=digest), *chat):
        assert all(f"Story {number}" in body and f"example.org/{number}" in body for number in range(8))


def test_a_flood_is_counted_without_being_held(monkeypatch):
    monkeypatch.setattr(batches, "MOST_STORIES", 20)
    digest = message([decision(number, score=number * 37 % 100 / 100) for number in range(100)], best=2)
    assert (digest.count, [story.lead.score for story in digest.stories]) == (100, [0.99, 0.98])


def test_text_stays_text_in_mail():
    fields = {"title": HOSTILE, "snippet": f"words {HOSTILE}", "meta": {"feed": HOSTILE}, "profile_id": HOSTILE}
    urls = ['https://example.org/"><script>', "javascript:alert(1)"]
    page = render("mail.html", message=message([decision(n, url=url, **fields) for n, url in enumerate(urls)]))
    assert "<script" not in page and "javascript:" not in page and "<b>words</b> &lt;!channel&gt;" in page


@pytest.mark.parametrize(
    "title", ["Drought cuts the wheat harvest forecast of the southern plains by a fifth", "小麦" * 40]
)
def test_a_subject_arrives_as_it_was_written(mail, word, title):
    alert = message([decision(1, title=title[:68])], mail.url(f"{word}@example.org"))
    alert.destination.digest = None
    send(alert)
    assert [one["Subject"] for one in mail.to(f"{word}@example.org")] == [f"grain: {title[:68].strip()}"]


@pytest.mark.parametrize("url", CHATS)
def test_a_headline_pings_nobody_and_makes_no_markup(chat, url):
    fields = {"title": HOSTILE, "snippet": f"And {HOSTILE}", "meta": {"feed": HOSTILE}, "profile_id": HOSTILE}
    send(message([decision(1, url="https://example.org/a)|><!here>@all", **fields)], url))
    (body,) = chat
    assert "‹!channel›" in body and "sieve.example.org/judge/" in body
    assert not re.search(r"<!|<@|@\w|&lt;!|\[x\]|\*b\*|_i_|`|<script", body)


def test_a_message_is_cut_to_what_the_service_takes(chat):
    send(message(map(decision, range(60)), DISCORD, best=50))
    content = json.loads(*chat)["content"]
    assert 1700 < len(content) <= 2000
    assert f"{60 - content.count('★')} more stories" in content


@pytest.mark.parametrize("scheme", ["http", "json", "mailto"])
def test_every_connection_passes_the_guard(web, mail, word, scheme):
    url = mail.url(f"{word}@example.org") if scheme == "mailto" else web.url.replace("http", scheme)
    with pytest.raises(Private):
        send(message([decision(1)], url), is_public)
    assert web.requests + mail.to(f"{word}@example.org") == []
    send(message([decision(1)], url), lambda address: address == ip_address("127.0.0.1"))
    assert len(web.requests + mail.to(f"{word}@example.org")) == 1


def test_a_redirect_does_not_get_round_the_guard(web):
    web.answers["/a"] = 307, {"Location": "/b"}
    with pytest.raises(Private):
        send(message([decision(1)], web.url.replace("http", "json") + "/a"), lambda _: not web.requests)
    assert [request.path for request in web.requests] == ["/a"]


@pytest.mark.parametrize(
    ("digest", "after", "due"),
    [
        (Digest("8:00", "Europe/Berlin"), "2024-03-30T08:00+01:00", "2024-03-31T08:00+02:00"),
        (Digest("2:30", "Europe/Berlin"), "2024-03-30T12:00+01:00", "2024-03-31T03:30+02:00"),
        (Digest("2:30", "Europe/Berlin"), "2024-10-27T02:31+02:00", "2024-10-28T02:30+01:00"),
        (Digest("8", "Pacific/Auckland", ["mon"]), "2024-07-01T08:00+12:00", "2024-07-08T08:00+12:00"),
    ],
)
def test_a_digest_keeps_its_local_hour(digest, after, due):
    assert digest.next_after(datetime.fromisoformat(after).timestamp()) == datetime.fromisoformat(due).timestamp()
