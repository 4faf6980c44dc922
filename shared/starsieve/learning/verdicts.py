"""What a reader's judgements say about where in the ranking the topic ends, and about the reader."""

from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

import numpy as np

from starsieve.kernels.compiled import Floats, Record
from starsieve.matching.layout import LEVELS, LEVELS_PER_BIT, TOPIC_TRAITS
from starsieve.profiles.facts import Judgement, Timeline

REMEMBERED = 500  # verdicts count for less the further back they lie, and beyond this for nothing
SPANS = (4, 16, 64)

# Curves that the share of relevant documents might follow: it rises around an edge, steeply or not, to a ceiling.
_EDGES, _SLOPES, _CEILINGS = (
    each.ravel() for each in np.meshgrid(np.arange(1, 14, 0.5), (0.8, 1.6), (0.5, 0.8, 0.97), indexing="ij")
)
_RISES = _SLOPES[:, None] * ((np.arange(LEVELS) + 0.5) / LEVELS_PER_BIT - _EDGES[:, None])
_CURVES = 0.01 + _CEILINGS[:, None] / (1 + np.exp(-_RISES))
_LOG_CHANCES = np.log(np.stack([1 - _CURVES, _CURVES], axis=2)).reshape(len(_CURVES), -1)


def count_verdicts(
    beliefs: Record, timeline: Timeline, judgements: Sequence[Judgement], levels: Floats, deliveries: int
) -> None:
    """Add judgements, oldest first, at the levels at which their documents rank when they have not taught."""
    relevant = np.array([each.relevant for each in judgements], np.intp)
    delivered = np.array(list(map(timeline.is_own_delivery, judgements)), np.intp)
    beliefs["judged"] += np.bincount(2 * delivered + relevant, minlength=4).reshape(2, 2).astype(np.int32)
    bins = np.minimum(levels * LEVELS_PER_BIT, LEVELS - 1).astype(np.intp)
    weights = np.maximum(1 - np.arange(len(bins))[::-1] / REMEMBERED, 0)
    weights *= np.where(delivered, _fairness(beliefs, deliveries), 1)
    weights *= [each.document.terms is None for each in judgements]  # without its text a document ranks too low
    beliefs["verdicts"][1:] += np.bincount(2 * bins + relevant, weights, 2 * LEVELS).reshape(LEVELS, 2).cumsum(axis=0)


def fill_reader_traits(beliefs: Record, timeline: Timeline, newest_first: Iterable[Judgement], deliveries: int) -> None:
    """Also the curve: the mean of all the curves, each by how well it explains the verdicts."""
    beliefs["has_judgements"] = beliefs["judged"].any()
    if not beliefs["has_judgements"]:
        beliefs["traits"][TOPIC_TRAITS:] = beliefs["curve"][:] = 0
        return
    fits = (_LOG_CHANCES * np.diff(beliefs["verdicts"], axis=0).ravel()).sum(axis=1)
    chances = np.exp(fits - fits.max())
    chances /= chances.sum()
    curve = (chances[:, None] * _CURVES).sum(axis=0)
    beliefs["curve"] = np.log(curve / (1 - curve)) / 2
    edge = (chances * _EDGES).sum()
    of_curve = [edge / 4, np.sqrt((chances * (_EDGES - edge) ** 2).sum()) / 2, (chances * _CEILINGS).sum()]

    era = timeline.era
    latest = islice(takewhile(lambda each: each.serial >= era, newest_first), 2 * SPANS[-1])
    scored = [(each.relevant, each.score or 0) for each in latest if timeline.is_own_delivery(each)]
    balances = [sum([2 * relevant - 1 for relevant, _ in scored[:span]]) / (len(scored[:span]) + 1) for span in SPANS]
    surprises = [
        sum([relevant - score for relevant, score in scored[:span]]) / (len(scored[:span]) + 4) for span in SPANS[1:]
    ]
    counts = np.sqrt(np.sqrt(beliefs["judged"].ravel() + 1)) - 1
    beliefs["traits"][TOPIC_TRAITS:] = [
        *counts,
        *of_curve,
        *np.multiply(balances + surprises, _fairness(beliefs, deliveries)),
    ]


def _fairness(beliefs: Record, deliveries: int) -> float:
    """Whether the judged deliveries speak for the others. They do not if the reader presses only one of the thumbs."""
    judged = beliefs["judged"][1]
    return 1.0 if judged.all() else min(int(judged.sum()) / max(deliveries - int(beliefs["outdated"]), 1), 1.0) ** 3
