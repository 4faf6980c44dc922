"""A profile's keywords, weighed by the stream's statistics."""

import math
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Flags, Floats, Records
from starsieve.matching.layout import KEYWORD
from starsieve.stream.statistics import BUCKETS, Statistics
from starsieve.stream.vectors import IDF_SATURATION, KIND_WEIGHTS, stream_idf
from starsieve.text.keywords import Keywords
from starsieve.text.records import EMBEDDING_LENGTH, FAMILY, IDENTIFIER, PART, RARITY_PER_BIT, WORD

MOST_WORDS = 64
RAREST = 19 * RARITY_PER_BIT  # beyond the words that the table knows
KEYWORD_CENTRING = 0.5  # more than this turns a broad word away from the stream that it describes
NAMING_SHARE = 0.2  # of the keywords' weight; with less, an identifier is a detail of a longer description


class Weighed(NamedTuple):
    """The squares of the words' weights sum to 1. Every form of a word has the word's weight."""

    rows: Records
    commonest: Flags  # one form of each word
    direction: Floats  # less what it shares with the stream's mean
    typicality: float  # how much that was
    narrowness: float  # of the stream: the length of that mean
    names_identifiers: bool


def weigh_keywords(keywords: Keywords, statistics: Statistics) -> Weighed:
    terms = keywords.terms
    frequencies = statistics.frequencies[terms["term"] & (BUCKETS - 1)].astype(np.int64)
    # An identifier stands for its word, and otherwise the form that most documents have.
    order = np.lexsort((-frequencies, terms["kind"] != IDENTIFIER, terms["kind"] == FAMILY, terms["word"]))
    terms, frequencies = terms[order], frequencies[order]
    commonest = np.diff(terms["word"], prepend=-1) != 0
    counted = zip(frequencies[commonest].tolist(), terms["rarity"][commonest].tolist(), strict=True)
    weights = np.array(
        [stream_idf(frequency, rarity, statistics.documents, IDF_SATURATION) for frequency, rarity in counted]
    )
    weights *= np.where(terms["kind"][commonest] == IDENTIFIER, 1.5, KIND_WEIGHTS[terms["kind"][commonest]].clip(max=1))
    weights[np.argsort(-weights, kind="stable")[MOST_WORDS:]] = 0
    weights /= max(math.sqrt(np.square(weights).sum()), 1e-9)
    rows = np.zeros(len(terms), KEYWORD)
    rows["term"], rows["kind"], rows["word"] = terms["term"], terms["kind"], commonest.cumsum() - 1
    # The row of a word outside the table is that of a piece of it, which is no translation.
    rows["row"] = terms["row"] * ((terms["kind"] == PART) | ((terms["kind"] == WORD) & (terms["rarity"] < RAREST)))
    rows["weight"] = weights[rows["word"]]
    named = np.square(rows["weight"][commonest & (rows["kind"] == IDENTIFIER)]).sum() >= NAMING_SHARE

    mean, direction = statistics.mean_embedding / EMBEDDING_LENGTH, keywords.embedding.astype(np.float32)
    direction /= EMBEDDING_LENGTH
    along, squares = float((direction * mean).sum()), float(np.square(mean).sum())
    direction -= KEYWORD_CENTRING * mean * min(max(along / (squares + 1e-3), 0), 1)
    direction *= min(1.0, 2 * keywords.known) / max(math.sqrt(np.square(direction).sum()), 1e-9)
    kept = rows["weight"] > 0
    return Weighed(rows[kept], commonest[kept], direction, along, math.sqrt(squares), bool(named))
