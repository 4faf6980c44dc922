"""Compare the clustering methods on labelled pages, with the two baselines that need the labels: LRC and LRP."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from msgspec import Struct

from starsieve.errors import InvalidInput
from starsieve.evaluation.labelled import Labelled
from starsieve.kernels.compiled import Floats, Longs
from starsieve.mfrc.clustering import check_k, cluster_views
from starsieve.mfrc.furniture import without_furniture
from starsieve.mfrc.kmeans import combine_linearly
from starsieve.mfrc.measures import measure
from starsieve.mfrc.names import PAPER_VIEWS
from starsieve.mfrc.partition import centroids, one_hot
from starsieve.mfrc.views import Matrix, View, count_content, default_views, read_views, user_views
from starsieve.text.weighting import ltc

PAIRS = 50_000  # LRP's sample of all the pairs of pages


class ClusteringScore(Struct, frozen=True):
    """Means over the seeds."""

    method: str
    f: float
    entropy: float
    nmi: float
    ari: float
    clusters: float


class ClusteringExperiment:
    """A page's class is its first label. Pages without one are clustered, but not scored."""

    def __init__(self, corpus: Labelled, views: Sequence[str] | None = None) -> None:
        self.scored = np.flatnonzero([bool(labels) for labels in corpus.labels])
        self.class_names, self.classes = np.unique([corpus.labels[row][0] for row in self.scored], return_inverse=True)
        if len(self.class_names) < 2:
            raise InvalidInput("clusters can only be scored against two labels or more")
        pages = corpus.pages
        cleared = without_furniture(pages)
        content = count_content(cleared)
        self.views = read_views(cleared, content, views or default_views(cleared, content))
        self.paper_views = read_views(pages, count_content(pages), views or [*PAPER_VIEWS, *user_views(pages)])
        if not self.views:
            raise InvalidInput("the pages have nothing to cluster by")

    def score(
        self, method: str, seeds: int = 10, k: int | None = None, choose_k: bool = False
    ) -> list[ClusteringScore]:
        """k is the number of classes, unless it is given or to be chosen. `single` gives a score for each view."""
        k = None if choose_k else k or len(self.class_names)
        check_k(k, self.views[0].counts.shape[0])
        cases = {method: self.views if method == "reinforced" else self.paper_views}
        if method == "single":
            cases = {f"{view.name} alone": [view] for view in self.paper_views}
        return [
            self.summary(name, [self._labels(views, k, seed, method) for seed in range(seeds)])
            for name, views in cases.items()
        ]

    def summary(self, name: str, runs: Sequence[Longs]) -> ClusteringScore:
        rows = [(*measure(labels[self.scored], self.classes), len(np.unique(labels))) for labels in runs]
        return ClusteringScore(name, *map(fmean, zip(*rows, strict=True)))

    def _labels(self, views: Sequence[View], k: int | None, seed: int, method: str) -> Longs:
        if method not in ("lrc", "lrp"):
            return cluster_views(views, k, seed, method).labels
        rng = np.random.default_rng(seed)
        vectors = {view.name: ltc(view.counts) for view in views}
        known = {name: matrix[self.scored] for name, matrix in vectors.items()}
        weights = lrc_weights(known, self.classes) if method == "lrc" else lrp_weights(known, self.classes, rng)
        return combine_linearly(vectors, weights, k or len(self.class_names), rng).labels


def lrc_weights(vectors: Mapping[str, Matrix], classes: Longs) -> dict[str, float]:
    """Regress "the page is in the class" on its similarities to the class's centroids."""
    k = int(classes.max()) + 1
    inputs = {name: (matrix @ centroids(matrix, classes, k).T).ravel() for name, matrix in vectors.items()}
    return _regress(inputs, one_hot(classes, k).ravel())


def lrp_weights(vectors: Mapping[str, Matrix], classes: Longs, rng: np.random.Generator) -> dict[str, float]:
    """Regress "two pages are in one class" on their similarities."""
    first = rng.integers(len(classes), size=PAIRS)
    second = (first + rng.integers(1, len(classes), size=PAIRS)) % len(classes)
    inputs: dict[str, Floats] = {
        name: matrix[first].multiply(matrix[second]).sum(axis=1) for name, matrix in vectors.items()
    }
    return _regress(inputs, (classes[first] == classes[second]).astype(np.float32))


def _regress(inputs: Mapping[str, Floats], outputs: Floats) -> dict[str, float]:
    _, *slopes = np.linalg.lstsq(np.column_stack([np.ones(len(outputs)), *inputs.values()]), outputs)[0].tolist()
    return dict(zip(inputs, slopes, strict=True))
