"""From words to terms: stems, remembered by the word's hash so that each word is stemmed once."""

import numpy as np
import Stemmer

from starsieve.kernels.compiled import Ints, Longs, Records, Terms, fetch_rows, lean_kernel
from starsieve.kernels.hashing import HashTable, fingerprints, join, row_of
from starsieve.text import characters
from starsieve.text.stop_words import STOP_WORDS
from starsieve.text.tokens import WORD, Tokens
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
