"""What a fit draws from a profile's facts: documents, each with a weight."""

from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Floats, Longs
from starsieve.matching.table import Reader
from starsieve.profiles.facts import Excerpt, Judgement

HALF_WEIGHT_AFTER = 2000  # later judgements
BEFORE_THE_DRIFT = 0.02  # the weight of what was taught before the reader's interest changed


class Lessons(NamedTuple):
    """The examples that no judgement overrides, then the judgements. A weight is negative for what was rejected."""

    documents: list[Excerpt]
    weights: Floats
    serials: list[int]
    judgements: list[Judgement]
    relevant: Longs  # the rows that show what is wanted now, and have their text
    keyword_weight: float  # 0 for keywords that the reader has left behind

    @property
    def examples(self) -> int:
        return len(self.documents) - len(self.judgements)


def lessons_of(reader: Reader) -> Lessons:
    definition, timeline, judgements = reader.definition, reader.timeline, list(reader.judgements.values())
    given = {str(each.id): (each, 1) for each in definition.examples}
    given |= {str(each.id): (each, -1) for each in definition.counter_examples}
    examples = {name: example for name, example in given.items() if name not in reader.judgements}
    serials = [timeline.examples.get(name, 0) for name in examples] + [each.serial for each in judgements]
    signs = [sign for _, sign in examples.values()] + [1 if each.relevant else -1 for each in judgements]
    weights = np.array(signs, np.float32)
    weights[len(examples) :] /= 1 + np.arange(len(judgements))[::-1] / HALF_WEIGHT_AFTER
    if timeline.era:
        weights[np.array(serials) < timeline.era] *= BEFORE_THE_DRIFT
    documents = [each for each, _ in examples.values()] + [each.document for each in judgements]
    relevant = np.flatnonzero(
        (weights > BEFORE_THE_DRIFT) & np.array([each.terms is None for each in documents], np.bool_)
    )
    return Lessons(documents, weights, serials, judgements, relevant, float(timeline.keywords >= timeline.era))
