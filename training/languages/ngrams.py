"""How often each run of up to five letters occurs in a language. A space marks the start or the end of a word."""

import json
import subprocess
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import brotli

from starsieve.text.characters import lower
from starsieve.text.identification import LONGEST

ORDERS = ("unigrams", "bigrams", "trigrams", "quadrigrams", "fivegrams")
LINGUA_CODES = {"no": "nb", "fil": "tl"}
NEGLIGIBLE = 1e-7


def from_lingua(models: Path, language: str) -> Counter[str]:
    """Lingua has the chance of a letter after up to four others. What those chances leave over is a word's edge."""
    shares: dict[str, float] = {"": 1.0}
    for order in ORDERS:
        packed = (models / LINGUA_CODES.get(language, language) / f"{order}.json.br").read_bytes()
        for fraction, ngrams in json.loads(brotli.decompress(packed))["ngrams"].items():
            numerator, denominator = map(int, fraction.split("/"))
            shares.update((ngram, shares.get(ngram[:-1], 0) * numerator / denominator) for ngram in ngrams.split())
    del shares[""]
    for edge, inner in (("{} ", slice(None, -1)), (" {}", slice(1, None))):
        left = {ngram: share for ngram, share in shares.items() if len(ngram) < LONGEST}
        for ngram, share in shares.items():
            if ngram[inner] in left:
                left[ngram[inner]] -= share
        shares.update((edge.format(ngram), share) for ngram, share in left.items())
    shares[" "] = sum(share for ngram, share in shares.items() if len(ngram) == 2 and ngram[1] == " ")
    return Counter({ngram: share for ngram, share in shares.items() if share > NEGLIGIBLE})


def from_words(weights: dict[str, float]) -> Counter[str]:
    letters, shares = sum(len(word) * weight for word, weight in weights.items()), Counter[str]()
    for word, weight in weights.items():
        padded = f" {word} "
        for end in range(2, len(padded) + 1):
            for start in range(max(end - LONGEST, 0), end):
                shares[padded[start:end]] += weight / letters
    return shares


def tesseract_words(tessdata: Path, name: str) -> list[str]:
    """The words that Tesseract's model of a language knows, in lower case."""
    with TemporaryDirectory() as folder:
        unpack = ["combine_tessdata", "-u", str(tessdata.resolve() / f"{name}.traineddata"), "part."]
        for command in (unpack, ["dawg2wordlist", "part.lstm-unicharset", "part.lstm-word-dawg", "words"]):
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return sorted(set(map(lower, Path(folder, "words").read_text(encoding="utf-8").split())))
