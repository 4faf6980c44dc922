import json

import pytest
from click.testing import CliRunner

from organiser.subjects import documents, three_subjects
from starsieve.messages import Profile, parse
from starsieve.organiser.library import Library
from starsieve_agents.cli import main


def library(*arguments, input=None):
    return CliRunner().invoke(main, ["library", *map(str, arguments)], input=input, catch_exceptions=False)


def rows(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def file(tmp_path):
    source = tmp_path / "documents.json"
    source.write_text(json.dumps(three_subjects()))
    made = rows(library("new", tmp_path / "my.library", source))
    assert [(row["topic"], row["size"]) for row in made] == [("1", 30), ("2", 24), ("3", 18)]
    return tmp_path / "my.library"


def test_new_never_replaces_a_library(file):
    result = library("new", file, "--empty")
    assert (result.exit_code, len(Library.open(file))) == (1, 72)
    assert "exists already" in result.stderr


def test_zoom_titles_text_and_follow(file):
    assert [row["topic"] for row in rows(library("show", file, 2))] == ["2.1", "2.2"]
    titles = rows(library("titles", file, 2.1))
    assert len({row["id"][:7] for row in titles}) == 1
    assert titles[0]["title"] in library("text", file, titles[0]["id"]).stdout
    profile = parse(rows(library("follow", file, 3, "gigs"))[0], Profile)
    assert (profile.id, {example.id[:5] for example in profile.examples}) == ("gigs", {"music"})


def test_a_folder_is_added_and_a_bad_record_does_not_stop_it(file, tmp_path):
    folder = tmp_path / "more"
    folder.mkdir()
    (folder / "one.txt").write_text(documents("music", 1, first=90)[0]["text"])
    (folder / "two.jsonl").write_text('{"id": "no text"}\n')
    result = library("add", file, folder)
    assert result.exit_code == 1
    assert "two.jsonl:1" in result.stderr
    assert Library.open(file).topic([3]).size == 19


def test_a_record_replaces_another_only_when_asked_and_a_file_its_earlier_self(file, tmp_path):
    record, note = '{"id": "grain-0-0", "text": "Another story"}', tmp_path / "note.txt"
    assert "1 new, 0 updated" in library("add", file, input=record).stderr
    assert "0 new, 1 updated" in library("add", file, "--replace", input=record).stderr
    for text, said in (("wheat", "1 new"), ("rye", "1 updated")):
        note.write_text(text)
        assert said in library("add", file, note).stderr
    assert "Removed 2 documents; 72 remain" in library("remove-document", file, note.as_posix(), "grain-0-0").stderr


def test_remove_asks_first(file):
    assert library("remove", file, 2, input="n\n").exit_code == 1
    assert "Removed 24 documents" in library("remove", file, 2, input="y\n").stderr
    assert [row["topic"] for row in rows(library("show", file))] == ["1", "3"]
    assert [row["topic"] for row in rows(library("reorganise", file))][:2] == ["1", "2"]


@pytest.mark.parametrize(("topic", "cause"), [("9", "no topic 9"), ("1.9", "no topic 1.9"), ("wheat", "such as 2.1")])
def test_a_wrong_topic_is_named(file, topic, cause):
    result = library("remove", file, topic, "--yes")
    assert result.exit_code == 1
    assert cause in result.stderr


def test_add_from_web_and_websearch(site, tmp_path):
    file = tmp_path / "web.library"
    library("new", file, "--empty")
    site.page("/linked", "Linked")
    result = library("add-web", file, site.page("/", "Home", "/linked"), site.url + "/gone", "--depth", 1)
    assert result.exit_code == 1
    assert "/gone: the server answered HTTP 404" in result.stderr
    site.results = [site.page("/found", "Found")]
    assert library("add-search", file, "wheat", "--searxng", site.url).exit_code == 0
    assert {row["title"] for row in rows(library("titles", file))} == {"Home", "Linked", "Found"}
