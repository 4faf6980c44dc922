"""The terms of single words, for those who look for them in analyses."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Longs, Terms
from starsieve.text.characters import composed, fold, lower
from starsieve.text.language_data import word_list
from starsieve.text.lexicon import LEXICON, NO_WORD
from starsieve.text.reading import ENGLISH, PLACES
from starsieve.text.stemming import NOT_ZERO, TERM_MASK, plain_stems, sought_stems, terms_of
from starsieve.text.stop_words import STOP_WORDS
from starsieve.text.tokens import JOINER, SPELLED_OUT, Tokens, hashes_of

COMMON_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt", "ru")
NO_STEM = re.compile(r"[\d+#]|^[^\0-\u07ff]$")  # codes, and the single characters of scripts without spaces
FRAGMENT = re.compile(r"\d{0,2}|\d+[-.][-.\d]+|[\0-\u24ff]")  # short or joined numbers, and initials


class WordTerms(NamedTuple):
    """A page that has the word has one of `terms` in its analysis, unless `stop` says that analyses may omit it."""

    terms: tuple[int, ...]
    stop: bool


def is_stop_word(word: str, languages: Iterable[str] = COMMON_LANGUAGES) -> bool:
    """In English or in one of the languages, in any spelling."""
    folded = fold(word)
    return folded in STOP_WORDS or any(folded in word_list("stop", language) for language in languages)


def stems_of(word: str, languages: Iterable[str]) -> list[str]:
    """Of a word in lower case: the stems that meet it in pages of these languages, the plain one first."""
    plain = plain_stems([word] if word.isascii() else [fold(word), fold(word.translate(SPELLED_OUT))])
    return list(dict.fromkeys([*plain, *(stem for language in languages for stem in sought_stems(word, language))]))


def word_terms(words: list[str], language: str) -> list[WordTerms]:
    """Each word is the text of one token, as written. `language` is that of the pages to be met.

    >>> (one,), (other,) = word_terms(["Häuser"], "de"), word_terms(["Haus"], "de")
    >>> bool(set(one.terms) & set(other.terms))
    True
    """
    written = [lower(composed(word)) for word in words]
    solid = [JOINER.sub("", folded).replace("++", "+") for folded in map(fold, written)]
    forms = _form_terms(hashes_of(solid)).tolist()
    stems = [
        [] if NO_STEM.search(spelling) else stems_of(word if len(word) <= len(spelling) else spelling, [language])
        for word, spelling in zip(written, solid, strict=True)
    ]
    terms, found = iter(terms_of([stem for own in stems for stem in own]).tolist()), []
    for spelling, form, own in zip(solid, forms, stems, strict=True):
        stop = is_stop_word(spelling, [language]) or bool(FRAGMENT.fullmatch(spelling))
        found.append(WordTerms((*islice(terms, len(own)), *([form] if stop or not own else [])), stop))
    return found


def token_terms(tokens: Tokens, languages: Sequence[str]) -> tuple[Longs, Terms]:
    """Rows of tokens in order, each with one of its terms, those of a word's parts too.

    A stop word has no stems, only a term for its very form: the Spanish "paro" must not meet "para".
    """
    words = LEXICON.words(tokens, np.array([PLACES.get(language, ENGLISH) for language in languages], np.int64))
    entries = words.entries[words.of_token]
    stemmed = (words.of_token != NO_WORD) & ~entries["english_stop"] & ~entries["own_stop"]
    plain = np.where(stemmed, entries["term"], _form_terms(tokens.rows["hash"]))
    counts = 1 + entries["other_count"].astype(np.int64) * stemmed
    rows = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
    others = words.others["term"][entries["others"][rows] + places - 1]
    return rows, np.where(places == 0, plain[rows], others).astype(np.uint32)


def _form_terms(hashes: Longs) -> Longs:
    return hashes & TERM_MASK | NOT_ZERO
