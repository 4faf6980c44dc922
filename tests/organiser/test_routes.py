import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from organiser.subjects import documents, three_subjects
from starsieve.organiser.library import Library
from starsieve_agents.http.organiser.shelf import Shelf, erase_everywhere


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


def upload(serve, base, *files, **options):
    return serve.http.post(f"{base}/files", files=[("file", file) for file in files], params=options).json()


def numbered(word):
    return f"{word}.csv", "id,text\n" + "".join(f"{number},{word} story {number}\n" for number in range(1, 51))


def test_different_documents_replace_each_other_only_when_asked(serve, base):
    assert upload(serve, base, numbered("wheat"), numbered("rocket"))["new"] == 100
    assert upload(serve, base, numbered("violin"))["new"] == 50
    assert upload(serve, base, numbered("rocket"))["unchanged"] == 50
    assert upload(serve, base, numbered("chess"), replace=True)["updated"] == 50
    one_address = "url,text\n" + "".join(f"https://example.org/,story {number}\n" for number in range(30))
    assert upload(serve, base, ("live.csv", one_address))["new"] == 30


def test_a_body_is_read_and_other_text_is_named_in_the_words_of_the_page(serve, base):
    table = "title,{}\nWheat,The crop is the largest in years."
    assert "notices" not in upload(serve, base, ("a.csv", table.format("body")))
    assert serve.http.get(f"{base}/titles?q=largest").json()["total"] == 1
    cause = "the text in `Meldung` is not read: name the column or key with the text under Options"
    assert upload(serve, base, ("b.csv", table.format("Meldung")))["notices"] == [{"place": "b.csv", "cause": cause}]
    assert upload(serve, base, ("b.csv", table.format("Meldung")), text="Meldung")["unchanged"] == 1


def test_a_file_without_documents_is_named_with_its_cause(serve, base):
    files = {"a.txt": b"", "b.csv": b"", "c.html": b"\x89PNG\r\n\x1a\n\0\0", "d.csv": b"text\nbl\xe9", "e.xml": b"<a/>"}
    outcome = upload(serve, base, *files.items(), ("f.csv", "a,b\n1,2"), ("g.csv", "text,time\na,02/03/2024"))
    told = {one["place"][:1]: one["cause"] for one in outcome["skipped"] + outcome["notices"]}
    assert (outcome["new"], sorted(told)) == (0, list("abcdefg"))
    assert not any("--" in cause for cause in told.values())
    assert upload(serve, base, ("d.csv", files["d.csv"]), encoding="cp1252")["new"] == 1
    empty = serve.http.put(f"{base} empty", content=b"", headers={"content-type": "application/octet-stream"})
    assert (empty.status_code, "is empty" in empty.json()["detail"]) == (422, True)


def test_many_files_are_taken_and_every_bad_row_is_counted(serve, base):
    assert upload(serve, base, *((f"{number}.txt", f"story {number}") for number in range(1005)))["new"] == 1005
    outcome = upload(serve, base, ("bad.jsonl", "{}\n" * 1500))
    assert len(outcome["skipped"]) + outcome["more_skipped"] == 1500


def test_one_document_is_removed(serve, base):
    assert serve.http.delete(f"{base}/document?id=grain-0-0").status_code == 204
    assert serve.http.ok("GET", base)["size"] == 71
    assert serve.http.delete(f"{base}/document?id=grain-0-0").status_code == 404


def test_a_level_that_was_looked_at_is_in_the_file(tmp_path):
    Shelf(tmp_path).create("a", Library(three_subjects()))
    with Shelf(tmp_path).using("a") as library:
        library.view([1])
    opened = Library.open(tmp_path / "a.library")
    opened.view([1])
    assert not opened.zoomed


def test_erasing_leaves_no_word_of_a_document_in_any_library(tmp_path):
    shelf, secrets = Shelf(tmp_path), [{"id": 7, "text": "wheat zyzzyva"}, {"id": "7", "text": "rocket zyzzyva"}]
    (tmp_path / "0.library").write_bytes(b"damaged")
    for name in "ab":
        shelf.create(name, Library([*three_subjects(), *secrets]))
        with shelf.using(name) as library:
            assert len(library) == 74
    erase_everywhere(tmp_path, "7")
    erase_everywhere(tmp_path / "missing", "7")
    for name in "ab":
        assert b"zyzzyva" not in gzip.decompress(shelf.file(name).read_bytes())
        with shelf.using(name) as library:
            assert len(library) == 72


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
        with shelves[number % 2].using("shared") as library:
            library.add(documents("grain", 1, first=100 + number))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    for shelf in shelves:
        with shelf.using("shared") as library:
            assert library.topic([1]).size == 42
