"""What matching needs from `starsieve.text`."""

import unicodedata
from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Longs, Terms
from starsieve.text.characters import fold
from starsieve.text.lexicon import TERM_MASK, Lexicon, terms_of
from starsieve.text.stop_words import STOP_WORDS
from starsieve.text.tokens import WORD, Tokens

UNSPACED = (
    "\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\ua4cf\uac00-\ud7ff\uf900-\ufaff\uff66-\uffdc\U00020000-\U000323af"
)
_LEXICON, _LOCK = Lexicon(), Lock()


class WordTerms(NamedTuple):
    terms: tuple[int, ...]
    stop: bool


def has_words(text: str) -> bool:
    return any(character.isalnum() or unicodedata.category(character) == "So" for character in text)


def is_stop_word(word: str) -> bool:
    return word in STOP_WORDS


def word_terms(words: list[str], language: str) -> list[WordTerms]:
    folded = [fold(word) for word in words]
    with _LOCK:
        terms = terms_of(_LEXICON.stems(folded)).tolist()
    return [WordTerms((term,), word in STOP_WORDS or len(word) < 2) for word, term in zip(folded, terms, strict=True)]


def token_terms(tokens: Tokens, languages: Sequence[str]) -> tuple[Longs, Terms]:
    rows = np.flatnonzero(tokens.rows["kind"] == WORD)
    words = [tokens.joined.text[start:end] for start, end in tokens.rows[["start", "end"]][rows].tolist()]
    return rows, np.array([each.terms[0] & TERM_MASK for each in word_terms(words, "")], np.uint32)
