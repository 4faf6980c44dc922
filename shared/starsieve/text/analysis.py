"""From a page to its analysis: language, terms, embedding and signature. It depends on that page alone."""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from starsieve.kernels.cache import digest_of_sources
from starsieve.kernels.compiled import Bytes, Floats, Longs, Records, Terms, lean_kernel
from starsieve.kernels.hashing import Joined, join
from starsieve.text import tokens
from starsieve.text.analyser import NUMERIC, Analyser
from starsieve.text.pages import Page
from starsieve.text.records import (
    DOCUMENT,
    EMBEDDING_LENGTH,
    KEYWORD_TERM,
    NUMBER,
    RARITY_PER_BIT,
    TERM,
    URL,
    URL_SALT,
    WORD,
)
from starsieve.text.signatures import HASHES, sign
from starsieve.text.word_vectors import DIMENSIONS, word_vectors

_ANALYSER, _LOCK = Analyser(), Lock()


class Analyses(NamedTuple):
    """Page i has `documents[i]` and `terms[starts[i] : starts[i + 1]]`. The arrays may be read-only."""

    documents: Records
    terms: Records
    starts: Longs


class Keywords(NamedTuple):
    terms: Records
    embedding: NDArray[np.int8]
    known: float
    language: str


@cache
def fingerprint() -> str:
    """Changes whenever an analysis could."""
    basis = f"{digest_of_sources(Path(__file__))} {Stemmer.version()}".encode() + word_vectors().vectors.tobytes()
    return blake2b(basis, digest_size=8).hexdigest()


def analyse(pages: Sequence[Page]) -> list[bytes]:
    """Safe to call from several threads."""
    text, points, edges = join([tokens.composed(part) for p in pages for part in (p.title, p.text, p.url or "")])
    with _LOCK:
        bags = _ANALYSER.bags(tokens.scan(Joined(text, points, edges[::3].copy())))
    documents, terms = np.zeros(len(pages), DOCUMENT), np.zeros(len(bags.rows), TERM)
    _fill(
        *(bags.rows, bags.starts, bags.tokens.rows, bags.tokens.starts, edges, word_vectors().vectors, _rarities()),
        *(documents, terms, np.empty(DIMENSIONS, np.float32), np.empty(HASHES, np.uint32)),
    )
    heads, tails, ends = documents.tobytes(), terms.tobytes(), (bags.starts * TERM.itemsize).tolist()
    size = DOCUMENT.itemsize
    return [heads[i * size : (i + 1) * size] + tails[ends[i] : ends[i + 1]] for i in range(len(pages))]


def unpack(analyses: Sequence[bytes]) -> Analyses:
    size = DOCUMENT.itemsize
    documents = np.frombuffer(bytearray().join([analysis[:size] for analysis in analyses]), DOCUMENT)
    terms = np.frombuffer(bytearray().join([analysis[size:] for analysis in analyses]), TERM)
    lengths = np.array([size, *map(len, analyses)])
    return Analyses(documents, terms, ((lengths - size) // TERM.itemsize).cumsum())


def read_keywords(text: str, languages: Sequence[str] = ()) -> Keywords:
    documents, found, _ = unpack(analyse([Page(0, text)]))
    terms = np.zeros(len(found), KEYWORD_TERM)
    for field in ("term", "start", "length", "kind", "rarity"):
        terms[field] = found[field]
    terms["word"] = np.arange(len(found))
    return Keywords(terms, documents["embedding"][0].copy(), float(documents["known"][0]), "")


@cache
def _rarities() -> Bytes:
    rarities: Bytes = (-RARITY_PER_BIT * np.log2(np.maximum(word_vectors().expected_shares, 2**-14))).astype(np.uint8)
    return rarities


@lean_kernel
def _fill(
    bags: Records,
    starts: Longs,
    rows: Records,
    row_starts: Longs,
    edges: Longs,
    vectors: NDArray[np.int8],
    rarities: Bytes,
    documents: Records,
    terms: Records,
    total: Floats,
    least: Terms,
) -> None:
    for page in range(len(documents)):
        document, first, text_start, url_start = (
            documents[page],
            edges[3 * page],
            edges[3 * page + 1],
            edges[3 * page + 2],
        )
        total[:] = 0
        known, everything, squares = 0.0, 1e-9, 1e-9
        for i in range(starts[page], starts[page + 1]):
            found, term, vector = bags[i], terms[i], max(bags[i]["vector"], 0)
            term["term"], term["kind"] = found["term"], NUMBER if found["vector"] == NUMERIC else WORD
            term["start"], term["length"] = found["start"] - first, min(found["end"] - found["start"], 255)
            term["count"], term["in_title"] = min(found["count"], 255), found["start"] < text_start
            term["rarity"], term["row"] = rarities[vector], vector
            if found["start"] >= url_start:
                term["term"], term["kind"] = found["term"] ^ URL_SALT, URL
                continue
            weight = np.float32((1 + np.log(found["count"] + term["in_title"])) * rarities[vector])
            known, everything = known + weight * (vector > 0), everything + weight
            for k in range(DIMENSIONS):
                total[k] += weight * np.float32(vectors[vector, k])
        for k in range(DIMENSIONS):
            squares += total[k] * total[k]
        for k in range(DIMENSIONS):
            document["embedding"][k] = min(max(np.rint(total[k] * EMBEDDING_LENGTH / np.sqrt(squares)), -127), 127)
        document["known"] = known / everything
        sign(rows[row_starts[page] : row_starts[page + 1]], url_start - 1, least, document)
