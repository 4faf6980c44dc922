"""Keeps different documents apart that come with one id, as the rows of two tables do that both count from 1."""

import re
from hashlib import blake2b

from msgspec.structs import replace

from starsieve.messages import DocumentId, limits
from starsieve.text.pages import Page

MARK_BYTES = 6
MARK = re.compile(rf"~[0-9a-f]{{{2 * MARK_BYTES}}}")
LONGEST_STEM = limits.ID_CHARACTERS - len("~") - 2 * MARK_BYTES


def same_content(one: Page, other: Page) -> bool:
    return (one.title, one.text, one.url) == (other.title, other.text, other.url)


def set_apart(page: Page) -> Page:
    """Under its id and a mark of its content, so that adding it again finds it."""
    mark = blake2b(f"{page.title}\n{page.text}\n{page.url}".encode(), digest_size=MARK_BYTES).hexdigest()
    return replace(page, id=f"{str(page.id)[:LONGEST_STEM]}~{mark}")


def came_as(page: Page, doc_id: DocumentId) -> bool:
    held, stem = str(page.id), str(doc_id)[:LONGEST_STEM]
    return held == str(doc_id) or (held.startswith(stem) and MARK.fullmatch(held, len(stem)) is not None)
