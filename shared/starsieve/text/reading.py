"""Texts cut into tokens, with their languages found and their words looked up: what every analysis starts from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from starsieve.kernels.compiled import Flags, Longs, Records
from starsieve.kernels.hashing import Joined, join
from starsieve.text.characters import composed
from starsieve.text.identification import CODES, Guesses, identify
from starsieve.text.languages import LANGUAGES, language_code
from starsieve.text.lexicon import LEXICON, Words
from starsieve.text.pages import Page
from starsieve.text.tokens import Tokens, scan
from starsieve.text.unspaced import pieces_of

PLACES = {code: place for place, code in enumerate(LANGUAGES)}
ENGLISH = PLACES["en"]
DOUBT = 0.002  # while English is this likely, no other language's stop words are left out
CHARACTERS_AT_ONCE = 2**17  # bounds the memory that tokens take, and keeps them in the processor's cache


class Reading(NamedTuple):
    """Page i is text i of `tokens`. Its title, text and URL start at `edges[3 * i : 3 * i + 3]`."""

    tokens: Tokens
    edges: Longs
    guesses: Guesses
    languages: Records  # codes, as bytes
    foreign: Flags  # surely not in English
    words: Words
    pieces: Records  # the words of scripts without spaces


def slices(pages: Sequence[Page]) -> Iterator[Sequence[Page]]:
    first = characters = 0
    for last, page in enumerate(pages, 1):
        characters += len(page.title) + len(page.text)
        if characters >= CHARACTERS_AT_ONCE or last == len(pages):
            yield pages[first:last]
            first, characters = last, 0


def read(pages: Sequence[Page]) -> Reading:
    parts = [part for page in pages for part in (page.title, page.text, page.url or "")]
    text, points, edges = join(parts if all(map(str.isascii, parts)) else list(map(composed, parts)))
    tokens = scan(Joined(text, points, edges[::3].copy()))
    guesses = identify(tokens, edges[2::3].copy())
    places = guesses.languages()
    codes, foreign = CODES[places], guesses.english() < DOUBT
    for i, page in enumerate(pages):
        if page.language and (code := language_code(page.language)):
            places[i], codes[i], foreign[i] = PLACES.get(code, ENGLISH), code, True
    places[places == len(LANGUAGES)] = ENGLISH
    words = LEXICON.words(tokens, places)
    return Reading(tokens, edges, guesses, codes, foreign & (places != ENGLISH), words, pieces_of(tokens))
