"""HTML to its title, its main content and its links."""

import re
from typing import NamedTuple

from turbohtml import Element, Text

from starsieve.text.markup.content import Body
from starsieve.text.markup.tree import Tree, strings

JOINT = "\x1f"  # stands between runs of text, and is white space to `str.split`
JOINT_BEFORE_PUNCTUATION = re.compile(rf"{JOINT}(?=[,.;:!?)\]’”]{{1,4}}(?:\s|$)|['’]s\b)")
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")


class Html(NamedTuple):
    title: str
    text: str
    links: list[tuple[str, str]]  # address and anchor text of every visible link; those in `text` come first
    content_link_count: int


def read_html(html: str) -> Html:
    """Raises InvalidInput for a page past the limits in `tree`.

    >>> read_html("<nav><a href=/>Home</a></nav><p>The <a href=/rye>har<b>vest</b></a>, at last.")
    Html(title='', text='The harvest, at last.', links=[('/rye', 'harvest'), ('/', 'Home')], content_link_count=1)
    """
    read = _read(Tree(html), cut=True)
    return read if read.text else _read(Tree(html), cut=False)


def plain_text(html: str) -> str:
    """All the visible text, for a fragment such as a feed's headline."""
    return _text(Body(Tree(html)).element)


def base_address(html: str) -> str:
    """What the page's `<base>` says its links are relative to."""
    base = Tree(html).root.select_one("base[href]")
    return (base and base.attr("href")) or ""


def title_and_all_text(html: str) -> tuple[str, str]:
    """What a page's id is derived from. It must never change, or pages would be delivered again."""
    tree = Tree(html)
    return tree.title, " ".join(" ".join(strings(tree.root.remove("[hidden]"))).split())


def _read(tree: Tree, cut: bool) -> Html:
    body = Body(tree)
    first_heading = tree.first("h1")
    content = body.main_content() if cut else body.element
    heading = tree.first("h1") or (None if tree.title else first_heading)
    headline = _text(heading) if heading and content not in heading.ancestors else ""
    inside = tree.links(content)
    anchors = dict.fromkeys(inside, "") | body.anchors
    addresses = [link.attr("href") or "" for link in anchors]
    tree.spend(sum(map(len, addresses)))
    for link in inside:
        if not anchors[link].isascii() and _inside_unspaced_text(link):
            link.unwrap()
    text = _text(content)
    if headline not in tree.title and headline not in text:
        text = f"{headline} {text}".strip()
    return Html(tree.title, text, list(zip(addresses, anchors.values(), strict=True)), len(inside))


def _inside_unspaced_text(link: Element) -> bool:
    """There a link may be part of a word. Elsewhere it separates words, as the items of a menu need."""
    before, after = (node.data if isinstance(node, Text) else "" for node in (link.previous_sibling, link.next_sibling))
    return UNSPACED.search(before[-1:] + after[:1]) is not None


def _text(element: Element) -> str:
    return " ".join(JOINT_BEFORE_PUNCTUATION.sub("", JOINT.join(strings(element))).split())
