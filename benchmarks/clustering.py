"""Accuracy and time of the default clustering beside scikit-learn's k-means with ten restarts, on one core.

Both are timed from term counts to labels; k-means has the content's TF-IDF vectors, made before its clock starts.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from labelled_corpora import for_clustering
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from starsieve.evaluation.clustering import ClusteringExperiment
from starsieve.mfrc.clustering import cluster_views
from starsieve.text.weighting import ltc

CORPORA = ["webkb-cotrain", "webkb", "stackoverflow", "ag-news", "banking77", "tnews-zh", "ttc3600-tr"]


def compare(experiment: ClusteringExperiment, seeds: int, systems: list[str]) -> None:
    k, vectors = len(experiment.class_names), ltc(experiment.views[0].shared)

    def ours(k: int | None, seed: int) -> np.ndarray:
        return cluster_views([replace(view) for view in experiment.views], k, seed, "reinforced").labels  # no caches

    runners = {
        "reinforced": lambda seed: ours(k, seed),
        "chosen-k": lambda seed: ours(None, seed),
        "k-means": lambda seed: KMeans(k, n_init=10, random_state=seed).fit_predict(vectors).astype(np.int64),
    }
    ours(2, 0)  # loads the kernels
    runs, seconds = {name: [] for name in systems}, {name: [] for name in systems}
    for seed in range(seeds):
        for name in systems:
            began = time.perf_counter()
            runs[name].append(runners[name](seed))
            seconds[name].append(time.perf_counter() - began)
    for name in systems:
        score = experiment.summary(name, runs[name])
        figures = f"F {score.f:.3f}  entropy {score.entropy:.3f}  NMI {score.nmi:.3f}  ARI {score.ari:.3f}"
        print(f"  {name:11} {figures}  k {score.clusters:4.1f}  {median(seconds[name]):.3f} s", flush=True)


def main() -> None:
    systems = ["reinforced", "chosen-k", "k-means"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--systems", nargs="+", choices=systems, default=systems)
    args = parser.parse_args()
    threadpool_limits(1)
    for name in args.corpora:
        experiment = ClusteringExperiment(for_clustering(args.data, name))
        print(f"{name}: {len(experiment.classes):,} pages, {len(experiment.class_names)} classes")
        compare(experiment, args.seeds, args.systems)


if __name__ == "__main__":
    main()
