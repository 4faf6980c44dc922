"""The default rule's accuracy under the TREC adaptive-filtering protocol, with many kinds of reader.

    python benchmarks/accuracy.py DATA --models FOLDER

DATA holds NAME/docs.jsonl.gz and perhaps NAME/topics.jsonl. FOLDER is what `python -m training.scorer --left-out`
wrote: each corpus is then scored by the model that never saw it. Without it, the shipped model is scored.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from labelled_corpora import read_rows, read_statements
from msgspec.structs import replace

from starsieve import Filter, InvalidInput, Profile
from starsieve.evaluation.labelled import Interest, Labelled, interests_of
from starsieve.evaluation.outcomes import Outcome, mean_measures
from starsieve.evaluation.replay import WARM_UP_SHARE, SimulatedReader, replay
from starsieve.profiles.definitions import check_profile
from starsieve.text.pages import accept

SUITES = {
    "english": "reuters 20newsgroups npl ag-news headlines-2022 crisislex-t26 stackoverflow banking77 cisi ohsumed",
    "world": "sib200-de sib200-ru sib200-ar sib200-ja sib200-hi masakhanews-fr ttc3600-tr tnews-zh",
    "core": "reuters 20newsgroups npl ag-news headlines-2022 thucnews webkb",
}
MOST_TOPICS, LEAST_RELEVANT = 40, 20
NAMED_ON_CHANGE = 3  # documents of the new interest that the reader points out
SILENT = SimulatedReader(share=0)


@dataclass(frozen=True)
class Kind:
    judge: SimulatedReader = SILENT
    examples: int = 0
    answers: int = 0
    in_english: bool = False
    fields: dict[str, object] = field(default_factory=dict)


READERS = {
    "silent": Kind(),
    "in-english": Kind(in_english=True),
    "example": Kind(examples=1),
    "asked": Kind(answers=10),
    "casual": Kind(SimulatedReader(share=0.2)),
    "diligent": Kind(SimulatedReader(), examples=3),
    "only-relevant": Kind(SimulatedReader(presses="relevant")),
    "only-not-relevant": Kind(SimulatedReader(presses="not-relevant")),
    "one-in-ten-wrong": Kind(SimulatedReader(wrong=0.1), examples=3),
    "star-rule": Kind(SimulatedReader(), examples=3, fields={"rule": "star"}),
}


class Bench:
    def __init__(self, data: Path, models: Path | None, name: str) -> None:
        rows = read_rows(data, name)
        self._corpus = Labelled([accept(row) for row in rows], [row["labels"] for row in rows])
        self._statements = [read_statements(data, name, in_english) for in_english in (False, True)]
        self._model, self._start, self._end = (
            models and models / f"{name}.npz",
            int(WARM_UP_SHARE * len(rows)),
            len(rows),
        )

    def run(self, readers: list[str]) -> dict[str, list[Outcome]]:
        """All in one filter: profiles do not see each other."""
        interests = [each for name in readers for each in self._interests(name)]

        def judge(profile_id: str, doc_id: str, relevant: bool) -> bool | None:
            return READERS[profile_id.split()[0]].judge(profile_id, doc_id, relevant)

        outcomes = replay(Filter(model=self._model), self._corpus.pages, interests, self._start, judge)
        return {
            name: [each for profile_id, each in outcomes.items() if profile_id.split()[0] == name] for name in readers
        }

    def after_a_change(self) -> list[Outcome]:
        """The last quarter, when each diligent reader turned half way to the next topic, without an edit."""
        middle, last = (self._start + self._end) // 2, self._end - (self._end - self._start) // 4
        old, interests, named = self._interests("diligent"), [], {}
        for before, after in zip(old, old[1:] + old[:1], strict=True):
            later = [row for row in after.relevant if row >= middle]
            interests.append(Interest(before.profile, [row for row in before.relevant if row < middle] + later))
            for row in later[:NAMED_ON_CHANGE]:
                named.setdefault(self._corpus.pages[row].id, []).append(before.profile.id)

        class Naming(Filter):
            def process(self, pages: list) -> list:
                decisions = super().process(pages)
                for page in pages:
                    for profile_id in named.get(page.id, ()):
                        self.feedback(profile_id, page.id, True)
                return decisions

        outcomes = replay(Naming(model=self._model), self._corpus.pages, interests, self._start)
        return [each.between(last, self._end) for each in outcomes.values()]

    def _interests(self, reader: str) -> list[Interest]:
        kind = READERS[reader]
        profiles = {label: Profile(label, text) for label, text in self._statements[kind.in_english].items()}
        usable = [
            Interest(
                replace(each.profile, id=f"{reader} {each.profile.id}", **kind.fields), each.relevant, kind.answers
            )
            for each in interests_of(self._corpus, self._start, kind.examples, profiles)
            if 3 <= np.searchsorted(each.relevant, self._start) <= len(each.relevant) - LEAST_RELEVANT
        ]
        count = min(len(usable), MOST_TOPICS)
        return list(filter(_can_start, (usable[i * (len(usable) - 1) // max(count - 1, 1)] for i in range(count))))


def _can_start(interest: Interest) -> bool:
    try:
        return bool(check_profile(interest.profile))
    except InvalidInput:  # such as the label "other" with no example
        return False


def calibration_error(outcomes: list[Outcome]) -> float:
    """Over all deliveries, in ten bins of score."""
    scores = np.concatenate([outcome.scores for outcome in outcomes])
    truths = np.concatenate([np.isin(outcome.delivered, outcome.relevant) for outcome in outcomes])
    return np.abs(np.bincount((scores * 10).astype(int).clip(max=9), scores - truths)).sum() / max(len(scores), 1)


def measure(data: Path, models: Path | None, readers: list[str], name: str) -> dict[str, tuple[float, ...]]:
    bench = Bench(data, models, name)
    outcomes = bench.run([each for each in readers if each in READERS])
    if "change" in readers:
        outcomes["change"] = bench.after_a_change()
    figures = {
        reader: (mean_measures(each).t11su, np.mean([_f1(one) for one in each])) for reader, each in outcomes.items()
    }
    return figures | ({"calibration": (calibration_error(outcomes["diligent"]),)} if "diligent" in outcomes else {})


def _f1(outcome: Outcome) -> float:
    return (
        2 * np.isin(outcome.delivered, outcome.relevant).sum() / max(len(outcome.delivered) + len(outcome.relevant), 1)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", type=Path)
    parser.add_argument("--corpora", nargs="+", default=list(dict.fromkeys(" ".join(SUITES.values()).split())))
    parser.add_argument("--readers", nargs="+", choices=[*READERS, "change"], default=[*READERS, "change"])
    parser.add_argument("--processes", type=int)
    args = parser.parse_args()
    with ProcessPoolExecutor(args.processes) as processes:
        found = dict(
            zip(
                args.corpora,
                processes.map(partial(measure, args.data, args.models, args.readers), args.corpora),
                strict=True,
            )
        )
    columns = list(found[args.corpora[0]])
    for suite, names in SUITES.items():
        if set(names.split()) <= set(args.corpora):
            found[f"**{suite}**"] = {
                column: np.mean([found[name][column] for name in names.split()], axis=0) for column in columns
            }
    print("| T11SU (F1) | " + " | ".join(columns) + " |")
    for name, figures in found.items():
        cells = [f"{each[0]:.3f}" + "".join(f" ({f1:.2f})" for f1 in each[1:]) for each in figures.values()]
        print(f"| {name} | " + " | ".join(cells).replace("0.", ".") + " |")


if __name__ == "__main__":
    main()
