"""Adaptive filtering as TREC ran it: decisions are final, and only what is delivered can be judged."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from starsieve.evaluation.labelled import Interest
from starsieve.evaluation.outcomes import Outcome
from starsieve.filtering.reports import Suggestion
from starsieve.messages import Decision, DocumentId, Profile
from starsieve.text.pages import Page

WARM_UP_SHARE = 0.15

# From a profile's id, a delivered document's id and whether it is relevant, to the reader's press: None for none.
Judge = Callable[[str, DocumentId, bool], bool | None]


class Sieve(Protocol):
    """The part of `Filter` that a replay uses."""

    def put_profile(self, profile: Profile, /) -> object: ...
    def process(self, documents: list[Page], /) -> Sequence[Decision]: ...
    def questions(self, profile_id: str, limit: int, /) -> Sequence[Suggestion]: ...
    def feedback(self, profile_id: str, doc_id: DocumentId, relevant: bool, /) -> None: ...


@dataclass(frozen=True)
class SimulatedReader:
    """A `Judge` who treats a given delivery the same way in every run."""

    share: float = 1.0  # of the deliveries that are looked at
    presses: Literal["both", "relevant", "not-relevant"] = "both"
    wrong: float = 0.0  # share of the judgements

    def __call__(self, profile_id: str, doc_id: DocumentId, relevant: bool) -> bool | None:
        chance = random.Random(f"{profile_id} {doc_id}")
        if chance.random() >= self.share:
            return None
        verdict = relevant != (chance.random() < self.wrong)
        return verdict if self.presses in ("both", "relevant" if verdict else "not-relevant") else None


def replay(
    sieve: Sieve,
    pages: list[Page],
    interests: Sequence[Interest],
    start: int,
    judge: Judge | None = None,
    batch: int | None = None,
) -> dict[str, Outcome]:
    """Stream the pages before `start` unjudged, add the profiles, and test on the rest. Gives outcomes by profile id.

    Deliveries are judged after each batch: by default all of them, and rightly.
    """
    judge = judge or SimulatedReader()
    batch = batch or max(10, min(50, len(pages) // 200))
    sieve.process(pages[:start])
    for interest in interests:
        sieve.put_profile(interest.profile)
        known = {pages[row].id for row in interest.relevant} if interest.answers else set()
        for _ in range(interest.answers):
            for question in sieve.questions(interest.profile.id, 1):
                sieve.feedback(interest.profile.id, question.doc_id, question.doc_id in known)
    wanted = {interest.profile.id: {row for row in interest.relevant if row >= start} for interest in interests}
    scores: dict[str, dict[int, float]] = {profile_id: {} for profile_id in wanted}
    for first in range(start, len(pages), batch):
        arrived = pages[first : first + batch]
        rows = {page.id: row for row, page in enumerate(arrived, first)}
        for decision in sieve.process(arrived):
            if decision.relevant:
                profile_id, doc_id, row = decision.profile_id, decision.doc_id, rows[decision.doc_id]
                scores[profile_id][row] = decision.score
                if (press := judge(profile_id, doc_id, row in wanted[profile_id])) is not None:
                    sieve.feedback(profile_id, doc_id, press)
    return {
        profile_id: Outcome(
            np.array(sorted(wanted[profile_id]), np.int64),
            np.array(list(found), np.int64),
            np.array(list(found.values()), np.float32),
        )
        for profile_id, found in scores.items()
    }
