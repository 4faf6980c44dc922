"""What a filter delivered for one profile, and the measures of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import numpy as np
from msgspec import Struct, structs

from starsieve.kernels.compiled import Floats, Longs


class FilterMeasures(Struct, frozen=True):
    precision: float
    recall: float
    f: float
    utility_f1: float  # the star paper's table 1
    utility_f3: float
    t11su: float  # TREC-11's scaled utility: 1 is perfect, and delivering nothing scores 1/3
    delivered: float
    relevant: float


@dataclass(frozen=True)
class Outcome:
    """Rising rows of the tested part of a stream."""

    relevant: Longs
    delivered: Longs
    scores: Floats | None = None  # of the deliveries, where the method gives probabilities

    def measures(self) -> FilterMeasures:
        delivered, relevant = len(self.delivered), len(self.relevant)
        hits = len(np.intersect1d(self.delivered, self.relevant, assume_unique=True))
        false = delivered - hits
        scaled = (2 * hits - false) / (2 * max(relevant, 1))
        return FilterMeasures(
            precision=hits / max(delivered, 1),
            recall=hits / max(relevant, 1),
            f=2 * hits / max(delivered + relevant, 1),
            utility_f1=3 * hits - 2 * false,
            utility_f3=4 * hits - false,
            t11su=(max(scaled, -0.5) + 0.5) / 1.5,
            delivered=delivered,
            relevant=relevant,
        )

    def between(self, first: int, end: int) -> "Outcome":
        """The part from row `first` up to, but without, row `end`."""
        kept = (self.delivered >= first) & (self.delivered < end)
        relevant = self.relevant[(self.relevant >= first) & (self.relevant < end)]
        return Outcome(relevant, self.delivered[kept], None if self.scores is None else self.scores[kept])


def mean_measures(outcomes: Sequence[Outcome]) -> FilterMeasures | None:
    """Over the profiles that had anything to find; None if none had."""
    rows = [structs.astuple(outcome.measures()) for outcome in outcomes if len(outcome.relevant)]
    return FilterMeasures(*map(fmean, zip(*rows, strict=True))) if rows else None


def learning_curve(outcomes: Sequence[Outcome], start: int, end: int, points: int = 10) -> dict[int, FilterMeasures]:
    """The mean measures in each stretch of the stream, by the number of documents tested at its end."""
    cuts = np.linspace(start, end, points + 1).round().astype(int).tolist()
    means = {b - start: mean_measures([o.between(a, b) for o in outcomes]) for a, b in pairwise(cuts) if b > a}
    return {tested: measures for tested, measures in means.items() if measures}
