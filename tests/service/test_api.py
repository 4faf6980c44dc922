"""What is particular to HTTP. What the routes mean is in the behaviour suite."""

import json
import re
import socket
from pathlib import Path
from uuid import uuid4

import pytest
from click.testing import CliRunner

from starsieve.messages import limits
from starsieve_agents.cli import main
from starsieve_agents.cli.commands.schema import SHAPES

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def word(serve):
    word = f"w{uuid4().hex}"
    serve.http.ok("POST", "/api/profiles", {"id": word, "always": [word]})
    return word


def test_a_batch_keeps_its_good_documents_and_names_the_others(serve, word):
    lines = f'{{"id": "{word}1", "text": "{word}"}}\r\n\n{{oops\n{{"id": "{word}2", "text": "{word}"}}'
    response = serve.http.post("/api/documents", content=lines, headers={"Content-Type": "application/x-ndjson"})
    assert response.status_code == 422
    assert response.json()["ids"] == [one["doc_id"] for one in serve.http.decisions(word)] == [f"{word}1", f"{word}2"]
    assert [(one["index"], "JSON" in one["cause"]) for one in response.json()["rejected"]] == [(1, True)]


def test_an_array_may_begin_with_a_byte_order_mark(serve):
    assert serve.http.post("/api/documents", content='\ufeff [{"text": "a"}, {"text": "b"}]').json()["accepted"] == 2


@pytest.mark.parametrize(
    ("body", "count"), [('{"text": "a"}\r\n\r\n{"text": "b"}\n', 2), ('{"meta": {}\n,"text":\n"a"}\n', 1)]
)
def test_json_lines_need_no_content_type(serve, body, count):
    assert serve.http.post("/api/documents", content=body).json()["accepted"] == count


def test_profiles_and_feedback_are_taken_whole_or_not_at_all(serve, word):
    response = serve.http.post("/api/profiles", json=[{"id": f"{word}x", "keywords": "wheat"}, {"id": "empty"}])
    assert (response.status_code, response.json()["detail"][:7]) == (422, "item 1:")
    assert serve.http.get(f"/api/profiles/{word}x").status_code == 404

    good = {"profile_id": word, "doc_id": word, "relevant": True, "document": {"text": "wheat"}}
    assert serve.http.post("/api/feedback", json=[good, good | {"profile_id": "nobody"}]).status_code == 404
    assert serve.http.ok("GET", f"/api/profiles/{word}/report")["judgements"] == []
    receipt = serve.http.ok("POST", "/api/feedback", [good, {"profile_id": word, "doc_id": "later", "relevant": True}])
    assert receipt == {"accepted": 2, "waiting": ["later"]}


def test_paging_back_through_decisions_and_on_through_profiles(serve, word):
    serve.http.ok("POST", "/api/documents", [{"id": f"{word}{number}", "text": word} for number in range(5)])
    first = serve.http.ok("GET", "/api/decisions", profile=word, limit=3)
    second = serve.http.ok("GET", "/api/decisions", profile=word, limit=3, before=first["next"])
    assert ([one["doc_id"][-1] for one in first["items"] + second["items"]], second["next"]) == (list("43210"), None)

    serve.http.ok("POST", "/api/profiles", [{"id": f"{word}{name}", "keywords": "wheat"} for name in "ba"])
    first = serve.http.ok("GET", "/api/profiles", q=word.upper(), limit=2)
    second = serve.http.ok("GET", "/api/profiles", q=word, limit=2, after=first["next"])
    assert [one["id"] for one in first["items"] + second["items"]] == [word, f"{word}a", f"{word}b"]
    assert (first["total"], second["next"]) == (3, None)


@pytest.mark.parametrize(
    ("method", "path", "status", "cause"),
    [
        ("GET", "/api/decisions?limit=0", 400, "`limit`"),
        ("GET", "/api/decisions?before=a&after=b", 422, "not both"),
        ("GET", "/api/clusters?window=" + "9" * 30, 404, "window"),
        ("GET", "/api/dead-letters/none", 404, "none"),
        ("GET", "/api/export?profile=nobody", 404, "nobody"),
        ("DELETE", "/api/profiles/nobody", 404, "nobody"),
        ("DELETE", "/api/documents/" + "x" * 3000, 422, "doc_id"),
        ("POST", "/api/preview", 422, "JSON"),
        ("POST", "/api/import", 422, "not a starsieve export"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_name_their_cause(serve, method, path, status, cause):
    response = serve.http.request(method, path)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.text


def test_a_body_past_the_limit_is_refused_before_it_is_sent(serve):
    url = serve.http.base_url
    with socket.create_connection((url.host, url.port), timeout=30) as connection:
        length = limits.RECORD_BYTES + 1
        connection.sendall(b"POST /api/documents HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length)
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_openapi_describes_bodies_and_the_manual_lists_every_route(serve):
    document = serve.http.ok("GET", "/api/openapi.json")
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document))) <= set(
        document["components"]["schemas"]
    )
    assert "Feedback" in json.dumps(document["paths"]["/api/feedback"]["post"]["requestBody"])
    own = [path for path in document["paths"] if not path.startswith(("/api/libraries", "/api/topics"))]
    manual = (DOCS / "http.md").read_text()
    assert [path for path in own if f"{path}`" not in manual] == []


@pytest.mark.parametrize("name", SHAPES)
def test_the_published_schemas_are_current(name):
    assert CliRunner().invoke(main, ["schema", name]).output == (DOCS / "schemas" / f"{name}.json").read_text()


def test_a_wrapper_stands_for_its_items_and_unread_text_is_named(serve):
    remark = "The harvest was far better than anyone in the valley had dared to hope for this year, they said."
    items = [{"id": "wrapped-1", "headline": "Wheat", "remark": remark}, {"id": "wrapped-2", "body": "Barley"}]
    receipt = serve.http.ok("POST", "/api/documents", {"title": "News", "items": items})
    assert (receipt["ids"], receipt["unread"]) == (["wrapped-1", "wrapped-2"], ["remark"])
