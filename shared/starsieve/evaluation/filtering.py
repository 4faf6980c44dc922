"""Compare the default rule with the star paper's five methods, under two protocols."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import structs

from starsieve.errors import InvalidInput
from starsieve.evaluation import baselines
from starsieve.evaluation.baselines import Method, Task
from starsieve.evaluation.labelled import Interest, Labelled, interests_of
from starsieve.evaluation.outcomes import Outcome
from starsieve.evaluation.replay import WARM_UP_SHARE, Judge, SimulatedReader, replay
from starsieve.filtering.engine import Filter
from starsieve.kernels.compiled import Longs
from starsieve.messages import Profile, limits
from starsieve.mfrc.views import count_content
from starsieve.profiles.definitions import check_profile
from starsieve.text.pages import Page, accept
from starsieve.text.weighting import ltc

THRESHOLDS = (0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.14, 0.16, 0.18, 0.2, 0.23, 0.26, 0.3, 0.35, 0.4, 0.5, 0.6)
MOST_EXAMPLES = 3000
BASELINES: dict[str, Callable[[Task], Method]] = {
    "static-cent": partial(baselines.cent, moving=False),
    "moving-cent": partial(baselines.cent, moving=True),
    "static-clus": partial(baselines.clus, moving=False),
    "moving-clus": partial(baselines.clus, moving=True),
    "star": baselines.star,
}


class Trial(NamedTuple):
    method: str
    profile_id: str
    outcome: Outcome
    threshold: float | None = None


class Experiment:
    """Under `adaptive` a profile starts from a few examples, and under `paper` from a fully judged first half.

    As in the paper, CENT, CLUS and STAR get, for each topic, the threshold that turns out best. The default rule
    gets no such help, and nor does STAR under `adaptive`: there it is the filter's own `star` rule.
    """

    def __init__(
        self,
        corpus: Labelled,
        protocol: str = "adaptive",
        examples: int = 3,
        judge: Judge | None = None,
        profiles: Mapping[str, Profile] | None = None,
        min_relevant: int = 1,
    ) -> None:
        """With `profiles`, only the labels that they are named after are tested. Raises InvalidInput."""
        self.paper, self._judge = protocol == "paper", judge or SimulatedReader()
        if self.paper:
            self.corpus, self.start = corpus.in_halves()
        else:
            self.corpus, self.start = corpus, int(WARM_UP_SHARE * len(corpus.pages))
        found = interests_of(self.corpus, self.start, limits.EXAMPLES if self.paper else examples, profiles)
        named = [interest for interest in found if profiles is None or interest.profile.id in profiles]
        self.interests = [each for each in named if len(self._tested(each)) >= min_relevant and self._can_start(each)]
        tested = {interest.profile.id for interest in self.interests}
        self.skipped = [label for label in profiles or corpus.rows_by_label() if label not in tested]
        if not self.interests:
            which = "no label" if profiles is None else "no label that a profile is named after"
            raise InvalidInput(
                f"nothing to test: {which} has both a way to start (examples or keywords) "
                f"and {min_relevant} or more documents after the first {self.start}"
            )

    def run(self, method: str) -> Iterator[Trial]:
        """One trial for each interest. `method` is "default" or a key of BASELINES."""
        if method == "default":
            yield from self._replayed(method, self.interests)
        elif method == "star" and not self.paper:
            with_stars = [Interest(structs.replace(i.profile, rule="star"), i.relevant) for i in self.interests]
            yield from self._replayed(method, with_stars)
        else:
            for interest, task in self.tasks():
                trials = self.sweep(method, interest, BASELINES[method](task), (*THRESHOLDS, _own(method, task)))
                yield max(trials, key=lambda trial: trial.outcome.measures().f)

    def sweep(self, name: str, interest: Interest, method: Method, thresholds: Sequence[float]) -> list[Trial]:
        relevant = self._tested(interest)
        return [Trial(name, interest.profile.id, Outcome(relevant, method(each)), each) for each in thresholds]

    def tasks(self) -> Iterator[tuple[Interest, Task]]:
        pages = self.corpus.pages
        examples = [self._examples(interest) for interest in self.interests]
        vectors = ltc(count_content([*pages, *(page for each in examples for page in each)]).matrix)
        stream, first = vectors[: len(pages)], len(pages)
        for interest, own in zip(self.interests, examples, strict=True):
            relevant, confirmed = np.zeros((2, len(pages)), np.bool_)
            relevant[interest.relevant] = True
            for row in self._tested(interest):
                confirmed[row] = self._judge(interest.profile.id, pages[row].id, True) is True
            rows = (
                np.flatnonzero(relevant[: self.start])[-MOST_EXAMPLES:] if self.paper else first + np.arange(len(own))
            )
            first += len(own)
            yield interest, Task(stream, self.start, vectors[rows], relevant, confirmed, self.paper)

    def _replayed(self, method: str, interests: Sequence[Interest]) -> Iterator[Trial]:
        outcomes = replay(Filter(), self.corpus.pages, interests, self.start, self._judge)
        return (Trial(method, profile_id, outcome) for profile_id, outcome in outcomes.items())

    def _tested(self, interest: Interest) -> Longs:
        return np.array([row for row in interest.relevant if row >= self.start], np.int64)

    def _can_start(self, interest: Interest) -> bool:
        try:
            check_profile(interest.profile)
        except InvalidInput:  # such as the label "7" with no example
            return False
        return not self.paper or interest.relevant[0] < self.start

    def _examples(self, interest: Interest) -> list[Page]:
        """What CENT and CLUS start from when the training labels are hidden: the examples, or else the keywords."""
        if self.paper:
            return []
        words = interest.profile.keywords
        given = interest.profile.examples or [words if isinstance(words, str) else " ".join(words)]
        return [accept({"text": example} if isinstance(example, str) else example) for example in given]


def _own(method: str, task: Task) -> float:
    """The threshold that the paper derives from the examples alone."""
    if method.endswith("cent"):
        return float((task.examples @ task.centroid).min())
    return sum(task.spread)
