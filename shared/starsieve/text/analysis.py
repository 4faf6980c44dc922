"""From a page to its analysis: language, terms, embedding and signature. It depends on that page alone."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from starsieve.kernels.cache import digest_of_sources
from starsieve.kernels.compiled import Longs, Records
from starsieve.text import embedding_table, language_data
from starsieve.text.keywords import Keywords as Keywords
from starsieve.text.keywords import read_keywords as read_keywords
from starsieve.text.pages import Page
from starsieve.text.pooling import describe
from starsieve.text.reading import read, slices
from starsieve.text.records import DOCUMENT, TERM
from starsieve.text.signatures import sign
from starsieve.text.terms import gather

LIBRARIES = ("PyStemmer", "anyascii", "OpenCC", "langcodes")


class Analyses(NamedTuple):
    """Page i has `documents[i]` and `terms[starts[i] : starts[i + 1]]`."""

    documents: Records
    terms: Records
    starts: Longs


@cache
def fingerprint() -> str:
    """Changes whenever an analysis could."""
    tables = (embedding_table.fingerprint(), language_data.digest(), unicodedata.unidata_version)
    basis = " ".join([digest_of_sources(Path(__file__)), *tables, *map(version, LIBRARIES)])
    return blake2b(basis.encode(), digest_size=8).hexdigest()


def analyse(pages: Sequence[Page]) -> list[bytes]:
    """One blob for each page, which `unpack` reads. Safe to call from several threads."""
    return [analysis for some in slices(pages) for analysis in _analyse(some)]


def unpack(analyses: Sequence[bytes]) -> Analyses:
    """
    >>> page = Page("a", "Flut an der Elbe", "Das Hochwasser steigt weiter.")
    >>> unpack(analyse([page])).documents["language"].tolist()
    [b'de']
    """
    size = DOCUMENT.itemsize
    documents = np.frombuffer(bytearray().join([analysis[:size] for analysis in analyses]), DOCUMENT)
    terms = np.frombuffer(bytearray().join([analysis[size:] for analysis in analyses]), TERM)
    lengths = np.array([size, *map(len, analyses)])
    return Analyses(documents, terms, ((lengths - size) // TERM.itemsize).cumsum())


def _analyse(pages: Sequence[Page]) -> list[bytes]:
    reading, documents = read(pages), np.zeros(len(pages), DOCUMENT)
    describe(reading, documents)
    sign(reading.tokens, reading.edges[2::3] - 1, documents)
    terms, starts = gather(reading)
    heads, tails = documents.view(np.uint8).tobytes(), terms.view(np.uint8).tobytes()
    size, ends = DOCUMENT.itemsize, (starts * TERM.itemsize).tolist()
    return [heads[i * size : (i + 1) * size] + tails[ends[i] : ends[i + 1]] for i in range(len(pages))]
