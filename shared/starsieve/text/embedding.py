"""Vectors for the words of fifty languages, in one space: "floods" lies close to "Hochwasser" and to "洪水".

Words are given in NFKC and case-folded, with their accents and unstemmed. A run of a script that is written without
spaces counts as one word. A word outside the table is cut into the likeliest sequence of words that are in it.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Bytes, Floats, Ints, Longs, Records, Terms, fetch_rows, kernel, step
from starsieve.kernels.hashing import finish, join, mix
from starsieve.text.embedding_table import DIMENSIONS as DIMENSIONS
from starsieve.text.embedding_table import LENGTH, SignedBytes, expand_row, fetch_word, find_word, may_be_word, table
from starsieve.text.embedding_table import fingerprint as fingerprint

PIECE = np.dtype([("start", "i4"), ("end", "i4"), ("row", "i4"), ("weight", "f4")])
TRIAL = np.dtype([("key", "i8"), *PIECE.descr])
STRETCH = 32  # characters of a word whose pieces are looked up together
UNKNOWN_FREQUENCY = 1e-8
UNKNOWN_COST = 25.0  # of a character that begins no word: more than that of any word
CUT_COST = 4.0  # favours a few long pieces over many frequent ones
LONGEST_PIECE = 20
LONGEST_HAN_PIECE = 5
SHORTEST_PIECE = 4  # letters; anything shorter inside a word is an affix, or is there by chance


class Pieces(NamedTuple):
    """Word i consists of `records[starts[i] : starts[i + 1]]`, whose positions count in `hashing.join(words)`."""

    records: Records
    starts: Longs


class WordEmbeddings(NamedTuple):
    """A word adds `vectors[i] * weights[i]` to its text. The weight is zero if nothing is known of it."""

    vectors: SignedBytes  # of about the table's `LENGTH`
    weights: Floats
    frequencies: Floats  # the share of running text to expect in the word's own language
    rows: Ints  # of the word, or of its weightiest piece


def embed_words(words: Sequence[str]) -> WordEmbeddings:
    """
    >>> floods, chinese, wheat = embed_words(["floods", "洪水", "wheat"]).vectors / LENGTH
    >>> bool(floods @ chinese > 0.5 > floods @ wheat)
    True
    """
    known, count = table(), len(words)
    vectors, rows = np.zeros((count, DIMENSIONS), np.int8), np.zeros(count, np.int32)
    weights, frequencies = np.zeros(count, np.float32), np.zeros(count, np.float32)
    (pieces, starts), total = segment(words), np.empty(DIMENSIONS, np.float32)
    _combine(pieces, starts, known.costs, known.codes, known.codebook, total, vectors, weights, frequencies, rows)
    return WordEmbeddings(vectors, weights, frequencies, rows)


def segment(words: Sequence[str]) -> Pieces:
    known, joined = table(), join(words)
    pieces, starts = np.empty(len(joined.points), PIECE), np.zeros(len(words) + 1, np.int64)
    scratch = np.empty(len(joined.points), np.float32), np.empty(STRETCH * LONGEST_PIECE, TRIAL)
    _segment(joined.points, joined.starts, *known[:4], *scratch, pieces, starts)
    return Pieces(pieces[: starts[-1]], starts)


def split_words(runs: Sequence[str]) -> list[list[str]]:
    """
    >>> split_words(["東京でサッカーの試合"])
    [['東京', 'で', 'サッカー', 'の', '試合']]
    """
    text, (pieces, starts) = "\n".join(runs), segment(runs)
    words = [text[start:end] for start, end in pieces[["start", "end"]].tolist()]
    return [words[first:last] for first, last in pairwise(starts.tolist())]


@step
def _is_han(point: int) -> bool:
    return 0x3400 <= point < 0xA000


@step
def _is_unspaced(point: int) -> bool:
    """From Thai to Burmese, Khmer, and from the kana to Hangul, whose syllables say as much as several letters."""
    return 0x0E00 <= point < 0x10A0 or 0x1780 <= point < 0x1800 or 0x3000 <= point < 0xD800


@step
def _key(points: Terms, first: int, last: int) -> int:
    state = 1
    for at in range(first, last):
        state = mix(state, points[at])
    return finish(state)


@step
def _look_up_pieces(
    points: Terms, low: int, high: int, last: int, buckets: Longs, entries: Longs, costs: Floats, trials: Records
) -> int:
    """Those that begin between `low` and `high`, last first. In stages, each fetching what the next one reads."""
    tried = count = 0
    for at in range(high - 1, low - 1, -1):
        state = 1
        for end in range(at, min(at + (LONGEST_HAN_PIECE if _is_han(points[at]) else LONGEST_PIECE), last)):
            state, trial = mix(state, points[end]), trials[tried]
            trial["key"], trial["start"], trial["end"] = finish(state), at, end + 1
            fetch_word(buckets, trial["key"])
            tried += 1
    for i in range(tried):
        trials[count] = trials[i]
        count += may_be_word(buckets, entries, trials[i]["key"])
    for i in range(count):
        trials[i]["row"], trials[i]["weight"] = find_word(buckets, entries, trials[i]["key"])
        fetch_rows(costs, trials[i]["row"], 1)
    return count


@kernel
def _segment(
    points: Terms,
    words: Longs,
    buckets: Longs,
    entries: Longs,
    costs: Floats,
    weights: Floats,
    cost_from: Floats,
    trials: Records,
    pieces: Records,
    starts: Longs,
) -> None:
    count = 0
    for word in range(len(words) - 1):
        first, last = words[word], words[word + 1] - 1
        ahead = min(word + 2, len(words) - 2)
        fetch_word(buckets, _key(points, words[ahead], words[ahead + 1] - 1))
        row, scale = find_word(buckets, entries, _key(points, first, last))
        best = pieces[first]
        best["row"], best["end"], best["weight"] = row, last, scale
        if row == 0:
            # Viterbi, backwards: `pieces[at]` is the best piece to begin at `at`.
            cost_from[last], low, found, i = 0, last, 0, 0
            for at in range(last - 1, first - 1, -1):
                if at < low:
                    low = max(at + 1 - STRETCH, first)
                    found, i = _look_up_pieces(points, low, at + 1, last, buckets, entries, costs, trials), 0
                best, least = pieces[at], UNKNOWN_COST + cost_from[at + 1]
                best["row"], best["end"], best["weight"] = 0, at + 1, 0
                while i < found and trials[i]["start"] == at:
                    row, end = trials[i]["row"], trials[i]["end"]
                    if row and costs[row] + cost_from[end] < least:
                        least = costs[row] + cost_from[end]
                        best["row"], best["end"], best["weight"] = row, end, trials[i]["weight"]
                    i += 1
                cost_from[at] = least + CUT_COST
        at = first
        while at < last:  # the chosen pieces move to the front
            row, end = pieces[at]["row"], pieces[at]["end"]
            weight = weights[row] * pieces[at]["weight"]
            if end - at < last - first and not _is_unspaced(points[at]):
                weight *= np.sqrt((end - at) / (last - first)) * (end - at >= SHORTEST_PIECE)
            piece = pieces[count]
            piece["start"], piece["end"], piece["row"], piece["weight"] = at, end, row, weight
            at, count = end, count + 1
        starts[word + 1] = count


@kernel
def _combine(
    pieces: Records,
    starts: Longs,
    costs: Floats,
    codes: Bytes,
    codebook: SignedBytes,
    total: Floats,
    vectors: SignedBytes,
    weights: Floats,
    frequencies: Floats,
    rows: Ints,
) -> None:
    for word in range(len(vectors)):
        vector, first, last = vectors[word], starts[word], starts[word + 1]
        for i in range(min(first + 8, len(pieces)), min(last + 8, len(pieces))):
            fetch_rows(codes, pieces[i]["row"], 2)
            fetch_rows(costs, pieces[i]["row"], 1)
        if last - first == 1:
            rows[word], weights[word] = pieces[first]["row"], pieces[first]["weight"]
            frequencies[word] = np.exp(-costs[rows[word]])
            expand_row(codes, codebook, rows[word], vector)
            continue
        frequencies[word], total[:], heaviest = UNKNOWN_FREQUENCY, 0, 0.0
        for i in range(first, last):
            row, weight = pieces[i]["row"], pieces[i]["weight"]
            if weight > heaviest:
                heaviest, rows[word] = weight, row
            if weight > 0:
                expand_row(codes, codebook, row, vector)
                for k in range(DIMENSIONS):
                    total[k] += weight * vector[k]
        squares = 0.0
        for k in range(DIMENSIONS):
            squares += total[k] * total[k]
        weights[word] = np.sqrt(squares) / LENGTH
        for k in range(DIMENSIONS if squares else 0):
            vector[k] = min(max(np.rint(total[k] / weights[word]), -127), 127)
