"""What a reader is told about each cluster: keywords, typical pages, and the part that each view played."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from starsieve.kernels.compiled import Floats, Longs
from starsieve.mfrc.copies import find_copies
from starsieve.mfrc.labels import CANDIDATES, choose_keywords
from starsieve.mfrc.partition import TINY, Partition, unit_rows
from starsieve.mfrc.views import Matrix
from starsieve.text.analyser import TermCounts
from starsieve.text.pages import Page
from starsieve.text.weighting import ltc

SIGNATURE_TERMS = 100
HEADING_CHARACTERS = 120


class Signature(Struct, frozen=True):
    """The heaviest terms of a centroid, by their stable hashes, as a unit vector."""

    terms: list[int]
    weights: list[float]


class Topic(Struct, frozen=True):
    label: int
    size: int
    keywords: list[str]
    members: list[int]  # positions among the pages, the most typical first
    views: dict[str, float]  # each view's share of the evidence that holds the cluster together
    signature: Signature


def describe(partition: Partition, content: TermCounts, pages: Sequence[Page]) -> list[Topic]:
    """One topic for each label that is in use, in the order of the labels."""
    vectors = ltc(content.matrix)
    counted = find_copies(content.matrix).originals == np.arange(len(pages)) if pages else np.empty(0, np.bool_)
    everywhere: Floats = counted @ vectors
    topics = []
    for label in np.unique(partition.labels).tolist():
        rows = np.flatnonzero(partition.labels == label)
        members = vectors[rows[counted[rows]] if counted[rows].any() else rows]
        size = members.shape[0]
        centroid: Floats = members.sum(axis=0)
        typical_first = rows[np.argsort(-(vectors[rows] @ centroid), kind="stable")].tolist()
        distinction = centroid / size - (everywhere - centroid) / max(1, int(counted.sum()) - size)
        keywords = _keywords(distinction.astype(np.float32), members, content, (pages[row] for row in typical_first))
        heaviest = _top(centroid, SIGNATURE_TERMS)
        signature = Signature(content.terms[heaviest].tolist(), unit_rows(centroid[None, heaviest])[0].tolist())
        topics.append(Topic(label, len(rows), keywords, typical_first, _shares(partition, label, rows), signature))
    return topics


def similarities(first: Sequence[Signature], second: Sequence[Signature]) -> Floats:
    """Cosines, for signatures of one window or of two."""
    both = [*first, *second]
    terms, columns = np.unique(np.array([term for each in both for term in each.terms], np.int64), return_inverse=True)
    weights = np.array([weight for each in both for weight in each.weights], np.float32)
    matrix = csr_array((weights, columns, np.cumsum([0, *(len(each.terms) for each in both)])), (len(both), len(terms)))
    cosines: Floats = (matrix[: len(first)] @ matrix[len(first) :].T).toarray()
    return cosines


def heading(page: Page) -> str:
    """A line that stands for the page in a list."""
    line = " ".join((page.title or page.text)[: 4 * HEADING_CHARACTERS].split())
    return line if len(line) <= HEADING_CHARACTERS else line[: HEADING_CHARACTERS - 1] + "…"


def _top(weights: Floats, count: int) -> Longs:
    positive = np.flatnonzero(weights > 0)
    return positive[np.argsort(-weights[positive], kind="stable")[:count]]


def _keywords(distinction: Floats, members: Matrix, content: TermCounts, pages: Iterable[Page]) -> list[str]:
    """Terms that weigh more here than elsewhere, and that several of the pages have."""
    holders = np.bincount(members.indices, minlength=len(distinction)).astype(np.float32)
    merits = distinction * holders / (holders + 2)
    worst_first = _top(merits, CANDIDATES)[::-1].tolist()  # of two terms that are spelled alike, the better one stays
    spelled = {content.spelling(column): float(merits[column]) for column in worst_first}
    return choose_keywords(dict(reversed(spelled.items())), (f"{page.title}\n{page.text}" for page in pages))


def _shares(partition: Partition, label: int, rows: Longs) -> dict[str, float]:
    support = {
        name: max(0.0, float(votes[rows, label].mean() - votes[rows].mean())) for name, votes in partition.votes.items()
    }
    if sum(support.values()) <= TINY:  # a lone cluster: there was nothing to decide
        support = partition.weights
    return {name: round(value / sum(support.values()), 3) for name, value in support.items()}
