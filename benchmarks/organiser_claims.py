"""Two claims of section 3 of the star paper, on samples of labelled data.

Star against average-link and single-link: each method clusters at every threshold. A label scores the F of the cluster
that fits it best, labels are averaged, and each method is shown at its own best threshold.

Satellites: for two satellites at angles a and b from their centre, the paper expects a cosine of at least
cos a cos b + sigma / (1 + sigma) sin a sin b.
"""

import argparse
from pathlib import Path

import numpy as np
from labelled_corpora import for_clustering
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from starsieve.evaluation.labelled import Labelled
from starsieve.organiser.collection import Collection
from starsieve.organiser.graph import StarGraph, similarities
from starsieve.organiser.library import Library

CORPORA = ["reuters", "20newsgroups", "ag-news", "headlines-2022", "thucnews", "webkb"]
THRESHOLDS = np.geomspace(0.001, 0.7, 50)
SIGMAS = (0.1, 0.2, 0.4)
LEAST_LABEL = 10  # documents in the sample


def best_f(clusters: list[np.ndarray], truth: np.ndarray) -> float:
    sizes = np.array([len(cluster) for cluster in clusters])
    members = csr_array(
        (np.ones(sizes.sum()), np.concatenate(clusters), [0, *sizes.cumsum()]), (len(sizes), len(truth))
    )
    return float((2 * (members @ truth) / (sizes[:, None] + truth.sum(axis=0))).max(axis=0).mean())


def groups(labels: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def compare(corpus: Labelled, cosines: np.ndarray) -> list[float]:
    rows = np.arange(len(cosines))
    labels = [members for members in corpus.rows_by_label().values() if len(members) >= LEAST_LABEL]
    truth = np.column_stack([np.isin(rows, members) for members in labels]).astype(float)
    scores = [max(best_f(StarGraph(rows, cosines, sigma).stars(), truth) for sigma in THRESHOLDS)]
    for method in ("average", "single"):
        tree = linkage(squareform((1 - cosines.astype(float)).clip(0), checks=False), method)
        scores.append(max(best_f(groups(fcluster(tree, 1 - cut, "distance")), truth) for cut in THRESHOLDS))
    topics = {title.id: title.topic for title in Library(corpus.pages).titles().items}
    return [*scores, best_f(groups(np.array([topics[page.id] for page in corpus.pages])), truth)]


def satellites(cosines: np.ndarray, sigma: float) -> list[float]:
    """The mean cosine between satellites: measured, and as the formula expects."""
    measured, expected = [], []
    for centre, *others in StarGraph(np.arange(len(cosines)), cosines, sigma).stars():
        cos = cosines[centre, others].clip(max=1)
        sin, pairs = np.sqrt(1 - cos**2), np.triu_indices(len(others), 1)
        measured.append(cosines[np.ix_(others, others)][pairs])
        expected.append((np.outer(cos, cos) + sigma / (1 + sigma) * np.outer(sin, sin))[pairs])
    return [float(np.concatenate(values).mean()) for values in (measured, expected)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--sample", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    print(f"{'':15} star  average single top level | measured, expected at sigma {', '.join(map(str, SIGMAS))}")
    for name in args.corpora:
        whole, runs = for_clustering(args.data, name), []
        for seed in range(args.seeds):
            rows = np.random.default_rng(seed).permutation(len(whole.pages))[: args.sample]
            corpus = Labelled([whole.pages[row] for row in rows], [whole.labels[row] for row in rows])
            collection = Collection(corpus.pages)
            cosines = similarities(collection.vectors, collection.rows())
            runs.append([*compare(corpus, cosines), *(mean for sigma in SIGMAS for mean in satellites(cosines, sigma))])
        print(f"{name:15}", "  ".join(f"{figure:.3f}" for figure in np.median(runs, axis=0)), flush=True)


if __name__ == "__main__":
    main()
