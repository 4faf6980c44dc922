"""Count the terms of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from starsieve.kernels.compiled import Floats, Ints, Longs, Records, Terms, lean_kernel
from starsieve.kernels.hashing import MISSING, HashTable
from starsieve.text.lexicon import STOP, TERM_MASK, Lexicon
from starsieve.text.tokens import FRAGMENT, NUMBER, SPELLING, Tokens, tokenise

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# `start` and `end` are those of the first occurrence; `vector` is the term's row among the word vectors.
OCCURRENCE = np.dtype([("term", "u4"), ("count", "i4"), ("vector", "i4"), ("start", "i4"), ("end", "i4")])
NUMERIC = -1  # in place of a word vector: numbers have none, and weigh less
TEXTS_AT_ONCE = 1000  # bounds the memory that tokens take


class Bags(NamedTuple):
    """The distinct terms of text i, in order of appearance, are `rows[starts[i] : starts[i + 1]]`."""

    tokens: Tokens
    rows: Records
    starts: Longs


@dataclass(frozen=True)
class TermCounts:
    """A matrix of texts by the terms that occur in them. `terms` has each column's stable hash."""

    matrix: "csr_array[np.float32]"
    terms: Terms
    vector_rows: Ints
    spellings: list[str]

    def spelling(self, column: int) -> str:
        """As most of the texts spell it that were read with its first occurrence."""
        return self.spellings[column].lower()


class Analyser:
    """Folds case and accents, drops stop words, stems, and cuts unspaced scripts into n-grams. Not thread-safe."""

    def __init__(self) -> None:
        self._lexicon = Lexicon()

    def bags(self, tokens: Tokens) -> Bags:
        rows, starts = np.empty(len(tokens.rows), OCCURRENCE), np.zeros_like(tokens.starts)
        longest = int(np.diff(tokens.starts).max(initial=0))
        places = np.empty(_table_size(longest), np.int32)
        _gather(tokens.rows, tokens.starts, self._lexicon.entries(tokens), places, rows, starts)
        return Bags(tokens, rows[: starts[-1]], starts)

    def count(self, texts: Sequence[str]) -> TermCounts:
        """Numbers are left out: they tell stories apart, but not topics.

        >>> counts = Analyser().count(["Harvests of wheat", "The harvest, the harvest"])
        >>> [counts.spelling(column) for column in range(2)], counts.matrix.toarray().tolist()
        (['harvest', 'wheat'], [[1.0, 1.0], [2.0, 0.0]])
        """
        from scipy.sparse import csr_array  # slow to import, and the filter does without it

        columns = HashTable()
        spellings: list[str] = []
        firsts, indices, counts = [np.empty(0, OCCURRENCE)], [np.empty(0, np.int32)], [np.empty(0, np.float32)]
        lengths = [np.zeros(1, np.int64)]
        for offset in range(0, len(texts), TEXTS_AT_ONCE):
            bags = self.bags(tokenise(texts[offset : offset + TEXTS_AT_ONCE]))
            kept = bags.rows["vector"] != NUMERIC
            rows = bags.rows[kept]
            terms = rows["term"].astype(np.int64)
            unseen = np.flatnonzero(columns.get(terms) == MISSING)
            new = rows[unseen[_commonest_forms(rows[unseen])]]
            columns.put(new["term"].astype(np.int64), np.arange(len(spellings), len(spellings) + len(new)))
            spellings += [bags.tokens.joined.text[start:end] for start, end in new[["start", "end"]].tolist()]
            firsts.append(new)
            indices.append(columns.get(terms).astype(np.int32))
            counts.append(rows["count"].astype(np.float32))
            lengths.append(np.diff(np.append(0, kept.cumsum())[bags.starts]))
        pointers = np.concatenate(lengths).cumsum().astype(np.int32)
        values: Floats = np.concatenate(counts)
        matrix: csr_array[np.float32] = csr_array(
            (values, np.concatenate(indices), pointers), (len(texts), len(spellings))
        )
        matrix.sort_indices()
        first = np.concatenate(firsts)
        return TermCounts(matrix, first["term"].copy(), first["vector"].copy(), spellings)


def _commonest_forms(rows: Records) -> Longs:
    """One row for each term, in the order of first occurrence. The forms of one stem nearly all differ in length."""
    forms = rows["term"].astype(np.int64) << 8 | np.minimum(rows["end"] - rows["start"], 255)
    forms, first, counts = np.unique(forms, return_index=True, return_counts=True)
    by_count = np.lexsort((-counts, forms >> 8))
    starts = np.flatnonzero(np.diff(forms >> 8, prepend=-1))
    return first[by_count[starts]][np.argsort(np.minimum.reduceat(first, starts))] if len(rows) else first


@lean_kernel
def _table_size(keys: int) -> int:
    size = 16
    while size < 2 * keys:
        size *= 2
    return size


@lean_kernel
def _gather(tokens: Records, texts: Longs, entries: Longs, places: Ints, rows: Records, starts: Longs) -> None:
    count = 0
    for text in range(len(texts) - 1):
        mask = _table_size(texts[text + 1] - texts[text]) - 1
        places[: mask + 1] = -1
        for i in range(texts[text], texts[text + 1]):
            token, term = tokens[i], entries[i] & TERM_MASK
            if term == STOP or token["kind"] in (FRAGMENT, SPELLING):
                continue
            at = term & mask
            while places[at] >= 0 and rows[places[at]]["term"] != term:
                at = (at + 1) & mask
            if places[at] >= 0:
                rows[places[at]]["count"] += 1
                continue
            places[at], row = count, rows[count]
            row["term"], row["count"], row["start"], row["end"] = term, 1, token["start"], token["end"]
            row["vector"] = NUMERIC if token["kind"] == NUMBER else entries[i] >> 32
            count += 1
        starts[text + 1] = count
