"""Which language a text is in: the script that most of it is written in, then a model of that script's letters.

For each language the model has the cost (minus the log probability) of a letter after up to four others.
"""

from functools import cache
from threading import local
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Bytes, Floats, Ints, Longs, Record, Records, Terms, fetch_rows, kernel, step
from starsieve.kernels.hashing import MISSING, HashTable, look_up, mix
from starsieve.text import characters, language_data
from starsieve.text.languages import LANGUAGES, SCRIPTS
from starsieve.text.tokens import CHARACTER, GRAM, WORD, Tokens

LONGEST, LETTER_BITS, LETTER_MASK = 5, 12, 2**12 - 1  # an n-gram is packed into one number
WIDTH = 64  # room for the languages of one script
COSTS_PER_NAT = 2
WORD_CAP = 20  # of the cost of one word: any text may quote a foreign one
SMALL_WEIGHT, CAPITAL_WEIGHT = 0.75, 0.5  # words are not independent, and names say least
LONGEST_WORD = 24
SAMPLE, MOST_PASSES = 8, 8  # words are read in passes, each spread over the whole text
PLAIN_MARGIN = 11.0  # in nats; no further pass is needed
LEAST_CHANCE = 0.4  # below this the language is unknown

NO_LANGUAGE = len(LANGUAGES)
CODES = np.array([*LANGUAGES, ""], "S4")
LATIN, HAN, KANA = (1 + [names[0] for names in SCRIPTS].index(name) for name in ("LATIN", "CJK", "HIRAGANA"))
FIRST_LANGUAGE = np.array([NO_LANGUAGE, *(LANGUAGES.index(languages[0]) for languages in SCRIPTS.values())])
VOWELS = sum(1 << (ord(vowel) & 31) for vowel in "aeiouy")
EDGE, FULL_STOP, SLASH, COLON, AT_SIGN = map(ord, " ./:@")


def _prior_costs() -> Floats:
    """Zipf's law over each script's languages, and a lead for the first, as most streams are in English."""
    costs = np.full((len(SCRIPTS) + 1, WIDTH), 1e4, np.float32)
    costs[0, 0] = 0
    for script, languages in enumerate(SCRIPTS.values(), 1):
        costs[script, : len(languages)] = np.log(np.arange(1, len(languages) + 1)) * 1.5
    costs[LATIN, 0] -= 1.25
    return costs


PRIOR_COSTS = _prior_costs()


class _Recent(local):
    """The costs of the last word at each hash, so that a thread works out a common word only once."""

    def __init__(self) -> None:
        self.words = np.zeros(2**15, [("key", "i8"), ("costs", "u1", WIDTH)])


_RECENT = _Recent()


class Guesses(NamedTuple):
    """Text i is in `LANGUAGES[first[i] + k]` with the probability `chances[i, k]`."""

    first: Longs
    chances: Floats

    def languages(self) -> Longs:
        """Places in CODES."""
        return np.where(self.chances.max(axis=1) < LEAST_CHANCE, NO_LANGUAGE, self.first + self.chances.argmax(axis=1))

    def english(self) -> Floats:
        """The probability of English."""
        return np.where(self.first == FIRST_LANGUAGE[LATIN], self.chances[:, 0], np.float32(0))


def identify(tokens: Tokens, ends: Longs | None = None) -> Guesses:
    """`ends` are the positions at which to stop reading each text."""
    count = len(tokens.starts) - 1
    scripts, chances = np.empty(count, np.int64), np.empty((count, WIDTH), np.float32)
    texts = (tokens.joined.points, tokens.rows, tokens.starts, tokens.joined.starts[1:] if ends is None else ends)
    rows, costs = _model()
    results = (scripts, chances, np.empty(WIDTH, np.int32))
    _identify(*texts, characters.LETTERS, rows, costs, _RECENT.words, PRIOR_COSTS, *results)
    return Guesses(FIRST_LANGUAGE[scripts], chances)


@cache
def _model() -> tuple[Longs, Bytes]:
    ngrams, stored = language_data.array("ngrams").cumsum(), language_data.array("costs")
    costs = np.full((len(ngrams), WIDTH), 255, np.uint8)
    costs[:, : len(stored)] = stored.T
    rows, keys = HashTable(), np.empty_like(ngrams)
    _keys(ngrams, keys)
    rows.put(keys, np.arange(len(keys)))
    return rows.rows, costs


@step
def _key(ngram: int) -> int:
    product = np.uint64(ngram) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(product ^ (product >> np.uint64(37)))  # type: ignore[return-value]


@kernel
def _keys(ngrams: Longs, keys: Longs) -> None:
    for i in range(len(ngrams)):
        keys[i] = _key(ngrams[i])


@step
def _is_prose(points: Terms, token: Record) -> bool:
    """Not a number, nor a piece of an address or of a user's name."""
    before, after = points[token["start"] - 1], points[token["end"]]
    in_address = before in (SLASH, AT_SIGN, FULL_STOP) or (
        after in (COLON, FULL_STOP) and points[token["end"] + 1] > EDGE
    )
    return token["kind"] in (CHARACTER, GRAM) or (token["kind"] == WORD and not in_address)


@step
def _script(points: Terms, tokens: Records, letters: Records, votes: Ints) -> int:
    """Latin letters count less, as names in them stand in texts of every script. Japanese has Han with kana."""
    votes[:] = 0
    for i in range(0, len(tokens), 1 + len(tokens) // 32):
        script = letters[points[tokens[i]["start"]]]["script"]
        votes[script] += (2 if script == LATIN else 5) * _is_prose(points, tokens[i])
    votes[KANA if 12 * votes[KANA] > votes[HAN] else HAN] = votes[KANA] + votes[HAN]
    votes[0], best = 0, 0
    for script in range(len(votes)):
        best = script if votes[script] > votes[best] else best
    return best


@step
def _is_abbreviation(word: Terms) -> bool:
    """Without a vowel. No language spells so, and a table full of "mln" and "vs" would be taken for any."""
    for point in word:
        if point > 127 or VOWELS >> (point & 31) & 1:
            return False
    return len(word) > 1


@step
def _cost_word(word: Terms, letters: Records, rows: Longs, costs: Bytes, sums: Ints, word_costs: Bytes) -> None:
    """In each language, above the least."""
    sums[:] = 0
    window = EDGE
    for at in range(len(word) + 1):
        window = window << LETTER_BITS | (letters[word[at]]["small"] if at < len(word) else EDGE) & LETTER_MASK
        for size in range(LONGEST - 2, LONGEST + 1):
            fetch_rows(rows, _key(window & (1 << LETTER_BITS * size) - 1) & (len(rows) - 1), 1)
    window, length = EDGE, 1
    for at in range(len(word) + 1):
        small = letters[word[at]]["small"] if at < len(word) else EDGE
        if small == EDGE and at < len(word):  # an optional mark
            continue
        window, length = window << LETTER_BITS | small & LETTER_MASK, min(length + 1, LONGEST)
        for size in range(length, 0, -1):
            row = look_up(rows, _key(window & (1 << LETTER_BITS * size) - 1))
            if row != MISSING:
                for k in range(WIDTH):
                    sums[k] += costs[row, k]
                break
    least = sums[0]
    for k in range(WIDTH):
        least = min(least, sums[k])
    for k in range(WIDTH):
        word_costs[k] = min(sums[k] - least, WORD_CAP)


@step
def _add_word(
    word: Terms, letters: Records, rows: Longs, costs: Bytes, recent: Records, sums: Ints, total: Floats
) -> None:
    key = len(word)
    for point in word:
        key = mix(key, point)
    known = recent[key & (len(recent) - 1)]
    word_costs = known["costs"]
    if known["key"] != key:
        known["key"] = key
        _cost_word(word, letters, rows, costs, sums, word_costs)
    weight = np.float32((SMALL_WEIGHT if letters[word[0]]["small"] == word[0] else CAPITAL_WEIGHT) / COSTS_PER_NAT)
    for k in range(WIDTH):
        total[k] += weight * np.float32(word_costs[k])


@step
def _lead(costs: Floats) -> tuple[float, float]:
    """The least cost, and how far the next one lies above it."""
    least, second = np.float32(np.inf), np.float32(np.inf)
    for k in range(WIDTH):
        least, second = min(least, costs[k]), min(second, max(least, costs[k]))
    return least, second - least  # type: ignore[return-value]


@kernel
def _identify(
    points: Terms,
    tokens: Records,
    starts: Longs,
    ends: Longs,
    letters: Records,
    rows: Longs,
    costs: Bytes,
    recent: Records,
    prior_costs: Floats,
    scripts: Longs,
    chances: Floats,
    scratch: Ints,
) -> None:
    for text in range(len(scripts)):
        last = starts[text + 1]
        while last > starts[text] and tokens[last - 1]["start"] >= ends[text]:
            last -= 1
        own, total = tokens[starts[text] : last], chances[text]
        script = scripts[text] = _script(points, own, letters, scratch)
        for k in range(WIDTH):
            total[k] = prior_costs[script, k]
        stride = 1 + len(own) // SAMPLE
        for turn in range(min(stride, MOST_PASSES)):
            if _lead(total)[1] > PLAIN_MARGIN:
                break
            for i in range(turn * max(stride // MOST_PASSES, 1), len(own), stride):
                word = points[own[i]["start"] : min(own[i]["end"], own[i]["start"] + LONGEST_WORD)]
                if letters[word[0]]["script"] == script and _is_prose(points, own[i]) and not _is_abbreviation(word):
                    _add_word(word, letters, rows, costs, recent, scratch, total)
        least, whole = _lead(total)[0], np.float32(0)
        for k in range(WIDTH):
            total[k] = np.exp(least - total[k]) if total[k] < least + PLAIN_MARGIN else 0
            whole += total[k]
        for k in range(WIDTH):
            total[k] /= whole
