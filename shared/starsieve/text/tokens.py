"""Cut a batch of texts into hashed tokens, in one pass."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Bytes, Ints, Longs, Records, Terms, kernel, step
from starsieve.kernels.hashing import Joined, finish, join, mix
from starsieve.text import characters
from starsieve.text.characters import DIGIT, IDEOGRAPH, IGNORED, LETTER, MOST_FOLDED, UNSPACED, composed

# Tokens up to FRAGMENT follow one another, and phrases are matched against them. The others overlap these.
# A SPELLING follows the tokens that it covers, and has their hash if written as one word: Node.js, APT-28, München.
WORD, CODE, NUMBER, CHARACTER, FRAGMENT, GRAM, SPELLING = range(7)
# `hash` is that of the folded spelling. `accents` tells apart the ways to write it, and is 0 for ASCII.
TOKEN = np.dtype([("hash", "i8"), ("start", "i4"), ("end", "i4"), ("kind", "i4"), ("accents", "u4")], align=True)
SEED = 0x2545F491
LINE_BREAK, SPACE_POINT, DOT, HYPHEN, UNDERSCORE, PLUS, SHARP, AMPERSAND = map(ord, "\n .-_+#&")
A_UMLAUT, O_UMLAUT, U_UMLAUT, O_STROKE, A_RING, SMALL_A, SMALL_E = map(ord, "äöüøåae")
SPELLED_OUT = str.maketrans(dict(zip("äöüøåÄÖÜØÅ", ["ae", "oe", "ue", "oe", "aa"] * 2, strict=True)))
JOINER = re.compile(r"[-._](?:(?!\d)|(?<!\d.))")  # but between digits
SHORTEST_NUMBER = 3  # shorter ones are mostly days, counts and pieces of longer numbers


class Tokens(NamedTuple):
    """Text i has `rows[starts[i] : starts[i + 1]]`. A token's `start` and `end` count in `joined.text`."""

    joined: Joined
    rows: Records
    starts: Longs


def tokenise(texts: Sequence[str]) -> Tokens:
    return scan(join([composed(text) for text in texts]))


def scan(joined: Joined) -> Tokens:
    """For texts that are composed already."""
    if joined.text.isascii():
        characters.learn(_ASCII)
        most = len(joined.points)
    else:
        characters.learn(joined.points)
        most = 3 * len(joined.points)
    rows, starts = np.empty(most, TOKEN), np.zeros_like(joined.starts)
    _scan(joined.points, joined.starts, characters.KINDS, characters.FOLDS, rows, starts)
    return Tokens(joined, rows[: starts[-1]], starts)


def hashes_of(spellings: list[str]) -> Longs:
    """The hash that a token of each folded spelling has."""
    joined, hashes = join(spellings), np.empty(len(spellings), np.int64)
    _hash_all(joined.points, joined.starts, hashes)
    return hashes


def spellings(tokens: Tokens, rows: Longs) -> list[str]:
    """What the hash of each of these tokens covers. Not for n-grams.

    >>> tokens = tokenise(["Node.js München"])
    >>> spellings(tokens, np.flatnonzero(tokens.rows["kind"] == SPELLING))
    ['nodejs', 'muenchen']
    """
    chosen = tokens.rows.take(rows)
    spelled = np.empty(MOST_FOLDED * int((chosen["end"] - chosen["start"]).sum()) + len(chosen), np.uint32)
    length = _spell_all(tokens.joined.points, chosen, characters.KINDS, characters.FOLDS, spelled)
    return spelled[:length].tobytes().decode("utf-32-le").split("\n")[:-1]


_ASCII = join(["".join(map(chr, range(128)))]).points


@kernel
def _hash_all(points: Terms, starts: Longs, hashes: Longs) -> None:
    for i in range(len(hashes)):
        state = SEED
        for point in points[starts[i] : starts[i + 1] - 1]:
            state = mix(state, point)
        hashes[i] = finish(state)


@step
def _emit(rows: Records, count: int, state: int, start: int, end: int, kind: int) -> int:
    row = rows[count]
    row["hash"], row["start"], row["end"], row["kind"], row["accents"] = finish(state), start, end, kind, 0
    return count + 1


@step
def _scan_word(points: Terms, at: int, kinds: Bytes, folds: Ints) -> tuple[int, int, int, int]:
    """The hash state of the word that starts here, its end, its number of digits, and a hash of its accents."""
    state, digits, accents = SEED, 0, 0
    while True:
        point = points[np.uint64(at)]
        if 97 <= point | 32 <= 122:
            state = mix(state, point | 32)
        elif kinds[point] == LETTER or kinds[point] == DIGIT:
            digits += kinds[point] == DIGIT
            accents = mix(accents + state, point) if point > 127 else accents
            for folded in folds[point]:
                if folded == 0:
                    break
                state = mix(state, folded)
        elif kinds[point] != IGNORED:
            return state, at, digits, accents
        at += 1


@step
def _joins(points: Terms, at: int, kinds: Bytes, folds: Ints) -> bool:
    """Whether a character only joins words. Between digits it counts."""
    is_joiner = kinds[points[at]] == characters.SPACE and folds[points[at], 0] in (DOT, HYPHEN, UNDERSCORE)
    return is_joiner and not (kinds[points[at - 1]] == DIGIT and kinds[points[at + 1]] == DIGIT)


@step
def _added_letter(point: int) -> int:
    """What spelling out adds: ü becomes ue, and å becomes aa."""
    return SMALL_A if point | 32 == A_RING else SMALL_E * (point | 32 in (A_UMLAUT, O_UMLAUT, U_UMLAUT, O_STROKE))


@step
def _respell(points: Terms, start: int, end: int, kinds: Bytes, folds: Ints, spell_out: bool) -> int:
    """The hash state of words without what joins them."""
    state = SEED
    for at in range(start, end):
        if not _joins(points, at, kinds, folds):
            for folded in folds[points[at]]:
                state = mix(state, folded) if folded else state
        if spell_out and _added_letter(points[at]):
            state = mix(state, _added_letter(points[at]))
    return state


@kernel
def _spell_all(points: Terms, tokens: Records, kinds: Bytes, folds: Ints, spelled: Terms) -> int:
    length = 0
    for i in range(len(tokens)):
        respelled = tokens[i]["kind"] == SPELLING
        for at in range(tokens[i]["start"], tokens[i]["end"]):
            if not (respelled and _joins(points, at, kinds, folds)):
                for folded in folds[points[at]]:
                    spelled[length] = folded
                    length += folded != 0
            if respelled and tokens[i]["accents"] and _added_letter(points[at]):
                spelled[length] = _added_letter(points[at])
                length += 1
        spelled[length] = LINE_BREAK
        length += 1
    return length


@step
def _is_alphanumeric(kind: int) -> bool:
    return LETTER <= kind <= DIGIT


@step
def _scan_chain(points: Terms, at: int, kinds: Bytes, folds: Ints, rows: Records, count: int) -> tuple[int, int]:
    """Words joined by . - or _ are a token each, and a SPELLING together if they have a letter: F-16, node.js."""
    first, parts, letters, dotted = at, 0, False, False
    while True:
        state, end, word_digits, accents = _scan_word(points, at, kinds, folds)
        if (points[np.uint64(end)] <= SPACE_POINT) & (word_digits | accents | parts == 0):  # most words are this plain
            return end + 1, _emit(rows, count, state, at, end, WORD)
        kind = WORD if word_digits == 0 else CODE
        if word_digits == end - at:
            kind = NUMBER if word_digits >= SHORTEST_NUMBER else FRAGMENT
        after = folds[points[end], 0]
        if kind == WORD and after == PLUS and folds[points[end + 1], 0] == PLUS:  # C++
            state, end, kind = mix(state, PLUS), end + 2, CODE
        elif kind == WORD and after == SHARP and end - at == 1:  # C#
            state, end, kind = mix(state, SHARP), end + 1, CODE
        parts, letters = parts + 1, letters or kind <= CODE
        goes_on = after in (DOT, HYPHEN, UNDERSCORE) and _is_alphanumeric(kinds[points[end + 1]])
        goes_on |= after == AMPERSAND and end - at <= 2 and kind == WORD and kinds[points[end + 1]] == LETTER  # AT&T
        is_initial = end - at == 1 and (dotted or (goes_on and after == DOT))  # as in U.K.
        count = _emit(rows, count, state, at, end, FRAGMENT if is_initial else kind)
        if accents:
            rows[count - 1]["accents"] = accents | 1
            spelled_out = _respell(points, at, end, kinds, folds, True)
            if kind == WORD and spelled_out != state:
                count = _emit(rows, count, spelled_out, at, end, SPELLING)
                rows[count - 1]["accents"] = accents | 1
        is_whole = parts == 2 or (parts > 2 and not goes_on)  # the first two as well: Node.js-based
        if is_whole and letters and (kind != CODE or word_digits > 0):
            count = _emit(rows, count, _respell(points, first, end, kinds, folds, False), first, end, SPELLING)
        if not goes_on:
            return end, count
        at, dotted = end + 1, dotted or after == DOT


@kernel
def _scan(points: Terms, texts: Longs, kinds: Bytes, folds: Ints, rows: Records, starts: Longs) -> None:
    count = 0
    for text in range(len(texts) - 1):
        at, first, end = texts[text], texts[text], texts[text + 1]
        while at < end:
            kind = kinds[points[np.uint64(at)]]
            if kind <= IGNORED:
                at += 1
            elif _is_alphanumeric(kind):
                at, count = _scan_chain(points, at, kinds, folds, rows, count)
            else:
                # Scripts without spaces: ideographs count alone and in pairs, other letters in pairs and triples.
                state = mix(SEED, folds[points[at], 0])
                count = _emit(rows, count, state, at, at + 1, FRAGMENT if kind == UNSPACED else CHARACTER)
                for back in range(1, 2 if kind == IDEOGRAPH else 3 if kind == UNSPACED else 1):
                    if at - back < first or kinds[points[at - back]] != kind:
                        break
                    state = mix(state, folds[points[at - back], 0])
                    count = _emit(rows, count, state, at - back, at + 1, GRAM)
                at += 1
        starts[text + 1] = count
