"""The feature types of a set of pages. A page that lacks a view has an empty row in it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from starsieve.errors import InvalidInput
from starsieve.kernels.compiled import Floats, Longs
from starsieve.mfrc.links import anchor_texts, site_of, url_words
from starsieve.mfrc.names import BUILT_IN_VIEWS
from starsieve.text.analyser import Analyser, TermCounts
from starsieve.text.pages import Page

Matrix: TypeAlias = "csr_array[np.float32]"

MOST_USER_VIEWS = 16
ONE_LANGUAGE = 0.85  # of the pages
ONE_VOCABULARY = 0.3  # a cosine between the frequencies of terms
NUMBER = re.compile(r"\d{1,5}")


@dataclass(frozen=True)
class View:
    name: str
    counts: Matrix  # pages by terms
    embeddings: Floats | None = None  # if it has them, they are its features, and the counts are the content's
    sites: Longs | None = None  # each page's site, where terms can be peculiar to a site

    @cached_property
    def shared(self) -> Matrix:
        """The counts of the terms that two pages or more have."""
        return self.counts[:, np.bincount(self.counts.indices, minlength=self.counts.shape[1]) > 1]

    def of_pages(self, rows: Longs) -> "View":
        embeddings = None if self.embeddings is None else self.embeddings[rows]
        return View(self.name, self.counts[rows], embeddings, None if self.sites is None else self.sites[rows])


def sample(views: Sequence[View], size: int, rng: np.random.Generator) -> Sequence[View]:
    """The views of at most `size` random pages."""
    pages = views[0].counts.shape[0]
    if pages <= size:
        return views
    rows = np.sort(rng.choice(pages, size, replace=False))
    return [view.of_pages(rows) for view in views]


def count_content(pages: Sequence[Page]) -> TermCounts:
    return Analyser().count([f"{page.title}\n{page.title}\n{page.text}" for page in pages])


def default_views(pages: Sequence[Page], content: TermCounts) -> list[str]:
    """Among several languages, the views that are made of words would make each language a cluster."""
    return [*(["embedding"] if _is_multilingual(content) else BUILT_IN_VIEWS), *user_views(pages)]


def _is_multilingual(content: TermCounts) -> bool:
    """Short texts are often taken for another language, so the vocabularies must differ too."""
    languages, sizes = np.unique(content.languages[content.embeddings.any(axis=1)], return_counts=True)
    if sizes.max(initial=0) >= ONE_LANGUAGE * sizes.sum():
        return False
    in_main = content.languages == languages[sizes.argmax()]
    main, rest = np.array([in_main, ~in_main]) @ content.matrix.sign()
    return bool(main @ rest < ONE_VOCABULARY * np.linalg.norm(main) * np.linalg.norm(rest))


def read_views(pages: Sequence[Page], content: TermCounts, names: Sequence[str]) -> list[View]:
    """The named views, less those that no page has. Raises InvalidInput for a name that means nothing."""
    supplied = _supplied(pages)
    if unknown := [name for name in names if name not in BUILT_IN_VIEWS and name not in supplied]:
        known = ", ".join([*BUILT_IN_VIEWS, *list(supplied)[:MOST_USER_VIEWS]])
        raise InvalidInput(f"no page has a view called {unknown[0]!r}; the views are {known}")
    views = [_read(name, pages, content) for name in dict.fromkeys(names)]
    return [view for view in views if (view.counts.nnz if view.embeddings is None else view.embeddings.any())]


def user_views(pages: Sequence[Page]) -> list[str]:
    """The names of the views that the most pages supply."""
    return list(_supplied(pages))[:MOST_USER_VIEWS]


def _supplied(pages: Sequence[Page]) -> dict[str, int]:
    names = Counter(name for page in pages for name in page.views or ())
    return {f"views.{name}" if name in BUILT_IN_VIEWS else name: count for name, count in names.most_common()}


def _read(name: str, pages: Sequence[Page], content: TermCounts) -> View:
    if name == "content":
        return View(name, content.matrix)
    if name == "embedding":
        return View(name, content.matrix, content.embeddings.astype(np.float32))
    if name == "url":
        sites = np.unique(np.array([site_of(page.url) for page in pages], object), return_inverse=True)[1]
        return View(name, _count_tokens(url_words(page.url) if page.url else () for page in pages), sites=sites)
    if name == "anchors":
        return View(name, _count_labels(["\n".join(texts) for texts in anchor_texts(pages)]))
    if name == "title":  # a title without a text is the content already
        return View(name, _count_labels([page.title if page.text else "" for page in pages]))
    key = name.removeprefix("views.") if name.removeprefix("views.") in BUILT_IN_VIEWS else name
    return View(name, _count_tokens(map(str, (page.views or {}).get(key, ())) for page in pages))


def _count_labels(texts: Sequence[str]) -> Matrix:
    """In a label, as in a URL, a number's length says what kind of page it is: each length becomes a word."""
    if not any(texts):
        return csr_array(np.zeros((len(texts), 0), np.float32))
    return Analyser().count([NUMBER.sub(lambda digits: f" q{'x' * len(digits[0])} ", text) for text in texts]).matrix


def _count_tokens(pages: Iterable[Iterable[str]]) -> Matrix:
    columns: dict[str, int] = {}
    indices: list[int] = []
    pointers = [0]
    for tokens in pages:
        indices += [columns.setdefault(token, len(columns)) for token in tokens]
        pointers.append(len(indices))
    parts = np.ones(len(indices), np.float32), np.array(indices, np.int32), np.array(pointers, np.int32)
    counts: Matrix = csr_array(parts, (len(pointers) - 1, len(columns)))
    counts.sum_duplicates()
    return counts
