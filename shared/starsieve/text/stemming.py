"""From a word to its stems, and from a stem to its term.

Every word has a *plain* stem, which depends on its folded spelling alone. In a text of a language that has a stemmer
of its own, it has that stem too. So names meet across languages, and a wrong guess of the language loses nothing.
"""

import re
from collections.abc import Callable
from functools import cache
from threading import local

import Stemmer

from starsieve.kernels.compiled import Longs
from starsieve.kernels.hashing import fingerprints, join
from starsieve.text.characters import fold, fold_composed
from starsieve.text.languages import SCRIPTS

# Each leaves the other scripts alone, so no language is needed. Latin letters are taken for English.
PLAIN_STEMMERS = ("ru", "el", "ar", "hi")
# Snowball has stemmers by these codes. Arabic's is too shy of clitics to be its only one, and Hebrew has none.
SNOWBALL = "ca cs da de eo es et eu fa fi fr ga hu hy id it lt ne nl no pl pt ro sr st sv ta tr yi".split()  # noqa: SIM905
STEMMER_OF = {code: code for code in [*SNOWBALL, "ar", "he"]} | {"hr": "sr", "ms": "id", "af": "nl"}
IN_LATIN = frozenset(SCRIPTS["LATIN",])
# The "light10" stemmer of Larkey, Ballesteros and Connell, over folded letters, and its like for Hebrew.
LIGHT = {
    "ar": re.compile("(?:[وفبك]?ال|[وف]?لل|وبال)?(.{2,}?)(?:ها|ان|ات|ون|ين|يه|ه|ي)??(?:ات|ون|ين|ه)?"),
    "he": re.compile("(.{3,}?)(?:ים|ות|ה|ת)?"),
}
# Conjunctions and prepositions of one letter, which are written together with the next word.
CLITICS = {"ar": ("وف", "بلك"), "he": ("ו", "ש", "בכלמ", "ה")}
FINAL_LETTERS = str.maketrans("ךםןףץ", "כמנפצ")
# Common forms that their stemmers keep apart, each as a change to the word.
OTHER_FORMS = {
    "he": [("^ה(?=...)", "")],
    "pt": [("ão$", "ões"), ("ões$", "ão")],
    "tr": [("([ei])$", r"\1si"), ("([aı])$", r"\1sı")],
}
SHORTEST_STEM = 3
TERM_MASK, NOT_ZERO = 2**32 - 1, 2**31


class _Stemmers(local):
    """A Snowball stemmer must not be shared between threads."""

    def __init__(self) -> None:
        self.of = cache(lambda code: Stemmer.Stemmer(code, 0))


_STEMMERS = _Stemmers()


def snowball(code: str) -> Callable[[str], str]:
    stem: Callable[[str], str] = _STEMMERS.of(code).stemWord
    return stem


def terms_of(stems: list[str]) -> Longs:
    return fingerprints(join(stems)) & TERM_MASK | NOT_ZERO


def plain_stems(folded: list[str]) -> list[str]:
    stems: list[str] = _STEMMERS.of("en").stemWords(folded)
    for i, word in enumerate(() if all(map(str.isascii, folded)) else folded):
        if not _is_latin(word):
            for code in PLAIN_STEMMERS:
                stems[i] = snowball(code)(stems[i]) or stems[i]
    return stems


def has_own_stem(word: str, language: str) -> bool:
    """A Latin name in a Persian text has none. Serbian is written in both its scripts."""
    return language in STEMMER_OF and (language == "sr" or (language in IN_LATIN) == _is_latin(word))


def _is_latin(word: str) -> bool:
    return word < "\u0370" or "\u1e00" <= word < "\u1f00"


def own_stems(words: list[str], language: str) -> list[str]:
    """Of words in lower case, with their accents. The stems are folded.

    >>> own_stems(["häusern"], "de"), own_stems(["élections"], "fr"), own_stems(["والاقتصاد"], "ar") == ["اقتصاد"]
    (['haus'], ['elect'], True)
    """
    if not words:
        return []
    if language in LIGHT:
        found = [(LIGHT[language].fullmatch(word), word) for word in map(fold, words)]
        return [(match[1] if match else word).translate(FINAL_LETTERS) for match, word in found]
    stems = _STEMMERS.of(STEMMER_OF[language]).stemWords(words)
    return [fold_composed(stem or word) for stem, word in zip(stems, words, strict=True)]


def marked(stem: str, language: str) -> str:
    """Kept apart from the stems of other languages: French makes "car" of the English "cares"."""
    return f"{STEMMER_OF[language]}:{stem}"


def sought_stems(word: str, language: str) -> list[str]:
    """The marked stems by which to look for a word.

    A stemmer may cut the bare word shorter than its inflections: Zins to "zin", but Zinsen to "zins". So the word
    itself is sought as a stem, and so is its stem's stem if that has lost only one more letter.
    """
    if not has_own_stem(word, language):
        return []
    stems = own_stems([word, *(re.sub(old, new, word) for old, new in OTHER_FORMS.get(language, ()))], language)
    (again,) = own_stems(stems[:1], language)
    stems += [fold(word), again] if len(again) == len(stems[0]) - 1 >= SHORTEST_STEM else [fold(word)]
    return [marked(stem, language) for stem in stems]


def without_clitics(word: str, language: str) -> list[str]:
    """What the word is if its first letters are clitics. They may as well belong to it, which only a reader knows."""
    rests = []
    for letters in CLITICS.get(language, ()):
        if len(word) > 3 and word[0] in letters:
            word = word[1:]
            rests.append(word)
    return rests
