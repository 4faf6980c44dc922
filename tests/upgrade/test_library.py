"""The organiser's file of version 1."""

import msgspec

from starsieve import Library
from upgrade import stored
from upgrade.checks import holds
from upgrade.news import items


def test_a_library_opens_with_its_documents_and_topics(tmp_path):
    saved, path = stored.load("library"), tmp_path / "news.library"
    path.write_bytes(saved["file"])
    Library.open(path).save(path)
    library = Library.open(path)
    assert len(library) == len(saved["pages"])
    for page in saved["pages"]:
        assert holds(msgspec.to_builtins(library.document(page["id"])), page)
    for topic, members in saved["topics"]:
        assert {each.id for each in library.titles(topic[:-1], topic=topic[-1]).items} == set(members)
    assert library.add(items("newer", 5)).new == 5
