"""A parsed page, at a cost in memory and time that is bounded by the page's size.

The parser itself nests at most 512 deep, and reopens at most 16 unclosed formatting elements in each new block.
"""

import re

import turbohtml
from turbohtml import Element, Node

from starsieve.errors import InvalidInput

MOST_TAGS = 1_000_000
# Reopened elements repeat their attributes, and nested ones their text. All that is read of a page may come to
# this many times its length, beyond an allowance that lets any ordinary small page through.
MOST_GROWTH = 20
ALLOWANCE = 2_000_000
# Attributes are not counted while even copies as long as the whole page would come to less than this.
HARMLESS_CHARACTERS = 100_000_000
# Reopening can take 2 KB of memory for each tag, so in a page with more tags than this it is prevented.
# Such a page's elements also count as read.
MANY_TAGS = 50_000
FORMATTING = ("b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
FORMATTING_TAG = re.compile(rf"(</?)({'|'.join(FORMATTING)})(?=[\t\n\f\r />])", re.I | re.A)
# These may stand inside a word; every other element separates words.
INLINE = ("b", "i", "u", "em", "strong", "span", "font", "mark", "small", "sub", "sup", "abbr", "wbr")
NOT_TEXT = "title, script, style, template, noscript, svg, iframe"


class Tree:
    """A page without its scripts and styles. It raises InvalidInput, also when read, for one past the limits."""

    def __init__(self, html: str) -> None:
        self._left = ALLOWANCE + MOST_GROWTH * len(html)
        tags = html.count("<") if len(html) > MANY_TAGS * len("<p>x") else 0
        if tags > MOST_TAGS:
            raise InvalidInput(f"`html` has {tags:,} tags; the limit is {MOST_TAGS:,}")
        self._large = tags > MANY_TAGS
        if self._large:
            html = FORMATTING_TAG.sub(lambda tag: tag[1] + ("span" if tag[2].lower() in INLINE else "kbd"), html)
        document = turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)
        assert document.root is not None
        self.root = document.root
        title = self.first("title")
        self.title = " ".join(title.text.split()) if title else ""
        self.root.remove(NOT_TEXT)
        reopenable = list(self.root.iter_elements((*FORMATTING, "a")))
        if len(reopenable) * len(html) > HARMLESS_CHARACTERS:
            for element in reopenable:
                self.spend(len(str(element.attrs.copy())))

    def first(self, tag: str) -> Element | None:
        return next(self.root.iter_elements(tag), None)

    def text(self, element: Node) -> str:
        text = element.text
        self.spend(len(text) + (len(element.select("*")) * len("<p>") if self._large else 0))
        return text

    def links(self, element: Node) -> list[Element]:
        links = element.select("a[href]")
        self.spend(len(links) * len("<a href></a>"))
        return links

    def spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise InvalidInput(f"`html` has unclosed or nested tags that repeat it more than {MOST_GROWTH} times over")


def strings(element: Element) -> list[str]:
    """The runs of text that no word crosses. It takes the inline elements out of the tree."""
    element.strip_tags(",".join(INLINE)).normalize()
    return list(element.strings)
