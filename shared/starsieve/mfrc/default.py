"""`method="reinforced"`, from the views to a partition: the steps in their order."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import hstack

from starsieve.kernels.compiled import Floats, Longs
from starsieve.mfrc.consensus import Consensus, best_k
from starsieve.mfrc.copies import find_copies
from starsieve.mfrc.evidence import EmbeddingEvidence, Evidence, TermEvidence, term_weights
from starsieve.mfrc.leader import leader_first
from starsieve.mfrc.neighbours import count_communities, neighbours
from starsieve.mfrc.partition import Partition, centred
from starsieve.mfrc.reinforced import reinforce
from starsieve.mfrc.start import first_partition, spectral_coordinates
from starsieve.mfrc.views import View, sample
from starsieve.text.weighting import ltc

MOST_CHOSEN = 100
SAMPLE = 4000  # pages on which k is chosen
TERM_AXES = 57
LONG_TEXT = 40  # terms, so that half of them still tell a page's topic
TRIES = 12
PLENTY = 10  # of so many clusters, one can be spared for placeholders


def cluster(views: Sequence[View], k: int | None, seed: int) -> Partition:
    views = leader_first(views, np.random.default_rng(seed))
    originals, placeholders = find_copies(*(view.counts for view in views))
    rows = np.setdiff1d(originals, placeholders)
    if len(rows) < len(originals):
        views = [view.of_pages(rows) for view in views]
    if k is None:
        k, spare = choose_k(views, seed), len(placeholders)
    else:  # placeholders get the clusters that the topics don't need
        spare = len(placeholders) and min(len(placeholders), max(k - choose_k(views, seed), k >= PLENTY))
        k -= spare
    found = reinforce(_evidence(views), _start(views, k, np.random.default_rng(seed)))
    sizes = np.bincount(found.labels)
    labels = np.zeros(len(originals), np.int64)
    labels[rows] = found.labels
    labels[placeholders] = len(sizes) + np.arange(len(placeholders)) % spare if spare else sizes.argmax()
    votes = {name: np.zeros((len(labels), len(sizes) + spare), np.float32) for name in found.votes}
    for name, scores in found.votes.items():
        votes[name][rows, : len(sizes)] = scores
    return Partition(labels[originals], found.weights, {name: scores[originals] for name, scores in votes.items()})


def choose_k(views: Sequence[View], seed: int) -> int:
    """The communities among neighbours. Long pages with further views may show that some of them are one topic."""
    rng = np.random.default_rng(seed)
    views = sample(views, SAMPLE, rng)
    leading = views[0]
    most = min(MOST_CHOSEN, leading.counts.shape[0] // 2)
    if most < 2 or not (leading.shared.nnz or leading.embeddings is not None):
        return 1
    points = _points(views, most, rng)
    tried = np.unique(np.geomspace(2, most, TRIES).round().astype(int)).tolist()
    found = count_communities(neighbours(points), (first_partition(points, k, rng) for k in tried))
    witnesses = [view.name for view in views[1:] if view.name not in ("content", "title", "embedding")]
    if not witnesses or leading.embeddings is not None or np.median(np.diff(leading.shared.indptr)) < LONG_TEXT:
        return found
    evidence, consensus = _evidence(views), Consensus(term_weights(leading), witnesses, rng)
    return best_k(lambda k: consensus.on(reinforce(evidence, first_partition(points, k, rng))), found)


def _start(views: Sequence[View], k: int, rng: np.random.Generator) -> Longs:
    start = first_partition(_points(views, k, rng), k, rng)
    if start.max() + 1 < k:  # few pages share a term, so let every term tell them apart
        everything = hstack([ltc(view.counts) for view in views], format="csr")
        start = first_partition(spectral_coordinates(everything, k, rng), k, rng)
    return start


def _points(views: Sequence[View], k: int, rng: np.random.Generator) -> Floats:
    """Where the pages lie in the leading view. The content has the embedding beside it, with an equal say."""
    if views[0].embeddings is not None:
        return centred(views[0].embeddings)
    terms = centred(spectral_coordinates(ltc(views[0].shared), max(k, TERM_AXES), rng))
    embeddings = [view.embeddings for view in views if view.embeddings is not None and views[0].name == "content"]
    return np.hstack([terms, *map(centred, embeddings)])


def _evidence(views: Sequence[View]) -> dict[str, Evidence]:
    return {
        view.name: TermEvidence(term_weights(view))
        if view.embeddings is None
        else EmbeddingEvidence(view.embeddings, view is views[0])
        for view in views
    }
