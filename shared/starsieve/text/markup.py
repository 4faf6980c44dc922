"""HTML to the text that a reader would see."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

INVISIBLE = "title, script, style, template, noscript, svg, iframe, [hidden]"
# These may stand inside a word; every other element separates words.
INLINE = ["b", "i", "u", "em", "strong", "span", "font", "mark", "small", "sub", "sup", "abbr", "wbr"]


class Html(NamedTuple):
    title: str
    text: str
    links: list[tuple[str, str]]


def read_html(html: str) -> Html:
    tree = LexborHTMLParser(html)
    heading = tree.css_first("title")
    title = " ".join(heading.text().split()) if heading else ""
    for node in reversed(tree.css(INVISIBLE)):
        node.decompose(recursive=False)
    tree.unwrap_tags(INLINE, delete_empty=True)
    tree.merge_text_nodes()
    links = [(node.attrs.sget("href"), node.text(separator=" ", strip=True)) for node in tree.css("a[href]")]
    return Html(title, " ".join(tree.text(separator=" ").split()), links)
