"""Count the terms of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from starsieve.kernels.compiled import Flags, Floats, Longs, Records, Terms
from starsieve.kernels.hashing import MISSING, HashTable
from starsieve.text.embedding_table import SignedBytes
from starsieve.text.pages import Page
from starsieve.text.pooling import describe
from starsieve.text.reading import Reading, read, slices
from starsieve.text.records import DOCUMENT, FAMILY, INCIDENTAL, NUMBER
from starsieve.text.terms import gather

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class TermCounts:
    """A matrix of texts by the terms that occur in them. `terms` has each column's stable hash."""

    matrix: "csr_array[np.float32]"
    terms: Terms
    spellings: list[str]
    embeddings: SignedBytes  # of each text
    languages: Records  # of each text, as bytes

    def spelling(self, column: int) -> str:
        """As most of the texts spell it that were read with its first occurrence."""
        return self.spellings[column].lower()


class Analyser:
    """Gives texts the terms that their analyses would have."""

    def count(self, texts: Sequence[str]) -> TermCounts:
        """Numbers are left out: they tell stories apart, but not topics.

        >>> counts = Analyser().count(["Harvests of wheat", "The harvest, the harvest"])
        >>> [counts.spelling(column) for column in range(2)], counts.matrix.toarray().tolist()
        (['harvest', 'wheat'], [[1.0, 1.0], [2.0, 0.0]])
        """
        from scipy.sparse import csr_array  # slow to import, and the filter does without it

        columns = HashTable()
        spellings: list[str] = []
        hashes, indices, counts = [np.empty(0, np.uint32)], [np.empty(0, np.int32)], [np.empty(0, np.float32)]
        lengths, documents, done = [np.zeros(1, np.int64)], np.zeros(len(texts), DOCUMENT), 0
        for pages in slices([Page("", title=text) for text in texts]):
            reading = read(pages)
            describe(reading, documents[done : done + len(pages)])
            done += len(pages)
            found, starts = gather(reading, plain=~_has_own_stop_word(reading))
            found["start"] += np.repeat(reading.edges[:-1:3], np.diff(starts)).astype(np.int32)
            kept = ~np.isin(found["kind"], (NUMBER, FAMILY, INCIDENTAL))
            rows = found[kept]
            terms = rows["term"].astype(np.int64)
            unseen = np.flatnonzero(columns.get(terms) == MISSING)
            new = rows[unseen[_commonest_forms(rows[unseen])]]
            columns.put(new["term"].astype(np.int64), np.arange(len(spellings), len(spellings) + len(new)))
            text = reading.tokens.joined.text
            spellings += [text[start : start + length] for start, length in new[["start", "length"]].tolist()]
            hashes.append(new["term"])
            indices.append(columns.get(terms).astype(np.int32))
            counts.append(rows["count"].astype(np.float32))
            lengths.append(np.diff(np.append(0, kept.cumsum())[starts]))
        pointers = np.concatenate(lengths).cumsum().astype(np.int32)
        values: Floats = np.concatenate(counts)
        matrix: csr_array[np.float32] = csr_array(
            (values, np.concatenate(indices), pointers), (len(texts), len(spellings))
        )
        matrix.sort_indices()
        return TermCounts(matrix, np.concatenate(hashes), spellings, documents["embedding"], documents["language"])


def _has_own_stop_word(reading: Reading) -> Flags:
    """This bears out a text's language. Texts in an unknown one would fall into groups by what each is taken for."""
    seen = np.append(0, reading.words.entries["own_stop"][reading.words.of_token].cumsum())
    return np.diff(seen[reading.tokens.starts]) > 0


def _commonest_forms(rows: Records) -> Longs:
    """One row for each term, in the order of first occurrence. The forms of one stem nearly all differ in length."""
    forms = rows["term"].astype(np.int64) << 8 | rows["length"]
    forms, first, counts = np.unique(forms, return_index=True, return_counts=True)
    by_count = np.lexsort((-counts, forms >> 8))
    starts = np.flatnonzero(np.diff(forms >> 8, prepend=-1))
    return first[by_count[starts]][np.argsort(np.minimum.reduceat(first, starts))] if len(rows) else first
