"""Which documents to ask a reader about."""

import numpy as np

from starsieve.kernels.compiled import Floats, Longs, Records
from starsieve.text.records import EMBEDDING_LENGTH

MOST_DOUBTFUL = 0.45  # a little under a half: a "yes" from deeper in the ranking moves the cut further
ALIKE = 0.7  # one answer speaks for documents this close
SHORTLIST = 4  # for each question


def most_telling(scores: Floats, embeddings: Records, limit: int) -> Longs:
    """The documents whose relevance is most in doubt. Of several that are alike, the others come last.

    Each answer moves the scores, so asking in turn closes in on the depth at which the topic ends.
    """
    shortlist = np.argsort(np.abs(scores - MOST_DOUBTFUL), kind="stable")[: SHORTLIST * limit]
    vectors = embeddings[shortlist].astype(np.float32)
    echoes = np.tril(vectors @ vectors.T > ALIKE * EMBEDDING_LENGTH**2, -1).any(axis=1)
    return shortlist[np.argsort(echoes, kind="stable")[:limit]]
