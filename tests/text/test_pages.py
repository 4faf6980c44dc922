import math

import pytest

from starsieve import InvalidInput
from starsieve.text.pages import accept, epoch_seconds


def test_html_gives_visible_text_and_links():
    html = "<title>A &amp; B</title><style>p{}</style><p>har<b>vest</b><p>next<script>x</script><a href=/x>more</a>"
    page = accept({"html": html})
    assert (page.title, page.text, page.links) == ("A & B", "harvest next more", [("/x", "more")])


def test_an_id_comes_from_the_url_or_else_the_content():
    assert (
        accept({"url": "https://example.org/a", "text": "one"}).id
        == accept({"url": "https://example.org/a", "text": "two"}).id
    )
    assert accept({"text": "one"}).id == accept({"text": "one"}).id != accept({"text": "two"}).id


@pytest.mark.parametrize(
    "time", ["2024-03-01T12:00:00Z", "2024-03-01 13:00:00+01:00", 1709294400, 1709294400000, "1709294400"]
)
def test_times(time):
    assert epoch_seconds(time) == 1709294400


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"id": 1}, "needs a `title`"),
        ({"text": 5}, r"\$.text"),
        ({"text": "a", "id": True}, r"\$.id"),
        ({"text": "a", "time": "yesterday"}, "ISO 8601"),
        ({"text": "a", "time": math.nan}, "finite"),
        ({"text": "a", "meta": {"x": [math.inf]}}, "inf"),
        ({"text": "a", "meta": {"x": "y" * 70_000}}, "limit"),
        ({"text": "a\ud800"}, "Unicode"),
    ],
)
def test_a_bad_document_is_refused_with_the_cause(document, cause):
    with pytest.raises(InvalidInput, match=cause):
        accept(document)
