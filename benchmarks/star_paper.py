"""The star paper's table 2 and figure 3: a fully judged training half, and a sweep of thresholds."""

import argparse
from pathlib import Path

import numpy as np
from labelled_corpora import for_filtering

from starsieve.evaluation.baselines import near_any_centre
from starsieve.evaluation.filtering import THRESHOLDS, Experiment
from starsieve.evaluation.names import FILTERING_METHODS
from starsieve.evaluation.outcomes import mean_measures

MIN_RELEVANT = 20
DEVIATIONS = (-np.inf, -1, 0, 1, 2, 3, np.inf)


def table_2(experiment: Experiment, methods: list[str]) -> None:
    for method in methods:
        means = mean_measures([trial.outcome for trial in experiment.run(method)])
        figures = f"F {means.f:.3f}  precision {means.precision:.3f}  recall {means.recall:.3f}"
        print(f"  {method:12} {figures}  T11SU {means.t11su:.3f}", flush=True)


def figure_3(experiment: Experiment) -> None:
    distances, best_f, rule_f = [], [], []
    for interest, task in experiment.tasks():
        mean, deviation = task.spread
        trials = experiment.sweep("centres", interest, near_any_centre(task), (mean + deviation, *THRESHOLDS))
        best = max(trials, key=lambda trial: trial.outcome.measures().f)
        distances.append((best.threshold - mean) / deviation)
        best_f.append(best.outcome.measures().f)
        rule_f.append(trials[0].outcome.measures().f)
    print("  Topics by their best threshold, in standard deviations above the examples' mean similarity:")
    for low, high, count in zip(DEVIATIONS, DEVIATIONS[1:], np.histogram(distances, DEVIATIONS)[0], strict=False):
        print(f"    {low:4} to {high:3}: {count}")
    print(f"  Mean F: {np.mean(best_f):.3f} at the best threshold, {np.mean(rule_f):.3f} at the mean plus one")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", default=["reuters", "20newsgroups"])
    parser.add_argument("--methods", nargs="+", choices=FILTERING_METHODS, default=FILTERING_METHODS)
    args = parser.parse_args()
    for name in args.corpora:
        experiment = Experiment(for_filtering(args.data, name), "paper", min_relevant=MIN_RELEVANT)
        print(f"{name}: {len(experiment.interests)} topics, {len(experiment.corpus.pages):,} documents")
        table_2(experiment, args.methods)
        figure_3(experiment)


if __name__ == "__main__":
    main()
