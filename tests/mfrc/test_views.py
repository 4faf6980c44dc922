from starsieve import cluster_pages
from starsieve.mfrc.links import anchor_texts, url_words
from starsieve.text.pages import accept


def test_url_words_keep_the_shape_of_numbers():
    words = url_words("https://www.Example.org/~ann/CS375/caf%C3%A9.html?page=12#part")
    assert words == ["example", "org", "~", "ann", "cs", "000", "café", "html", "page", "00"]


def test_anchors_come_from_the_message_and_from_links_but_never_twice_or_from_the_page_itself():
    links = (
        "<a href='/b/'>told</a> <a href='http://www.x.org/b#end'>found</a> <a href='#'>top</a> <a href='//['>bad</a>"
    )
    pages = [
        accept({"url": "https://x.org/a", "html": links}),
        accept({"url": "https://x.org/b/index.html", "text": "", "anchors": ["told", "elsewhere"]}),
        accept({"html": "<a href='https://x.org/a'>from nowhere</a> <a href='/b'>no base</a>"}),
    ]
    assert anchor_texts(pages) == [["from nowhere"], ["told", "elsewhere", "found"], []]


def test_a_supplied_view_may_have_the_name_of_a_built_in_one():
    pages = [{"text": "wheat", "views": {"url": [group, f"{group}!"]}} for group in (1, 2, 1, 2, 1)]
    clustering = cluster_pages(pages, 2)
    assert (clustering.labels, set(clustering.view_weights)) == ([0, 1, 0, 1, 0], {"content", "embedding", "views.url"})
