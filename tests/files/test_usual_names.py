import pytest

from starsieve import Filter
from starsieve.errors import InvalidInput
from starsieve.messages import Document, Profile, parse
from starsieve.messages.fields import FIELDS, UnreadText, document_fields, message_fields, wrapped_list
from starsieve.text.pages import accept

STORY = "The wheat harvest is the largest that growers have seen in years."
ITEMS = [{"title": "Wheat", "body": STORY}, {"title": "Oil", "body": "Crude rose."}]


def test_the_fields_are_those_of_a_document():
    assert set(Document.__struct_fields__) == FIELDS


@pytest.mark.parametrize("name", ["body", "content", "Abstract", "summary", "Abstract Note", "full_text", "TEXT"])
def test_the_usual_names_hold_the_text(name):
    sieve = Filter()
    sieve.put_profile({"id": "farm", "always": ["wheat"]})
    record = {"headline": "Record", name: STORY, "link": "https://example.org/a", "published": "2024-03-02"}
    (decision,) = sieve.process([record])
    assert (decision.title, decision.url, decision.time) == ("Record", "https://example.org/a", "2024-03-02")


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"summary": "In short.", "content": STORY}, f"In short.\n{STORY}"),
        ({"description": STORY[:20], "body": STORY}, STORY),
        ({"text": None, "body": STORY}, STORY),
        ({"text": "Given.", "summary": "Another."}, "Given."),
        ({"content": f"<nav>Home</nav><p>{STORY}</p>"}, STORY),
        ({"body": ["One.", "Two."]}, "One.\nTwo."),
    ],
)
def test_several_texts_are_joined_and_markup_is_read_as_such(record, text):
    assert accept(record).text == text


@pytest.mark.parametrize(
    ("published", "time"),
    [
        ("Sat, 02 Mar 2024 09:30:00 EST", "2024-03-02T09:30:00-05:00"),
        (1709371800, 1709371800),
        *((value, None) for value in (True, 2024, "yesterday", "02/03/2024", "Sat, 02 Mar 2024 09:30:00 CEST")),
    ],
)
def test_a_usual_name_whose_value_does_not_fit_is_left_out(published, time):
    page = accept({"text": STORY, "published": published, "link": 7, "headline": {}})
    assert (page.time, page.url, page.title) == (time, None, "")


@pytest.mark.parametrize(
    ("record", "unread"),
    [
        ({"title": "Wheat", "Meldung": "Die Ernte steigt"}, ["Meldung"]),
        ({"title": "小麦", "正文": "今年小麦产量创下历史新高"}, ["正文"]),
        ({"text": "Short.", "body": STORY, "author": "A. Writer"}, ["body"]),
        ({"id": 1, "title": "Wheat", "sections": [{"text": STORY}]}, ["sections"]),
        ({"text": STORY, "teaser": STORY[:-7], "tags": ["a b", "c d"], "seen": "2024-03-02 09:30:00 +01 00"}, []),
    ],
)
def test_text_that_is_not_read_is_named(record, unread):
    assert document_fields(record).unread == unread


def test_a_caller_in_python_is_warned_or_refused():
    with pytest.warns(UnreadText, match="the text in `story` is not read"):
        Filter().process([{"title": "Wheat", "story": STORY}])
    with pytest.raises(InvalidInput, match=r"document 1: .* seems to be in `story`"):
        Filter().process([{"text": "a"}, {"story": STORY}])
    with pytest.raises(InvalidInput, match="`items` holds a list of documents"):
        Filter().process([{"title": "News", "items": ITEMS}])


def test_a_profile_in_python_keeps_the_abstracts_of_its_examples():
    profile = parse({"id": "p", "examples": [{"Title": "Wheat", "Abstract": STORY}]}, Profile)
    assert profile.examples == [Document(title="Wheat", text=STORY)]


def test_examples_take_the_usual_names():
    read = message_fields({"id": "p", "examples": ["wheat", {"Title": "A", "abstract": "B", "notes": STORY}]})
    assert read == ({"id": "p", "examples": ["wheat", {"title": "A", "text": "B"}]}, ["examples.notes"])


@pytest.mark.parametrize(
    "wrapper",
    [
        {"title": "News", "items": ITEMS},
        {"title": "News", "description": "All of it.", "link": "https://example.org", "Entries": ITEMS},
        {"title": "News", "meldungen": ITEMS},
        {"total": 2, "tags": ["a"], "hits": ITEMS},
        {"status": "ok", "response": {"docs": ITEMS}},
        {"results": ITEMS, "related": [{"title": "Other"}]},
    ],
)
def test_a_wrapper_stands_for_its_list(wrapper):
    assert wrapped_list(wrapper)[1] == ITEMS


@pytest.mark.parametrize(
    "document",
    [
        {"title": "Wheat", "body": STORY, "items": ITEMS},
        {"title": "Wheat", "abstract": STORY, "references": ITEMS},
        {"title": "Wheat", "related": [{"title": "Rye"}]},
        {"id": 1, "title": "Wheat", "comments": ITEMS},
    ],
)
def test_a_document_with_a_list_is_no_wrapper(document):
    assert wrapped_list(document) is None
