"""What addresses say: the site of a page, the words of its URL, and the links between pages."""

import re
from collections.abc import Sequence
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from starsieve.text.pages import Page

URL_PIECE = re.compile(r"[^\W\d_]+|\d+|~")
INDEX_PAGE = re.compile(r"/(index\.\w+)?$")
LONGEST_NUMBER = 5


def site_of(url: str | None) -> str:
    return (_split(url).hostname or "").removeprefix("www.") if url else ""


def url_words(url: str | None) -> list[str]:
    """Numbers count by their length: /cs375/ and /cs412/ are pages of one kind."""
    parts = _split(url)
    pieces = URL_PIECE.findall(unquote(f"{site_of(url)} {parts.path} {parts.query}").lower())
    return ["0" * min(len(piece), LONGEST_NUMBER) if piece.isdigit() else piece for piece in pieces]


def anchor_texts(pages: Sequence[Page]) -> list[list[str]]:
    """For each page: the anchors that it came with, and those of links to it from the other pages."""
    given = [page.anchors or [] for page in pages]
    if not any(page.links for page in pages):
        return given
    rows = {address: row for row, page in enumerate(pages) if page.url and (address := _address(page.url))}
    # Resolving a link is slow, and most lead out of the window: those are known by their last name alone.
    last_names = {_last_name(path) for _, path, _ in rows} | {"", ".", ".."}
    hosts = {host for host, _, _ in rows}
    found: list[list[str]] = [[] for _ in pages]
    for source, page in enumerate(pages):
        for href, text in page.links or ():
            name = _last_name(href)
            if name not in last_names and name.lower().removeprefix("www.") not in hosts:
                continue
            address = _address(href.strip(), page.url or "")
            target = rows.get(address) if address else None
            if target is not None and target != source:
                found[target].append(text)
    # A crawler's anchors often come from the very same links, which must not count twice.
    return [
        told + [text for text in seen if text not in known]
        for told, seen, known in zip(given, found, map(set, given), strict=True)
    ]


def _last_name(href: str) -> str:
    path = href.strip().partition("#")[0].partition("?")[0]
    return INDEX_PAGE.sub("", f"/{path}").rpartition("/")[2]


def _address(url: str, base: str = "") -> tuple[str, str, str] | None:
    """The same for spellings of one address that differ in scheme, `www.`, fragment or a closing `/index.html`."""
    try:
        parts = urlsplit(url if url.startswith(("http://", "https://")) else urljoin(base, url))
    except ValueError:
        return None
    return parts.netloc.lower().removeprefix("www."), INDEX_PAGE.sub("", parts.path), parts.query


def _split(url: str | None) -> SplitResult:
    try:
        return urlsplit(url or "")
    except ValueError:  # such as an unclosed bracket: the page is still worth clustering
        return urlsplit("")
