"""What a fit shows about the breadth of a profile's topic. The networks read these traits beside each candidate."""

import numpy as np

from starsieve.kernels.compiled import Floats, Longs, Record, lean_kernel
from starsieve.learning.fitting import Fit
from starsieve.learning.generality import generality
from starsieve.learning.keywords import Weighed
from starsieve.learning.lessons import Lessons
from starsieve.learning.rows import Rows
from starsieve.matching.features import tail
from starsieve.matching.layout import (
    BLEND,
    BROAD,
    KEYWORD_CLOSENESS,
    KEYWORDS,
    MIDDLE,
    NARROW,
    QUERY_CLOSENESS,
    SIMILARITY,
)
from starsieve.text.keywords import Keywords
from starsieve.text.records import PART

MATCHES = 32  # the best by the keywords, which stand in for relevant documents
DESCRIBED = 48  # documents of a group, spread over it
RANKED = (KEYWORD_CLOSENESS, NARROW, MIDDLE, BROAD, BLEND)
GROUP_TRAITS = len(RANKED) + 4
DIRECTED = slice(KEYWORD_CLOSENESS, BROAD + 1)
PAIRS = np.triu_indices(DIRECTED.stop - DIRECTED.start, 1)
QUANTILES = (
    [KEYWORD_CLOSENESS, KEYWORD_CLOSENESS, QUERY_CLOSENESS, SIMILARITY, SIMILARITY, SIMILARITY],
    [3, 7, 5, 2, 5, 8],
)


def topic_traits(
    beliefs: Record,
    rows: Rows,
    fit: Fit,
    skews: Floats,
    keywords: Weighed,
    read: Keywords,
    lessons: Lessons,
    likeness: float,
) -> Floats:
    sample, by_keywords = rows.sample, fit.scores[KEYWORDS, : rows.sample]
    wanted, hits = sample + lessons.relevant[-DESCRIBED:], np.flatnonzero(by_keywords > 0)
    words, matches = (
        keywords.rows["weight"][keywords.commonest],
        hits[np.argsort(-by_keywords[hits], kind="stable")[:MATCHES]],
    )
    rejected, strong = (
        np.count_nonzero(lessons.weights < -0.1),
        np.count_nonzero(by_keywords > by_keywords[matches[:3]].sum() / 6),
    )
    counts = (len(wanted), rejected, lessons.examples, len(words), sample / 64, rows.background.mean_size)
    seen = rows.keyword_columns[keywords.commonest] < len(rows.background.terms)
    plain = [(count + 1) ** 0.25 - 1 for count in counts] + [
        (count / max(sample, 1)) ** 0.25 for count in (len(hits), strong)
    ]
    plain += [read.known, int(read.terms["rarity"].sum()) / max(100 * len(read.terms), 1), np.square(words[seen]).sum()]
    plain += [
        keywords.typicality,
        keywords.narrowness,
        likeness,
        generality(read.embedding),
        read.terms["kind"].tolist().count(PART) / max(len(read.terms), 1),
    ]

    # Where each guess at the topic, the keywords' own matches and the relevant documents lie in the other rankings.
    groups = np.zeros((len(fit.guesses) + 2, GROUP_TRAITS), np.float32)
    for number, group in enumerate((*fit.guesses, matches, wanted)):
        _describe(beliefs, fit.scores, min(NARROW + number, BROAD), group, groups[number])
    units = beliefs["directions"][DIRECTED].astype(np.float32)
    agreements = (units @ units.T)[PAIRS] / 1e5  # sums of integers, and so exact
    spreads = (5 * beliefs["deviations"][DIRECTED], skews[DIRECTED], beliefs["quantiles"][QUANTILES])
    return np.concatenate([plain, groups.ravel(), agreements, *spreads], dtype=np.float32)


@lean_kernel
def _describe(beliefs: Record, scores: Floats, own: int, group: Longs, traits: Floats) -> None:
    """Its mean rank by each of RANKED, its lowest by the blend, its tightness, and how much it has of the keywords."""
    stride = 1 + len(group) // DESCRIBED
    share = 1 / max(-(-len(group) // stride), 1)
    for i in range(0, len(group), stride):
        row, level = group[i], 0.0
        for at, kind in enumerate(RANKED):
            level = tail(beliefs["quantiles"][kind], beliefs["deviations"][kind], scores[kind, row]) / 4
            traits[at] += share * level
        traits[-4] = min(traits[-4], level) if i else level
        traits[-3] += share * scores[own, row]
        traits[-2] += share * (scores[KEYWORDS, row] > 0)
        traits[-1] += share * scores[KEYWORDS, row]
