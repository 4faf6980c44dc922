"""Analyses as vectors, by the stream's statistics: unit TF-IDF weights, and an embedding less the stream's mean."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from starsieve.kernels.compiled import Floats, Ints, Longs, Record, Records, fetch_rows, inlined, kernel, step
from starsieve.stream.statistics import BUCKETS, Statistics
from starsieve.text import records
from starsieve.text.analysis import Analyses
from starsieve.text.records import DIMENSIONS, EMBEDDING_LENGTH, FAMILY, RARITY_PER_BIT
from starsieve.text.signatures import HASHES
from starsieve.text.weighting import DAMPED_COUNTS, idf

MAX_TERMS = 255  # the heaviest are kept, and a byte can number them
PRIOR_DOCUMENTS = 50.0  # how much the expected share of a word counts, beside what the stream has shown
LEAST_IDF = 0.2
IDF_SATURATION = 0.15  # or words that occur once would take up most of a vector
FAINT = 1e-3  # the weight of an identifier's family, which must be found but says little
EXPECTED_COUNTS = (PRIOR_DOCUMENTS * 2 ** (-np.arange(256) / RARITY_PER_BIT)).astype(np.float32)  # by rarity
KIND_WEIGHTS = np.zeros(256, np.float32)
KIND_WEIGHTS[[records.WORD, records.IDENTIFIER, records.PART, records.URL, records.NUMBER]] = 1, 0.8, 0.8, 0.8, 0.4
KIND_WEIGHTS[FAMILY] = 100  # keeps it among the heaviest, until it is made faint

ENTRY = np.dtype([("term", "<u4"), ("weight", "<f4"), ("count", "u1")])
VECTOR = np.dtype(
    [
        ("start", "<i8"),  # of its entries
        ("key", "<i8"),  # the hash of its id
        ("brief", "<u8"),
        ("size", "<i4"),
        ("share_scale", "<f4"),  # weight x count / damped count x this = the term's share of the page, times its IDF
        ("information", "<f4"),  # the sum of those
        ("known", "<f4"),
        ("novelty", "<f4"),  # how far its embedding lay from the stream's mean
        ("language", "<u4"),
        ("embedding", "i1", DIMENSIONS),
        ("signature", "u1", HASHES),
    ],
    align=True,
)


class Vectors(NamedTuple):
    documents: Records
    entries: Records
    sources: Ints  # for each entry, its row in `terms`
    terms: Records  # of the analyses


def vectorise(analyses: Analyses, keys: Longs, statistics: Statistics, by_information: bool) -> Vectors:
    documents, given = np.zeros(len(keys), VECTOR), analyses.documents
    documents["key"], documents["language"] = keys, given["language"].astype("S4").view("<u4")
    for field in ("brief", "known", "signature"):
        documents[field] = given[field]
    entries, sources = np.empty(len(analyses.terms), ENTRY), np.empty(len(analyses.terms), np.int32)
    saturation = 0.0 if by_information else IDF_SATURATION  # that measure is defined on the plain logarithm
    counts = (statistics.frequencies, statistics.documents, saturation)
    used = _weigh(analyses.terms, analyses.starts, *counts, documents, entries, sources)
    _centre(given, statistics.mean_embedding, documents, np.empty(DIMENSIONS, np.float32))
    return Vectors(documents, entries[:used], sources[:used], analyses.terms)


@kernel
def stream_idf(frequency: int, rarity: int, documents: int, saturation: float) -> float:
    """As if the stream had begun with some documents that hold each term as often as its rarity suggests."""
    plain = max(idf(documents + PRIOR_DOCUMENTS, frequency + EXPECTED_COUNTS[rarity]), LEAST_IDF)
    return plain / (1 + saturation * plain)


@inlined
def entries_of(document: Record, entries: Records) -> Records:
    return entries[document["start"] : document["start"] + document["size"]]


@step
def information_of(document: Record, entry: Record) -> float:
    """The term's share of the document, times the negative logarithm of its share of documents."""
    return entry["weight"] * entry["count"] / DAMPED_COUNTS[entry["count"]] * document["share_scale"]  # type: ignore[no-any-return]


@step
def closeness(one: NDArray[np.int8], other: NDArray[np.int8]) -> float:
    """The cosine of two embeddings. A sum of integers is exact, in whatever order the processor takes it."""
    total = np.int32(0)
    for k in range(DIMENSIONS):
        total = np.int32(total + np.int32(one[k]) * np.int32(other[k]))
    return np.float32(total) * np.float32(EMBEDDING_LENGTH**-2)  # type: ignore[return-value]


@step
def _keep_heaviest(entries: Records, sources: Ints) -> int:
    """Move at most MAX_TERMS of the heaviest entries to the front, in their order. Of equal ones the first stay."""
    low, high = 0.0, 128.0
    for _ in range(14):
        middle, above = (low + high) / 2, 0
        for i in range(len(entries)):
            above += entries[i]["weight"] > middle
        low, high = (middle, high) if above > MAX_TERMS else (low, middle)
    spare, kept = MAX_TERMS, 0
    for i in range(len(entries)):
        spare -= entries[i]["weight"] > high
    for i in range(len(entries)):
        if kept < MAX_TERMS and (entries[i]["weight"] > high or (entries[i]["weight"] > low and spare > 0)):
            spare -= entries[i]["weight"] <= high
            entries[kept], sources[kept] = entries[i], sources[i]
            kept += 1
    return kept


@kernel
def _weigh(
    terms: Records,
    starts: Longs,
    frequencies: Records,
    counted: int,
    saturation: float,
    documents: Records,
    entries: Records,
    sources: Ints,
) -> int:
    used = 0
    for page in range(len(documents)):
        document, own, origins, size, words = documents[page], entries[used:], sources[used:], 0, 0
        for i in range(starts[page], starts[page + 1]):
            term, entry = terms[i], own[size]
            fetch_rows(frequencies, terms[min(i + 24, len(terms) - 1)]["term"] & (BUCKETS - 1), 1)
            if KIND_WEIGHTS[term["kind"]] > 0:
                count = min(term["count"] + term["in_title"], 255)  # a title word counts once more
                rareness = stream_idf(frequencies[term["term"] & (BUCKETS - 1)], term["rarity"], counted, saturation)
                entry["term"], entry["count"], origins[size] = term["term"], count, i
                entry["weight"] = DAMPED_COUNTS[count] * rareness * KIND_WEIGHTS[term["kind"]]
                size, words = size + 1, words + count
        if size > MAX_TERMS:
            size = _keep_heaviest(own[:size], origins)
        squares = 0.0
        for i in range(size):
            if terms[origins[i]]["kind"] == FAMILY:
                own[i]["weight"] = FAINT
            squares += own[i]["weight"] * own[i]["weight"]
        length = np.float32(math.sqrt(squares))
        document["start"], document["size"], document["share_scale"] = used, size, length / max(words, 1)
        for i in range(size):
            own[i]["weight"] /= length
            document["information"] += information_of(document, own[i])
        used += size
    return used


@kernel
def _centre(analysed: Records, mean: Floats, documents: Records, centred: Floats) -> None:
    for page in range(len(documents)):
        given, document, squares = analysed[page]["embedding"], documents[page], 1
        for k in range(DIMENSIONS):
            centred[k] = np.rint(np.float32(given[k]) - mean[k])
            squares += int(centred[k]) * int(centred[k])
        # Shorter where few words are known, so that one of them does not speak for a page in an unknown language.
        stretch = np.float32(EMBEDDING_LENGTH * min(1.0, 2 * document["known"]) / math.sqrt(squares))
        embedding = document["embedding"]
        for k in range(DIMENSIONS):
            embedding[k] = min(max(np.rint(centred[k] * stretch), np.float32(-127)), np.float32(127))
        document["novelty"] = math.sqrt(squares) / EMBEDDING_LENGTH
