"""A document once accepted: checked, given an id, and reduced to its main content."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from itertools import chain
from typing import Any

import orjson
from msgspec import Struct

from starsieve.errors import InvalidInput
from starsieve.messages import Document, DocumentId, Source, Time, limits, parse
from starsieve.messages.fields import FIELDS, document_fields, warned
from starsieve.text.markup import read_html, title_and_all_text

# Epoch seconds this large lie beyond the year 5000, so the number counts a smaller unit.
LARGEST_EPOCH_SECONDS = 1e11
EPOCH = datetime(1970, 1, 1)


class Page(Struct, omit_defaults=True, gc=False):
    """What the filter, the clusterer and the organiser work on. Make one with `accept`."""

    id: DocumentId
    title: str = ""
    text: str = ""
    url: str | None = None
    time: Time | None = None
    meta: dict[str, Any] | None = None
    source: Source | None = None
    anchors: list[str] | None = None
    views: dict[str, list[str | int]] | None = None
    links: list[tuple[str, str]] | None = None  # address and anchor text, menus included; None unless it was HTML
    language: str | None = None  # as given
    content_link_count: int = 0

    @property
    def content_links(self) -> list[tuple[str, str]]:
        """The links that stand in `text`. They come first in `links`."""
        return (self.links or [])[: self.content_link_count]


DocumentLike = Page | Document | Mapping[str, Any]


def accept(document: DocumentLike, source: Source | None = None) -> Page:
    """Raises InvalidInput with the cause, and warns of text that is not read. A Page is returned as it is."""
    if isinstance(document, Page):
        return document
    if isinstance(document, (dict, Mapping)) and not document.keys() <= FIELDS:
        document = warned(document_fields(document))
    return _page(parse(document, Document), source)


def accept_all(documents: Iterable[DocumentLike]) -> list[Page]:
    """All or none. The error says which document, counted from 0, was refused."""
    if isinstance(documents, Mapping | str):
        raise InvalidInput("expected a list of documents")
    given: list[Any] = list(documents)
    with suppress(InvalidInput):  # one call checks them all; if it fails, each is tried to name the cause
        if all(type(document) is dict and document.keys() <= FIELDS for document in given):
            given = parse(given, list[Document])
    pages: list[Page] = []
    try:
        for document in given:
            pages.append(_page(document, None) if type(document) is Document else accept(document))
    except InvalidInput as error:
        raise InvalidInput(f"document {len(pages)}: {error}") from None
    return pages


def _page(given: Document, source: Source | None) -> Page:
    title, text, links, content_links = given.title or "", given.text or "", None, 0
    if given.html:
        html_title, html_text, links, content_links = read_html(given.html)
        title, text = _with_html(given, html_title, html_text)
        _check_unicode("".join(chain.from_iterable(links)))
    elif given.title is None and given.text is None and given.html is None:
        raise InvalidInput("a document needs a `title`, `text` or `html`")
    if not (title.isascii() and text.isascii()):
        _check_unicode(title, text)
    if not f"{given.id}{given.url}".isascii():
        _check_unicode(f"{given.id}{given.url}")
    if given.time is not None:
        epoch_seconds(given.time)
    if given.meta is not None:
        _check_meta(given.meta)
    identity = _derived_id(given) if given.id is None else given.id
    copied = (given.url, given.time, given.meta, source, given.anchors, given.views)
    return Page(identity, title, text, *copied, links, given.language, content_links)


def epoch_seconds(time: Time) -> float:
    """Read ISO 8601 (UTC unless it names a zone), or an epoch in seconds, milli-, micro- or nanoseconds."""
    if isinstance(time, str) and len(time) > len("YYYYMMDD") and time.isdecimal():
        time = int(time)
    if isinstance(time, str):
        try:
            moment = datetime.fromisoformat(time)
        except ValueError:
            raise InvalidInput(f"`time` must be ISO 8601 or an epoch number, not {time!r}") from None
        return moment.timestamp() if moment.tzinfo else (moment - EPOCH).total_seconds()
    if not math.isfinite(time):
        raise InvalidInput(f"`time` must be a finite number, not {time}")
    while abs(time) >= LARGEST_EPOCH_SECONDS:
        time /= 1000
    return time


def _with_html(given: Document, title: str, text: str) -> tuple[str, str]:
    return given.title or title, f"{given.text}\n{text}" if given.text else text


def _derived_id(given: Document) -> str:
    if given.url:
        basis = given.url
    elif given.html:
        basis = "\n".join(_with_html(given, *title_and_all_text(given.html)))
    else:
        basis = f"{given.title or ''}\n{given.text or ''}"
    return blake2b(basis.encode(errors="ignore"), digest_size=12).hexdigest()


def _check_unicode(*texts: str) -> None:
    """Only Python can hand over half a surrogate pair, and no decision or snapshot could carry it."""
    try:
        for text in texts:
            text.encode()
    except UnicodeError as error:
        raise InvalidInput(f"the document is not valid Unicode: {error}") from None


def _check_meta(meta: dict[str, Any]) -> None:
    try:
        size = len(orjson.dumps(meta))
    except TypeError as error:
        raise InvalidInput(f"`meta` is not JSON: {error}") from None
    if size > limits.META_BYTES:
        raise InvalidInput(f"`meta` takes {size:,} bytes; the limit is {limits.META_BYTES:,}")
    _check_values(meta, depth=1)


def _check_values(container: dict[str, Any] | list[Any], depth: int) -> None:
    if depth > limits.NESTING:
        raise InvalidInput(f"`meta` is nested more than {limits.NESTING} deep")
    for value in container.values() if isinstance(container, dict) else container:
        if isinstance(value, dict | list):
            _check_values(value, depth + 1)
        elif isinstance(value, float) and not math.isfinite(value):
            raise InvalidInput(f"`meta` holds {value}, which JSON cannot carry")
