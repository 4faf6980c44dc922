"""From the terms that set a group of pages apart to a label that people can read: whole words, in any script."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, islice
from statistics import harmonic_mean
from unicodedata import normalize

import numpy as np

from starsieve.text.embedding import UNKNOWN_FREQUENCY, embed_words, split_words

KEYWORDS = 8
CANDIDATES = 150  # terms that a caller should offer: a word of an unspaced script takes several
TEXTS_READ = 60
CHARACTERS_READ = 600
TELLING_WEIGHT = 0.4  # in the embedding table. Function words of any language weigh far less
UNKNOWN_WORD = 0.7  # it may be a name, or debris
PARTICLE_FREQUENCY = 1e-3

HAN = "\u3005\u3400-\u9fff"
KATAKANA = "\u30a1-\u30fa\u30fc"
SEGMENTED = f"{HAN}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7a3"  # and Thai, Lao, Burmese, Khmer, Hangul
UNSPACED = re.compile(f"[{SEGMENTED}\u3040-\u30ff\uff66-\uff9f]")
# Hiragana are mostly particles and endings.
RUN = re.compile(f"([{KATAKANA}]+)|[{SEGMENTED}]+")
DEBRIS = re.compile(r"https?|www|com|html?|amp|nbsp|quot|rt|\W+|.{30,}|(.*\d[a-z]){2}.*|.*[/@_=].*")


def choose_keywords(merits: Mapping[str, float], texts: Iterable[str]) -> list[str]:
    """Up to `KEYWORDS` words, the best first.

    `merits` says, by spelling, how well the best `CANDIDATES` terms set the group apart. `texts` are its pages, the
    most typical first. They are read only if some terms are n-grams of a script without spaces.

    >>> choose_keywords({"サッ": 3, "ッカ": 3, "カー": 3, "ーの": 2, "試合": 2, "the": 4}, ["サッカーの試合"])
    ['サッカー', '試合']
    """
    grams = {normalize("NFKC", term): merit for term, merit in merits.items() if UNSPACED.search(term)}
    words = {term: merit for term, merit in merits.items() if not (UNSPACED.search(term) or DEBRIS.fullmatch(term))}
    if grams:
        holders = Counter(word for text in islice(texts, TEXTS_READ) for word in dict.fromkeys(_whole_words(text)))
        words |= {word: _merit_of(word, grams) * count / (count + 1) for word, count in holders.items()}
    found = embed_words([word.casefold() for word in words])
    known = found.frequencies > 2 * UNKNOWN_FREQUENCY
    telling = np.where(known, np.minimum(found.weights / TELLING_WEIGHT, 1), UNKNOWN_WORD)
    scores = {
        word: merit * factor
        for (word, merit), factor in zip(words.items(), telling.tolist(), strict=True)
        if merit > 0 and factor > 0.25
    }
    chosen: list[str] = []
    for word in sorted(scores, key=lambda word: (len(word) == 1, -scores[word])):
        repeats = UNSPACED.search(word) and any(word in other or other in word for other in chosen)
        if len(chosen) < KEYWORDS and not repeats and (len(word) > 1 or not chosen):
            chosen.append(word)
    return chosen


def _whole_words(text: str) -> Iterator[str]:
    runs = list(RUN.finditer(normalize("NFKC", text[:CHARACTERS_READ])))
    yield from (run[0] for run in runs if run[1])
    for pieces in split_words([run[0] for run in runs if not run[1]]):
        # Characters that are left over between words, and are no particles, are a name or a word that the table lacks.
        loose = (embed_words(pieces).frequencies < PARTICLE_FREQUENCY) & [len(piece) == 1 for piece in pieces]
        for joined, group in groupby(zip(pieces, loose, strict=True), key=lambda pair: pair[1]):
            together = [piece for piece, _ in group]
            yield from ["".join(together)] if joined else together


def _merit_of(word: str, grams: Mapping[str, float]) -> float:
    """All of the word has to be telling: "ランク" is not, merely because "フランス" is."""
    best = [
        max(grams.get(word[max(0, min(at, len(word) - size)) :][:size], 0) for size in (2, 3, 4))
        for at in range(max(1, len(word) - 1))
    ]
    return harmonic_mean([merit + max(best) / 20 for merit in best])
