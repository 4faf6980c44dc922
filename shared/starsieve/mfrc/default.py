"""`method="reinforced"`, from the views to a partition: the steps in their order."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import hstack

from starsieve.mfrc.consensus import Consensus, best_k
from starsieve.mfrc.evidence import Evidence, MeaningEvidence, TermEvidence, term_weights
from starsieve.mfrc.leader import leader_first
from starsieve.mfrc.partition import Partition
from starsieve.mfrc.reinforced import reinforce
from starsieve.mfrc.start import first_partition, spectral_coordinates
from starsieve.mfrc.views import View, sample
from starsieve.text.meaning import meanings
from starsieve.text.weighting import ltc

MEANING = ""  # the word vectors' name among the evidence; they are reported as a part of the content
MOST_CHOSEN = 64
SAMPLE = 8000  # pages on which k is chosen


def cluster(views: Sequence[View], k: int, rng: np.random.Generator) -> Partition:
    views = leader_first(views, rng)
    start = first_partition(spectral_coordinates(ltc(views[0].shared), k, rng), k, rng)
    if start.max() + 1 < k:  # few pages share a term, so let every term tell them apart
        everything = hstack([ltc(view.counts) for view in views], format="csr")
        start = first_partition(spectral_coordinates(everything, k, rng), k, rng)
    labels, weights, votes = reinforce(_evidence(views), start)
    if MEANING in votes:
        weights["content"] += weights.pop(MEANING)
        votes["content"] += votes.pop(MEANING)
    return Partition(labels, weights, votes)


def choose_k(views: Sequence[View], rng: np.random.Generator) -> int:
    views = leader_first(sample(views, SAMPLE, rng), rng)
    most = min(MOST_CHOSEN, views[0].counts.shape[0] // 2)
    coordinates = spectral_coordinates(ltc(views[0].shared), most, rng)
    evidence = _evidence(views)
    others = [view.name for view in views[1:]]
    witnesses = [] if others == ["title"] else others  # a title alone only repeats the content
    consensus = Consensus(term_weights(views[0]), witnesses, rng)
    return best_k(lambda k: consensus.on(reinforce(evidence, first_partition(coordinates, k, rng))), most)


def _evidence(views: Sequence[View]) -> dict[str, Evidence]:
    evidence: dict[str, Evidence] = {view.name: TermEvidence(term_weights(view)) for view in views}
    for view in views:
        if view.words is not None:
            evidence[MEANING] = MeaningEvidence(meanings(view.words, ltc(view.counts)))
    return evidence
