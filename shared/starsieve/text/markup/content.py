"""Cuts a page down to its main content: first by what the markup says, then by where the prose is.

Prose is the text outside links.
Sizes are in bytes of UTF-8 without white space, which weighs scripts about alike.
"""

import re
from functools import cached_property
from itertools import takewhile

from turbohtml import Comment, Element, Node

from starsieve.text.markup import marks
from starsieve.text.markup.tree import Tree

LANDMARKS = "h1, main, [role=main], [itemprop=articleBody]"
# An element that is marked as furniture or hidden stays if it has such a share of the page's prose:
WRAPPER_SHARE = 0.5  # when the mark is doubtful
LANDMARK_SHARE = 0.2  # when it holds a landmark
HIDDEN_PAGE_SHARE = 0.9  # when it is hidden and holds a landmark, for a script is then about to show it
ARTICLE_SHARE = 0.8  # the article is widened until it has this share of the prose
SHORTEST_ARTICLE = 60
# A page is a list if its links of this length, which are headlines, outweigh its prose so many times.
SHORTEST_HEADLINE, LIST_WEIGHT = 25, 2
# A menu that nothing marks opens or closes the article, with several links to one site and little else.
FEWEST_MENU_LINKS, MENU_PROSE_SHARE = 3, 0.25
HOST = re.compile(r"(?:https?:)?//([^/?#]*)")


class Body:
    """The visible part of a page's body, with the text of each link. `main_content` cuts it down."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.element = body = tree.first("body") or tree.root
        suspects = self._remove(marks.hidden(body))
        whole = self._size(body) if suspects else 0
        for element in suspects:
            if self._size(element) <= HIDDEN_PAGE_SHARE * whole:
                element.extract()
        for nested in body.select("a a"):
            tree.text(nested)  # it is read again for the link around it, which counts against the limit
        self.anchors = {link: link.text.strip() for link in body.select("a[href]")}

    def main_content(self) -> Element:
        suspects = self._remove(marks.furniture_by_kind(self.element))
        sure, doubtful = marks.furniture_by_name(self.element)
        suspects += self._remove(sure) + doubtful
        whole = self._prose(self.element) if suspects else 0
        for element in suspects:
            least = whole * (LANDMARK_SHARE if element in self._landmarked else WRAPPER_SHARE)
            if 3 * len(self._tree.text(element)) <= least or self._prose(element) <= least:  # the first is quick
                element.extract()
        return self._article() or self.element

    def _remove(self, marked: list[Element]) -> list[Element]:
        """Gives back those that hold a landmark, which must be weighed first."""
        for element in marked:
            if element not in self._landmarked:
                element.extract()
        return [element for element in marked if element in self._landmarked]

    def _article(self) -> Element | None:
        """None for a page that has hardly any prose, or is a list."""
        anchors = self._anchors(self.element)
        whole = self._size(self.element) - _size("".join(anchors))
        headlines = _size("".join(text for text in anchors if len(text) >= SHORTEST_HEADLINE))
        if whole < SHORTEST_ARTICLE or headlines > LIST_WEIGHT * whole:
            return None
        article = self.element.main_content() or self.element
        while article != self.element and self._prose(article) < ARTICLE_SHARE * whole:
            assert isinstance(article.parent, Element)
            article = article.parent
        menus = self._menus_around(article)
        if sum(map(self._size, menus)) < LIST_WEIGHT * whole:
            for menu in menus:
                menu.extract()
        return article

    def _menus_around(self, article: Element) -> list[Node]:
        blocks = (child for child in article if self._has_text(child))
        opening = list(takewhile(self._is_menu, blocks))
        # A list at the end is often what the page is for: papers, homework, sources.
        blocks = (child for child in reversed(article.children) if self._has_text(child))
        closing = list(takewhile(lambda block: self._is_menu(block) and not block.select_one("li"), blocks))
        return opening + closing

    def _has_text(self, node: Node) -> bool:
        return not isinstance(node, Comment) and bool(self._tree.text(node).strip())

    def _is_menu(self, block: Node) -> bool:
        links = self._tree.links(block)
        if len(links) < FEWEST_MENU_LINKS or self._prose(block) > MENU_PROSE_SHARE * self._size(block):
            return False
        return len({host[1] for link in links if (host := HOST.match(link.attr("href") or ""))}) <= 1

    @cached_property
    def _landmarked(self) -> set[Node]:
        """The landmarks of content, and all that holds one."""
        found: set[Node] = set()
        node: Node | None
        for node in self.element.select(LANDMARKS):
            while node is not None and node not in found:
                found.add(node)
                node = node.parent
        return found

    def _anchors(self, element: Node) -> list[str]:
        return list(map(self.anchors.__getitem__, self._tree.links(element)))

    def _prose(self, element: Node) -> int:
        return self._size(element) - _size("".join(self._anchors(element)))

    def _size(self, element: Node) -> int:
        return _size(self._tree.text(element))


def _size(text: str) -> int:
    return len(text.encode(errors="replace").translate(None, b" \t\r\n"))
