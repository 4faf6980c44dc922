"""What a fit shows about the breadth of a profile's topic. The networks read these traits beside each candidate."""

import numpy as np

from starsieve.kernels.compiled import Floats, Longs, Record, kernel
from starsieve.learning.generality import generality
from starsieve.learning.keywords import Weighed
from starsieve.learning.lessons import Lessons
from starsieve.learning.rows import Rows
from starsieve.matching.features import soft, tail
from starsieve.matching.layout import BLEND, BROAD, KEYWORD_CLOSENESS, KEYWORDS, MIDDLE, NARROW
from starsieve.text.keywords import Keywords
from starsieve.text.records import PART

MATCHES = 32  # the best by the keywords, which stand in for relevant documents
DESCRIBED = 48  # documents of a group, spread over it
COMPARED = (KEYWORD_CLOSENESS, NARROW, MIDDLE, BROAD)
GROUP_TRAITS = len(COMPARED) + 5


def topic_traits(
    beliefs: Record,
    rows: Rows,
    scores: Floats,
    keywords: Weighed,
    read: Keywords,
    lessons: Lessons,
    likeness: float,
) -> Floats:
    sample, by_keywords = rows.sample, scores[KEYWORDS, : rows.sample]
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

    # Where the keywords' own matches and the relevant documents lie in the other rankings.
    groups = np.zeros((2, GROUP_TRAITS), np.float32)
    for group, traits in zip((matches, wanted), groups, strict=True):
        _describe(beliefs, scores, group, traits)
    spreads = (5 * beliefs["deviations"][[KEYWORD_CLOSENESS, BROAD]], beliefs["quantiles"][0, 2::3])
    return np.concatenate([plain, groups.ravel(), *spreads], dtype=np.float32)


@kernel
def _describe(beliefs: Record, scores: Floats, group: Longs, traits: Floats) -> None:
    """Its mean z-score by each of COMPARED, its mean and lowest level, and how much it has of the keywords."""
    share = 1 / max(len(group), 1)
    for i, row in enumerate(group):
        for at, kind in enumerate(COMPARED):
            traits[at] += share * soft((scores[kind, row] - beliefs["means"][kind]) / beliefs["deviations"][kind])
        level = tail(beliefs, BLEND, scores[BLEND, row]) / 4
        traits[-5] += share * level
        traits[-4] = min(traits[-4], level) if i else level
        traits[-3] += share * scores[BROAD, row]
        traits[-2] += share * (scores[KEYWORDS, row] > 0)
        traits[-1] += share * scores[KEYWORDS, row]
