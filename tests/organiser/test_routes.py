import json
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from organiser.subjects import documents, three_subjects
from starsieve.organiser.library import Library
from starsieve_agents.http.organiser.shelf import Shelf


@pytest.fixture
def base(serve):
    path = f"/api/libraries/Ünï {uuid4().hex}"
    serve.http.ok("PUT", path)
    added = serve.http.post(f"{path}/files", files={"file": ("all.json", json.dumps(three_subjects()))})
    assert added.json() == {"new": 72, "updated": 0, "unchanged": 0, "skipped": []}
    return path


def test_uploads_with_one_name_are_both_kept_and_bad_lines_are_named(serve, base):
    files = [("notes.txt", "wheat harvest"), ("notes.txt", "rocket launch"), ("../up.jsonl", '{"text": "song"}\n{')]
    outcome = serve.http.post(f"{base}/files", files=[("file", file) for file in files]).json()
    assert outcome["new"] == 3
    assert [skipped["place"] for skipped in outcome["skipped"]] == ["../up.jsonl:2"]


def test_a_topic_that_changed_since_it_was_shown_is_not_removed(serve, base):
    topic = serve.http.ok("GET", base)["topics"][0]
    seen = {"path": [1], "size": topic["size"], "typical": topic["typical"]["id"]}
    assert serve.http.post(f"{base}/remove", json=seen | {"size": 29}).status_code == 409
    serve.http.ok("POST", f"{base}/remove", seen)
    assert serve.http.ok("GET", base)["size"] == 42


def test_a_downloaded_library_opens_under_another_name(serve, base):
    content = serve.http.get(f"{base}/file").content
    assert serve.http.put(f"{base} copy", content=content).status_code == 204
    assert serve.http.ok("GET", f"{base} copy") == serve.http.ok("GET", base)
    assert serve.http.put(base, content=content).status_code == 422
    assert serve.http.put(f"{base} bad", content=content[:50]).status_code == 422
    serve.http.ok("DELETE", base)
    assert serve.http.get(base).status_code == 404


@pytest.mark.parametrize("name", [".hidden", "a%5Cb", "a" * 61])
def test_names_that_are_not_plain_are_refused(serve, name):
    assert serve.http.put(f"/api/libraries/{name}").status_code == 422


def test_by_default_the_server_fetches_nothing_private(serve, base, site):
    outcome = serve.http.ok("POST", f"{base}/web", {"urls": [site.page("/", "Private")]})
    assert (outcome["new"], site.asked) == (0, [])
    assert "private or loopback" in outcome["skipped"][0]["cause"]
    assert "--searxng" in serve.http.post(f"{base}/websearch", json={"query": "wheat"}).json()["detail"]


def test_two_servers_that_share_a_folder_lose_no_change(tmp_path):
    shelves = [Shelf(tmp_path), Shelf(tmp_path)]
    shelves[0].create("shared", Library(three_subjects()))

    def add(number):
        with shelves[number % 2].changing("shared") as library:
            library.add(documents("grain", 1, first=100 + number))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    for shelf in shelves:
        with shelf.reading("shared") as library:
            assert library.topic([1]).size == 42
