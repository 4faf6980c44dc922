"""Whether keywords name a whole field, such as "sports", whose documents hardly ever use that word."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from starsieve.kernels.compiled import Floats
from starsieve.text.keywords import read_keywords
from starsieve.text.records import EMBEDDING_LENGTH

# A model-written list of the headings under which newspapers and libraries file things. Embeddings carry it into other
# languages and to near-synonyms.
FIELDS = """
    agriculture art arts business crime culture disasters economy education energy entertainment environment fashion
    finance food health history industry law lifestyle literature medicine military music nature news politics religion
    science security society sport sports tech technology transport travel weather world
"""
SYNONYMOUS = 0.55  # any words of a field lie somewhat close to its heading


def generality(embedding: NDArray[np.int8]) -> float:
    """From 0, unless the keywords are nearly a heading, to 1."""
    closeness = float((_headings() @ embedding.astype(np.float32)).max()) / EMBEDDING_LENGTH**2
    return max(closeness - SYNONYMOUS, 0) / (1 - SYNONYMOUS)


@cache
def _headings() -> Floats:
    return np.array([read_keywords(heading).embedding for heading in FIELDS.split()], np.float32)
