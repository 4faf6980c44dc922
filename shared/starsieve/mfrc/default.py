"""`method="reinforced"`, from the views to a partition: which view leads, the start, and the choice of k."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from starsieve.mfrc.consensus import Consensus, best_k
from starsieve.mfrc.evidence import Evidence, MeaningEvidence, TermEvidence, term_weights
from starsieve.mfrc.partition import Partition
from starsieve.mfrc.reinforced import reinforce
from starsieve.mfrc.start import first_partition, spectrum
from starsieve.mfrc.views import View
from starsieve.text.meaning import meanings
from starsieve.text.weighting import ltc

MEANING = ""  # the word vectors' name among the evidence; they are reported as a part of the content
MOST_CHOSEN = 64
SAMPLE = 8000  # pages on which k is chosen
STRUCTURE_SAMPLE = 2000
LEAST_STRUCTURE = 1.05


def cluster(views: Sequence[View], k: int, rng: np.random.Generator) -> Partition:
    views = _leader_first(views, rng)
    start = first_partition(spectrum(ltc(views[0].shared), k + 1, rng).coordinates, k, rng)
    if start.max() + 1 < k:  # few pages share a term, so let every term tell them apart
        everything = hstack([ltc(view.counts) for view in views], format="csr")
        start = first_partition(spectrum(everything, k + 1, rng).coordinates, k, rng)
    labels, weights, votes = reinforce(_evidence(views), start)
    if MEANING in votes:
        weights["content"] += weights.pop(MEANING)
        votes["content"] += votes.pop(MEANING)
    return Partition(labels, weights, votes)


def choose_k(views: Sequence[View], rng: np.random.Generator) -> int:
    views = _leader_first(_sample(views, SAMPLE, rng), rng)
    most = min(MOST_CHOSEN, views[0].counts.shape[0] // 2)
    coordinates = spectrum(ltc(views[0].shared), most + 1, rng).coordinates
    evidence = _evidence(views)
    # Titles and word vectors repeat the content, so their agreement with it shows little.
    witnesses = [view.name for view in views[1:] if view.name not in ("content", "title")]
    consensus = Consensus(term_weights(views[0]), witnesses, rng)
    return best_k(lambda k: consensus.on(reinforce(evidence, first_partition(coordinates, k, rng))), most)


def _evidence(views: Sequence[View]) -> dict[str, Evidence]:
    evidence: dict[str, Evidence] = {view.name: TermEvidence(term_weights(view)) for view in views}
    for view in views:
        if view.words is not None:
            evidence[MEANING] = MeaningEvidence(meanings(view.words, ltc(view.counts)))
    return evidence


def _leader_first(views: Sequence[View], rng: np.random.Generator) -> Sequence[View]:
    """The first view leads, unless it is no better than noise. Then the view with the most structure does."""
    if all(view.name == "title" for view in views[1:]):
        return views
    sample = _sample(views, STRUCTURE_SAMPLE, rng)
    if _structure(sample[0], rng) >= LEAST_STRUCTURE:
        return views
    leader = int(np.argmax([_structure(view, rng) for view in sample]))
    return [views[leader], *views[:leader], *views[leader + 1 :]]


def _structure(view: View, rng: np.random.Generator) -> float:
    """The leading eigenvalues, against those of the same terms dealt out to the pages at random."""
    counts = view.shared
    dealt = rng.permutation(counts.nnz)
    shuffled = csr_array((counts.data[dealt], counts.indices[dealt], counts.indptr), counts.shape)
    real, chance = (spectrum(ltc(each), 3, rng).values[1:].sum() for each in (counts, shuffled))
    return float(real / chance) if chance > 0 else 0.0


def _sample(views: Sequence[View], size: int, rng: np.random.Generator) -> Sequence[View]:
    pages = views[0].counts.shape[0]
    if pages <= size:
        return views
    rows = np.sort(rng.choice(pages, size, replace=False))
    return [view.of_pages(rows) for view in views]
