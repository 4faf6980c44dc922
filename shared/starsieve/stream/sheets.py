"""A batch of pages as one text, and the hashes that name a page. Stored ids depend on these hashes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import orjson

from starsieve.kernels.compiled import Longs
from starsieve.kernels.hashing import Joined, fingerprints, join
from starsieve.messages import DocumentId
from starsieve.text.characters import composed
from starsieve.text.pages import Page


class Sheet(NamedTuple):
    """The title and the text of each page in a row. The spans of terms and matches count from a page's start."""

    pages: Sequence[Page]
    joined: Joined
    title_ends: Longs

    def contents(self) -> Longs:
        return fingerprints(self.joined)


def lay_out(pages: Sequence[Page]) -> Sheet:
    parts = [part for page in pages for part in (page.title, page.text)]
    if not all(map(str.isascii, parts)):
        parts = [composed(part) for part in parts]
    text, points, starts = join(parts)
    return Sheet(pages, Joined(text, points, starts[::2].copy()), starts[1::2] - 1)


def keys_of(ids: Sequence[DocumentId]) -> Longs:
    return fingerprints(join(list(map(str, ids))))


def key_of(doc_id: DocumentId) -> int:
    return int(keys_of([doc_id])[0])


def fields_of(pages: Sequence[Page]) -> Longs:
    """A hash of what conditions read beside the text."""
    metas = [orjson.dumps(page.meta, option=orjson.OPT_SORT_KEYS).decode() if page.meta else "" for page in pages]
    described = [f"{page.url or ''} {page.language or ''} {meta}" for page, meta in zip(pages, metas, strict=True)]
    return np.asarray(fingerprints(join(described)))
