"""How common each term is, and the mean embedding. What is read from here moves only at the stream's boundaries."""

import numpy as np

from starsieve.kernels.compiled import Floats, Longs, Records, fetch_rows, kernel
from starsieve.text.analysis import Analyses
from starsieve.text.records import DIMENSIONS

BUCKETS = 2**20
HALVED_AT = 49_152  # documents: counts fade, to follow the stream and to fit 16 bits
COUNTED_TERMS = 1000  # speak for a long document, which would otherwise touch a great many buckets
MEAN_PRIOR = 24  # documents; the mean of a few is more their subject than the stream's


class Statistics:
    def __init__(self) -> None:
        # In how many documents each bucket of terms occurred: up to now, and up to the last boundary.
        self.counts, self.frequencies = np.zeros((2, BUCKETS), np.uint16)
        self.embedding_sum = np.zeros(DIMENSIONS, np.int64)
        self.mean_embedding: Floats = np.zeros(DIMENSIONS, np.float32)
        self.counted = self.documents = 0

    def count(self, analyses: Analyses) -> None:
        _count(*analyses, self.counts, self.embedding_sum)
        self.counted += len(analyses.documents)

    def settle(self) -> None:
        if self.counted >= HALVED_AT:
            self.counts >>= 1
            self.embedding_sum //= 2
            self.counted //= 2
        self.frequencies[:], self.documents = self.counts, self.counted
        self.mean_embedding = (self.embedding_sum / (self.counted + MEAN_PRIOR)).astype(np.float32)


@kernel
def _count(documents: Records, terms: Records, starts: Longs, counts: Records, embedding_sum: Longs) -> None:
    for document in range(len(documents)):
        for i in range(starts[document], min(starts[document + 1], starts[document] + COUNTED_TERMS)):
            fetch_rows(counts, terms[min(i + 32, len(terms) - 1)]["term"] & (BUCKETS - 1), 1)
            bucket = terms[i]["term"] & (BUCKETS - 1)
            counts[bucket] = min(counts[bucket] + 1, 65535)
        embedding = documents[document]["embedding"]
        for k in range(DIMENSIONS):
            embedding_sum[k] += embedding[k]
