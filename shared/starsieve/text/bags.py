"""The terms of texts as `filtering.vectors` takes them."""

from typing import NamedTuple

import numpy as np
import Stemmer

from starsieve.kernels.compiled import Ints, Longs, Records, Terms, fetch_rows, lean_kernel
from starsieve.kernels.hashing import HashTable, fingerprints, join, row_of
from starsieve.text import characters
from starsieve.text.stop_words import STOP_WORDS
from starsieve.text.tokens import FRAGMENT, NUMBER, SPELLING, WORD, Tokens
from starsieve.text.word_vectors import word_vectors

# Each leaves the other scripts alone, so no language needs detecting. Latin letters are taken for English.
OTHER_STEMMERS = ("russian", "greek", "arabic", "hindi")
CAPACITY = 2**19
STOP = 0
TERM_MASK = 2**32 - 1
NOT_ZERO = 2**31


def terms_of(stems: list[str]) -> Longs:
    return fingerprints(join(stems)) & TERM_MASK | NOT_ZERO


class Lexicon:
    """Only a cache: what it holds never changes a result."""

    def __init__(self) -> None:
        self._english = Stemmer.Stemmer("english", 0)
        self._others = [Stemmer.Stemmer(language, 0) for language in OTHER_STEMMERS]
        self._known = HashTable()

    def entries(self, tokens: Tokens) -> Longs:
        """For each token its term, and above bit 32 its row among the word vectors. STOP for a stop word."""
        if self._known.size > CAPACITY:
            self._known = HashTable()
        entries, unknown = np.empty(len(tokens.rows), np.int64), np.empty(len(tokens.rows), np.int64)
        unknown = unknown[: _recall(self._known.rows, tokens.rows, entries, unknown)]
        if len(unknown):
            hashes = tokens.rows["hash"][unknown]
            distinct, first = np.unique(hashes, return_index=True)
            self._known.put(distinct, self._learn(_folded(tokens, unknown[first])))
            entries[unknown] = self._known.get(hashes)
        return entries

    def stems(self, words: list[str]) -> list[str]:
        stems: list[str] = self._english.stemWords(words)
        for i, word in enumerate(() if all(map(str.isascii, words)) else words):
            if word[0] >= "\u0370":  # beyond the Latin blocks
                for stemmer in self._others:
                    stems[i] = stemmer.stemWord(stems[i]) or stems[i]
        return stems

    def _learn(self, words: list[str]) -> Longs:
        terms = terms_of(self.stems(words))
        entries = terms | word_vectors().rows_of(terms) << 32
        entries[np.fromiter(map(STOP_WORDS.__contains__, words), np.bool_, len(words))] = STOP
        return entries


def _folded(tokens: Tokens, chosen: Longs) -> list[str]:
    words = tokens.rows[chosen]
    spelled = np.empty(4 * int((words["end"] - words["start"]).sum()) + len(words), np.uint32)
    length = _spell(tokens.joined.points, words, characters.FOLDS, spelled)
    return spelled[: length - 1].tobytes().decode("utf-32-le").split("\n")


@lean_kernel
def _recall(known: Longs, tokens: Records, entries: Longs, unknown: Longs) -> int:
    count = 0
    for i in range(len(tokens)):
        fetch_rows(known, tokens[min(i + 12, len(tokens) - 1)]["hash"] & (len(known) - 1), 1)
        if tokens[i]["kind"] == WORD:
            row = row_of(known, tokens[i]["hash"])
            entries[i], unknown[count] = known[row, 1], i
            count += known[row, 0] == 0
        else:
            entries[i] = tokens[i]["hash"] & TERM_MASK | NOT_ZERO
    return count


@lean_kernel
def _spell(points: Terms, words: Records, folds: Ints, spelled: Terms) -> int:
    length = 0
    for i in range(len(words)):
        for point in points[words[i]["start"] : words[i]["end"]]:
            for folded in folds[point]:
                if folded:
                    spelled[length] = folded
                    length += 1
        spelled[length] = ord("\n")
        length += 1
    return length


# `start` and `end` are those of the first occurrence; `vector` is the term's row among the word vectors.
OCCURRENCE = np.dtype([("term", "u4"), ("count", "i4"), ("vector", "i4"), ("start", "i4"), ("end", "i4")])
NUMERIC = -1  # in place of a word vector: numbers have none, and weigh less


class Bags(NamedTuple):
    """The distinct terms of text i, in order of appearance, are `rows[starts[i] : starts[i + 1]]`."""

    tokens: Tokens
    rows: Records
    starts: Longs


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
