"""What each code point is to the tokeniser, and what it folds to."""

import unicodedata
from collections.abc import Callable
from functools import cache

import numpy as np
from anyascii import anyascii
from opencc import OpenCC

from starsieve.kernels.compiled import Bytes, Terms, kernel
from starsieve.text.languages import SCRIPTS

UNKNOWN, SPACE, IGNORED, LETTER, DIGIT, IDEOGRAPH, UNSPACED, SYMBOL = range(8)
IDEOGRAPHIC_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "BOPOMOFO", "YI ")
UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
# Marks that writers leave out at will, so that "café" must meet "cafe".
OPTIONAL_MARKS = ("COMBINING", "VARIATION", "ARABIC", "HEBREW", "DEVANAGARI SIGN NUKTA")
OWN_LETTERS = "йїў"  # Unicode takes these apart, but nobody writes them without their marks
# Letters that writers use for one another, although Unicode does not relate them.
VARIANTS = str.maketrans(
    {"ة": "ه", "ە": "ه", "ى": "ي", "ی": "ي", "ک": "ك", "ٱ": "ا", "ँ": "ं", "װ": "וו", "ױ": "וי", "ײ": "יי", "ʼ": "'"}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
)
ZERO_WIDTH_SPACE, TATWEEL = "\u200b", "\u0640"

# Filled in as code points are met: classifying all of Unicode would take seconds.
KINDS = np.zeros(0x110000, np.uint8)
MOST_FOLDED = 4
FOLDS = np.zeros((0x110000, MOST_FOLDED), np.int32)  # code points, then zeros
LETTERS = np.zeros(0x110000, [("small", "u4"), ("script", "u4")])  # in lower case with its accents; 1 + its script


def composed(text: str) -> str:
    """Compose accents and Hangul. All other folding keeps positions, so that terms can be quoted as written."""
    if text.isascii():
        return text
    has_loose_voicing = "\uff9e" in text or "\uff9f" in text  # half-width kana, which only NFKC composes
    return unicodedata.normalize("NFKC" if has_loose_voicing else "NFC", text)


def fold(text: str) -> str:
    """One spelling for all that differ in letter case, accents, ligatures, width or regional letters.

    >>> fold("Bœuf à l’Île-Łódź"), fold("IŞIK ışık"), fold("أسعار") == fold("اسعار"), fold("經濟")
    ("boeuf a l'ile-lodz", 'isik isik', True, '经济')
    """
    return fold_composed(composed(text))


def fold_composed(text: str) -> str:
    """Character by character, as the tokeniser does it."""
    return text.lower() if text.isascii() else text.translate(_FOLDED)


def lower(word: str) -> str:
    """A composed word in lower case, with its accents but without invisible characters."""
    return word.lower() if word.isascii() else word.translate(_LOWERED)


def learn(points: Terms) -> None:
    if not _all_known(points, KINDS):
        for point in np.unique(points[KINDS[points] == UNKNOWN]).tolist():
            kind, folded = _classify(chr(point))
            FOLDS[point, : len(folded)] = [ord(character) for character in folded]
            small = _lowered(chr(point))[:1] or " "
            name = unicodedata.name(small, "") if kind in (LETTER, IDEOGRAPH, UNSPACED) else ""
            script = next((i for i, script in enumerate(SCRIPTS, 1) if name.startswith(script)), 0)
            LETTERS[point] = ord(small), script
            KINDS[point] = kind  # last, as another thread may be reading


class _Translation(dict[int, str]):
    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, point: int) -> str:
        return self.setdefault(point, self._translate(chr(point)))


def _lowered(character: str) -> str:
    if _is_optional(character):
        return ""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", character).casefold()).replace("i\u0307", "i")


def _is_optional(character: str) -> bool:
    category = unicodedata.category(character)
    if category == "Mn":
        return unicodedata.name(character).startswith(OPTIONAL_MARKS)
    return character == TATWEEL or (category == "Cf" and character != ZERO_WIDTH_SPACE)


def _classify(character: str) -> tuple[int, str]:
    category, folded = unicodedata.category(character), _lowered(character).translate(VARIANTS)[:MOST_FOLDED]
    if not folded:
        return IGNORED, ""
    name = unicodedata.name(folded[0], "")
    if category == "So" and not (folded.isalpha() and len(folded) == 1):
        return SYMBOL, character
    if folded == "'" or not (category[0] in "LM" or folded.isalnum()):
        return SPACE, anyascii(character)[0] if category in ("Pi", "Pf") else folded[0]  # quotes of any shape
    if folded.isdecimal():
        return DIGIT, str(int(folded))
    if name.startswith(IDEOGRAPHIC_SCRIPTS):
        return IDEOGRAPH, _simplifier().convert(folded[0])[0] if name.startswith("CJK") else folded[0]
    if name.startswith(UNSPACED_SCRIPTS):
        return UNSPACED, character
    if folded not in OWN_LETTERS:
        parts = [part for part in unicodedata.normalize("NFD", folded) if not (_is_optional(part) or part.isspace())]
        folded = unicodedata.normalize("NFC", "".join(parts)).translate(VARIANTS)
    if name.startswith("LATIN") and anyascii(folded).isalpha():  # letters such as œ, ø, ł and ı, which stay whole
        folded = anyascii(folded).lower()
    return (LETTER, folded[:MOST_FOLDED]) if folded else (IGNORED, "")


_FOLDED = _Translation(lambda character: _classify(character)[1])
_LOWERED = _Translation(lambda character: _lowered(character) if _classify(character)[1] else "")


@cache
def _simplifier() -> OpenCC:
    """From traditional Chinese characters to simplified ones."""
    return OpenCC("t2s")


@kernel
def _all_known(points: Terms, kinds: Bytes) -> bool:
    for point in points:  # noqa: SIM110 (Numba has no generators here)
        if kinds[point] == UNKNOWN:
            return False
    return True
