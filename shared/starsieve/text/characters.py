"""What each code point is to the tokeniser, and what it folds to."""

import unicodedata

import numpy as np

from starsieve.kernels.compiled import Bytes, Terms, lean_kernel

UNKNOWN, SPACE, IGNORED, LETTER, DIGIT, IDEOGRAPH, UNSPACED, SYMBOL = range(8)
IDEOGRAPHIC_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "BOPOMOFO", "YI ")
UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
# Marks that writers leave out at will, so that "café" must meet "cafe".
OPTIONAL_MARKS = ("COMBINING", "VARIATION", "ARABIC", "HEBREW")
HYPHENS = "\u2010\u2011\u2012\u2013\u2212"
ZERO_WIDTH_SPACE = "\u200b"

# Filled in as code points are met: classifying all of Unicode would take seconds.
KINDS = np.zeros(0x110000, np.uint8)
FOLDS = np.zeros((0x110000, 4), np.int32)  # up to four code points, then zeros


def learn(points: Terms) -> None:
    if not _all_known(points, KINDS):
        for point in np.unique(points[KINDS[points] == UNKNOWN]).tolist():
            kind, folded = _classify(chr(point))
            FOLDS[point, : len(folded)] = [ord(character) for character in folded]
            KINDS[point] = kind


def _classify(character: str) -> tuple[int, str]:
    category = unicodedata.category(character)
    folded = unicodedata.normalize("NFKC", character).casefold()[:4]
    name = unicodedata.name(folded[0], "")
    if category == "So" and not (folded.isalpha() and len(folded) == 1):
        return SYMBOL, character
    if (category == "Cf" and character != ZERO_WIDTH_SPACE) or (category == "Mn" and name.startswith(OPTIONAL_MARKS)):
        return IGNORED, ""
    if not (category[0] in "LM" or folded.isalnum()):
        return SPACE, "-" if character in HYPHENS else folded[0]
    if folded.isdecimal():
        return DIGIT, str(int(folded))
    if name.startswith(IDEOGRAPHIC_SCRIPTS):
        return IDEOGRAPH, folded[0]
    if name.startswith(UNSPACED_SCRIPTS):
        return UNSPACED, character
    if name.startswith(("LATIN", "GREEK")):
        folded = "".join(part for part in unicodedata.normalize("NFD", folded) if not unicodedata.combining(part))
    return LETTER, folded


@lean_kernel
def _all_known(points: Terms, kinds: Bytes) -> bool:
    for point in points:  # noqa: SIM110 (Numba has no generators here)
        if kinds[point] == UNKNOWN:
            return False
    return True
