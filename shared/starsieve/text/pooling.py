"""The embedding of a page: the sum of its distinct words' vectors, each times its weight and its damped count."""

import numpy as np

from starsieve.kernels.compiled import Bytes, Flags, Floats, Ints, Longs, Record, Records, fetch_rows, kernel, step
from starsieve.text.embedding_table import DIMENSIONS, SignedBytes, expand_row, table
from starsieve.text.lexicon import NO_WORD, is_stop_word
from starsieve.text.reading import Reading
from starsieve.text.records import EMBEDDING_LENGTH
from starsieve.text.tokens import WORD
from starsieve.text.weighting import DAMPED_COUNTS, MOST_COUNTED

KNOWN_BY_PIECES = 0.5  # how well the table knows a word that it has to put together


def describe(reading: Reading, documents: Records) -> None:
    """Fill in `language`, `embedding` and `known`."""
    documents["language"] = reading.languages
    tokens, words, pieces, known = reading.tokens, reading.words, reading.pieces, table()
    # Words are counted by their entry, and pieces by their row.
    counts = (
        np.zeros(len(known.codes) if len(pieces) else 0, np.uint8),
        np.zeros(words.of_token.max(initial=0) + 1, np.uint8),
    )
    _pool(
        *(tokens.rows, tokens.starts, reading.edges, reading.foreign, words.of_token, words.entries, words.vectors),
        *(pieces, pieces["start"].searchsorted(reading.edges), known.codes, known.codebook, *counts, documents),
        *(np.empty(np.diff(tokens.starts).max(initial=0) + 1, np.int32), np.empty(DIMENSIONS, np.float32)),
    )


@step
def _add(total: Floats, weight: float, vector: SignedBytes) -> None:
    for k in range(DIMENSIONS):
        total[k] += np.float32(weight) * np.float32(vector[k])


@step
def _finish(total: Floats, document: Record) -> None:
    squares = 1e-9
    for k in range(DIMENSIONS):
        squares += total[k] * total[k]
    stretch, embedding = np.float32(EMBEDDING_LENGTH / np.sqrt(squares)), document["embedding"]
    for k in range(DIMENSIONS):
        embedding[k] = min(max(np.rint(total[k] * stretch), np.float32(-127)), np.float32(127))


@kernel
def _pool(
    tokens: Records,
    starts: Longs,
    edges: Longs,
    foreign: Flags,
    of_token: Ints,
    entries: Records,
    vectors: SignedBytes,
    pieces: Records,
    piece_edges: Longs,
    codes: Bytes,
    codebook: SignedBytes,
    piece_counts: Bytes,
    counts: Bytes,
    documents: Records,
    distinct: Ints,
    total: Floats,
) -> None:
    for page in range(len(documents)):
        total[:] = 0
        size, known, everything = 0, 0.0, 0.0
        for i in range(starts[page], starts[page + 1]):
            word = of_token[i] if (tokens[i]["kind"] == WORD) & (tokens[i]["start"] < edges[3 * page + 2]) else NO_WORD
            distinct[size] = word
            fetch_rows(entries, word, 1)
            size += counts[word] == 0
            counts[word] += counts[word] < MOST_COUNTED
        kept = 0
        for word in distinct[:size]:
            counts_for_something = (word != NO_WORD) & (not is_stop_word(entries[word], foreign[page]))
            distinct[kept] = word
            fetch_rows(vectors, word * counts_for_something, 1)
            kept += counts_for_something
            counts[word] *= counts_for_something
        for word in distinct[:kept]:
            entry = entries[word]
            _add(total, DAMPED_COUNTS[counts[word]] * entry["weight"], vectors[word])
            known += counts[word] * max(1.0 * entry["in_table"], KNOWN_BY_PIECES * (entry["weight"] > 0))
            everything += counts[word]
            counts[word] = 0
        own, scratch = pieces[piece_edges[3 * page] : piece_edges[3 * page + 2]], documents[page]["embedding"]
        for i in range(len(own)):
            piece_counts[own[i]["row"]] += piece_counts[own[i]["row"]] < MOST_COUNTED
            known, everything = known + (own[i]["row"] > 0), everything + 1
        for i in range(len(own)):
            row = own[i]["row"]
            if piece_counts[row]:
                expand_row(codes, codebook, row, scratch)
                _add(total, DAMPED_COUNTS[piece_counts[row]] * own[i]["weight"], scratch)
                piece_counts[row] = 0
        _finish(total, documents[page])
        documents[page]["known"] = known / max(everything, 1)
