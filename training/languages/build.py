"""Rebuild shared/starsieve/data/languages.npz. All sources are under the Apache, BSD or MIT licence.

Needs the `training` extra, Tesseract's tools with its languages of TESSERACT below, and two downloads:

    pip install --no-deps --target lingua lingua-language-detector==1.3.5
    mvn dependency:copy -Dartifact=org.apache.lucene:lucene-analysis-common:9.12.1 -DoutputDirectory=.
    python training/languages/build.py lingua/lingua/language-models lucene-analysis-common-9.12.1.jar TESSDATA
"""

import argparse
from collections import Counter
from pathlib import Path

import letters
import lists
import ngrams
import numpy as np

from starsieve.text import language_data
from starsieve.text.compounds import LINKS
from starsieve.text.languages import SCRIPTS

TESSERACT = {"da": "dan", "de": "deu", "et": "est", "fi": "fin", "hu": "hun", "nl": "nld", "no": "nor", "sv": "swe"}
# Lingua lacks these languages, or their vowel signs.
FROM_WORDS = {"he": "heb", "hi": "hin", "mr": "mar", "ne": "nep", "yi": "yid"}
NGRAMS = {"LATIN": 42_000, "CYRILLIC": 8000, "ARABIC": 2500, "DEVANAGARI": 2500, "HEBREW": 1000}
PARTS = 30_000
STOP_WORDS_SHARE = 0.3  # of the running words


def letter_shares(language: str, lingua: Path, tessdata: Path, stop: set[str]) -> Counter[str]:
    if language not in FROM_WORDS:
        return ngrams.from_lingua(lingua, language)
    words = [word for word in ngrams.tesseract_words(tessdata, FROM_WORDS[language]) if not word.isascii()]
    weights = dict.fromkeys(words, (1 - STOP_WORDS_SHARE) / len(words))
    return ngrams.from_words(weights | {word: STOP_WORDS_SHARE / len(stop) for word in sorted(stop)})


def build(lingua: Path, lucene: Path, tessdata: Path) -> None:
    stop = lists.stop_words(lucene)
    words = {f"stop-{language}": found for language, found in stop.items()}
    costs: dict[int, np.ndarray] = {}
    for (script, *_), languages in SCRIPTS.items():
        if script in NGRAMS:
            shares = {code: letter_shares(code, lingua, tessdata, stop.get(code, set())) for code in languages}
            costs = letters.fit(list(shares.values()), NGRAMS[script]) | costs
            for code in sorted(LINKS.keys() & shares):
                listed = ngrams.tesseract_words(tessdata, TESSERACT[code])
                words[f"parts-{code}"] = lists.compound_parts(code, listed, shares[code], stop[code], PARTS)
    table = np.full((len(costs), max(map(len, SCRIPTS.values()))), letters.HIGHEST_COST, np.uint8)
    for row, ngram in enumerate(sorted(costs)):
        table[row, : len(costs[ngram])] = costs[ngram]
    texts = {name: np.frombuffer(" ".join(sorted(found)).encode(), np.uint8) for name, found in words.items()}
    steps = np.diff(sorted(costs), prepend=0)
    np.savez_compressed(
        str(language_data.FILE), format=language_data.FORMAT, ngrams=steps, costs=table.T.copy(), **texts
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("lingua", "lucene", "tessdata"):
        parser.add_argument(name, type=Path)
    build(**vars(parser.parse_args()))
