import pytest

from starsieve import Filter
from starsieve.errors import InvalidInput
from starsieve.text.markup import decode
from starsieve.text.pages import accept

PARAGRAPHS = [
    "Farmers in the river valley brought in a record wheat harvest this week, after a mild and rainy spring.",
    "Grain elevators are full, and the railway has added trains to carry the surplus to the northern ports.",
    "Millers expect flour to become cheaper by autumn, although exporters are competing for the best lots.",
]
STORY = " ".join(PARAGRAPHS)
MARKED_UP = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
MENU = '<a href="/">Home</a> <a href="/cve">CVE-2024-3094</a> <a href="/about">About us</a>'
FURNITURE = [
    f"<nav>{MENU}</nav>",
    f"<header>{MENU}</header>",
    f'<div class="mainMenu">{MENU}</div>',
    f'<div role="navigation">{MENU}</div>',
    f"<div>{MENU}</div>",
    f"<table><tr><td>{MENU}</table>",
    "<footer>Patched against CVE-2024-3094</footer>",
    '<div id="cookie-notice"><p>' + "We use cookies, and our partners do too, as you know. " * 20 + "</div>",
    '<section id="comments"><h2>Comments</h2><p>'
    + "First! Nobody reads these, I suppose, but still. " * 20
    + "</section>",
    '<div class="sidebar"><p>' + "Our authors have written about farming, and much else, for years. " * 20 + "</div>",
    "<aside><p>Read about CVE-2024-3094</p></aside>",
    "<p hidden>CVE-2024-3094</p>",
    '<p style="color: red; DISPLAY : none">CVE-2024-3094</p>',
    '<p style="visibility:hidden">CVE-2024-3094</p>',
    '<p style="position:absolute;left:-9999px">CVE-2024-3094</p>',
    '<span style="font-size:0px">CVE-2024-3094</span>',
    '<span class="sr-only">CVE-2024-3094</span>',
    '<div aria-hidden="true">CVE-2024-3094</div>',
]


def text_of(html):
    return accept({"html": html}).text


@pytest.mark.parametrize("furniture", FURNITURE, ids=lambda html: html[:30])
def test_furniture_and_hidden_text_are_left_out(furniture):
    assert text_of(f"{furniture}{MARKED_UP}") == STORY
    assert text_of(f"<article>{MARKED_UP}</article>{furniture}") == STORY
    assert text_of(f"{furniture}<p>{PARAGRAPHS[0]}") == PARAGRAPHS[0]


@pytest.mark.parametrize(
    "html",
    [
        "<html hidden><body>{}</body></html>",
        '<body style="display:none">{}',
        '<div style="visibility:hidden"><main>{}</main></div>',
        '<div class="layout has-sidebar">{}</div><nav>Home</nav>',
        '<article class="post tag-cookies category-social">{}</article><nav>Home</nav>',
        '<div class="hidden md:block">{}</div><nav>Home</nav>',
        '<div style="font-size:0">{}</div>',
        '<div class="post has-comments">{}</div><footer>End</footer>',
        "<form>{}</form>",
    ],
)
def test_content_is_kept_in_a_wrapper_that_looks_like_furniture(html):
    assert text_of(html.format(MARKED_UP)) == STORY


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("wheat", "wheat"),
        ("<nav><a href=/>Home</a></nav><p>Closed today.", "Closed today."),
        ("<ul><li>wheat<li>rye</ul>", "wheat rye"),
        ('<ul class="menu"><li>Soup<li>Bread</ul>', "Soup Bread"),
        ("<ul><li><a href=a>Wheat</a><li><a href=b>Rye</a><li><a href=c>Oats</a></ul>", "Wheat Rye Oats"),
        ('<pre>run() <span class="token comment"># twice</span></pre>', "run() # twice"),
        ("<p>北京<a href=x>大学</a>的<p><a href=y>新闻</a><a href=z>体育</a>", "北京大学的 新闻 体育"),
        ("<nav>half \ud800 a character</nav>wheat", "wheat"),
        ("<p hidden>wheat", ""),
    ],
)
def test_a_short_page_or_a_list_keeps_its_words(html, text):
    assert text_of(html) == text


def test_a_list_of_headlines_is_kept_beside_its_introduction():
    items = "".join(f"<li><a href=/{n}>Harvest report number {n} from the valley</a>" for n in range(20))
    assert "number 19" in text_of(f"<div><p>{PARAGRAPHS[0]}</div><ul>{items}</ul>")


def test_a_headline_above_the_article_is_kept_unless_the_title_has_it():
    html = f"<h1>Record harvest</h1><div>{MARKED_UP}</div>"
    assert text_of(html) == f"Record harvest {STORY}"
    assert text_of(f"<title>Record harvest | Valley News</title>{html}") == STORY


def test_a_section_named_after_its_heading_is_content():
    assert "Related work" in text_of(f'{MARKED_UP}<section id="related-work"><h2>Related work</h2>Others.</section>')


def test_links_of_the_content_are_told_from_those_of_menus():
    listed = "".join(f'<li><a href="http://evil{n}.example/">sample</a>' for n in range(3))
    page = accept({"html": f"<nav>{MENU}</nav><article>{MARKED_UP}<ul>{listed}</ul></article>"})
    assert page.content_links == [(f"http://evil{n}.example/", "sample") for n in range(3)]
    assert [address for address, _ in page.links[3:]] == ["/", "/cve", "/about"]
    assert accept({"html": "<p>wheat"}).links == []
    assert accept({"text": "wheat"}).links is None


def test_a_story_is_a_copy_of_itself_in_other_markup():
    sieve = Filter()
    sieve.put_profile({"id": "farm", "always": ["wheat"]})
    chatter = "".join(f"<li><a href=/{n}>Section {n} of the site, with all its news</a>" for n in range(40))
    decisions = sieve.process(
        [
            {"id": "plain", "text": STORY},
            {"id": "dressed", "html": f"<nav><ul>{chatter}</ul></nav><article>{MARKED_UP}</article>{FURNITURE[7]}"},
        ]
    )
    assert [decision.duplicate_of for decision in decisions] == [None, decisions[0].id]


@pytest.mark.parametrize(
    ("document", "released_id"),
    [
        (
            {"html": f"<title>A &amp; B</title><nav>{MENU}</nav>{MARKED_UP}<footer>end</footer>"},
            "a8997e197f4472c0d9515497",
        ),
        (
            {"title": "T", "text": "lead", "html": "a<!-- -->b<b>c</b><i hidden>d</i>e<code>f</code>, <svg>g</svg>"},
            "a29ed0a71d6d83d9b3d16bc4",
        ),
        ({"html": '<p style="display:none">x<table>y<tr><td>z<p><font size=1>a<p>b'}, "62d0223c0be7fed018a67217"),
    ],
)
def test_a_page_without_id_or_url_keeps_the_id_that_version_1_gave_it(document, released_id):
    assert accept(document).id == released_id


@pytest.mark.parametrize(
    ("data", "declared", "text"),
    [
        ("<p>Récolte de blé".encode("cp1252"), None, "<p>Récolte de blé"),
        ("<p>Récolte de blé".encode("utf-16"), "latin1", "<p>Récolte de blé"),
        ("<p>Récolte".encode("utf-8-sig"), None, "<p>Récolte"),
        ("“blé”".encode("cp1252"), "iso-8859-1", "“blé”"),
        ('<meta charset="koi8-r">Урожай'.encode("koi8-r"), None, '<meta charset="koi8-r">Урожай'),
        ("Урожай пшеницы в этом году".encode("cp1251"), None, "Урожай пшеницы в этом году"),
        ("blé, blé".encode()[:-1], "utf-8", "blé, bl\ufffd"),
    ],
)
def test_bytes_are_decoded_as_a_browser_does(data, declared, text):
    assert decode(data, declared) == text


def test_half_a_character_in_a_link_is_refused():
    with pytest.raises(InvalidInput, match="not valid Unicode"):
        accept({"html": '<a href="\ud800">wheat</a>'})


def test_an_unknown_encoding_is_named():
    with pytest.raises(InvalidInput, match="klingon"):
        decode(b"x", "klingon")
