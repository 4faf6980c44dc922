"""The parts of compounds, in the languages that write them as one word."""

import re
from collections.abc import Iterator
from itertools import pairwise

from starsieve.text.language_data import word_list
from starsieve.text.stemming import snowball

# What may stand between two parts.
LINKS = {
    "de": ("s", "n", "en", "es", "e", "er"),
    "nl": ("s", "en", "e"),
    "sv": ("s",),
    "da": ("s", "e"),
    "no": ("s", "e"),
    "fi": ("n",),
    "et": (),
    "hu": (),
}
# What a first part may have lost: Schul(e)bus, Impf(en)stoff, skol(a)bok.
DROPPED = {"de": ("e", "en"), "sv": ("a", "e")}
# Affixes that look like words: a Verlust is no kind of Lust, nor a Wirtschaft of Schaft.
PREFIXES = ("ver", "ent", "zer", "ont", "her", "pro", "kon", "kom")
SUFFIX = re.compile(
    "(schaft|schap|skap|skab|lich|lijk|heit|keit|ling|ning|niss|isch|sch|ung|ing|het|hed)(e[mnrs]?|erna)?"
)
SHORTEST, LONGEST = 5, 48
INFLECTED = 4  # a last part this short is more likely an ending, unless the word has another stem than its first part
MOST_PARTS, LONG_PART, LONGEST_FORM = 8, 8, 16


def parts_of(word: str, language: str) -> list[str]:
    """Of a word in lower case: its fewest parts, then the compounds of two neighbours and the parts of long parts.

    >>> parts_of("flüchtlingskrise", "de"), parts_of("regierung", "de")
    (['flüchtling', 'krise'], [])
    >>> parts_of("hochwasserschutz", "de")
    ['hochwasser', 'schutz', 'hoch', 'wasser']
    """
    if language not in LINKS or not SHORTEST <= len(word) <= LONGEST:
        return []
    pieces = _fewest_pieces(word, language)
    pairs = [one[0] + other[0] for one, other in pairwise(pieces)] if len(pieces) > 2 else []
    inner = [part for _, long in pieces if len(long) >= LONG_PART for _, part in _fewest_pieces(long, language)]
    return [*(part for _, part in pieces), *pairs, *inner][:MOST_PARTS]


def _first_parts(rest: str, words: frozenset[str], language: str) -> Iterator[tuple[str, str]]:
    """The words that a text can begin with, each after the form that it has there."""
    for end in range(2, min(LONGEST_FORM, len(rest) - 2) + 1):
        form = rest[:end]
        if form not in words:
            for ending in DROPPED.get(language, ()):
                if form + ending in words and end > len(ending) + 1 and form not in PREFIXES:
                    yield form, form + ending
        elif form not in PREFIXES:
            yield form, form
            yield from ((form + link, form) for link in LINKS[language] if end > 3 and rest.startswith(link, end))


def _fewest_pieces(word: str, language: str) -> list[tuple[str, str]]:
    """Each as it stands in the word, and as a word of its own. Of equal choices, the one whose shortest is longest."""
    words = word_list("parts", language)
    best: list[tuple[str, str]] = []
    reached: dict[int, list[tuple[str, str]]] = {0: []}
    for start in range(len(word) - 1):
        if start not in reached:
            continue
        before, rest = reached[start], word[start:]
        if before and _is_last_part(before[-1][1], rest, words, language):
            best = min(best, [*before, (rest, rest)], key=_awkwardness)
        for form, part in _first_parts(rest, words, language):
            end = start + len(form)
            reached[end] = min(reached.get(end, []), [*before, (form, part)], key=_awkwardness)
    return best if sum(len(part) < INFLECTED for _, part in best) < 2 else []


def _is_last_part(before: str, rest: str, words: frozenset[str], language: str) -> bool:
    stem = snowball(language)
    if SUFFIX.fullmatch(rest):
        return False
    if len(rest) <= INFLECTED:
        return rest in words and stem(before + rest) not in (before, stem(before))
    return rest in words or rest[: len(stem(rest))] in words


def _awkwardness(pieces: list[tuple[str, str]]) -> tuple[int, int]:
    return (len(pieces), -min(len(part) for _, part in pieces)) if pieces else (LONGEST, 0)
