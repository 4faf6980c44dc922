"""All that is known of a word in a language. It is worked out once, and remembered by the word's hash."""

from threading import Lock
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Bytes, Floats, Ints, Longs, Record, Records, Terms, fetch_rows, kernel, step
from starsieve.kernels.hashing import HashTable, row_of
from starsieve.text.characters import DIGIT, KINDS, lower
from starsieve.text.compounds import parts_of
from starsieve.text.embedding import UNKNOWN_FREQUENCY, embed_words
from starsieve.text.embedding_table import DIMENSIONS, SignedBytes
from starsieve.text.language_data import word_list
from starsieve.text.languages import LANGUAGES
from starsieve.text.records import PART, RARITY_PER_BIT
from starsieve.text.records import WORD as WORD_TERM
from starsieve.text.stemming import has_own_stem, marked, own_stems, plain_stems, terms_of, without_clitics
from starsieve.text.stop_words import CONJUNCTIONS, STOP_WORDS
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
        ("conjunction", "?"),
    ],
    align=True,
)
OTHER = np.dtype([("term", "u4"), ("row", "i4"), ("kind", "u1"), ("rarity", "u1")], align=True)
NO_WORD = 0  # the entry of every token that is no word
CAPACITY = 2**18
LONGEST_LOOKED_UP = 8
WORDS_IN_A_DOCUMENT = 150


class Words(NamedTuple):
    """Token i is the word `entries[of_token[i]]`."""

    of_token: Ints
    entries: Records
    others: Records
    vectors: SignedBytes
    most_others: int  # of any word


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
                rows, keys, theirs = unknown.T.copy()
                seen, numbers = HashTable(), np.arange(len(keys))
                seen.put(keys, numbers)
                last = np.flatnonzero(seen.get(keys) == numbers)  # of each word's occurrences
                places = self._learn(tokens, rows[last], theirs[last])
                self._known.put(keys[last], places)
                of_token[rows] = self._known.get(keys)
            return Words(of_token, self._entries, self._others, self._vectors, self._most_others)

    def _forget(self) -> None:
        self._known, self._used, self._others_used, self._most_others = HashTable(), 1, 0, 0
        self._entries, self._others = np.zeros(CAPACITY, ENTRY), np.zeros(CAPACITY, OTHER)
        self._vectors: SignedBytes = np.zeros((CAPACITY, DIMENSIONS), np.int8)  # takes memory only as it is filled

    def _learn(self, tokens: Tokens, rows: Longs, languages: Longs) -> Longs:
        folded = spellings(tokens, rows)
        written, text = folded.copy(), tokens.joined.text
        chosen = tokens.rows.take(rows)
        accented = np.flatnonzero((chosen["accents"] != 0) & (chosen["kind"] == WORD))
        for i, (start, end) in zip(accented.tolist(), chosen[["start", "end"]][accented].tolist(), strict=True):
            written[i] = lower(text[start:end])
        # A spelling adds nothing to an embedding, and a long one is seldom in the table but slow to cut into pieces.
        looked_up = written.copy()
        for i in np.flatnonzero(chosen["kind"] == SPELLING).tolist():
            looked_up[i] = "" if len(written[i]) > LONGEST_LOOKED_UP else written[i]
        entries, embedded = np.zeros(len(rows), ENTRY), embed_words(looked_up)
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
        entries["conjunction"] = np.fromiter(map(CONJUNCTIONS.__contains__, folded), np.bool_, len(rows))
        for language in np.unique(languages[languages > 0]).tolist():
            own = np.flatnonzero(languages == language)
            entries[own] = self._learn_in(LANGUAGES[language], entries[own], [written[i] for i in own.tolist()])
        self._entries = _placed(self._entries, self._used, entries)
        self._vectors = _placed(self._vectors, self._used, embedded.vectors)
        self._used += len(rows)
        return np.arange(self._used - len(rows), self._used)

    def _learn_in(self, language: str, entries: Records, words: list[str]) -> Records:
        entries["own_stop"] = list(map(word_list("stop", language).__contains__, words))
        forms = [_forms(word, language) for word in words]
        counts, stemmed = np.array(list(map(len, forms))), [form for own in forms for form in own]
        entries["other_count"], entries["others"] = counts, self._others_used + counts.cumsum() - counts
        others, owners = np.empty(len(stemmed), OTHER), entries.repeat(counts)
        others["term"] = terms_of([marked(stem, language) for stem in own_stems(stemmed, language)])
        others["row"], others["rarity"], others["kind"] = owners["row"], owners["rarity"], WORD_TERM
        parts = np.flatnonzero(owners["others"] != self._others_used + np.arange(len(others)))
        embedded = embed_words([stemmed[i] for i in parts.tolist()])
        others["row"][parts], others["rarity"][parts] = embedded.rows, rarities(embedded.frequencies)
        others["kind"][parts] = PART
        self._others = _placed(self._others, self._others_used, others)
        self._others_used += len(others)
        self._most_others = max(self._most_others, int(counts.max()))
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
    return [word, *parts_of(word, language), *without_clitics(word, language)]


def _placed(array: Records, at: int, rows: Records) -> Records:
    if at + len(rows) > len(array):
        array = np.concatenate([array[:at], np.empty((at // 4 + len(rows), *array.shape[1:]), array.dtype)])
    array[at : at + len(rows)].view(np.uint8)[:] = rows.view(np.uint8)  # NumPy would copy field by field
    return array


@kernel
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
                key = token["hash"] ^ token["accents"] ^ salt ^ token["kind"]
                row = row_of(known, key)
                of_token[i] = known[row, 1]
                if known[row, 0] == 0:
                    unknown[count, 0], unknown[count, 1], unknown[count, 2] = i, key, languages[text]
                    count += 1
    return count
