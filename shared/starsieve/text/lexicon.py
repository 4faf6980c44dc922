"""All that is known of a word in a language. It is worked out once, and remembered by the word's hash."""

from threading import Lock
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Bytes, Floats, Ints, Longs, Record, Records, Terms, fetch_rows, lean_kernel, step
from starsieve.kernels.hashing import HashTable, row_of
from starsieve.text.characters import DIGIT, KINDS, fold, lower
from starsieve.text.compounds import parts_of
from starsieve.text.embedding import UNKNOWN_FREQUENCY, embed_words
from starsieve.text.embedding_table import DIMENSIONS, SignedBytes
from starsieve.text.language_data import word_list
from starsieve.text.languages import LANGUAGES
from starsieve.text.records import PART, RARITY_PER_BIT
from starsieve.text.records import WORD as WORD_TERM
from starsieve.text.stemming import has_own_stem, marked, own_stem, plain_stems, terms_of, without_clitics
from starsieve.text.stop_words import STOP_WORDS
from starsieve.text.tokens import SPELLING, WORD, Tokens, spellings

ENTRY = np.dtype(
    [
        ("term", "u4"),  # the plain one
        ("row", "i4"),
        ("weight", "f4"),  # of its vector
        ("others", "i4"),  # the first of its other terms: its own stem, then its parts
        ("other_count", "u1"),
        ("rarity", "u1"),
        ("english_stop", "?"),
        ("own_stop", "?"),
        ("in_table", "?"),
    ],
    align=True,
)
OTHER = np.dtype([("term", "u4"), ("row", "i4"), ("kind", "u1"), ("rarity", "u1")], align=True)
NO_WORD = 0  # the entry of every token that is no word
CAPACITY = 2**18
WORDS_IN_A_DOCUMENT = 150


class Words(NamedTuple):
    """Token i is the word `entries[of_token[i]]`."""

    of_token: Ints
    entries: Records
    others: Records
    vectors: SignedBytes


def rarities(frequencies: Floats) -> Bytes:
    """From shares of running text."""
    shares = -np.expm1(-WORDS_IN_A_DOCUMENT * np.maximum(frequencies, UNKNOWN_FREQUENCY))
    found: Bytes = (-RARITY_PER_BIT * np.log2(shares)).astype(np.uint8)
    return found


class Lexicon:
    """Only a cache: what it holds never changes a result. Its arrays only grow, so readers need no lock."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._forget()

    def words(self, tokens: Tokens, languages: Longs) -> Words:
        """`languages` has for each text a place in LANGUAGES."""
        of_token, unknown = np.empty(len(tokens.rows), np.int32), np.empty((len(tokens.rows), 3), np.int64)
        with self._lock:
            if self._used > CAPACITY:
                self._forget()
            batch = (tokens.joined.points, KINDS, tokens.rows, tokens.starts, languages)
            unknown = unknown[: _recall(self._known.rows, *batch, of_token, unknown)]
            if len(unknown):
                rows, keys, theirs = unknown.T
                distinct, first, which = np.unique(keys, return_index=True, return_inverse=True)
                places = self._learn(tokens, rows[first], theirs[first])
                self._known.put(distinct, places)
                of_token[rows] = places[which]
            return Words(of_token, self._entries, self._others, self._vectors)

    def _forget(self) -> None:
        self._known, self._used, self._others_used = HashTable(), 1, 0
        self._entries, self._others = np.zeros(CAPACITY, ENTRY), np.zeros(CAPACITY, OTHER)
        self._vectors: SignedBytes = np.zeros((CAPACITY, DIMENSIONS), np.int8)  # takes memory only as it is filled

    def _learn(self, tokens: Tokens, rows: Longs, languages: Longs) -> Longs:
        folded = spellings(tokens, rows)
        written, chosen = folded.copy(), tokens.rows[rows]
        for i in np.flatnonzero((chosen["accents"] != 0) & (chosen["kind"] == WORD)).tolist():
            written[i] = lower(tokens.joined.text[chosen[i]["start"] : chosen[i]["end"]])
        entries, embedded = np.zeros(len(rows), ENTRY), embed_words(written)
        entries["term"], entries["row"], entries["weight"] = (
            terms_of(plain_stems(folded)),
            embedded.rows,
            embedded.weights,
        )
        entries["rarity"], entries["in_table"] = (
            rarities(embedded.frequencies),
            embedded.frequencies > UNKNOWN_FREQUENCY,
        )
        entries["english_stop"] = np.fromiter(map(STOP_WORDS.__contains__, folded), np.bool_, len(rows))
        if len(foreign := np.flatnonzero(languages)):
            codes = [LANGUAGES[language] for language in languages[foreign].tolist()]
            entries[foreign] = self._learn_foreign(entries[foreign], [written[i] for i in foreign.tolist()], codes)
        self._entries = _placed(self._entries, self._used, entries)
        self._vectors = _placed(self._vectors, self._used, embedded.vectors)
        self._used += len(rows)
        return np.arange(self._used - len(rows), self._used)

    def _learn_foreign(self, entries: Records, words: list[str], codes: list[str]) -> Records:
        forms = [_forms(word, code) for word, code in zip(words, codes, strict=True)]
        counts = np.array(list(map(len, forms)))
        entries["own_stop"] = [word in word_list("stop", code) for word, code in zip(words, codes, strict=True)]
        entries["other_count"], entries["others"] = counts, self._others_used + counts.cumsum() - counts
        others, embedded = np.empty(counts.sum(), OTHER), embed_words([form for own in forms for form in own])
        stems = [marked(own_stem(form, code), code) for own, code in zip(forms, codes, strict=True) for form in own]
        others["term"], others["row"], others["rarity"] = terms_of(stems), embedded.rows, rarities(embedded.frequencies)
        others["kind"] = [PART if place else WORD_TERM for own in forms for place in range(len(own))]
        self._others = _placed(self._others, self._others_used, others)
        self._others_used += len(others)
        return entries


LEXICON = Lexicon()


@step
def is_stop_word(entry: Record, foreign: bool) -> bool:
    """`foreign` says that the text is surely not in English. The French "or" is gold."""
    return (foreign & entry["own_stop"]) | (entry["english_stop"] & ~(foreign & (entry["other_count"] > 0)))  # type: ignore[no-any-return]


def _forms(word: str, language: str) -> list[str]:
    """The word and its parts, if its language can stem them."""
    if not has_own_stem(word, language):
        return []
    return [word, *parts_of(word, language), *without_clitics(fold(word), language)]


def _placed(array: Records, at: int, rows: Records) -> Records:
    if at + len(rows) > len(array):
        array = np.concatenate([array[:at], np.empty((at // 4 + len(rows), *array.shape[1:]), array.dtype)])
    array[at : at + len(rows)] = rows
    return array


@lean_kernel
def _recall(
    known: Longs,
    points: Terms,
    kinds: Bytes,
    tokens: Records,
    starts: Longs,
    languages: Longs,
    of_token: Ints,
    unknown: Longs,
) -> int:
    """Each row of `unknown` is a token, its key and its language."""
    count = 0
    for text in range(len(languages)):
        salt = languages[text] * 0x9E3779B97F4A7
        for i in range(starts[text], starts[text + 1]):
            token, ahead = tokens[i], tokens[min(i + 12, len(tokens) - 1)]
            fetch_rows(known, (ahead["hash"] ^ ahead["accents"] ^ salt) & (len(known) - 1), 1)
            is_word = token["kind"] == WORD
            if token["kind"] == SPELLING:
                is_word = True
                for point in points[token["start"] : token["end"]]:
                    is_word &= kinds[point] != DIGIT
            of_token[i] = NO_WORD
            if is_word:
                key = token["hash"] ^ token["accents"] ^ salt
                row = row_of(known, key)
                of_token[i] = known[row, 1]
                if known[row, 0] == 0:
                    unknown[count, 0], unknown[count, 1], unknown[count, 2] = i, key, languages[text]
                    count += 1
    return count
