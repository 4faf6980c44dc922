import gzip
import random
from pathlib import Path

import numpy as np
import pytest

from organiser.subjects import SUBJECTS, documents, three_subjects
from starsieve import Filter
from starsieve.errors import InvalidInput, UnknownDocument, UnreadableState
from starsieve.organiser import graph, saved
from starsieve.organiser.collection import Collection
from starsieve.organiser.library import Library, UnknownTopic
from starsieve.text.pages import accept


def contents(library, path=(), parts=1):
    """For each topic, the subjects (or subjects and branches) that it holds."""
    found = {}
    for title in library.titles(path).items:
        found.setdefault(title.topic, set()).add("-".join(title.id.split("-")[:parts]))
    return found


@pytest.fixture
def library():
    return Library(three_subjects())


def test_each_subject_is_a_topic_and_the_largest_is_first(library):
    assert contents(library) == {1: {"grain"}, 2: {"space"}, 3: {"music"}}
    assert [topic.size for topic in library.view().topics] == [30, 24, 18]


def test_zooming_in_raises_sigma_and_parts_the_branches(library):
    assert library.view([1]).sigma > library.view().sigma
    assert sorted(map(sorted, contents(library, [1], parts=2).values())) == [["grain-0"], ["grain-1"]]


def test_keywords_summarise_a_level_and_tell_siblings_apart(library):
    common, *branches = (set(words.split()) for words in SUBJECTS["grain"])
    view = library.view([1])
    assert len(set(view.keywords) & common) >= 4
    assert sorted(sorted(topic.distinctive[:4]) for topic in view.topics) == sorted(map(sorted, branches))
    assert view.topics[0].similar[view.topics[1].number] > max(library.view().topics[0].similar.values())


def test_keywords_are_whole_words_in_a_script_without_spaces():
    texts = ["サッカーの試合", "昨日のサッカーと試合", "ロケットの発射", "新しいロケットが発射"] * 3
    library = Library({"id": number, "text": text} for number, text in enumerate(texts))
    keywords = {word for topic in library.view().topics for word in topic.keywords}
    assert keywords >= {"サッカー", "ロケット"}
    assert keywords.isdisjoint({"サッ", "ッカ", "カー", "ロケ"})


def test_an_added_document_joins_its_topic_at_every_level(library):
    before = contents(library, [2], parts=2)
    assert library.add(documents("space", 1, first=100)) == (1, 0, 0)
    assert library.topic([2]).size == library.view([2]).size == 25
    assert contents(library, [2], parts=2) == before


@pytest.mark.parametrize("reopened", [False, True])
def test_a_new_subject_founds_a_topic_and_the_others_keep_their_numbers(library, reopened, tmp_path):
    for document in documents("chess", 8):
        library.add([document])
        if reopened:
            library.save(tmp_path / "file")
            library = Library.open(tmp_path / "file")
    assert contents(library) == {1: {"grain"}, 2: {"space"}, 3: {"music"}, 4: {"chess"}}


def test_a_stray_document_is_filed_under_other(library):
    library.add([{"id": "stray", "text": "volcano eruption lava report"}])
    assert contents(library)[0] == {"stray"}


def test_a_known_id_is_replaced(library):
    first, second = documents("grain", 2)
    assert library.add([first, second | {"title": "", "text": "rocket launch orbit moon"}]) == (0, 1, 1)
    assert (len(library), library.topic([1]).size, library.topic([2]).size) == (72, 29, 25)


def test_removing_a_cluster_leaves_the_rest_alone(library):
    assert library.remove_cluster([2]) == 24
    assert contents(library) == {1: {"grain"}, 3: {"music"}}
    assert library.remove_cluster([1, 1]) == 15
    assert library.topic([1]).size == 15
    with pytest.raises(UnknownDocument):
        library.document("space-0-0")
    with pytest.raises(UnknownTopic, match="no topic 2"):
        library.remove_cluster([2])
    with pytest.raises(UnknownTopic):
        library.remove_cluster([])


def test_a_library_grown_from_nothing_finds_the_same_subjects():
    library, stream = Library(), three_subjects()
    random.Random(0).shuffle(stream)
    for document in stream:
        library.add([document])
    assert sorted(map(sorted, contents(library).values())) == [["grain"], ["music"], ["space"]]


def test_an_emptied_library_can_be_filled_again(library, tmp_path):
    for number in (1, 2, 3):
        library.remove_cluster([number])
    assert library.view().topics == []
    library.save(tmp_path / "file")
    library = Library.open(tmp_path / "file")
    library.add(three_subjects())
    assert len(library.view().topics) == 3


@pytest.mark.parametrize("texts", [[], ["one"], ["the", "", "of"], ["same words"] * 30])
def test_documents_that_cannot_be_divided_are_one_topic(texts):
    library = Library({"id": number, "text": text} for number, text in enumerate(texts))
    assert [(topic.size, topic.can_zoom) for topic in library.view().topics] == [(len(texts), False)] * bool(texts)


def test_a_bad_document_changes_nothing(library):
    with pytest.raises(InvalidInput):
        library.add([*documents("chess", 2), {"id": "no text"}])
    assert len(library) == 72


def test_a_level_larger_than_its_graph_is_filed_whole():
    library = Library([document for subject in SUBJECTS for document in documents(subject, graph.VERTICES // 3)])
    library.add(documents("chess", 5, first=9000))
    assert sorted(map(sorted, contents(library).values())) == [[subject] for subject in sorted(SUBJECTS)]


def test_on_line_updates_keep_a_star_cover_of_the_newest_documents(monkeypatch):
    monkeypatch.setattr(graph, "VERTICES", 20)
    stream, chance = three_subjects(), random.Random(1)
    chance.shuffle(stream)
    vectors = Collection([accept(document) for document in stream]).vectors
    joined = graph.similarities(vectors, np.arange(72)) >= 0.4
    held = list(range(10))
    stars = graph.StarGraph(np.array(held), graph.similarities(vectors, np.array(held)), 0.4)
    for first in range(10, 72, 2):
        stars.insert(vectors, np.array([first, first + 1]))
        held = [*held, first, first + 1][-20:]
        stars.delete(np.array([held.pop(chance.randrange(len(held)))]))
        found = {star[0]: set(star[1:]) for star in stars.stars()}
        neighbours = {row: {other for other in held if joined[row, other]} for row in held}
        assert all(satellites == neighbours[centre] - found.keys() for centre, satellites in found.items())
        for row in set(held) - found.keys():
            assert any(row in satellites and len(satellites) >= len(neighbours[row]) for satellites in found.values())


def test_titles_are_searched_and_paged(library):
    found = library.titles(search="VIOLIN opera")
    assert {title.id[:7] for title in found.items} == {"music-0"}
    assert library.titles(search="violin opera", offset=1, limit=2).items == found.items[1:3]


def test_following_a_topic_delivers_its_later_documents(library):
    sieve = Filter()
    sieve.put_profile(library.profile([2], "followed"))
    later = [document for subject in SUBJECTS for document in documents(subject, 1, first=200)]
    assert [decision.doc_id for decision in sieve.process(later)] == ["space-0-200"]


def shown(library, *paths):
    return [(library.view(path), library.titles(path)) for path in paths]


def test_a_saved_library_opens_exactly_as_it_was_shown(library, tmp_path):
    changes = [
        lambda: library.remove_cluster([2]),
        lambda: library.add([*documents("grain", 9, first=50), *documents("chess", 6)]),
        lambda: library.remove_document("grain-0-0"),
    ]
    for change in changes:
        library.view([1])
        change()
        library.save(tmp_path / "file")
        assert shown(Library.open(tmp_path / "file"), [], [1], [3]) == shown(library, [], [1], [3])


def test_under_another_analyser_documents_keep_their_topics(library, tmp_path, monkeypatch):
    library.remove_cluster([2])
    library.save(tmp_path / "file")
    monkeypatch.setattr(saved, "fingerprint", lambda: "another")
    opened = Library.open(tmp_path / "file")
    assert contents(opened) == {1: {"grain"}, 3: {"music"}}
    assert opened.view().keywords != library.view().keywords  # weighed again, without the removed topic


def test_different_documents_with_one_id_are_all_kept():
    library = Library({"url": "https://example.org/live", "text": text} for text in ("wheat", "rocket", "wheat"))
    assert len(library) == 2
    assert library.add([{"id": 1, "text": "one"}, {"id": "1", "text": "two"}]) == (2, 0, 0)
    assert library.add([{"id": 1, "text": "two"}, {"id": 1, "text": "three"}], replace=False).new == 1
    assert library.document(1).text == "one"


def test_other_cannot_be_followed(library):
    library.add([{"id": "stray", "text": "volcano eruption lava"}])
    with pytest.raises(InvalidInput, match="resemble no topic"):
        library.profile([0], "nothing")


@pytest.mark.parametrize("format", range(1, saved.FORMAT + 1))
def test_every_format_still_opens(format):
    library = Library.open(Path(__file__).with_name(f"format-{format}.library"))
    assert contents(library) == {1: {"grain"}, 2: {"space"}, 3: {"music"}}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: content[:200], "damaged"),
        (lambda content: b"", "is empty"),
        (lambda content: gzip.compress(gzip.decompress(content).replace(b'"terms":[', b'"terms":[1,')), "not fit"),
        (lambda content: b"plain text", "not a starsieve library"),
        (lambda content: gzip.compress(b'{"starsieve_library": 99}'), "format 99"),
        (lambda content: gzip.compress(gzip.decompress(content).replace(b'"numbers":[', b'"numbers":[1,')), "not fit"),
    ],
)
def test_a_damaged_or_later_file_is_refused(library, tmp_path, spoil, cause):
    file = tmp_path / "file"
    library.save(file)
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(UnreadableState, match=cause):
        Library.open(file)
