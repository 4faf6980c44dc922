"""The default rule's accuracy under the TREC adaptive-filtering protocol, with many kinds of reader.

    python benchmarks/accuracy.py DATA --models FOLDER

DATA holds NAME/docs.jsonl.gz and perhaps NAME/topics.jsonl. FOLDER is what `training/rule.py --left-out` wrote: each
corpus is then scored by the model that never saw it. Without it, the shipped model is scored.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from labelled_corpora import for_filtering, read_statements
from msgspec.structs import replace

from starsieve import Filter, Profile
from starsieve.evaluation.labelled import Interest, Labelled, interests_of
from starsieve.evaluation.outcomes import Outcome, mean_measures
from starsieve.evaluation.replay import WARM_UP_SHARE, SimulatedReader, replay
from starsieve.filtering.layout import DELIVERED
from starsieve.filtering.thresholds import automatic_theta

CORPORA = ["reuters", "20newsgroups", "npl", "ag-news", "headlines-2022", "thucnews", "webkb"]
WITHOUT_KEYWORDS = {"thucnews", "webkb"}  # their labels are in another language, or stop words
MOST_TOPICS, LEAST_RELEVANT = 40, 20
NAMED_ON_CHANGE = 3  # documents of the new interest that the reader points out


@dataclass
class Bench:
    corpus: Labelled
    statements: dict[str, str]
    models: Path | None
    name: str

    def __post_init__(self) -> None:
        self.start = int(WARM_UP_SHARE * len(self.corpus.pages))
        self.end = len(self.corpus.pages)

    @cached_property
    def usual(self) -> list[Outcome]:
        return self.run()

    def sieve(self, variant: str = "") -> Filter:
        return Filter(model=self.models and self.models / f"{self.name}{variant}.npz")

    def interests(self, examples: int = 3, **fields: object) -> list[Interest]:
        profiles = {label: Profile(label, text) for label, text in self.statements.items()}
        usable = [
            Interest(replace(each.profile, **fields), each.relevant)
            for each in interests_of(self.corpus, self.start, examples, profiles)
            if 3 <= np.searchsorted(each.relevant, self.start) <= len(each.relevant) - LEAST_RELEVANT
        ]
        count = min(len(usable), MOST_TOPICS)
        return [usable[i * (len(usable) - 1) // (count - 1)] for i in range(count)]

    def run(self, reader: SimulatedReader | None = None, variant: str = "", **options: object) -> list[Outcome]:
        outcomes = replay(self.sieve(variant), self.corpus.pages, self.interests(**options), self.start, reader)
        return list(outcomes.values())


def t11su(outcomes: list[Outcome]) -> float:
    return mean_measures(outcomes).t11su


def by_keywords(bench: Bench) -> float:
    """Without examples, and with a fifth of the deliveries judged."""
    return np.nan if bench.name in WITHOUT_KEYWORDS else t11su(bench.run(SimulatedReader(share=0.2), examples=0))


def calibration_error(bench: Bench) -> float:
    """Over all deliveries, in ten bins of score."""
    scores = np.concatenate([outcome.scores for outcome in bench.usual])
    truths = np.concatenate([np.isin(outcome.delivered, outcome.relevant) for outcome in bench.usual])
    return np.abs(np.bincount((scores * 10).astype(int).clip(max=9), scores - truths)).sum() / len(scores)


def theta_loss(bench: Bench) -> float:
    """With theta switched off, the share of deliveries that lay below the theta which their profile would have had."""
    sieve, counts = bench.sieve(), np.zeros(2)

    def observe(_vectors: object, outcomes: np.ndarray, _evidence: object) -> None:
        delivered = outcomes[outcomes["stage"] == DELIVERED]
        thetas = [
            automatic_theta(sieve._matcher.model, state, sieve._profiles.record(state))
            for state in sieve._profiles.at(delivered["row"])
        ]
        counts[:] += np.count_nonzero(delivered["cosine"] < np.array(thetas)), len(delivered)

    sieve._matcher.observer = observe
    replay(sieve, bench.corpus.pages, bench.interests(theta=0), bench.start)
    return counts[0] / counts[1]


def after_a_pause(bench: Bench) -> float:
    """T11SU on the last third, less that of an unbroken run, when each topic is absent from the third before."""
    first, last = bench.start + (bench.end - bench.start) // 3, bench.end - (bench.end - bench.start) // 3
    paused = []
    for half in range(2):  # the other half of the topics keeps the stream going
        interests = bench.interests()[half::2]
        absent = {row for each in interests for row in each.relevant if first <= row < last}
        pages = [
            replace(page, title="", text="", url=None) if row in absent else page
            for row, page in enumerate(bench.corpus.pages)
        ]
        paused += replay(bench.sieve(), pages, interests, bench.start).values()
    return t11su([each.between(last, bench.end) for each in paused]) - t11su(
        [each.between(last, bench.end) for each in bench.usual]
    )


def after_a_change(bench: Bench) -> float:
    """T11SU on the last quarter, when each reader turned half way to the next topic and left the profile unedited."""
    middle, last = (bench.start + bench.end) // 2, bench.end - (bench.end - bench.start) // 4
    old = bench.interests()
    interests, named = [], {}
    for before, after in zip(old, old[1:] + old[:1], strict=True):
        later = [row for row in after.relevant if row >= middle]
        interests.append(Interest(before.profile, [row for row in before.relevant if row < middle] + later))
        for row in later[:NAMED_ON_CHANGE]:
            named.setdefault(bench.corpus.pages[row].id, []).append(before.profile.id)
    sieve = bench.sieve()
    process = sieve.process

    def process_and_name(pages: list) -> list:
        decisions = process(pages)
        for page in pages:
            for profile_id in named.get(page.id, ()):
                sieve.feedback(profile_id, page.id, True)
        return decisions

    sieve.process = process_and_name
    return t11su(
        [each.between(last, bench.end) for each in replay(sieve, bench.corpus.pages, interests, bench.start).values()]
    )


MEASURES: dict[str, Callable[[Bench], float]] = {
    "usual": lambda bench: t11su(bench.usual),
    "keywords-fifth": by_keywords,
    "no-feedback": lambda bench: t11su(bench.run(SimulatedReader(share=0))),
    "one-example": lambda bench: t11su(bench.run(examples=1)),
    "only-relevant": lambda bench: t11su(bench.run(SimulatedReader(presses="relevant"))),
    "only-not-relevant": lambda bench: t11su(bench.run(SimulatedReader(presses="not-relevant"))),
    "one-in-ten-wrong": lambda bench: t11su(bench.run(SimulatedReader(wrong=0.1))),
    "pause": after_a_pause,
    "change": after_a_change,
    "calibration-error": calibration_error,
    "theta-loss": theta_loss,
    "without-stars": lambda bench: t11su(bench.run(variant="-without-stars")),
    "without-graph": lambda bench: t11su(bench.run(variant="-without-graph")),
    "star-rule": lambda bench: t11su(bench.run(rule="star")),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", type=Path)
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=list(MEASURES))
    args = parser.parse_args()
    benches = [
        Bench(for_filtering(args.data, name), read_statements(args.data, name), args.models, name)
        for name in args.corpora
    ]
    print(" | ".join(["", "", *args.corpora, "mean", ""]).strip())
    for name in args.measures:
        if args.models or not name.startswith("without"):
            figures = [MEASURES[name](bench) for bench in benches]
            print(
                " | ".join(["", name, *(f"{figure:.3f}" for figure in [*figures, np.nanmean(figures)]), ""]).strip(),
                flush=True,
            )


if __name__ == "__main__":
    main()
