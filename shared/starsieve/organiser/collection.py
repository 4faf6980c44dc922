"""A library's documents and their vectors."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array, vstack

from starsieve.errors import UnknownDocument
from starsieve.kernels.compiled import Floats, Longs
from starsieve.messages import DocumentId
from starsieve.text.analyser import Analyser
from starsieve.text.pages import Page
from starsieve.text.weighting import idf_of, ltc

Vectors: TypeAlias = "csr_array[Any]"


def widened(vectors: Vectors, terms: int) -> Vectors:
    """With empty columns for terms that came later."""
    return csr_array((vectors.data, vectors.indices, vectors.indptr), (vectors.shape[0], terms))


class Collection:
    """Rows are never reused. Term weights are those of the first pages, so a vector never changes once made."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages: dict[int, Page] = {}
        self.words: list[str] = []
        self.vectors: Vectors = csr_array(np.empty((0, 0), np.float32))
        self._rows: dict[str, int] = {}
        self._columns: dict[int, int] = {}
        self._idf: Floats = np.empty(0, np.float32)
        self.append(pages)

    def __len__(self) -> int:
        return len(self.pages)

    def __contains__(self, doc_id: DocumentId) -> bool:
        return str(doc_id) in self._rows

    def rows(self) -> Longs:
        return np.fromiter(self.pages, np.int64, len(self.pages))

    def row(self, doc_id: DocumentId) -> int:
        if doc_id not in self:
            raise UnknownDocument(f"the library holds no document {doc_id!r}")
        return self._rows[str(doc_id)]

    def append(self, pages: Sequence[Page]) -> None:
        """The ids must be new."""
        if not pages:
            return
        counts = self._count(pages)
        if len(self._idf):
            unseen = np.full(len(self.words) - len(self._idf), self._idf.max())
            self._idf = np.concatenate([self._idf, unseen])
        else:
            self._idf = idf_of(counts)
        first = self.vectors.shape[0]
        self.vectors = vstack([widened(self.vectors, len(self.words)), ltc(counts, self._idf)], format="csr")
        for row, page in enumerate(pages, first):
            self.pages[row] = page
            self._rows[str(page.id)] = row

    def remove(self, row: int) -> None:
        del self._rows[str(self.pages.pop(row).id)]

    def _count(self, pages: Sequence[Page]) -> Vectors:
        counts = Analyser().count([f"{page.title}\n{page.text}" for page in pages])
        columns = np.empty(len(counts.terms), np.int32)
        for column, term in enumerate(counts.terms.tolist()):
            if term not in self._columns:
                self._columns[term] = len(self.words)
                self.words.append(counts.spelling(column))
            columns[column] = self._columns[term]
        found = counts.matrix
        return csr_array((found.data, columns[found.indices], found.indptr), shape=(len(pages), len(self.words)))
