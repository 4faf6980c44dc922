"""The MFRC paper's table 2 and figures 5 and 6, on both WebKB sets with the paper's views."""

import argparse
from itertools import combinations, islice
from pathlib import Path

import numpy as np
from labelled_corpora import for_clustering

from starsieve.evaluation.clustering import ClusteringExperiment
from starsieve.evaluation.names import CLUSTERING_METHODS
from starsieve.mfrc.construction import construct_features
from starsieve.mfrc.measures import measure
from starsieve.mfrc.selection import chi_square, information_gain, select_features
from starsieve.text.weighting import ltc

VIEWS = {"webkb-cotrain": ["content", "url", "anchors"], "webkb": ["content", "url"]}
ITERATIONS = (1, 2, 3, 5, 10, 20)
SHARES = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


def table_2(experiment: ClusteringExperiment, seeds: int) -> None:
    print("Table 2: F / entropy / NMI / ARI")
    for method in CLUSTERING_METHODS:
        for score in experiment.score(method, seeds):
            print(f"  {score.method:14} {score.f:.2f} / {score.entropy:.2f} / {score.nmi:.2f} / {score.ari:.2f}")


def figure_5(vectors: dict, k: int, seeds: int) -> None:
    """Pages that lack one of a pair's views count too: the other views place them."""
    agreements = [
        [
            np.mean([measure(first, second).f for first, second in combinations(step.labels.values(), 2)])
            for step in islice(construct_features(vectors, k, np.random.default_rng(seed)), max(ITERATIONS))
        ]
        for seed in range(seeds)
    ]
    print("Figure 5: mean F between the views' clusterings, by iteration")
    print("  " + "  ".join(f"{step}: {np.mean(agreements, axis=0)[step - 1]:.2f}" for step in ITERATIONS))


def figure_6(experiment: ClusteringExperiment, vectors: dict, k: int, seeds: int) -> None:
    print("Figure 6: F / entropy / NMI, by the share of features selected")
    for share in SHARES:
        cells = []
        for name, merit in (("IG", information_gain), ("CHI", chi_square)):
            runs = [select_features(vectors, k, np.random.default_rng(s), merit, share).labels for s in range(seeds)]
            score = experiment.summary(name, runs)
            cells.append(f"{name} {score.f:.2f} / {score.entropy:.2f} / {score.nmi:.2f}")
        print(f"  {share:6.1%}  " + "   ".join(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    for name, views in VIEWS.items():
        experiment = ClusteringExperiment(for_clustering(args.data, name), views)
        vectors, k = {view.name: ltc(view.counts) for view in experiment.paper_views}, len(experiment.class_names)
        print(f"\n{name}: {len(experiment.classes):,} pages; {', '.join(views)}")
        table_2(experiment, args.seeds)
        figure_5(vectors, k, args.seeds)
        figure_6(experiment, vectors, k, args.seeds)


if __name__ == "__main__":
    main()
