"""The words that get a row, with how often to expect each in a text of its own language."""

import json
import math
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import wordsegment
from huggingface_hub import hf_hub_download

ENGLISH_WORDS = 110_000
CHINESE_WORDS = 45_000
SPACED = ("LATIN", "CYRILLIC", "GREEK", "ARABIC", "HEBREW", "DEVANAGARI", "GUJARATI", "GEORGIAN", "ARMENIAN", "HANGUL")
UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "MYANMAR")
PARTICLES = frozenset("的了是在和都也就")  # a piece with one of these at an end is seldom a word


class Word(NamedTuple):
    spelling: str  # with its usual capitals, which the teachers need
    frequency: float


def fold(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().replace("i\u0307", "i")


@cache
def english() -> dict[str, float]:
    wordsegment.load()
    counts = sorted(wordsegment.UNIGRAMS.items(), key=lambda item: -item[1])[:ENGLISH_WORDS]
    return {word: count / 6e11 for word, count in counts}


def chinese() -> Iterator[Word]:
    lines = (files("jieba") / "dict.txt").read_text(encoding="utf-8").splitlines()
    entries = sorted((line.split() for line in lines), key=lambda entry: -int(entry[1]))[:CHINESE_WORDS]
    return (Word(word, int(count) / 6e7) for word, count, _ in entries)


def unigram_pieces(model: str) -> Iterator[Word]:
    """A language is about a fortieth of the text in which the pieces were counted."""
    for piece, score in json.loads(Path(hf_hub_download(model, "tokenizer.json")).read_bytes())["model"]["vocab"]:
        word = piece.lstrip("▁")
        if (word != piece or written_in(word, UNSPACED)) and (
            len(word) < 2 or PARTICLES.isdisjoint(word[0] + word[-1])
        ):
            yield Word(word, min(40 * math.exp(score), 0.04))


def word_pieces(model: str, languages: int) -> Iterator[Word]:
    """Such a vocabulary has its single characters first, and the rest by frequency. Zipf's law does the rest."""
    pieces = Path(hf_hub_download(model, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    longer = [piece for piece in pieces if len(piece.removeprefix("##")) > 1 and not piece.startswith("[")]
    return (Word(piece, 0.1 / (2.5 + rank / languages)) for rank, piece in enumerate(longer))


def written_in(word: str, scripts: tuple[str, ...]) -> bool:
    return all(unicodedata.category(c)[0] in "LM" and unicodedata.name(c, "").startswith(scripts) for c in word)


def vocabulary() -> dict[str, Word]:
    """By folded form."""
    sources = [
        unigram_pieces("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        word_pieces("sentence-transformers/LaBSE", 30),
        word_pieces("google-bert/bert-base-multilingual-cased", 8),
        chinese(),
        (Word(*item) for item in english().items()),
    ]
    words: dict[str, Word] = {}
    for source in sources:
        for word in sorted(source, key=lambda word: -word.frequency):
            key = fold(word.spelling)
            if key and (written_in(key, SPACED) or written_in(key, UNSPACED)):
                first = words.get(key, word)
                words[key] = Word(first.spelling, max(first.frequency, word.frequency))
    return words
