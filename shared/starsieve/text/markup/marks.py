"""What a page's own markup says is hidden, or is furniture: menus, footers, notices, comments and the like."""

import re
from functools import lru_cache

from turbohtml import Element

HIDING_STYLE = re.compile(
    r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:left|top|text-indent)\s*:\s*-\d{4}"
    r"|opacity\s*:\s*0\s*(?:[;!]|$)|(?P<size>font-size)\s*:\s*0(?![.\d]))",
    re.I,
)
ROLES = ("navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "dialog", "alertdialog")
TAGS = ("nav", "footer", "aside", "dialog", "button", "select", "figcaption", "noembed", "audio", "video", "canvas")

# Words in a class or an id. The doubtful ones are sure as a whole name, but as part of one they also name
# wrappers of the content, as in `has-sidebar` or `ad-margins`.
SURE_WORDS = {"footer", "cookie", "cookies", "consent", "gdpr", "onetrust", "comments", "disqus", "related"}
DOUBTFUL_WORDS = {
    *("nav", "navbar", "navigation", "menu", "submenu", "topnav", "subnav", "mainmenu", "breadcrumb", "breadcrumbs"),
    *("masthead", "sidebar", "toolbar", "pagination", "skip", "tags", "modal", "popup", "overlay", "login"),
    *("ad", "ads", "advert", "advertisement", "advertising", "sponsored", "promo", "banner", "outbrain", "taboola"),
    *("share", "sharing", "sharedaddy", "social", "comment", "newsletter", "subscribe", "subscription", "signup"),
    *("byline", "bio", "caption", "credit", "copyright", "trending", "popular", "recommended"),
}
STATES = {"has", "with", "without", "no", "enabled", "disabled", "open", "closed"}  # make any word doubtful
HIDING_CLASSES = {"hidden", "hide", "invisible", "d-none", "sr-only", "visually-hidden", "screen-reader-text"}
SHOWN_ON_WIDE_SCREENS = re.compile(r"d-(?:sm|md|lg|xl)-(?!none)|(?:sm|md|lg|xl):(?:block|flex|grid|inline)")
SUBJECT_CLASSES = ("tag-", "category-", "topic-")  # these file a post under any word
LETTERS_ALONE = bytes(code if bytes([code]).isalpha() else ord(" ") for code in range(256)).lower()
WORD_IN_CAMEL_CASE = re.compile("[A-Z]?[a-z]+|[A-Z]+")
ALL_WORDS = SURE_WORDS | DOUBTFUL_WORDS | {name.rpartition("-")[2] for name in HIDING_CLASSES}
LONGEST_NAMES, LONGEST_STYLE = 300, 1000  # so much of each is read
# The ids of these often repeat the words of a heading, as in `related-work`.
NAMED_BY_THEIR_TEXT = {"h1", "h2", "h3", "h4", "h5", "h6", "a", "span", "dt"}
UNMARKED, DOUBTFUL, SURE = range(3)


def hidden(body: Element) -> list[Element]:
    found = [element for element in body.select("[hidden]") if element.attr("hidden") != "until-found"]
    for element in body.select("[style]:not(:empty)"):
        style = HIDING_STYLE.search(element.attr("style") or "", endpos=LONGEST_STYLE)
        # Children may set a font size of their own.
        if style and not (style["size"] and element.find(True)):
            found.append(element)
    return found


def furniture_by_kind(body: Element) -> list[Element]:
    headers = [header for header in body.iter_elements("header") if not header.closest("article, main")]
    roles = [element for element in body.select("[role]") if element.attr("role") in ROLES]
    return [*body.iter_elements(TAGS), *headers, *roles]


def furniture_by_name(body: Element) -> tuple[list[Element], list[Element]]:
    """Those that are sure, and those that are doubtful."""
    marked: dict[int, list[Element]] = {SURE: [], DOUBTFUL: body.select("[aria-hidden=true]")}
    for attribute in ("class", "id"):
        for element in body.select(f"[{attribute}]:not(:empty)"):
            names = (element.attr(attribute) or "")[:LONGEST_NAMES]
            if not (mark := _mark(names)) or element.closest("pre, code"):  # there, `comment` is part of a program
                continue
            if attribute == "class" or not _named_by_its_text(element, names):
                marked[mark].append(element)
    return marked[SURE], marked[DOUBTFUL]


def _named_by_its_text(element: Element, name: str) -> bool:
    if element.tag != "section":
        return element.tag in NAMED_BY_THEIR_TEXT
    opening = next(element.stripped_strings, "")[:LONGEST_NAMES]
    return _words(opening) == _words(name) and name != "comments"


def _words(names: str) -> list[str]:
    names = names if names.islower() else " ".join(WORD_IN_CAMEL_CASE.findall(names))
    return names.encode(errors="replace").translate(LETTERS_ALONE).decode().split()


@lru_cache(maxsize=1 << 15)
def _mark(names: str) -> int:
    if ALL_WORDS.isdisjoint(_words(names)):
        return UNMARKED
    whole_names = {name.lower() for name in names.split()}
    words = _words(" ".join(name for name in names.split() if not name.startswith(SUBJECT_CLASSES)))
    hiding = whole_names & HIDING_CLASSES and not SHOWN_ON_WIDE_SCREENS.search(names)
    if (
        hiding
        or whole_names & (DOUBTFUL_WORDS | SURE_WORDS)
        or (SURE_WORDS.intersection(words) and STATES.isdisjoint(words))
    ):
        return SURE
    return DOUBTFUL if SURE_WORDS.intersection(words) or DOUBTFUL_WORDS.intersection(words) else UNMARKED
