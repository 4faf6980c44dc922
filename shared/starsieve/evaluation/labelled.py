"""Documents with known labels, and the readers' interests that the labels stand for."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from msgspec import structs

from starsieve.messages import Document, Profile, limits
from starsieve.text.pages import DocumentLike, Page, accept


@dataclass(frozen=True)
class Labelled:
    """Pages in the order of their stream. A row is a position in it."""

    pages: list[Page]
    labels: list[list[str]]

    @classmethod
    def of(cls, documents: Iterable[tuple[DocumentLike, Sequence[str]]]) -> Self:
        """A document that is listed again, as in a file with one line for each label, adds its labels to the first."""
        found: dict[tuple[str, str, str], tuple[Page, list[str]]] = {}
        for document, labels in documents:
            page = accept(document)
            found.setdefault((str(page.id), page.title, page.text), (page, []))[1].extend(labels)
        return cls([page for page, _ in found.values()], [list(dict.fromkeys(each)) for _, each in found.values()])

    def rows_by_label(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, labels in enumerate(self.labels):
            for label in labels:
                rows[label].append(row)
        return dict(sorted(rows.items()))

    @property
    def sorted_by_label(self) -> bool:
        """Then its order is not that of a stream."""
        runs = [label for label, _ in groupby(labels[:1] for labels in self.labels)]
        return 1 < len(runs) == len(set(map(tuple, runs))) < len(self.pages)

    def shuffled(self) -> "Labelled":
        return self._reordered(random.Random(0).sample(range(len(self.pages)), len(self.pages)))

    def in_halves(self) -> tuple["Labelled", int]:
        """The star paper's split: each topic's earlier half comes first. Also gives the row where testing starts."""
        groups = defaultdict(list)
        for row, labels in enumerate(self.labels):
            groups[labels[0] if labels else ""].append(row)
        training = {row for rows in groups.values() for row in rows[: (len(rows) + 1) // 2]}
        return self._reordered(sorted(range(len(self.pages)), key=lambda row: row not in training)), len(training)

    def _reordered(self, order: Sequence[int]) -> "Labelled":
        return Labelled([self.pages[row] for row in order], [self.labels[row] for row in order])


@dataclass(frozen=True)
class Interest:
    """A profile, the rows that its reader wants, and the number of questions that the reader answers at the start."""

    profile: Profile
    relevant: Sequence[int]
    answers: int = 0


def interests_of(
    corpus: Labelled, start: int, examples: int = 3, profiles: Mapping[str, Profile] | None = None
) -> list[Interest]:
    """One for each label that occurs from row `start` on, with its latest relevant pages before that as examples.

    A label's profile is the one given under its name, or else has the label's own words as keywords.
    """
    interests = []
    for label, rows in corpus.rows_by_label().items():
        if rows[-1] < start:
            continue
        profile = (profiles or {}).get(label) or Profile(label, re.sub(r"[._-]", " ", label))
        known = [corpus.pages[row] for row in rows if row < start]
        count = min(examples, len(known), limits.EXAMPLES - len(profile.examples))
        added = [Document(page.id, page.title, page.text, url=page.url) for page in known[len(known) - count :]]
        interests.append(Interest(structs.replace(profile, examples=[*profile.examples, *added]), rows))
    return interests
