"""A library's documents and their vectors."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, TypeAlias

import numpy as np
from msgspec import Meta, Struct
from scipy.sparse import csr_array, vstack

from starsieve.errors import UnknownDocument
from starsieve.kernels.compiled import Floats, Longs
from starsieve.messages import DocumentId
from starsieve.text.analyser import Analyser
from starsieve.text.pages import Page
from starsieve.text.weighting import idf_of, ltc

Vectors: TypeAlias = "csr_array[Any]"
Weight = Annotated[float, Meta(gt=0, lt=100)]


class Vocabulary(Struct):
    """What the vectors depend on besides the texts, in the order of their columns."""

    terms: list[int]
    words: list[str]
    weights: list[Weight]
    newcomer_weight: Weight | None  # of a term that comes later; None until there have been terms to weigh


def widened(vectors: Vectors, terms: int) -> Vectors:
    """With empty columns for terms that came later."""
    return csr_array((vectors.data, vectors.indices, vectors.indptr), (vectors.shape[0], terms))


class Collection:
    """Rows are never reused. Term weights are those of the first pages, so a vector never changes once made."""

    def __init__(self, pages: Sequence[Page], vocabulary: Vocabulary | None = None) -> None:
        known = vocabulary or Vocabulary([], [], [], None)
        if not len(set(known.terms)) == len(known.terms) == len(known.words) == len(known.weights):
            raise ValueError("its terms do not fit their weights")
        self.pages: dict[int, Page] = {}
        self.words = known.words
        self.vectors: Vectors = csr_array(np.empty((0, len(known.words)), np.float32))
        self._rows: dict[str, int] = {}
        self._columns = {term: column for column, term in enumerate(known.terms)}
        self._idf: Floats = np.array(known.weights, np.float32)
        self._newcomer_weight = known.newcomer_weight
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

    def vocabulary(self) -> Vocabulary:
        columns = list(self._columns.values())
        words = [self.words[column] for column in columns]
        return Vocabulary(list(self._columns), words, self._idf[columns].tolist(), self._newcomer_weight)

    def append(self, pages: Sequence[Page]) -> None:
        """The ids must be new."""
        if not pages:
            return
        counts = self._count(pages)
        if self._newcomer_weight is None:
            self._idf = idf_of(counts)
            self._newcomer_weight = float(self._idf.max(initial=0)) or None
        else:
            self._idf = np.pad(self._idf, (0, len(self.words) - len(self._idf)), constant_values=self._newcomer_weight)
        first = self.vectors.shape[0]
        self.vectors = vstack([widened(self.vectors, len(self.words)), ltc(counts, self._idf)], format="csr")
        for row, page in enumerate(pages, first):
            self.pages[row] = page
            self._rows[str(page.id)] = row

    def remove(self, rows: Iterable[int]) -> None:
        """The words that no other document has are forgotten too."""
        for row in rows:
            del self._rows[str(self.pages.pop(row).id)]
        used = np.bincount(self.vectors[self.rows()].indices, minlength=len(self.words)).tolist()
        self._columns = {term: column for term, column in self._columns.items() if used[column]}

    def _count(self, pages: Sequence[Page]) -> Vectors:
        counts = Analyser().count([f"{page.title}\n{page.text}" for page in pages])
        columns = np.empty(len(counts.terms), np.int32)
        for column, term in enumerate(counts.terms.tolist()):
            if term not in self._columns:
                self._columns[term] = len(self.words)
                self.words.append(counts.spelling(column))
            columns[column] = self._columns[term]
        found = counts.matrix
        matrix: Vectors = csr_array((found.data, columns[found.indices], found.indptr), (len(pages), len(self.words)))
        matrix.sort_indices()  # so that sums round alike, whichever pages were counted together
        return matrix
