"""A profile's keywords, as the terms by which they meet pages in any language that they may be in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Record, Records
from starsieve.text import records
from starsieve.text.characters import lower
from starsieve.text.embedding_table import SignedBytes
from starsieve.text.identification import Guesses, identify
from starsieve.text.language_data import word_list
from starsieve.text.languages import LANGUAGES, language_code
from starsieve.text.lexicon import NO_WORD
from starsieve.text.pages import Page
from starsieve.text.pooling import describe
from starsieve.text.reading import Reading, read
from starsieve.text.records import DOCUMENT, FAMILY, IDENTIFIER, INCIDENTAL, KEYWORD_TERM
from starsieve.text.stemming import STEMMER_OF, terms_of
from starsieve.text.terms import gather
from starsieve.text.tokens import tokenise
from starsieve.text.word_terms import stems_of

# An unneeded stem costs a little time and a missing one costs matches, so a slight chance is enough.
SLIGHT_CHANCE, MOST_LANGUAGES = 1e-3, 12
ENGLISH_CHANCE = 0.01  # while English is this likely, only its own stop words go: "Ukraine war" looks German
PROSE_WORDS = 16  # more than this are sentences in one language, and no list of words in several
WORDS_REMEMBERED = 2**16
SHORTEST_NAME = 4  # the letters of an identifier are a word too if they are this many: COVID-19, but not APT-28


class Keywords(NamedTuple):
    terms: Records
    embedding: SignedBytes
    known: float
    language: str


class _Keyword(NamedTuple):
    start: int
    end: int
    rarity: int
    row: int
    terms: dict[int, int]  # the kind of each

    def is_of(self, kind: int) -> bool:
        return kind in self.terms.values()


def read_keywords(text: str, languages: Sequence[str] = ()) -> Keywords:
    """`languages` are those of the pages that the keywords are for. By default, any.

    >>> found = read_keywords("die Zukunft der Banken und der Zinsen")
    >>> found.language, len(set(found.terms["word"]))
    ('de', 3)
    """
    reading = read([Page("", title=text)])
    text = reading.tokens.joined.text
    chances = _chances(reading.guesses)
    keywords = _without_stop_words(_keywords(reading), text, chances)
    keywords = _with_wholes_for_pieces(keywords, text)
    _add_stems(keywords, text, [code for language in languages if (code := language_code(language))], chances)
    rows = [
        (term, word, keyword.start, min(keyword.end - keyword.start, 255), kind, keyword.rarity, keyword.row)
        for word, keyword in enumerate(keywords)
        for term, kind in keyword.terms.items()
    ]
    embedded = _embed(reading, keywords)
    return Keywords(
        np.array(rows, KEYWORD_TERM), embedded["embedding"], float(embedded["known"]), embedded["language"].decode()
    )


def _keywords(reading: Reading) -> list[_Keyword]:
    """One for each stretch of the text that has plain terms. A compound is sought whole, not by its parts."""
    found: dict[tuple[int, int], _Keyword] = {}
    terms = gather(reading, plain=np.ones(1, np.bool_))[0]
    for term, row, start, length, kind, rarity in terms[["term", "row", "start", "length", "kind", "rarity"]].tolist():
        if kind != INCIDENTAL:
            found.setdefault((start, length), _Keyword(start, start + length, rarity, row, {})).terms[term] = kind
    # The dot of ".net" was typed for a reason.
    text = reading.tokens.joined.text
    return [
        each
        for (start, length), each in found.items()
        if text[start - 1] != "." or (start - 1, length + 1) not in found
    ]


def _without_stop_words(keywords: list[_Keyword], text: str, chances: dict[str, float]) -> list[_Keyword]:
    """Those of the languages between which the guess wavers. They stay if there is nothing else."""
    if chances.get("en", 0) > ENGLISH_CHANCE:
        return keywords

    listed = {entry.strip() for entry in re.split("[\n,;]", text)}  # as in "war, Krieg, guerre"

    def is_stop_word(word: str) -> bool:
        chance = sum(chance for code, chance in chances.items() if lower(word) in word_list("stop", code))
        return chance > 0.5 and not word.isupper() and word not in listed

    return [keyword for keyword in keywords if not is_stop_word(text[keyword.start : keyword.end])] or keywords


def _with_wholes_for_pieces(keywords: list[_Keyword], text: str) -> list[_Keyword]:
    """An identifier stands for its pieces. A word written solid, such as nodejs, becomes a term of each of its own."""
    if text.isascii() and "".join(text.split()).isalpha():
        return keywords
    dropped, starting = set(), defaultdict(list)
    for keyword in keywords:
        starting[keyword.start].append(keyword)
    for whole in keywords:
        inside = (piece for start in range(whole.start, whole.end) for piece in starting.get(start, ()))
        pieces = [piece for piece in inside if piece.end <= whole.end and piece is not whole]
        ends_in_word = any(piece.end == whole.end and piece.is_of(records.WORD) for piece in pieces)
        if ends_in_word and any(piece.is_of(FAMILY) for piece in pieces):  # COVID-19-related
            dropped.add(id(whole))
        elif whole.is_of(IDENTIFIER) or "&" in text[whole.start : whole.end]:
            for piece in pieces:
                is_long = piece.end - piece.start >= SHORTEST_NAME
                if not (piece.is_of(records.WORD) and (is_long or text[piece.end] == " ")):
                    dropped.add(id(piece))
                if piece.is_of(records.NUMBER) and text[piece.start - 1] == " ":  # Olympics 2024, or the 2024 Olympics
                    whole.terms.update(piece.terms)
        elif pieces and whole.is_of(records.WORD):
            dropped.add(id(whole))
            for piece in pieces:
                piece.terms.update(whole.terms)
    return [keyword for keyword in keywords if id(keyword) not in dropped]


def _add_stems(keywords: list[_Keyword], text: str, given: list[str], chances: dict[str, float]) -> None:
    worded = [keyword for keyword in keywords if keyword.is_of(records.WORD)]
    likely = tuple(sorted(STEMMER_OF.keys() & (given or chances)))
    for keyword in worded:
        word = lower(text[keyword.start : keyword.end])
        if word.isalpha() or not word.isascii():
            own = _own_terms(word) if len(worded) <= PROSE_WORDS and not given else ()
            keyword.terms.update(dict.fromkeys((*_terms(word, likely), *own), records.WORD))


@lru_cache(WORDS_REMEMBERED)
def _terms(word: str, languages: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(terms_of(stems_of(word, languages)).tolist())


@lru_cache(WORDS_REMEMBERED)
def _own_terms(word: str) -> tuple[int, ...]:
    """In the languages that the word alone may be in."""
    return tuple(terms_of(stems_of(word, _chances(identify(tokenise([word]))))).tolist())


def _chances(guesses: Guesses) -> dict[str, float]:
    """Of the likeliest languages of the first text."""
    chances = zip(LANGUAGES[guesses.first[0] :], guesses.chances[0].tolist(), strict=False)
    likely = [(code, chance) for code, chance in chances if chance > SLIGHT_CHANCE]
    return dict(sorted(likely, key=lambda each: -each[1])[:MOST_LANGUAGES])


def _embed(reading: Reading, keywords: list[_Keyword]) -> Record:
    """Of the words that are keywords: the "CVE" of an identifier would bring every other vulnerability."""
    starts = {keyword.start for keyword in keywords if not keyword.is_of(IDENTIFIER)}
    entries = reading.words.of_token.tolist()
    kept = {
        entry for entry, start in zip(entries, reading.tokens.rows["start"].tolist(), strict=True) if start in starts
    }
    of_token = np.array([entry if entry in kept else NO_WORD for entry in entries], np.int32)
    documents = np.zeros(1, DOCUMENT)
    describe(reading._replace(words=reading.words._replace(of_token=of_token)), documents)
    return documents[0]
